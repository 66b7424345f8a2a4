/* The mappings of automatic publications and subscriptions: one pipeline for each table, all in one load order group.
 */
#include "base/file.h"
#include "format/job/words.h"
#include "hub/internal.h"
#include "model/builder.h"

#define TABLE_TYPE "ODBC"
#define BATCH_IN_PATH "{batch}"

typedef struct {
    pst_hub *hub;
    const pst_party *party;
    pst_builder builder;
    pst_mapping *mapping;
} building;

static pst_fields chosen_fields(const pst_hub_end *end, bool by_far_names, pst_arena *arena)
{
    pst_fields stored = pst_stored_fields(end->table, arena);
    pst_fields fields = {0};
    PST_EACH (pair, end->columns) {
        pst_field field = *pst_find_field(&stored, pair->name);
        if (by_far_names && strcmp(pair->value, field.name) != 0) {
            field.name = pair->value;
            field.heading = NULL;
        }
        *PST_APPEND(arena, fields) = field;
    }
    return fields;
}

pst_fields pst_far_fields(const pst_hub_end *end, pst_arena *arena)
{
    return chosen_fields(end, true, arena);
}

static building start(pst_hub *hub, const pst_party *party, pst_hub_job *job)
{
    building self = {hub, party, pst_build_folder(&job->repository, "Hub", hub->plan.path), NULL};
    pst_settings *session = &self.builder.folder->session_defaults;
    const char *name =
        pst_arena_format(self.builder.arena, "%s_%s", party->is_publication ? "publish" : "consume", party->name);
    self.mapping = pst_build_mapping(&self.builder, name);
    pst_add_own_defaults(session, PST_OF_SESSION, self.builder.arena);
    pst_build_set(&self.builder, session, "$Target connection value",
                  party->is_publication ? PST_STAGING_CONNECTION : PST_FAR_CONNECTION(party));
    if (!party->is_publication)
        pst_build_set(&self.builder, session, "Commit Only On Success", "YES");
    /* Nobody reads a batch before its end, so it commits seldom, except where that would keep out other writers. */
    if (party->is_publication && hub->book.dialect->vendor != PST_VENDOR_SQLITE)
        pst_build_set(&self.builder, session, "Commit Interval", "200000");
    if (party->mode == PST_UPSERT_ROWS)
        pst_build_set(&self.builder, session, "Treat source rows as", "Update");
    job->entry =
        (pst_entry){.kind = PST_OBJECT_MAPPING, .name = name, .folder = self.builder.folder, .mapping = self.mapping};
    return self;
}

static pst_definition *define(const building *self, pst_object_kind kind, const char *name, bool is_file,
                              pst_fields fields)
{
    pst_definition *definition = pst_build_definition(&self->builder, kind, name, is_file ? "Flat File" : TABLE_TYPE);
    definition->fields = fields;
    PST_EACH (field, definition->fields)
        field->physical_offset = 0;
    return definition;
}

static void describe_file(const building *self, pst_definition *file, const pst_hub_end *end, const char *path)
{
    bool is_source = self->party->is_publication;
    PST_EACH (setting, end->settings)
        pst_build_set(&self->builder, &file->settings, setting->name, setting->value);
    pst_build_set(&self->builder, &file->settings, is_source ? "Source file directory" : "Output file directory", "");
    pst_build_set(&self->builder, &file->settings, is_source ? "Source filename" : "Output filename", path);
    pst_add_own_defaults(&file->settings, pst_connector_owners("File", is_source), self->builder.arena);
}

static void describe_table(const building *self, pst_definition *table, const char *place, bool is_source)
{
    const char *dot = strrchr(place, '.');
    if (dot)
        pst_build_set(&self->builder, &table->settings, is_source ? "Owner Name" : "Table Name Prefix",
                      pst_arena_text_of_length(self->builder.arena, place, (size_t)(dot - place)));
    pst_build_set(&self->builder, &table->settings, is_source ? "Source Table Name" : "Target Table Name",
                  dot ? dot + 1 : place);
    if (!is_source) {
        pst_build_set(&self->builder, &table->settings, "Target load type", "Bulk");
        pst_build_set(&self->builder, &table->settings, "Reject Truncated/Overflow Rows", "YES");
    }
}

/* A database's reader would cut a long string to its port without a word, so the topic's writer measures it. */
static pst_fields without_limits(pst_fields fields)
{
    PST_EACH (field, fields) {
        pst_type type = {0};
        pst_type_from_name(field->datatype, 1, 0, true, &type);
        if (pst_kind_has_bytes(type.kind) && field->precision < INT32_MAX)
            field->precision++;
    }
    return fields;
}

static void add_stamp(const building *self, const pst_hub_batch *batch, const pst_transformation *qualifier,
                      const pst_definition *target)
{
    const pst_builder *builder = &self->builder;
    const pst_port *first = qualifier->ports.items;
    pst_transformation *stamp = pst_build_transformation(builder, self->mapping, "Expression",
                                                         pst_arena_format(builder->arena, "stamp_%s", target->name));
    *PST_APPEND(builder->arena, stamp->ports) = *first;
    pst_build_link(builder, self->mapping, qualifier->name, first->name, stamp->name, first->name);
    pst_build_port(builder, stamp, PST_BATCH_ID_COLUMN, (pst_type){.kind = PST_BIGINT}, PST_PORT_OUTPUT)->expression =
        pst_arena_format(builder->arena, "TO_BIGINT('%" PRId64 "')", batch->id);
    pst_build_port(builder, stamp, PST_BATCH_DATE_COLUMN, (pst_type){.kind = PST_DATE}, PST_PORT_OUTPUT)->expression =
        pst_arena_format(builder->arena, "TO_DATE('%s', 'YYYY-MM-DD HH24:MI:SS')", batch->date);
    pst_build_link(builder, self->mapping, stamp->name, PST_BATCH_ID_COLUMN, target->name, PST_BATCH_ID_COLUMN);
    pst_build_link(builder, self->mapping, stamp->name, PST_BATCH_DATE_COLUMN, target->name, PST_BATCH_DATE_COLUMN);
}

static void add_publishing(const building *self, const pst_hub_end *end, const pst_hub_batch *batch)
{
    const pst_builder *builder = &self->builder;
    bool is_file = !self->party->database;
    pst_fields far = pst_far_fields(end, builder->arena);
    pst_definition *source =
        define(self, PST_OBJECT_SOURCE, pst_arena_format(builder->arena, "source_%s", end->table->name), is_file,
               is_file ? far : without_limits(far));
    pst_definition *target =
        define(self, PST_OBJECT_TARGET, end->table->name, false, pst_stored_fields(end->table, builder->arena));
    source->database_name = PST_FAR_CONNECTION(self->party);
    if (is_file)
        describe_file(self, source, end, end->place);
    else
        describe_table(self, source, end->place, true);
    describe_table(self, target, end->table->name, false);
    pst_transformation *qualifier =
        pst_build_source(builder, self->mapping, source, pst_arena_format(builder->arena, "read_%s", end->table->name));
    for (size_t i = 0; !is_file && i < end->settings.count; i++)
        pst_build_set(builder, &qualifier->settings, end->settings.items[i].name, end->settings.items[i].value);
    pst_build_set(builder, &qualifier->settings, "Source Filter", end->filter);
    pst_build_target(builder, self->mapping, target);
    PST_EACH (pair, end->columns)
        pst_build_link(builder, self->mapping, qualifier->name, pair->value, target->name, pair->name);
    add_stamp(self, batch, qualifier, target);
}

void pst_hub_build_publication(pst_hub *hub, const pst_party *party, const pst_hub_ends *ends,
                               const pst_hub_batch *batch, pst_hub_job *job)
{
    building self = start(hub, party, job);
    PST_EACH (end, *ends)
        add_publishing(&self, end, batch);
}

/* Rows are added in their order, so on SQLite and PostgreSQL their places give it. NULL elsewhere. */
static const char *order_within_batch(const pst_hub *hub)
{
    if (hub->book.dialect->vendor == PST_VENDOR_SQLITE)
        return "rowid";
    return hub->book.dialect->vendor == PST_VENDOR_POSTGRESQL ? "ctid" : NULL;
}

const char *pst_hub_query(pst_hub *hub, const pst_hub_end *end, const pst_hub_batches *batches, bool is_ordered,
                          bool is_paged)
{
    pst_text_list names = {0};
    PST_EACH (pair, end->columns)
        *PST_APPEND(hub->arena, names) = pst_book_name(&hub->book, pair->name);
    const char *columns = pst_join_texts(&names, ", ", hub->arena);
    pst_buffer sql = {0};
    pst_buffer_add_format(&sql, "SELECT %s FROM %s WHERE %s", columns, pst_book_name(&hub->book, end->table->name),
                          pst_hub_batch_filter(hub, batches, end->topic));
    if (*end->filter)
        pst_buffer_add_format(&sql, " AND (%s\n)", end->filter);
    pst_buffer_add_text(&sql, " ORDER BY " PST_BATCH_ID_COLUMN);
    if (is_ordered && order_within_batch(hub))
        pst_buffer_add_format(&sql, ", %s", order_within_batch(hub));
    /* Pages need some order that stays. */
    for (size_t i = 0; !order_within_batch(hub) && is_paged && i < names.count; i++)
        pst_buffer_add_format(&sql, ", %zu", i + 1);
    return pst_buffer_finish(&sql, hub->arena);
}

static void add_consuming(const building *self, const pst_hub_end *end, const pst_hub_batches *batches)
{
    const pst_builder *builder = &self->builder;
    const pst_party *party = self->party;
    pst_definition *source =
        define(self, PST_OBJECT_SOURCE, pst_arena_format(builder->arena, "topic_%s", end->table->name), false,
               chosen_fields(end, false, builder->arena));
    pst_definition *target =
        define(self, PST_OBJECT_TARGET, pst_arena_format(builder->arena, "%s_%s", party->name, end->table->name),
               party->has_files, pst_far_fields(end, builder->arena));
    source->database_name = PST_STAGING_CONNECTION;
    if (party->has_files) {
        const char *last =
            pst_arena_format(builder->arena, "%" PRId64, batches->count ? batches->items[batches->count - 1].id : 0);
        bool appends = party->mode == PST_APPEND_ROWS && !strstr(end->place, BATCH_IN_PATH);
        pst_build_set(builder, &target->settings, "Append if Exists", appends ? "YES" : "NO");
        describe_file(self, target, end, pst_replace_all(end->place, BATCH_IN_PATH, last, builder->arena));
    } else {
        describe_table(self, target, end->place, false);
        pst_build_set(builder, &target->settings, "Update else Insert", "YES");
    }
    pst_transformation *qualifier =
        pst_build_source(builder, self->mapping, source, pst_arena_format(builder->arena, "read_%s", end->table->name));
    pst_build_set(builder, &qualifier->settings, "Sql Query",
                  pst_hub_query(self->hub, end, batches, party->has_files || party->mode == PST_UPSERT_ROWS, false));
    pst_build_target(builder, self->mapping, target);
    PST_EACH (pair, end->columns)
        pst_build_link(builder, self->mapping, qualifier->name, pair->name, target->name, pair->value);
}

void pst_hub_build_subscription(pst_hub *hub, const pst_party *party, const pst_hub_batches *batches, pst_hub_job *job)
{
    building self = start(hub, party, job);
    PST_EACH (end, party->ends) {
        if (pst_hub_delivers(party, end, batches))
            add_consuming(&self, end, batches);
    }
}

bool pst_hub_delivers(const pst_party *party, const pst_hub_end *end, const pst_hub_batches *batches)
{
    PST_EACH (batch, *batches) {
        if (pst_same_name(batch->topic, end->topic->name))
            return true;
    }
    return party->delivery == PST_DELIVER_UNBOUND;
}
