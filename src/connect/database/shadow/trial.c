/* Finds out before a run whether a statement can be isolated. */
#include "connect/database/shadow/internal.h"

/* Other complaints may be about a table or a column that an earlier statement of the job will make. */
static bool is_about_language(const pst_error *error)
{
    static const char *const signs[] = {"syntax error", "unrecognized token", "no such function",
                                        "wrong number of arg"};
    for (size_t i = 0; i < PST_COUNT_OF(signs); i++) {
        if (strstr(error->message, signs[i]))
            return true;
    }
    return false;
}

static pst_status remark_on_tables(pst_shadowed *self, const pst_sql_outline *outline, pst_arena *arena,
                                   pst_text_list *remarks, pst_error *error)
{
    PST_EACH (name, outline->names) {
        const pst_real_table *table;
        if (name->role != PST_NAME_CHANGED && name->role != PST_NAME_EMPTIED)
            continue;
        PST_TRY(pst_find_real_table(self, name, &table, error));
        if (table->has_rules)
            *PST_APPEND(arena, *remarks) =
                pst_arena_format(arena, "the copy of %s follows none of its triggers and foreign keys", table->name);
    }
    return PST_OK;
}

static pst_status try_on_sqlite(pst_shadowed *self, const char *sql, pst_arena *arena, pst_text_list *remarks,
                                pst_error *error)
{
    *PST_APPEND(arena, *remarks) = pst_arena_format(
        arena,
        "the copies of connection %s are on SQLite, where SQL compares, sorts and divides by other rules than on %s",
        self->base.spec.connection->name, self->real->dialect->name);
    pst_statement *statement;
    pst_status status = pst_database_prepare(self->store, sql, NULL, 0, &statement, error);
    return status != PST_OK && is_about_language(error) ? status : PST_OK;
}

pst_status pst_shadow_try(pst_database *database, const char *sql, pst_arena *arena, pst_text_list *remarks,
                          pst_error *error)
{
    pst_shadowed *self = (pst_shadowed *)database;
    pst_sql_outline outline = pst_sql_outline_of(sql, arena);
    pst_shadow_route route;
    pst_status status = pst_route_statement(self, sql, arena, &route, error);
    if (status == PST_OK && route.sets_up)
        return pst_database_execute(database, sql, NULL, error);
    if (status == PST_OK && !route.database)
        *PST_APPEND(arena, *remarks) = pst_arena_format(arena, "--shadow leaves out the statement [%s]", sql);
    if (status == PST_OK)
        status = remark_on_tables(self, &outline, arena, remarks, error);
    bool changes_vendor = self->store && self->store->dialect != self->real->dialect;
    if (status == PST_OK && changes_vendor && route.database == self->store)
        status = try_on_sqlite(self, route.sql, arena, remarks, error);
    if (status == PST_OK || !changes_vendor || !is_about_language(error))
        return status;
    pst_error cause = *error;
    return pst_fail(error, PST_UNSUPPORTED,
                    "--shadow keeps the copies on SQLite, which cannot run this SQL; under shadow, connections in the "
                    "service file, name an empty %s database for them (%s)",
                    self->real->dialect->name, cause.message);
}
