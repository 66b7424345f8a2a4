/* Making the repository match the hub file: first all that could be lost is looked at, then the tables change. */
#include "connect/database/writer/create.h"
#include "format/job/declaration.h"
#include "hub/book/tables.h"
#include "hub/dx/calls.h"
#include "hub/internal.h"

#include <xxhash.h>

enum {
    TABLE,
    COLUMN,
    TOPIC,
    DECLARATION,
    KNOWN_COLUMNS,
};

typedef struct {
    pst_hub *hub;
    pst_book *book;
    pst_text_rows known;   /* the columns that were applied before */
    pst_text_list dropped; /* empty tables, which are made anew if the file still has them */
} applying;

static const char *declaration_of(const pst_field *field, pst_arena *arena)
{
    pst_declaration declaration = {PST_STATED_TYPE(field),
                                   field->is_not_null || field->is_primary_key ? PST_FIELD_NOT_NULL : 0, NULL};
    return pst_declaration_text(&declaration, pst_field_traits, arena);
}

static const pst_topic_table *find_table(const pst_hub *hub, const char *topic_name, const char *name)
{
    const pst_topic *topic = pst_find_topic(&hub->plan.topics, topic_name);
    for (size_t i = 0; topic && strcmp(topic->name, topic_name) == 0 && i < topic->tables.count; i++) {
        if (strcmp(topic->tables.items[i].name, name) == 0)
            return &topic->tables.items[i];
    }
    return NULL;
}

/* Whether the field holds every value of the old column, as it was stored. */
static bool keeps_values(const applying *self, const char *old_text, const pst_field *field)
{
    pst_declaration old;
    pst_error ignored;
    if (pst_declaration_read(old_text, pst_field_traits, NULL, self->hub->arena, &old, &ignored) != PST_OK ||
        (old.traits != 0) != (field->is_not_null || field->is_primary_key))
        return false;
    pst_type from = pst_exact_type_of(old.type);
    pst_type to = pst_exact_type_of(PST_STATED_TYPE(field));
    if (pst_kind_is_integer(from.kind) || from.kind != to.kind)
        return pst_kind_is_integer(from.kind) && pst_kind_is_integer(to.kind) && to.kind >= from.kind;
    if (from.kind == PST_DATE)
        return pst_same_name(old.type.datatype, "date") == pst_same_name(field->datatype, "date");
    /* SQLite has exact decimals only as text, and cannot change a column. */
    if (from.kind == PST_DECIMAL && self->book->dialect->vendor == PST_VENDOR_SQLITE &&
        (from.precision > PST_DOUBLE_DIGITS) != (to.precision > PST_DOUBLE_DIGITS))
        return false;
    return from.kind == PST_DOUBLE ||
           (to.scale >= from.scale && to.precision - to.scale >= from.precision - from.scale);
}

static bool has_data(const applying *self, const char *topic)
{
    return pst_book_number(
               self->book,
               "SELECT COUNT(*) FROM penstock_hub_batches WHERE topic = %s AND batch_state IN (" PST_BATCH_OPEN
               ", " PST_BATCH_COMPLETE ")",
               pst_book_text(self->book, topic)) > 0;
}

static void review_column(applying *self, const char **old)
{
    const pst_topic_table *table = find_table(self->hub, old[TOPIC], old[TABLE]);
    const pst_field *field = table ? pst_find_field(&table->fields, old[COLUMN]) : NULL;
    if ((field && keeps_values(self, old[DECLARATION], field)) ||
        pst_is_one_of(old[TABLE], self->dropped.items, self->dropped.count))
        return;
    if (!has_data(self, old[TOPIC])) {
        *PST_APPEND(self->hub->arena, self->dropped) = old[TABLE];
        return;
    }
    const char *change =
        pst_arena_format(self->hub->arena, "the table %s of the topic %s is missing", old[TABLE], old[TOPIC]);
    if (table)
        change = pst_arena_format(self->hub->arena, "%s.%s %s%s", old[TABLE], old[COLUMN],
                                  field ? "was " : "is missing", field ? old[DECLARATION] : "");
    pst_book_fail(self->book, PST_INVALID,
                  "%s: %s, so applying it would drop data; nothing was changed. Put it back, or wait until the topic's "
                  "batches have expired",
                  self->hub->plan.path, change);
}

static const char *known_declaration(const applying *self, const pst_topic_table *table, const char *column)
{
    PST_EACH (old, self->known) {
        if (strcmp((*old)[TABLE], table->name) == 0 && pst_is_wanted_name(column, (*old)[COLUMN]) &&
            !pst_is_one_of(table->name, self->dropped.items, self->dropped.count))
            return (*old)[DECLARATION];
    }
    return NULL;
}

static void review_new_columns(applying *self, const pst_topic *topic, const pst_topic_table *table)
{
    PST_EACH (field, table->fields) {
        if (!known_declaration(self, table, NULL) || known_declaration(self, table, field->name) ||
            !(field->is_not_null || field->is_primary_key))
            continue;
        if (has_data(self, topic->name))
            pst_book_fail(self->book, PST_INVALID,
                          "%s: the new column %s.%s cannot be a key or not_null, since the earlier batches lack it",
                          self->hub->plan.path, table->name, field->name);
        *PST_APPEND(self->hub->arena, self->dropped) = table->name;
    }
}

static void review_deliveries(const applying *self)
{
    pst_events owed = pst_events_find(self->book, "(" PST_IS_OWED ") OR " PST_IS_RUNNING);
    PST_EACH (event, owed) {
        const pst_party *party = pst_find_party(&self->hub->plan, false, event->name);
        bool is_kept = party && party->delivery != PST_DELIVER_UNBOUND && pst_find_topic(&party->topics, event->topic);
        if (!is_kept && strcmp(event->type, PST_SUBSCRIPTION_EVENT) == 0)
            pst_book_fail(self->book, PST_INVALID,
                          "%s: %s no longer takes the batches of %s, but is still owed batch %" PRId64
                          "; consume it, or run 'penstock hub discard %" PRId64 "'",
                          self->hub->plan.path, event->name, event->topic, event->batch, event->id);
    }
}

static void review(applying *self)
{
    const pst_hub_plan *plan = &self->hub->plan;
    self->known = pst_book_rows(self->book, KNOWN_COLUMNS,
                                "SELECT table_name, column_name, topic, declaration FROM penstock_hub_columns");
    if (pst_book_number(self->book, "SELECT is_partitioned FROM penstock_hub") != plan->is_partitioned)
        pst_book_fail(self->book, PST_INVALID, "%s: partition_by_date cannot change once the repository is made",
                      plan->path);
    PST_EACH (old, self->known)
        review_column(self, *old);
    PST_EACH (topic, plan->topics) {
        PST_EACH (table, (*topic)->tables)
            review_new_columns(self, *topic, table);
    }
    review_deliveries(self);
}

static void create_table(const applying *self, const pst_topic_table *table, const pst_fields *fields)
{
    pst_book *book = self->book;
    const char *name = pst_book_name(book, table->name);
    /* An apply that was cut short may have made it. */
    if (!pst_book_has(book, name, "T." PST_BATCH_ID_COLUMN ", T." PST_BATCH_DATE_COLUMN))
        pst_book_create_table(book, table->name, fields, false,
                              self->hub->plan.is_partitioned ? " PARTITION BY RANGE (" PST_BATCH_DATE_COLUMN ")" : "");
    pst_book_try(book, "CREATE INDEX penstock_%016" PRIx64 " ON %s (" PST_BATCH_ID_COLUMN ")",
                 (uint64_t)XXH3_64bits(name, strlen(name)), name);
}

static void change_table(const applying *self, const pst_topic_table *table)
{
    pst_fields fields = pst_stored_fields(table, self->hub->arena);
    bool is_new = !known_declaration(self, table, NULL);
    if (is_new)
        create_table(self, table, &fields);
    size_t changes = pst_book_extend_table(self->book, table->name, &fields);
    PST_EACH (field, table->fields) {
        const char *old = known_declaration(self, table, field->name);
        if (old && strcmp(old, declaration_of(field, self->hub->arena)) != 0) {
            pst_book_widen_column(self->book, table->name, field);
            changes++;
        }
    }
    if (self->book->status == PST_OK && (is_new || changes > 0))
        pst_hub_note(self->hub, "%s the table %s", is_new ? "Created" : "Extended", table->name);
}

static void record_columns(const applying *self, const pst_topic *topic)
{
    pst_book *book = self->book;
    PST_EACH (table, topic->tables) {
        PST_EACH (field, table->fields)
            pst_book_do(book,
                        "INSERT INTO penstock_hub_columns (table_name, column_name, topic, declaration) VALUES (%s, "
                        "%s, %s, %s)",
                        pst_book_text(book, table->name), pst_book_text(book, field->name),
                        pst_book_text(book, topic->name), pst_book_text(book, declaration_of(field, book->arena)));
    }
}

/* A party that has left the file keeps its row, and so its pause. */
static void record_party(const applying *self, const pst_party *party)
{
    pst_book *book = self->book;
    const char *key = pst_hub_key(self->hub, party);
    const char *name = pst_book_text(book, party->name);
    if (pst_book_number(book, "SELECT COUNT(*) FROM penstock_hub_parties WHERE party = %s", key) == 0) {
        pst_book_do(book,
                    "INSERT INTO penstock_hub_parties (party, party_name, is_paused, last_cause) VALUES (%s, %s, 0, 0)",
                    key, name);
        pst_book_do(book, "INSERT INTO penstock_hub_locks (party) VALUES (%s)", key);
    }
    PST_EACH (topic, party->topics) {
        if (!party->is_publication && party->is_enabled && party->delivery != PST_DELIVER_UNBOUND)
            pst_book_do(book, "INSERT INTO penstock_hub_subscribers (topic, party, party_name) VALUES (%s, %s, %s)",
                        pst_book_text(book, (*topic)->name), key, name);
    }
}

static void record(const applying *self)
{
    pst_book_begin(self->book);
    pst_book_do(self->book, "DELETE FROM penstock_hub_columns");
    pst_book_do(self->book, "DELETE FROM penstock_hub_subscribers");
    PST_EACH (topic, self->hub->plan.topics)
        record_columns(self, *topic);
    PST_EACH (party, self->hub->plan.parties)
        record_party(self, *party);
    pst_book_do(self->book, "UPDATE penstock_hub SET digest = '%s'", pst_hub_digest(self->hub));
}

static pst_status check_workflow(pst_hub *hub, const pst_party *party, const pst_hub_workflow *workflow,
                                 pst_error *error)
{
    pst_hub_job job = {0};
    pst_status status = workflow->paths.count > 0 ? pst_hub_load_job(workflow, &job, error) : PST_OK;
    if (status == PST_OK && workflow->paths.count > 0)
        status = pst_dx_check_job(hub, &job, error);
    pst_arena_free(&job.repository.arena);
    return pst_in_context(status, error, "%s %s", pst_party_kind(party->is_publication), party->name);
}

static void check_vendor(const pst_hub *hub, pst_book *book)
{
    pst_book_connect(book);
    pst_vendor vendor = book->dialect->vendor;
    if (vendor != PST_VENDOR_SQLITE && vendor != PST_VENDOR_POSTGRESQL && vendor != PST_VENDOR_MYSQL &&
        vendor != PST_VENDOR_ORACLE && vendor != PST_VENDOR_SQL_SERVER)
        pst_book_fail(book, PST_INVALID,
                      "a repository can be on SQLite, PostgreSQL, MariaDB, MySQL, Oracle or SQL Server, not on %s",
                      book->dialect->name);
    if (hub->plan.is_partitioned && vendor != PST_VENDOR_POSTGRESQL)
        pst_book_fail(book, PST_INVALID, "%s: partition_by_date needs a repository on PostgreSQL", hub->plan.path);
}

/* A workflow may be written only once its topic is there, so its faults are warnings. */
static void warn_of_workflows(pst_hub *hub)
{
    PST_EACH (party, hub->plan.parties) {
        pst_error fault;
        if (check_workflow(hub, *party, &(*party)->workflow, &fault) != PST_OK ||
            check_workflow(hub, *party, &(*party)->side_workflow, &fault) != PST_OK)
            pst_hub_warn(hub, "%s", fault.message);
    }
}

pst_status pst_hub_apply(pst_hub *hub, pst_error *error)
{
    applying self = {.hub = hub, .book = &hub->book};
    hub->book.connection.may_create = true;
    check_vendor(hub, self.book);
    if (!pst_book_has(self.book, "penstock_hub", "1") ||
        pst_book_number(self.book, "SELECT COUNT(*) FROM penstock_hub") == 0)
        pst_book_create(self.book, hub->plan.first_id, hub->plan.is_partitioned);
    hub->id = pst_book_identify(self.book);
    PST_TRY(pst_book_end(self.book, error));
    PST_TRY(pst_hub_recover(hub, error));
    /* While tables are dropped, no publication can start. */
    pst_book_begin(self.book);
    review(&self);
    if (self.dropped.count > 0)
        pst_book_do(self.book, "UPDATE penstock_hub SET digest = '-'");
    PST_TRY(pst_book_end(self.book, error));
    PST_EACH (name, self.dropped) {
        if (pst_book_has(self.book, pst_book_name(self.book, *name), "1"))
            pst_book_do(self.book, "DROP TABLE %s", pst_book_name(self.book, *name));
        pst_book_do(self.book, "DELETE FROM penstock_hub_columns WHERE table_name = %s",
                    pst_book_text(self.book, *name));
    }
    PST_EACH (topic, hub->plan.topics) {
        PST_EACH (table, (*topic)->tables)
            change_table(&self, table);
    }
    record(&self);
    PST_TRY(pst_book_end(self.book, error));
    warn_of_workflows(hub);
    return PST_OK;
}
