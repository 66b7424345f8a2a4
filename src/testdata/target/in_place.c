#include "testdata/target/in_place.h"

#include "testdata/places.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

#define PROGRESS_TABLE PST_OWN_TABLE_PREFIX "_progress"

enum {
    PROGRESS_VERSION = 1
};

static const char *progress_table(const pst_publication *self)
{
    return pst_sql_table_name(self->place->dialect, self->tables.items[0]->catalog->home, PROGRESS_TABLE,
                              self->plan->arena);
}

static void add_node(const pst_yaml *node, pst_buffer *text)
{
    pst_buffer_add_format(text, "%s=%s(", node->key ? node->key : "", node->text ? node->text : "");
    PST_EACH (child, node->children)
        add_node(child, text);
    pst_buffer_add_byte(text, ')');
}

/* Of all that decides what the work tables hold, but for the secret. */
static const char *fingerprint(const pst_publication *self)
{
    pst_buffer text = {0};
    PST_EACH (table, self->tables) {
        pst_buffer_add_format(&text, "%s %d %zu:", (*table)->name, (*table)->is_updated_in_batches,
                              (*table)->row_id.count);
        PST_EACH (column, (*table)->columns) {
            if ((*column)->is_masked && (*column)->target)
                pst_buffer_add_format(&text, "%s=%s;", (*column)->shape->name, (*column)->rule_text);
        }
    }
    if (self->plan->file->subset)
        add_node(self->plan->file->subset, &text);
    uint64_t hash = XXH3_64bits(text.bytes, text.length);
    pst_buffer_free(&text);
    return pst_arena_format(self->plan->arena, "%016" PRIx64, hash);
}

static pst_status execute(const pst_publication *self, pst_error *error, const char *format, ...) PST_PRINTF(3, 4);

static pst_status execute(const pst_publication *self, pst_error *error, const char *format, ...)
{
    pst_arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *sql = pst_arena_format_list(&arena, format, arguments);
    va_end(arguments);
    pst_status status = pst_database_execute(self->place->database, sql, NULL, error);
    pst_arena_free(&arena);
    return status;
}

static bool has_progress_table(const pst_publication *self)
{
    const pst_schema *catalog = self->tables.items[0]->catalog;
    bool has_it = false;
    PST_EACH (table, catalog->own_tables)
        has_it |= pst_same_name((*table)->name, PROGRESS_TABLE) && strcmp((*table)->schema, catalog->home) == 0;
    return has_it;
}

static pst_status read_progress(const pst_publication *self, pst_text_rows *rows, pst_error *error)
{
    const char *sql = pst_arena_format(
        self->plan->arena, "SELECT format_version, plan_hash, rows_done, rows_in_all FROM %s ORDER BY table_number",
        progress_table(self));
    return pst_database_texts(self->place->database, sql, 4, self->plan->arena, rows, error);
}

pst_status pst_in_place_find_progress(pst_publication *self, pst_error *error)
{
    pst_text_rows rows = {0};
    PST_TRY(pst_publication_connect(self, error));
    if (has_progress_table(self))
        PST_TRY(read_progress(self, &rows, error));
    if (rows.count == 0)
        return PST_OK;
    if (strtol(rows.items[0][0], NULL, 10) > PROGRESS_VERSION)
        return pst_fail(error, PST_INVALID, PROGRESS_TABLE " has version %s, and this Penstock reads up to %d",
                        rows.items[0][0], PROGRESS_VERSION);
    if (strcmp(rows.items[0][1], fingerprint(self)) != 0 || rows.count != self->tables.count)
        return pst_fail(error, PST_INVALID,
                        "%s: the database is half masked by a plan with other rules; run that one again first, or "
                        "restore the database",
                        self->plan->file->path);
    self->is_committed = true;
    return PST_OK;
}

void pst_in_place_add_opening(pst_publication *self)
{
    const char *count = self->place->dialect->type_names[PST_BIGINT];
    if (has_progress_table(self))
        pst_ddl_add(&self->opening, "DROP TABLE %s", progress_table(self));
    pst_ddl_add(&self->opening,
                "CREATE TABLE %s (table_number INTEGER, format_version INTEGER, plan_hash VARCHAR(16), rows_done %s, "
                "rows_in_all %s)",
                progress_table(self), count, count);
    pst_ddl_add(&self->undoing, "DROP TABLE %s", progress_table(self));
}

pst_status pst_in_place_lock(pst_publication *self, pst_error *error)
{
    if (!pst_place_is(self->place, PST_VENDOR_POSTGRESQL))
        return PST_OK;
    PST_TRY(pst_database_begin(self->place->database, error));
    PST_EACH (table, self->tables)
        PST_TRY(execute(self, error, "LOCK TABLE %s IN EXCLUSIVE MODE", (*table)->sql_name));
    return PST_OK;
}

pst_status pst_in_place_start_progress(pst_publication *self, pst_error *error)
{
    for (size_t i = 0; i < self->tables.count; i++) {
        const pst_test_table *table = self->tables.items[i];
        PST_TRY(execute(self, error, "INSERT INTO %s VALUES (%zu, %d, '%s', %" PRIu64 ", %" PRIu64 ")",
                        progress_table(self), i + 1, PROGRESS_VERSION, fingerprint(self),
                        table->is_updated_in_batches ? 0 : table->rows_written, table->rows_written));
        if (table->is_updated_in_batches && pst_place_is(self->place, PST_VENDOR_POSTGRESQL))
            PST_TRY(execute(self, error, "ANALYZE %s (" PST_ROW_NUMBER ")",
                            pst_ddl_table_name(&self->closing, table->written)));
    }
    return PST_OK;
}

typedef struct {
    const pst_test_table *table;
    const char *progress_table;
    size_t number;
    pst_ddl off;
    pst_ddl on;
} batching;

/* A row that was deleted meanwhile needs no mask. But where a row id finds nothing, its row may only have moved. */
static pst_status apply_batch(const pst_publication *self, const batching *work, uint64_t done, uint64_t end,
                              pst_arena *arena, pst_error *error)
{
    pst_database *database = self->place->database;
    const char *number = pst_sql_name(self->place->dialect, PST_ROW_NUMBER, arena);
    pst_ddl update = {self->place->dialect, arena, {0}};
    pst_add_update(&update, work->table,
                   pst_arena_format(arena, "w.%s > %" PRIu64 " AND w.%s <= %" PRIu64, number, done, number, end));
    uint64_t affected = 0;
    PST_TRY(pst_database_begin(database, error));
    PST_TRY(pst_database_execute_all(database, &work->off.statements, error));
    if (update.statements.count > 0)
        PST_TRY(pst_database_execute(database, update.statements.items[0], &affected, error));
    if (work->table->row_id.count > 0 && affected != end - done)
        return pst_fail(error, PST_FAILED,
                        "rows of %s were changed by another program while it was being masked; restore the database",
                        work->table->name);
    PST_TRY(pst_database_execute_all(database, &work->on.statements, error));
    PST_TRY(execute(self, error, "UPDATE %s SET rows_done = %" PRIu64 " WHERE table_number = %zu", work->progress_table,
                    end, work->number));
    return pst_database_commit(database, error);
}

static pst_status apply_batches(const pst_publication *self, size_t index, const char **progress, pst_error *error)
{
    pst_test_table *table = self->tables.items[index];
    pst_ddl empty = {self->place->dialect, self->plan->arena, {0}};
    batching work = {table, progress_table(self), index + 1, empty, empty};
    if (pst_place_is(self->place, PST_VENDOR_POSTGRESQL))
        pst_ddl_add(&work.off, "SET CONSTRAINTS ALL IMMEDIATE");
    pst_switch_triggers(self, table, &work.off, &work.on);
    uint64_t all = table->rows_written = strtoull(progress[3], NULL, 10);
    uint64_t size = pst_level_flag(table->level, "batch_update") ? pst_level_count(table->level, "batch_size") : all;
    pst_arena arena = {0};
    pst_status status = PST_OK;
    for (uint64_t done = strtoull(progress[2], NULL, 10); done < all && status == PST_OK; done += size) {
        pst_arena_reset(&arena);
        status = apply_batch(self, &work, done, all - done < size ? all : done + size, &arena, error);
    }
    pst_arena_free(&arena);
    return status;
}

/* The old values are still in dead rows, in free pages and in the planner's statistics. */
static pst_status scrub(const pst_publication *self, pst_error *error)
{
    if (pst_place_is(self->place, PST_VENDOR_SQLITE)) {
        PST_TRY(execute(self, error, "VACUUM"));
        return execute(self, error, "PRAGMA wal_checkpoint(TRUNCATE)");
    }
    PST_EACH (table, self->tables) {
        const char *name = pst_ddl_table_name(&self->closing, (*table)->target);
        if (pst_place_is(self->place, PST_VENDOR_POSTGRESQL))
            PST_TRY(execute(self, error, "VACUUM (FULL, ANALYZE) %s", name));
        else if (pst_place_is(self->place, PST_VENDOR_MYSQL))
            PST_TRY(execute(self, error, "ALTER TABLE %s FORCE", name));
    }
    return PST_OK;
}

static pst_status finish(pst_publication *self, pst_error *error)
{
    pst_text_rows rows = {0};
    PST_TRY(read_progress(self, &rows, error));
    for (size_t i = 0; i < rows.count; i++)
        PST_TRY(apply_batches(self, i, rows.items[i], error));
    PST_TRY(pst_drop_work_tables(self, error));
    return scrub(self, error);
}

pst_status pst_in_place_finish(pst_publication *self, pst_error *error)
{
    return pst_in_context(finish(self, error), error,
                          "the database is half masked, and the same command goes on from there");
}

pst_status pst_in_place_end_progress(const pst_publication *self, pst_error *error)
{
    return execute(self, error, "DROP TABLE %s", progress_table(self));
}
