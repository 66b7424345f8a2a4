#include "testdata/target/publication.h"

#include "base/file.h"
#include "testdata/places.h"
#include "testdata/target/matching.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

/* Any number that other programs are unlikely to choose. The server may take a moment to end a killed run's session. */
static const char advisory_lock[] =
    "BEGIN; SET LOCAL lock_timeout = '20s'; SELECT pg_advisory_lock(8099000886786351979); COMMIT";

static bool is_among(const pst_test_tables *tables, const pst_test_table *table)
{
    PST_EACH (each, *tables) {
        if (*each == table)
            return true;
    }
    return false;
}

static void add_after_parents(const pst_publication *self, pst_test_table *table, pst_test_tables *met,
                              pst_test_tables *ordered)
{
    if (is_among(met, table))
        return;
    *PST_APPEND(self->plan->arena, *met) = table;
    PST_EACH (key, table->target->foreign_keys) {
        pst_test_table *parent = pst_table_with_target(self, key->parent_schema, key->parent_table);
        if (parent)
            add_after_parents(self, parent, met, ordered);
    }
    *PST_APPEND(self->plan->arena, *ordered) = table;
}

static bool can_be_renamed(const pst_test_table *table)
{
    return table->is_new && pst_place_is(table->to, PST_VENDOR_POSTGRESQL) && !*table->target->partition_key;
}

bool pst_work_table_is_renamed(const pst_test_table *table)
{
    return table->written != table->target && can_be_renamed(table);
}

static void add_row_id_columns(const pst_test_table *table, pst_schema_table *work, pst_arena *arena)
{
    const pst_dialect *dialect = table->to->dialect;
    pst_schema_add_column(work, PST_ROW_NUMBER, dialect->type_names[PST_BIGINT], arena);
    for (size_t i = 0; i < table->row_id.count; i++) {
        const char *type = dialect->vendor == PST_VENDOR_ORACLE ? "UROWID" : "INTEGER";
        if (dialect->vendor == PST_VENDOR_POSTGRESQL)
            type = i == 0 ? "tid" : "xid";
        pst_schema_add_column(work, pst_arena_format(arena, PST_ROW_ID_PREFIX "%zu", i + 1), type, arena);
    }
}

static const char *prefix_of(const pst_publication *self)
{
    return self->place->is_target ? PST_COPY_PREFIX : PST_MASK_PREFIX;
}

/* Without a type, one of SQLite's columns changes no value. */
static const pst_schema_table *describe_work_table(const pst_publication *self, size_t index)
{
    pst_arena *arena = self->plan->arena;
    const pst_test_table *table = self->tables.items[index];
    pst_schema_table *work = pst_schema_new_table(table->target->schema,
                                                  pst_arena_format(arena, "%s%zu", prefix_of(self), index + 1), arena);
    if (can_be_renamed(table)) {
        work->columns = table->target->columns;
        return work;
    }
    bool is_sqlite = pst_place_is(table->to, PST_VENDOR_SQLITE);
    PST_EACH (column, table->columns) {
        const pst_schema_column *target = (*column)->target;
        if (target)
            pst_schema_add_column(work, target->name, is_sqlite ? "" : target->declared_type, arena)->collation_sql =
                is_sqlite ? "" : target->collation_sql;
    }
    if (table->is_updated_in_batches)
        add_row_id_columns(table, work, arena);
    return work;
}

static pst_status prepare(pst_publication *self, bool is_direct, pst_error *error)
{
    pst_test_plan *plan = self->plan;
    pst_place *place = self->place;
    const pst_level *level = self->tables.items[0]->level;
    pst_test_tables met = {0};
    pst_test_tables ordered = {0};
    PST_EACH (table, self->tables) {
        if (pst_level_flag((*table)->level, "work_tables") != pst_level_flag(level, "work_tables"))
            return pst_refuse_setting(plan, (*table)->level, "work_tables", error,
                                      "sources that share a target must agree on work_tables");
        add_after_parents(self, *table, &met, &ordered);
    }
    self->tables = ordered;
    self->may_alter = pst_level_flag(level, "work_tables") && !pst_place_is(place, PST_VENDOR_HIVE);
    self->has_work_tables = self->may_alter && !is_direct && !place->hidden_path;
    if (!place->is_target && !self->has_work_tables)
        return pst_refuse_setting(plan, level, "in_place", error,
                                  "masking in place needs work tables, and cannot be written as a job");
    for (size_t i = 0; self->has_work_tables && i < ordered.count; i++)
        ordered.items[i]->written = describe_work_table(self, i);
    if (self->may_alter && pst_unchecking_sql(place))
        pst_place_add_session_sql(plan, place, pst_unchecking_sql(place));
    /* Nobody reads that file unless all goes well, and it is flushed before it gets its name. */
    if (place->hidden_path)
        pst_place_add_session_sql(plan, place, "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY");
    return PST_OK;
}

pst_status pst_prepare_publications(pst_test_plan *plan, bool is_direct, pst_publications *publications,
                                    pst_error *error)
{
    PST_EACH (place, plan->places) {
        pst_ddl empty = {(*place)->dialect, plan->arena, {0}};
        pst_publication publication = {plan, *place, .opening = empty, .closing = empty, .undoing = empty};
        PST_EACH (table, plan->tables) {
            if ((*table)->to == *place && !(*place)->folder)
                *PST_APPEND(plan->arena, publication.tables) = *table;
        }
        if (publication.tables.count == 0)
            continue;
        PST_TRY(prepare(&publication, is_direct, error));
        *PST_APPEND(plan->arena, *publications) = pst_arena_copy(plan->arena, &publication, sizeof publication);
    }
    return PST_OK;
}

pst_status pst_publication_connect(pst_publication *self, pst_error *error)
{
    pst_place *place = self->place;
    PST_TRY(pst_place_open(self->plan, place, error));
    if (self->may_alter && pst_unchecking_sql(place))
        PST_TRY(pst_database_execute(place->database, pst_unchecking_sql(place), NULL, error));
    if (!pst_place_is(place, PST_VENDOR_POSTGRESQL) || !self->has_work_tables)
        return PST_OK;
    pst_text_list statements = pst_split_sql(advisory_lock, self->plan->arena);
    return pst_in_context(pst_database_execute_all(place->database, &statements, error), error,
                          "another plan seems to be writing to the database");
}

pst_status pst_drop_work_tables(pst_publication *self, pst_error *error)
{
    pst_ddl ddl = {self->place->dialect, self->plan->arena, {0}};
    PST_EACH (known, self->place->schemas) {
        pst_schema now;
        PST_TRY(pst_schema_read(self->place->database, (*known)->home, ddl.arena, &now, error));
        ddl.statements.count = 0;
        PST_EACH (table, now.own_tables) {
            if (strncasecmp((*table)->name, prefix_of(self), strlen(prefix_of(self))) == 0)
                pst_ddl_add(&ddl, "DROP TABLE %s", pst_ddl_table_name(&ddl, *table));
        }
        PST_TRY(pst_database_execute_all(self->place->database, &ddl.statements, error));
    }
    return PST_OK;
}

/* SQLite would play a journal of an earlier file of that name back into this one. */
static void remove_journals(const char *path, pst_arena *arena)
{
    static const char *const endings[] = {"-journal", "-wal", "-shm"};
    for (size_t i = 0; i < PST_COUNT_OF(endings); i++)
        unlink(pst_arena_format(arena, "%s%s", path, endings[i]));
}

static pst_status execute_together(pst_database *database, const pst_text_list *statements, pst_error *error)
{
    PST_TRY(pst_database_begin(database, error));
    return pst_database_execute_all(database, statements, error);
}

pst_status pst_publication_open(pst_publication *self, pst_error *error)
{
    pst_place *place = self->place;
    if (place->hidden_path) {
        PST_TRY(pst_make_folders(pst_path_folder(self->plan->arena, place->hidden_path), error));
        unlink(place->hidden_path);
        remove_journals(place->hidden_path, self->plan->arena);
    }
    PST_TRY(pst_publication_connect(self, error));
    self->is_open = true;
    bool has_leftovers = false;
    PST_EACH (known, place->schemas)
        has_leftovers |= (*known)->own_tables.count > 0;
    if (self->has_work_tables && has_leftovers)
        PST_TRY(pst_drop_work_tables(self, error));
    PST_TRY(execute_together(place->database, &self->opening.statements, error));
    PST_TRY(pst_database_commit(place->database, error));
    /* A handle that writes must not be open while the sessions' processes are forked. */
    if (pst_place_is(place, PST_VENDOR_SQLITE))
        pst_place_close(place);
    return PST_OK;
}

/* The usual reason why rows are refused is that an earlier run has put them there. It rolls back. */
static pst_status blame_old_rows(const pst_publication *self, pst_error *error)
{
    pst_database *database = self->place->database;
    pst_error ignored;
    if (!self->has_work_tables || !self->place->is_target || pst_database_last_fault(database) != PST_FAULT_ROW ||
        pst_database_rollback(database, &ignored) != PST_OK)
        return PST_FAILED;
    PST_EACH (item, self->tables) {
        const pst_test_table *table = *item;
        if (table->is_new || pst_table_is_emptied(table) || pst_table_is_updated(table))
            continue;
        uint64_t count = 0;
        const char *sql = pst_arena_format(self->plan->arena, "SELECT COUNT(*) FROM %s",
                                           pst_ddl_table_name(&self->closing, table->target));
        if (pst_database_count(database, sql, &count, &ignored) == PST_OK && count > 0)
            return pst_in_context(PST_FAILED, error, "%s has rows already, which truncate: true would replace",
                                  table->target->name);
    }
    return PST_FAILED;
}

pst_status pst_publication_close(pst_publication *self, pst_error *error)
{
    if (!self->place->database)
        PST_TRY(pst_publication_connect(self, error));
    if (execute_together(self->place->database, &self->closing.statements, error) != PST_OK)
        return blame_old_rows(self, error);
    PST_EACH (check, self->checks) {
        uint64_t orphans = 0;
        PST_TRY(pst_database_count(self->place->database, check->value, &orphans, error));
        if (orphans > 0)
            return pst_fail(error, PST_FAILED,
                            "%" PRIu64 " %s would break the foreign key of %s; if the source has such rows too, give "
                            "that relation severity: off",
                            orphans, orphans == 1 ? "row" : "rows", check->name);
    }
    return PST_OK;
}

static pst_status reveal(const pst_publication *self, pst_error *error)
{
    pst_place *place = self->place;
    pst_place_close(place);
    pst_file file = {0};
    PST_TRY(pst_file_open(&file, place->hidden_path, O_RDWR, error));
    pst_status status = pst_file_sync(&file, error);
    pst_file_close(&file);
    PST_TRY(status);
    remove_journals(pst_url_rest(place->written), self->plan->arena);
    return pst_file_rename(place->hidden_path, pst_url_rest(place->written), error);
}

pst_status pst_publication_commit(pst_publication *self, pst_error *error)
{
    PST_TRY(pst_database_commit(self->place->database, error));
    if (self->place->hidden_path)
        PST_TRY(reveal(self, error));
    self->is_committed = true;
    return PST_OK;
}

/* Each of these fails where it is not needed. */
static void undo(pst_publication *self)
{
    pst_error ignored;
    PST_EACH (statement, self->undoing.statements) {
        if (pst_database_execute(self->place->database, *statement, NULL, &ignored) != PST_OK &&
            pst_schema_lists(&self->dropped_keys, *statement))
            pst_test_plan_warn(self->plan, "see that this foreign key is still there: %s", *statement);
    }
}

void pst_publication_clean_up(pst_publication *self)
{
    pst_place *place = self->place;
    pst_error error;
    if (!self->is_open || (self->is_committed && !(self->has_work_tables && place->is_target)))
        return;
    if (place->hidden_path) {
        pst_place_close(place);
        unlink(place->hidden_path);
        return;
    }
    /* A connection that is lost has rolled back by itself. */
    if (place->database && pst_database_rollback(place->database, &error) != PST_OK)
        pst_place_close(place);
    pst_status status = place->database ? PST_OK : pst_publication_connect(self, &error);
    if (status == PST_OK && !self->is_committed)
        undo(self);
    if (status == PST_OK && self->has_work_tables)
        status = pst_drop_work_tables(self, &error);
    if (status != PST_OK)
        pst_test_plan_warn(self->plan,
                           "tables named " PST_OWN_TABLE_PREFIX "_... are left, and the next run drops them: %s",
                           error.message);
}
