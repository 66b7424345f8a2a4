#include "transform/aggregator/history.h"

#include "engine/rows/key_table.h"
#include "transform/common/saved_cache.h"

#include <ctype.h>

struct pst_history {
    pst_saved_cache *old; /* may be NULL */
    pst_saved_cache *next;
    pst_row_layout values; /* the first row, read back into the columns that the key is made from */
    size_t column_count;
};

static void add_without_spaces(pst_buffer *text, const char *expression)
{
    bool is_quoted = false;
    for (; *expression; expression++) {
        is_quoted ^= *expression == '\'';
        if (is_quoted || !isspace((unsigned char)*expression))
            pst_buffer_add_byte(text, is_quoted ? *expression : (char)toupper((unsigned char)*expression));
    }
}

static const char *describe_groups(const pst_node *node, const pst_grouping_spec *spec, pst_arena *arena)
{
    pst_buffer text = {0};
    PST_EACH (port, node->ports) {
        if (pst_port_is(port, PST_PORT_GROUP_BY))
            pst_buffer_add_format(&text, "by %s %d\n", port->name, port->type.kind);
        if (port->expression && pst_port_is(port, PST_PORT_GROUP_BY))
            add_without_spaces(&text, port->definition->expression);
    }
    PST_EACH (aggregate, spec->aggregates) {
        const pst_aggregate_call *call = aggregate->call;
        pst_buffer_add_format(&text, "\n%s %d %zu ", call->name, call->result_type.kind, call->state_size);
        add_without_spaces(&text, pst_find_port(node, aggregate->port)->definition->expression);
    }
    return pst_buffer_finish(&text, arena);
}

static pst_settings make_heading(const pst_binder *binder, const pst_node *node, const pst_grouping_spec *spec)
{
    pst_arena *arena = binder->arena;
    pst_settings heading = pst_cache_heading(binder, "Aggregator");
    pst_settings_put(&heading, "number of partitions", pst_arena_format(arena, "%zu", node->partition_count), arena);
    pst_settings_put(&heading, "fingerprint of the group-by ports and aggregates",
                     pst_cache_fingerprint(describe_groups(node, spec, arena), arena), arena);
    return heading;
}

static pst_saved_cache *find_old(pst_binder *binder, const pst_node *node, const char *path,
                                 const pst_settings *heading)
{
    if (pst_property_flag(binder->session_properties, "Reinitialize aggregate cache"))
        return NULL;
    pst_saved_cache *old = pst_find_saved_cache(
        binder, node, path, "to start afresh, move or delete the file, or set Reinitialize aggregate cache");
    pst_cache_difference difference = old ? pst_cache_compare(heading, &old->heading) : (pst_cache_difference){0};
    if (!difference.name)
        return old;
    if (strcmp(difference.name, PST_HEADING_MODE) == 0)
        pst_refuse_saved_cache(
            old, "SM_7038 Aggregate Error: ServerMode: [%s] and CachedMode: [%s] mismatch. The file is %s",
            difference.wanted, difference.found, path);
    else
        pst_refuse_saved_cache(old, "the saved groups in %s do not fit: %s", path,
                               pst_cache_difference_text(difference, binder->arena));
    return NULL;
}

pst_status pst_bind_history(pst_binder *binder, const pst_node *node, pst_grouping_spec *spec, pst_error *error)
{
    PST_EACH (aggregate, spec->aggregates) {
        if (pst_aggregate_keeps_all_values(aggregate->call))
            return pst_fail(error, PST_UNSUPPORTED, "port %s: %s cannot be used with Incremental Aggregation",
                            aggregate->port, aggregate->call->name);
    }
    const char *path = NULL;
    PST_TRY(binder->find_cache_path(binder->session, pst_property_text(node->properties, "Cache Directory"),
                                    pst_own_cache_name(binder, node, "PMAGG"), &path, error));
    pst_settings heading = make_heading(binder, node, spec);
    pst_history *history = PST_NEW(binder->arena, pst_history);
    history->old = find_old(binder, node, path, &heading);
    history->next = pst_new_saved_cache(binder, node, path, heading);
    PST_EACH (coded, spec->first_row) {
        *PST_APPEND(binder->arena, history->values) = (pst_coded_column){coded->from, coded->from, coded->kind};
        if (coded->from >= history->column_count)
            history->column_count = coded->from + 1;
    }
    spec->history = history;
    return PST_OK;
}

static bool is_sound(const pst_grouping_spec *spec, pst_string record, pst_arena *scratch)
{
    int64_t row_count;
    size_t done = sizeof row_count + spec->last_row_offset;
    if (record.length < done)
        return false;
    memcpy(&row_count, record.bytes, sizeof row_count);
    const char *aligned = pst_arena_copy(scratch, record.bytes + sizeof row_count, spec->last_row_offset);
    PST_EACH (aggregate, spec->aggregates) {
        if (!pst_aggregate_is_sound(aggregate->call, aligned + aggregate->offset))
            return false;
        size_t length = pst_aggregate_outside(aggregate->call, aligned + aggregate->offset).length;
        if (length > record.length - done)
            return false;
        done += length;
    }
    return row_count > INT64_MIN / 2 && row_count < INT64_MAX / 2 &&
           pst_row_is_sound(&spec->history->values, (pst_string){record.bytes + done, record.length - done});
}

/* Where the group-by values start in a record. */
static const char *skip_states(const pst_grouping_spec *spec, const char *record, char *aligned)
{
    const char *next = record + sizeof(int64_t) + spec->last_row_offset;
    memcpy(aligned, record + sizeof(int64_t), spec->last_row_offset);
    PST_EACH (aggregate, spec->aggregates)
        next += pst_aggregate_outside(aggregate->call, aligned + aggregate->offset).length;
    return next;
}

static void restore_state(const pst_grouping_spec *spec, const char *record, char *state, pst_arena *memory)
{
    pst_group_history *history = pst_history_of(spec, state);
    history->is_old = true;
    memcpy(&history->row_count, record, sizeof(int64_t));
    memcpy(state, record + sizeof(int64_t), spec->last_row_offset);
    const char *next = record + sizeof(int64_t) + spec->last_row_offset;
    PST_EACH (aggregate, spec->aggregates) {
        size_t length = pst_aggregate_outside(aggregate->call, state + aggregate->offset).length;
        pst_aggregate_point_at(aggregate->call, state + aggregate->offset, pst_arena_copy(memory, next, length));
        next += length;
    }
}

static void restore_groups(const pst_grouping_spec *spec, const pst_cache_records *records, pst_group_adder add,
                           void *self, pst_arena *scratch)
{
    pst_selection rows = pst_select_all(scratch, records->count);
    pst_string *first_rows = PST_TAKE_ARRAY(scratch, pst_string, rows.count);
    const char **cursors = PST_TAKE_ARRAY(scratch, const char *, rows.count);
    char *aligned = pst_arena_take(scratch, spec->last_row_offset);
    PST_EACH_ROW (row, rows) {
        pst_string record = records->items[row];
        cursors[row] = skip_states(spec, record.bytes, aligned);
        first_rows[row] = (pst_string){cursors[row], record.length - (size_t)(cursors[row] - record.bytes)};
    }
    pst_vector *columns = PST_NEW_ARRAY(scratch, pst_vector, spec->history->column_count);
    pst_rows_decode(&spec->history->values, cursors, rows, rows.count, columns, scratch);
    const pst_string *keys = pst_keys_encode(&spec->key, columns, rows, scratch);
    const uint64_t *hashes = pst_keys_hash(keys, rows.count, scratch);
    PST_EACH_ROW (row, rows) {
        pst_arena *memory = NULL;
        char *state = add(self, keys[row], hashes[row], first_rows[row], &memory);
        restore_state(spec, records->items[row].bytes, state, memory);
    }
}

static pst_status load(const pst_grouping_spec *spec, pst_group_adder add, void *self, pst_arena *scratch,
                       pst_error *error)
{
    pst_cache_reader reader;
    pst_settings heading;
    pst_cache_records records;
    PST_TRY(pst_cache_reader_start(&reader, &spec->history->old->file, scratch, &heading, error));
    do {
        pst_arena_reset(scratch);
        PST_TRY(pst_cache_reader_next(&reader, scratch, &records, error));
        PST_EACH (record, records) {
            if (!is_sound(spec, *record, scratch))
                return pst_cache_reader_refuse_record(&reader, error);
        }
        restore_groups(spec, &records, add, self, scratch);
    } while (records.count > 0);
    return PST_OK;
}

pst_status pst_history_open(const pst_grouping_spec *spec, pst_group_adder add, void *self, pst_run *run,
                            pst_error *error)
{
    const pst_history *history = spec->history;
    pst_run_log(run, "TRANSF_1_1_1", "Aggregator [%s] %s [%s]", history->next->instance,
                history->old ? "goes on from the groups in" : "starts afresh, and will save its groups in",
                history->next->path);
    PST_TRY(pst_saved_cache_start(history->next, error));
    pst_arena scratch = {0};
    pst_status status = history->old ? load(spec, add, self, &scratch, error) : PST_OK;
    pst_arena_free(&scratch);
    return status;
}

/* Addresses are left out, so that the same groups always give the same file. */
static pst_string make_record(const pst_grouping_spec *spec, char *state, const char *first_row, pst_buffer *record,
                              pst_arena *scratch)
{
    char *stored = pst_arena_copy(scratch, state, spec->last_row_offset);
    PST_EACH (aggregate, spec->aggregates)
        pst_aggregate_point_at(aggregate->call, stored + aggregate->offset, NULL);
    record->length = 0;
    pst_buffer_add(record, &pst_history_of(spec, state)->row_count, sizeof(int64_t));
    pst_buffer_add(record, stored, spec->last_row_offset);
    PST_EACH (aggregate, spec->aggregates) {
        pst_string outside = pst_aggregate_outside(aggregate->call, state + aggregate->offset);
        pst_buffer_add(record, outside.bytes, outside.length);
    }
    pst_buffer_add(record, first_row, pst_row_length(&spec->first_row, first_row));
    return (pst_string){record->bytes, record->length};
}

pst_status pst_history_save(const pst_grouping_spec *spec, const pst_row_store *store, pst_id_list *ids,
                            pst_error *error)
{
    pst_saved_cache *file = spec->history->next;
    pst_buffer bytes = {0};
    pst_arena scratch = {0};
    pst_status status = PST_OK;
    size_t touched_count = 0;
    for (size_t i = 0; status == PST_OK && i < ids->count; i++) {
        pst_record_id id = ids->items[i];
        char *state = pst_record_bytes(store, id) - spec->state_size;
        const pst_group_history *history = pst_history_of(spec, state);
        if (history->is_touched)
            ids->items[touched_count++] = id;
        if (pst_group_is_removed(history))
            continue;
        pst_arena_reset(&scratch);
        pst_string key = pst_record_key(store, id);
        pst_string record = make_record(spec, state, key.bytes + key.length, &bytes, &scratch);
        status = pst_cache_writer_add(&file->writer, &record, 1, error);
    }
    ids->count = touched_count;
    pst_buffer_free(&bytes);
    pst_arena_free(&scratch);
    return status == PST_OK ? pst_saved_cache_finish(file, error) : status;
}
