#include "transform/lookup/persistent.h"

#include "transform/lookup/origin.h"

#define PORT_ENTRY "port "

static const char advice[] = "move or delete the file, or set Re-cache from lookup source";

bool pst_lookup_is_persistent(const pst_lookup *lookup)
{
    return pst_property_flag(lookup->node->properties, "Lookup cache persistent");
}

static const char *prefix_of(const pst_lookup *lookup)
{
    return pst_property_text(lookup->node->properties, "Cache File Name Prefix");
}

bool pst_lookup_cache_is_named(const pst_lookup *lookup)
{
    return pst_lookup_is_persistent(lookup) && !pst_text_is_blank(prefix_of(lookup));
}

static pst_status find_path(pst_binder *binder, const pst_lookup *lookup, const char **path, pst_error *error)
{
    const char *name = pst_lookup_cache_is_named(lookup) ? pst_arena_format(binder->arena, "%s.dat", prefix_of(lookup))
                                                         : pst_own_cache_name(binder, lookup->node, "PMLKUP");
    const char *directory = pst_property_text(lookup->node->properties, "Lookup cache directory name");
    return binder->find_cache_path(binder->session, directory, name, path, error);
}

static pst_settings make_heading(const pst_binder *binder, const pst_lookup *lookup)
{
    pst_arena *arena = binder->arena;
    pst_settings heading = pst_cache_heading(binder, "Lookup");
    pst_settings_put(&heading, "fingerprint of the source (table, query, connection or file)",
                     pst_cache_fingerprint(lookup->origin, arena), arena);
    if (!pst_lookup_cache_is_named(lookup))
        pst_settings_put(&heading, "fingerprint of the condition and the outputs",
                         pst_cache_fingerprint(lookup->shape, arena), arena);
    PST_EACH (port, lookup->cached)
        pst_settings_put(&heading, pst_arena_format(arena, PORT_ENTRY "%s", (*port)->name),
                         pst_describe_port_type(*port, arena), arena);
    return heading;
}

pst_status pst_new_lookup_file(pst_binder *binder, const pst_lookup *lookup, pst_saved_cache **file, pst_error *error)
{
    const char *path = NULL;
    PST_TRY(find_path(binder, lookup, &path, error));
    *file = pst_new_saved_cache(binder, lookup->node, path, make_heading(binder, lookup));
    return PST_OK;
}

typedef struct {
    pst_saved_cache *file;
    size_t edge;
    pst_row_layout layout;
} saver;

static pst_status saver_open(void *self, pst_run *run, pst_error *error)
{
    const saver *step = self;
    pst_run_log(run, "LKPDP_1", "Lookup Transformation [%s] builds the cache file [%s]", step->file->instance,
                step->file->path);
    return pst_saved_cache_start(step->file, error);
}

static void saver_pack(void *self, pst_frame *frame)
{
    const saver *step = self;
    *frame->kept =
        pst_rows_pack(&step->layout, frame->batch.columns, frame->batch.edges[step->edge].rows, frame->memory);
}

static pst_status saver_write(void *self, pst_frame *frame, pst_error *error)
{
    const saver *step = self;
    return pst_cache_writer_add(&step->file->writer, *frame->kept, frame->batch.edges[step->edge].rows.count, error);
}

static pst_status saver_finish(void *self, pst_run *run, pst_error *error)
{
    (void)run;
    return pst_saved_cache_finish(((saver *)self)->file, error);
}

static const pst_operator saving = {
    .open = saver_open,
    .run = saver_pack,
    .deliver = saver_write,
    .finish = saver_finish,
};

pst_status pst_save_source_rows(pst_binder *binder, const pst_lookup *lookup, pst_flow rows, pst_error *error)
{
    saver *step = PST_NEW(binder->arena, saver);
    step->edge = rows.edge;
    PST_TRY(pst_new_lookup_file(binder, lookup, &step->file, error));
    step->file->author = rows.stream;
    PST_EACH (port, lookup->cached)
        *PST_APPEND(binder->arena, step->layout) =
            (pst_coded_column){.from = (*port)->inner_column, .kind = (*port)->type.kind};
    pst_add_step(binder, lookup->node, rows.stream, &saving, step);
    return PST_OK;
}

typedef struct {
    const char *instance;
    const pst_saved_cache *file;
    pst_row_layout layout;
    pst_turn turn;
    pst_cache_reader reader;
    atomic_bool is_at_end;
} loader;

static pst_status loader_start(void *self, pst_run *run, pst_error *error)
{
    loader *source = self;
    pst_run_log(run, "LKPDP_1", "Lookup Transformation [%s] uses the cache file [%s]", source->instance,
                source->file->path);
    pst_arena arena = {0};
    pst_settings heading;
    pst_status status = pst_cache_reader_start(&source->reader, &source->file->file, &arena, &heading, error);
    pst_arena_free(&arena);
    return status;
}

static bool loader_claim(void *self, pst_morsel *morsel)
{
    (void)morsel;
    return !((loader *)self)->is_at_end;
}

static bool emit_records(const loader *source, pst_morsel *morsel, const pst_string *records, size_t count,
                         bool is_last)
{
    pst_batch *batch = pst_morsel_new_batch(morsel, count);
    memset(batch->columns[PST_ORIGIN_COLUMN].integers, 0, count * sizeof(int64_t));
    const char **cursors = PST_TAKE_ARRAY(morsel->memory, const char *, count);
    for (size_t i = 0; i < count; i++)
        cursors[i] = records[i].bytes;
    pst_rows_decode(&source->layout, cursors, batch->edges[0].rows, count, batch->columns, morsel->memory);
    return pst_morsel_emit(morsel, batch, is_last);
}

static pst_status loader_read(void *self, pst_morsel *morsel, pst_error *error)
{
    loader *source = self;
    if (!pst_turn_enter(morsel, source->turn) || source->is_at_end)
        return PST_OK;
    pst_cache_records records;
    pst_status status = pst_cache_reader_next(&source->reader, morsel->memory, &records, error);
    source->is_at_end = status != PST_OK || records.count == 0;
    pst_cache_reader place = source->reader;
    pst_turn_leave(morsel, source->turn);
    PST_TRY(status);
    PST_EACH (record, records) {
        if (!pst_row_is_sound(&source->layout, *record))
            return pst_cache_reader_refuse_record(&place, error);
    }
    for (size_t first = 0; first < records.count; first += morsel->batch_rows) {
        size_t left = records.count - first;
        bool is_last = left <= morsel->batch_rows;
        if (!emit_records(source, morsel, records.items + first, is_last ? left : morsel->batch_rows, is_last))
            break;
    }
    return PST_OK;
}

static const pst_source_methods loading = {.start = loader_start, .claim = loader_claim, .read = loader_read};

static pst_kind kind_named(const char *type)
{
    pst_kind kind = PST_SMALLINT;
    while (kind < PST_BINARY && strncasecmp(type, pst_kind_name(kind), strlen(pst_kind_name(kind))) != 0)
        kind++;
    return kind;
}

static pst_flow bind_loader(pst_binder *binder, const pst_lookup *lookup, const pst_saved_cache *file)
{
    loader *source = PST_NEW(binder->arena, loader);
    source->instance = lookup->node->name;
    source->file = file;
    source->turn = pst_plan_add_turn(binder->plan);
    PST_EACH (entry, file->heading) {
        if (strncasecmp(entry->name, PORT_ENTRY, strlen(PORT_ENTRY)) != 0)
            continue;
        pst_coded_column coded = {.to = PST_FIRST_DATA_COLUMN + source->layout.count, .kind = kind_named(entry->value)};
        *PST_APPEND(binder->arena, source->layout) = coded;
        PST_EACH (port, lookup->cached) {
            if (pst_same_name((*port)->name, entry->name + strlen(PORT_ENTRY)))
                (*port)->inner_column = coded.to;
        }
    }
    /* Not among the binder's readers, whose files must exist. */
    pst_flow rows = pst_new_stream(binder);
    pst_stream_add_columns(rows.stream, source->layout.count);
    pst_tally *tally = &lookup->node->endpoint.tally;
    *tally = (pst_tally){.name = lookup->node->name, .role = PST_ROLE_LOOKUP_READER};
    pst_plan_add_pipeline(binder->plan, rows.stream, (pst_source){&loading, source}, tally);
    if (file->author)
        pst_plan_order(binder->plan, &file->author->feeders, &rows.stream->feeders);
    return rows;
}

/* A static Lookup must not miss what a dynamic one is still adding. */
static pst_status check_sharers(pst_binder *binder, const pst_lookup *lookup, pst_error *error)
{
    PST_EACH (item, binder->lookups) {
        const pst_lookup *other = *item;
        bool is_shared = pst_lookup_cache_is_named(other) && strcmp(prefix_of(other), prefix_of(lookup)) == 0;
        if (is_shared && other->source->group == binder->group && (other->associated || lookup->associated))
            return pst_fail(error, PST_INVALID,
                            "it shares the cache %s with %s in one load order group, which a dynamic Lookup cannot do",
                            prefix_of(lookup), other->node->name);
    }
    return PST_OK;
}

static bool must_rebuild(const pst_binder *binder, const pst_lookup *lookup, const char *path)
{
    PST_EACH (file, binder->saved_caches) {
        if ((*file)->author && (*file)->author->group == binder->group && strcmp((*file)->path, path) == 0)
            return false;
    }
    return pst_property_flag(lookup->node->properties, "Re-cache from lookup source");
}

pst_status pst_bind_saved_rows(pst_binder *binder, pst_lookup *lookup, pst_flow *rows, pst_error *error)
{
    const char *path = NULL;
    PST_TRY(find_path(binder, lookup, &path, error));
    bool is_named = pst_lookup_cache_is_named(lookup);
    if (is_named)
        PST_TRY(check_sharers(binder, lookup, error));
    pst_saved_cache *file =
        must_rebuild(binder, lookup, path) ? NULL : pst_find_saved_cache(binder, lookup->node, path, advice);
    if (!file)
        return PST_OK;
    pst_settings wanted = make_heading(binder, lookup);
    pst_cache_difference difference = pst_cache_compare(&wanted, &file->heading);
    /* A dynamic Lookup writes the file again, and would drop a port that it lacks. */
    if (!difference.name && lookup->associated) {
        pst_cache_difference surplus = pst_cache_compare(&file->heading, &wanted);
        difference = (pst_cache_difference){surplus.name, .wanted = surplus.found, .found = surplus.wanted};
    }
    if (!difference.name)
        *rows = bind_loader(binder, lookup, file);
    else if (is_named)
        pst_refuse_saved_cache(file, "the named cache %s does not fit: %s", path,
                               pst_cache_difference_text(difference, binder->arena));
    return PST_OK;
}
