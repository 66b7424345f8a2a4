/* The preflight's look at tables and SQL. Connections are read-only, and a job's statements are only prepared. */
#include "connect/database/hive/hive.h"
#include "connect/database/outline.h"
#include "connect/database/texts.h"
#include "migrate/preflight.h"

static void connect_for_reading(void *self, pst_connection *connection)
{
    /* A job that makes its tables may make their SQLite file too. */
    connection->may_create = ((pst_preflight *)self)->made_tables.count > 0;
    connection->is_read_only = true;
    connection->shadow = NULL;
}

static void survey(pst_preflight *self, pst_blueprint *blueprint)
{
    pst_arena *arena = &self->prober.arena;
    pst_database_works works = pst_list_database_work(blueprint);
    PST_EACH (work, works) {
        if (work->table && work->table->creates) {
            const char *dot = strrchr(work->table->name, '.');
            *PST_APPEND(arena, self->made_tables) = pst_arena_text(arena, dot ? dot + 1 : work->table->name);
        }
        pst_sql_outline outline =
            pst_sql_outline_of(work->kind == PST_WORK_STATEMENT ? work->text : "", blueprint->arena);
        PST_EACH (name, outline.names) {
            bool is_altered = name->role == PST_NAME_CHANGED && outline.effect == PST_EFFECT_DEFINES;
            if (name->role == PST_NAME_CREATED || name->role == PST_NAME_TEMPORARY || is_altered)
                *PST_APPEND(arena, self->made_tables) = pst_arena_text(arena, name->name);
        }
    }
}

static const char *made_table_of(const pst_preflight *self, const pst_sql_outline *outline)
{
    PST_EACH (name, outline->names) {
        if (pst_name_is_table(name) && pst_is_one_of(name->name, self->made_tables.items, self->made_tables.count))
            return name->name;
    }
    return NULL;
}

static pst_status find_tables(pst_database *database, const pst_sql_outline *outline, pst_arena *arena,
                              pst_error *error)
{
    PST_EACH (name, outline->names) {
        pst_column_storage storage;
        const char *sql =
            pst_arena_format(arena, "SELECT 1 FROM %.*s WHERE 1 = 0", (int)name->text.length, name->text.bytes);
        if (pst_name_is_table(name))
            PST_TRY(pst_database_probe(database, sql, &storage, error));
    }
    return PST_OK;
}

static pst_status find_procedure(pst_preflight *self, const pst_blueprint *blueprint, const pst_database_work *work,
                                 pst_database *database, pst_error *error)
{
    static const char standard[] =
        "SELECT ROUTINE_NAME FROM INFORMATION_SCHEMA.ROUTINES WHERE LOWER(ROUTINE_NAME) = LOWER(?)";
    const pst_dialect *dialect = pst_database_dialect(database);
    if (dialect->call_style == PST_CALL_NEVER)
        return pst_fail(error, PST_INVALID, "%s has no stored procedures, so %s cannot be called", dialect->name,
                        work->text);
    bool is_postgresql = dialect->vendor == PST_VENDOR_POSTGRESQL;
    if (!is_postgresql && dialect->vendor != PST_VENDOR_MYSQL) {
        pst_preflight_warn(self, blueprint, "%s: the procedure %s is not verified", work->instance, work->text);
        return PST_OK;
    }
    const char *dot = strrchr(work->text, '.');
    const char *name = pst_replace_all(dot ? dot + 1 : work->text, is_postgresql ? "\"" : "`", "", blueprint->arena);
    const char *sql =
        is_postgresql ? "SELECT 'x' FROM pg_proc WHERE lower(proname) = lower(CAST(? AS text))" : standard;
    pst_text_rows rows;
    PST_TRY(pst_database_ask(database, sql, (const char *[]){name, NULL}, 1, blueprint->arena, &rows, error));
    return rows.count > 0
               ? PST_OK
               : pst_fail(error, PST_INVALID, "connection %s has no procedure %s", work->connection->name, work->text);
}

static pst_status check_right_to_insert(pst_database *database, const pst_table *table, pst_arena *arena,
                                        pst_error *error)
{
    const pst_dialect *dialect = pst_database_dialect(database);
    if (dialect->vendor == PST_VENDOR_HIVE)
        return pst_hive_check_staging(database, error);
    if (dialect->vendor != PST_VENDOR_POSTGRESQL)
        return PST_OK;
    pst_buffer name = {0};
    pst_dialect_add_dotted_name(dialect, table->name, &name);
    const char *values[] = {pst_buffer_finish(&name, arena), NULL};
    pst_text_rows rows;
    PST_TRY(pst_database_ask(database,
                             "SELECT 'x' FROM (SELECT CAST(? AS text) AS t) n WHERE has_table_privilege(t, 'DELETE')"
                             " OR has_any_column_privilege(t, 'INSERT, UPDATE')",
                             values, 1, arena, &rows, error));
    return rows.count > 0 ? PST_OK
                          : pst_fail(error, PST_INVALID, "the connection's user may not write %s", table->name);
}

static pst_status prepare(pst_database *database, const pst_database_work *work, const pst_sql_outline *outline,
                          pst_arena *arena, pst_error *error)
{
    if (work->table) {
        pst_column_storage *columns = PST_NEW_ARRAY(arena, pst_column_storage, work->table->linked.count + 1);
        PST_TRY(pst_database_probe(database, outline->sql, columns, error));
        return check_right_to_insert(database, work->table, arena, error);
    }
    pst_statement *statement;
    pst_status status =
        pst_database_prepare(database, outline->sql, work->markers.items, work->markers.count, &statement, error);
    /* MySQL will not even prepare a change on a read-only connection, and ODBC drivers may not ask the server. */
    bool is_unasked = status == PST_OK ? pst_url_scheme(work->connection->url) == PST_SCHEME_ODBC &&
                                             outline->effect == PST_EFFECT_CHANGES_ROWS
                                       : strstr(error->message, "25006") != NULL;
    if (!is_unasked)
        return status;
    pst_sql_outline changed = {0};
    PST_EACH (name, outline->names) {
        if (name->role == PST_NAME_CHANGED || name->role == PST_NAME_EMPTIED)
            *PST_APPEND(arena, changed.names) = *name;
    }
    return find_tables(database, &changed, arena, error);
}

static pst_status verify(void *state, pst_blueprint *blueprint, const pst_database_work *work, pst_database *database,
                         pst_error *error)
{
    pst_preflight *self = state;
    if (!database || work->kind == PST_WORK_FROM_ROWS) {
        pst_preflight_warn(self, blueprint, "%s: its SQL is not verified, since it depends on the rows",
                           work->instance);
        return PST_OK;
    }
    if (work->kind == PST_WORK_PROCEDURE)
        return find_procedure(self, blueprint, work, database, error);
    const char *sql;
    PST_TRY(pst_work_sql(work, pst_database_dialect(database), blueprint, &sql, error));
    pst_sql_outline outline = pst_sql_outline_of(sql, blueprint->arena);
    pst_status status = PST_OK;
    /* Some servers carry out a definition as soon as it is prepared, so none is ever sent. */
    if (outline.effect == PST_EFFECT_SETS_UP)
        status = pst_database_execute(database, sql, NULL, error);
    else if (outline.effect == PST_EFFECT_READS || outline.effect == PST_EFFECT_CHANGES_ROWS)
        status = prepare(database, work, &outline, blueprint->arena, error);
    else if (outline.truncates)
        status = find_tables(database, &outline, blueprint->arena, error);
    else if (outline.effect != PST_EFFECT_CONTROLS)
        pst_preflight_warn(self, blueprint, "%s: the statement [%s] cannot be verified without running it",
                           work->instance, sql);
    const char *made = status == PST_OK ? NULL : made_table_of(self, &outline);
    if (made)
        pst_preflight_warn(self, blueprint,
                           "%s: what it does with %s is not verified, since a job makes or alters that table",
                           work->instance, made);
    return made ? PST_OK : status;
}

void pst_preflight_databases(pst_preflight *preflight, pst_blueprint *blueprint)
{
    if (preflight->is_surveying)
        survey(preflight, blueprint);
    else
        pst_probe_database_work(&preflight->prober, blueprint,
                                &(pst_work_judge){preflight, connect_for_reading, verify});
}
