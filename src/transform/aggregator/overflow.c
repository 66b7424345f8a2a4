#include "transform/aggregator/overflow.h"

/* The first byte of a record's row. One that is a pst_row_type is followed by the first row, the arguments and the last
 * row, as if the row were alone in its group. */
enum {
    STATE = PST_ROW_REJECT + 1, /* the first row, the state, what each aggregate keeps outside it, and the last row */
    VALUES,                     /* an aggregate's number, and some of the values of its sample */
};

enum {
    VALUE_BYTES_AT_ONCE = 4 << 10,
    MOST_ROWS_PER_GROUP = 16, /* on average: a batch of large groups ends early, since they may keep their values */
};

/* Rows that wait to be added to their states. */
typedef struct {
    pst_overflow *overflow;
    pst_arena *memory; /* of the states */
    pst_arena scratch;
    const char **cursors;
    const char **ends;
    void **states;
    int64_t *row_types;
    size_t count;
} pending_rows;

void pst_overflow_open(pst_overflow *overflow, const char *name, const pst_grouping_spec *spec, pst_turn turn,
                       pst_run *run)
{
    *overflow = (pst_overflow){.name = name, .spec = spec, .run = run, .disk.turn = turn};
    overflow->samples = (pst_large_samples){.name = name, .spec = spec};
    pthread_mutex_init(&overflow->lock, NULL);
    for (size_t i = 0; i < spec->aggregates.count; i++) {
        const pst_aggregate_call *call = spec->aggregates.items[i].call;
        pst_kind kind = call->argument ? pst_expr_type(call->argument).kind : PST_BIGINT;
        if (call->argument || call->filter)
            *PST_APPEND(&overflow->arena, overflow->arguments) = (pst_coded_column){2 * i, 2 * i, kind};
        if (call->parameter)
            *PST_APPEND(&overflow->arena, overflow->arguments) = (pst_coded_column){2 * i + 1, 2 * i + 1, PST_DOUBLE};
    }
}

static pst_vector null_unless_chosen(pst_vector values, pst_selection chosen, pst_frame *frame)
{
    size_t row_count = frame->batch.row_count;
    bool *nulls = memset(pst_arena_take(frame->memory, row_count), true, row_count);
    PST_EACH_ROW (row, chosen)
        nulls[row] = values.nulls && values.nulls[row];
    if (!values.nulls)
        values.integers = PST_NEW_ARRAY(frame->memory, int64_t, row_count);
    values.nulls = nulls;
    return values;
}

/* Every aggregate passes over NULL, so that stands for a row that its filter refused. COUNT(*) gets a value for this.
 */
static const pst_vector *argument_columns(const pst_grouping_spec *spec, pst_frame *frame, const pst_arrival *batch)
{
    pst_vector *columns = PST_TAKE_ARRAY(frame->memory, pst_vector, 2 * spec->aggregates.count);
    for (size_t i = 0; i < spec->aggregates.count; i++) {
        const pst_aggregate_call *call = spec->aggregates.items[i].call;
        const pst_aggregate_input *input = &batch->inputs[i];
        columns[2 * i] = call->filter ? null_unless_chosen(input->values, input->rows, frame) : input->values;
        columns[2 * i + 1] = input->parameters;
        if (call->filter && call->parameter)
            columns[2 * i + 1] = null_unless_chosen(input->parameters, input->rows, frame);
    }
    return columns;
}

const pst_record *pst_overflow_pack(const pst_overflow *overflow, pst_frame *frame, const pst_arrival *batch,
                                    pst_selection positions)
{
    const pst_grouping_spec *spec = overflow->spec;
    pst_row *own_rows = PST_TAKE_ARRAY(frame->memory, pst_row, positions.count);
    size_t *sizes = PST_TAKE_ARRAY(frame->memory, size_t, positions.count);
    for (size_t i = 0; i < positions.count; i++) {
        own_rows[i] = batch->rows.rows[positions.rows[i]];
        sizes[i] = 1;
    }
    pst_selection rows = {own_rows, positions.count};
    const pst_row_layout *layouts[] = {&spec->first_row, &overflow->arguments, &spec->last_row};
    const pst_vector *columns[] = {frame->batch.columns, argument_columns(spec, frame, batch), frame->batch.columns};
    for (size_t part = 0; part < PST_COUNT_OF(layouts); part++)
        pst_rows_measure(layouts[part], columns[part], rows, sizes);

    const pst_edge *edge = &frame->batch.edges[spec->input_edge];
    pst_record *records = PST_TAKE_ARRAY(frame->memory, pst_record, rows.count);
    char **cursors = PST_TAKE_ARRAY(frame->memory, char *, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        char *bytes = pst_arena_take(frame->memory, sizes[i]);
        bytes[0] = (char)(spec->takes_inserts ? PST_ROW_INSERT : pst_edge_row_type(edge, own_rows[i]));
        records[i] = (pst_record){batch->keys[positions.rows[i]], {bytes, sizes[i]}};
        cursors[i] = bytes + 1;
    }
    for (size_t part = 0; part < PST_COUNT_OF(layouts); part++)
        pst_rows_encode(layouts[part], columns[part], rows, cursors);
    return records;
}

static pst_disk_sort *lock_sort(pst_overflow *overflow)
{
    pthread_mutex_lock(&overflow->lock);
    if (!pst_disk_sort_is_open(&overflow->disk.sort))
        pst_disk_sort_open(&overflow->disk.sort, overflow->run, overflow->name);
    return &overflow->disk.sort;
}

void pst_overflow_add_rows(pst_overflow *overflow, const pst_record *records, size_t count)
{
    pst_disk_sort *sort = lock_sort(overflow);
    for (size_t i = 0; i < count; i++)
        pst_disk_sort_add(sort, records[i]);
    pthread_mutex_unlock(&overflow->lock);
}

static void add_counted(pst_buffer *buffer, pst_string text)
{
    pst_put_counted(pst_buffer_reserve(buffer, sizeof(uint32_t) + text.length), text);
    buffer->length += sizeof(uint32_t) + text.length;
}

static void add_buffer(pst_overflow *overflow, pst_string key, pst_buffer *row)
{
    pst_disk_sort_add(&overflow->disk.sort, (pst_record){key, {row->bytes, row->length}});
    row->length = 0;
}

static void add_state(pst_overflow *overflow, pst_string key, char *state, pst_buffer *row)
{
    const pst_grouping_spec *spec = overflow->spec;
    const char *first_row = key.bytes + key.length;
    pst_buffer_add_byte(row, STATE);
    pst_buffer_add(row, first_row, pst_row_length(&spec->first_row, first_row));
    pst_buffer_add(row, state, spec->state_size);
    PST_EACH (aggregate, spec->aggregates) {
        if (!pst_aggregate_keeps_all_values(aggregate->call))
            add_counted(row, pst_aggregate_outside(aggregate->call, state + aggregate->offset));
    }
    if (spec->last_row.count)
        pst_buffer_add(row, pst_last_row_of(spec, state)->bytes, pst_last_row_of(spec, state)->length);
    add_buffer(overflow, key, row);
}

/* In pieces, since one group's sample may be as large as memory. */
static void add_samples(pst_overflow *overflow, pst_string key, char *state, pst_buffer *row)
{
    for (uint32_t i = 0; i < overflow->spec->aggregates.count; i++) {
        const pst_aggregate *aggregate = &overflow->spec->aggregates.items[i];
        if (!pst_aggregate_keeps_all_values(aggregate->call))
            continue;
        pst_string values = pst_aggregate_outside(aggregate->call, state + aggregate->offset);
        for (size_t done = 0; done < values.length; done += VALUE_BYTES_AT_ONCE) {
            size_t left = values.length - done;
            pst_buffer_add_byte(row, VALUES);
            pst_buffer_add(row, &i, sizeof i);
            pst_buffer_add(row, values.bytes + done, left < VALUE_BYTES_AT_ONCE ? left : VALUE_BYTES_AT_ONCE);
            add_buffer(overflow, key, row);
        }
    }
}

void pst_overflow_add_groups(pst_overflow *overflow, const pst_row_store *store, const pst_id_list *ids)
{
    pst_buffer row = {0};
    lock_sort(overflow);
    for (size_t i = 0; i < ids->count; i++) {
        char *state = pst_record_bytes(store, ids->items[i]) - overflow->spec->state_size;
        add_state(overflow, pst_record_key(store, ids->items[i]), state, &row);
        add_samples(overflow, pst_record_key(store, ids->items[i]), state, &row);
    }
    pthread_mutex_unlock(&overflow->lock);
    pst_buffer_free(&row);
}

void pst_overflow_seal(pst_overflow *overflow)
{
    pst_disk_sort_seal(lock_sort(overflow));
    pthread_mutex_unlock(&overflow->lock);
}

static pst_selection without_nulls(pst_vector values, size_t count, pst_arena *arena)
{
    pst_row *rows = PST_TAKE_ARRAY(arena, pst_row, count);
    size_t kept = 0;
    for (size_t row = 0; row < count; row++) {
        rows[kept] = (pst_row)row;
        kept += !values.nulls[row];
    }
    return (pst_selection){rows, kept};
}

static void add_pending(pending_rows *pending)
{
    const pst_grouping_spec *spec = pending->overflow->spec;
    pst_arena *scratch = &pending->scratch;
    pst_selection rows = pst_select_all(scratch, pending->count);
    pst_vector *columns = PST_NEW_ARRAY(scratch, pst_vector, 2 * spec->aggregates.count);
    pst_rows_decode(&pending->overflow->arguments, pending->cursors, rows, rows.count, columns, scratch);
    for (size_t row = 0; spec->last_row.count && row < rows.count; row++) {
        pst_string last_row = {pending->cursors[row], (size_t)(pending->ends[row] - pending->cursors[row])};
        pst_keep_last_row(pst_last_row_of(spec, pending->states[row]), last_row, pending->memory);
    }
    for (size_t i = 0; i < spec->aggregates.count; i++) {
        const pst_aggregate_call *call = spec->aggregates.items[i].call;
        pst_aggregate_input input = {
            .states = pending->states,
            .state_offset = spec->aggregates.items[i].offset,
            .rows = call->filter ? without_nulls(columns[2 * i], rows.count, scratch) : rows,
            .values = columns[2 * i],
            .parameters = columns[2 * i + 1],
            .row_types = pending->row_types,
            .memory = pending->memory,
        };
        call->update(call, &input);
    }
    pst_arena_reset(scratch);
    pending->count = 0;
}

static void restore_state(const pst_grouping_spec *spec, char *state, pst_string stored, pst_arena *memory)
{
    memcpy(state, stored.bytes, spec->state_size);
    const char *next = stored.bytes + spec->state_size;
    PST_EACH (aggregate, spec->aggregates) {
        void *own = state + aggregate->offset;
        if (pst_aggregate_keeps_all_values(aggregate->call)) {
            pst_sample_forget(own);
            pst_aggregate_point_at(aggregate->call, own, NULL);
            continue;
        }
        pst_string outside = pst_counted_at(next);
        pst_aggregate_point_at(aggregate->call, own, pst_arena_copy(memory, outside.bytes, outside.length));
        next = outside.bytes + outside.length;
    }
    if (!spec->last_row.count)
        return;
    *pst_last_row_of(spec, state) = (pst_last_row){0};
    pst_keep_last_row(pst_last_row_of(spec, state), (pst_string){next, (size_t)(stored.bytes + stored.length - next)},
                      memory);
}

static void restore_values(pending_rows *pending, char *state, pst_string stored)
{
    pst_overflow *overflow = pending->overflow;
    uint32_t number;
    memcpy(&number, stored.bytes, sizeof number);
    const pst_aggregate *aggregate = &overflow->spec->aggregates.items[number];
    pst_string values = {stored.bytes + sizeof number, stored.length - sizeof number};
    pst_sample_add(aggregate->call, state + aggregate->offset, values, pending->memory);
    pst_large_samples_drain(&overflow->samples, state, overflow->run);
}

static void take_record(pending_rows *pending, char *state, pst_string row)
{
    const pst_grouping_spec *spec = pending->overflow->spec;
    unsigned char tag = (unsigned char)row.bytes[0];
    size_t skipped = tag == VALUES ? 1 : 1 + pst_row_length(&spec->first_row, row.bytes + 1);
    pst_string rest = {row.bytes + skipped, row.length - skipped};
    if (tag == VALUES) {
        restore_values(pending, state, rest);
    } else if (tag == STATE) {
        restore_state(spec, state, rest, pending->memory);
    } else {
        size_t position = pending->count++;
        pending->cursors[position] = pst_arena_copy(&pending->scratch, rest.bytes, rest.length);
        pending->ends[position] = pending->cursors[position] + rest.length;
        pending->states[position] = state;
        pending->row_types[position] = tag;
    }
}

/* Takes all the records of the next key, and returns their number. */
static size_t take_group(pending_rows *pending, char *state, size_t batch_rows)
{
    pst_overflow *overflow = pending->overflow;
    pst_disk_sort *sort = &overflow->disk.sort;
    const pst_record *record = pst_disk_sort_peek(sort);
    pst_last_key_changes(&overflow->last_key, record->key);
    size_t count = 0;
    for (; record && !pst_last_key_changes(&overflow->last_key, record->key); record = pst_disk_sort_peek(sort)) {
        take_record(pending, state, record->row);
        pst_disk_sort_advance(sort);
        count++;
        if (pending->count < batch_rows)
            continue;
        add_pending(pending);
        pst_large_samples_drain(&overflow->samples, state, overflow->run);
    }
    if (overflow->samples.sorts) {
        add_pending(pending);
        pst_large_samples_conclude(&overflow->samples, state, pending->memory);
    }
    return count;
}

void pst_overflow_play(pst_overflow *overflow, pst_morsel *morsel)
{
    const pst_grouping_spec *spec = overflow->spec;
    pst_played_rows played;
    if (!pst_playback_enter(&overflow->disk, morsel, &played))
        return;
    size_t capacity = morsel->batch_rows;
    void **states = PST_TAKE_ARRAY(morsel->memory, void *, capacity);
    pending_rows pending = {
        .overflow = overflow,
        .memory = morsel->memory,
        .cursors = PST_TAKE_ARRAY(morsel->memory, const char *, capacity),
        .ends = PST_TAKE_ARRAY(morsel->memory, const char *, capacity),
        .states = PST_TAKE_ARRAY(morsel->memory, void *, capacity),
        .row_types = PST_TAKE_ARRAY(morsel->memory, int64_t, capacity),
    };
    size_t taken = 0;
    while (pst_disk_sort_peek(&overflow->disk.sort) && !pst_played_is_full(&played, morsel) &&
           taken < capacity * MOST_ROWS_PER_GROUP) {
        const char *first_row = pst_disk_sort_peek(&overflow->disk.sort)->row.bytes + 1;
        char *state = pst_arena_take_zeroed(morsel->memory, spec->state_size);
        states[played.count] = state;
        pst_played_add(&played, (pst_string){first_row, pst_row_length(&spec->first_row, first_row)}, morsel->memory);
        taken += take_group(&pending, state, capacity);
    }
    pst_batch *batch = pst_playback_leave(&overflow->disk, morsel, &played, &spec->first_row);
    add_pending(&pending);
    pst_arena_free(&pending.scratch);
    batch->columns[spec->state_column].values = (void *)states;
    pst_morsel_emit(morsel, batch, true);
}

void pst_overflow_free(pst_overflow *overflow)
{
    if (!overflow->run)
        return;
    pthread_mutex_destroy(&overflow->lock);
    pst_disk_sort_free(&overflow->disk.sort);
    pst_last_key_free(&overflow->last_key);
    pst_large_samples_free(&overflow->samples);
    pst_arena_free(&overflow->arena);
    *overflow = (pst_overflow){0};
}
