/* The driver that stands before the real database and the store, and hands each statement to one of them. */
#include "connect/database/shadow/internal.h"

typedef struct {
    pst_statement base;
    pst_statement *inner; /* NULL for one that is left out */
    size_t generation;    /* of the ledger when it was routed */
} routed_statement;

typedef struct {
    pst_cursor base;
    pst_cursor *inner;
} routed_cursor;

static pst_status with_fault_of(const pst_database *inner, pst_database *database, pst_status status)
{
    database->fault = inner->fault;
    return status;
}

static pst_status identify(pst_shadowed *self, pst_error *error)
{
    const char *facts[3];
    PST_TRY(pst_identify_server(self->real, &self->base.arena, facts, error));
    self->server = facts[0];
    self->usual_catalog = facts[1];
    self->usual_owner = facts[2];
    self->known_tables.count = 0;
    return PST_OK;
}

/* The real connection gets the environment SQL that only sets it up. The rest is routed like any statement. */
static pst_text_list divide_environment(pst_shadowed *self)
{
    pst_arena *arena = &self->base.arena;
    const char *script = self->real_connection.connection_sql;
    pst_text_list statements = pst_split_sql(script ? script : "", arena);
    pst_text_list rest = {0};
    pst_buffer own = {0};
    PST_EACH (sql, statements) {
        if (pst_sql_outline_of(*sql, arena).effect == PST_EFFECT_SETS_UP && !strchr(*sql, '('))
            pst_buffer_add_format(&own, "%s\n;", pst_replace_all(*sql, ";", "\\;", arena));
        else
            *PST_APPEND(arena, rest) = *sql;
    }
    self->real_connection.connection_sql = pst_buffer_finish(&own, arena);
    return rest;
}

static pst_status open_database(pst_database *database, pst_error *error)
{
    pst_shadowed *self = (pst_shadowed *)database;
    self->shadow = database->spec.connection->shadow;
    self->real_connection = *database->spec.connection;
    self->real_connection.shadow = NULL;
    self->real_connection.is_read_only = true;
    self->real_connection.may_create = true;
    pst_text_list environment = divide_environment(self);
    pst_database_spec spec = database->spec;
    spec.connection = &self->real_connection;
    PST_TRY(pst_database_open(&spec, &self->real, error));
    database->dialect = self->real->dialect;
    database->is_set_up = true;
    PST_TRY(identify(self, error));
    PST_TRY(pst_ledger_read(&self->ledger, self->shadow->folder, &database->arena, error));
    if (self->shadow->tried)
        PST_TRY(pst_ledger_read(&self->tried_ledger, self->shadow->tried->folder, &database->arena, error));
    PST_TRY(pst_choose_store(self, error));
    for (size_t i = 0; i < environment.count && !self->shadow->tried; i++)
        PST_TRY(pst_in_context(pst_database_execute(database, environment.items[i], NULL, error), error,
                               "environment SQL"));
    return PST_OK;
}

static void close_database(pst_database *database)
{
    pst_shadowed *self = (pst_shadowed *)database;
    pst_database_close(self->store);
    pst_database_close(self->real);
}

/* A store that is opened later joins the transaction then. */
static pst_status transact(pst_database *database, pst_transaction_step step, pst_error *error)
{
    static pst_status (*const steps[])(pst_database *, pst_error *) = {
        [PST_BEGIN] = pst_database_begin,
        [PST_COMMIT] = pst_database_commit,
        [PST_ROLLBACK] = pst_database_rollback,
        [PST_SET_SAVEPOINT] = pst_database_set_savepoint,
        [PST_RETURN_TO_SAVEPOINT] = pst_database_return_to_savepoint,
    };
    pst_database *store = ((pst_shadowed *)database)->store;
    return store ? with_fault_of(store, database, steps[step](store, error)) : PST_OK;
}

static pst_status prepare(pst_statement *base, pst_error *error)
{
    routed_statement *statement = (routed_statement *)base;
    pst_arena arena = {0};
    pst_shadow_route route;
    pst_status status = pst_route_statement((pst_shadowed *)base->database, base->sql, &arena, &route, error);
    pst_statement *earlier = statement->inner;
    bool is_unchanged = earlier && earlier->database == route.database && strcmp(earlier->sql, route.sql) == 0;
    if (status == PST_OK && route.database && !is_unchanged)
        status = pst_database_prepare(route.database, route.sql, base->types, base->count, &statement->inner, error);
    if (status == PST_OK)
        statement->generation = ((pst_shadowed *)base->database)->ledger.generation;
    pst_arena_free(&arena);
    return status;
}

/* One of its tables may have got a copy since it was prepared. */
static pst_status bring_up_to_date(routed_statement *statement, pst_error *error)
{
    return statement->generation == pst_ledger_generation() ? PST_OK : prepare(&statement->base, error);
}

static pst_status execute(pst_statement *base, const pst_vector *columns, pst_selection rows, uint64_t *affected,
                          pst_error *error)
{
    routed_statement *statement = (routed_statement *)base;
    PST_TRY(bring_up_to_date(statement, error));
    if (!statement->inner)
        return pst_fail(error, PST_UNSUPPORTED, "--shadow leaves out the statement [%s]", base->sql);
    return with_fault_of(statement->inner->database, base->database,
                         pst_statement_execute(statement->inner, columns, rows, affected, error));
}

static pst_status start_text(routed_cursor *cursor, pst_error *error)
{
    pst_cursor *base = &cursor->base;
    pst_shadowed *self = (pst_shadowed *)base->database;
    pst_shadow_route route;
    PST_TRY(pst_route_statement(self, base->sql, &base->arena, &route, error));
    if (!route.database)
        return PST_OK;
    if (route.sets_up) {
        PST_TRY(pst_database_execute(route.database, route.sql, NULL, error));
        return identify(self, error);
    }
    return with_fault_of(
        route.database, base->database,
        pst_database_query(route.database, route.sql, base->types, base->type_count, &cursor->inner, error));
}

static pst_status start_prepared(routed_cursor *cursor, routed_statement *statement, const pst_vector *columns,
                                 size_t row, pst_error *error)
{
    pst_cursor *base = &cursor->base;
    PST_TRY(bring_up_to_date(statement, error));
    if (!statement->inner)
        return PST_OK;
    return with_fault_of(
        statement->inner->database, base->database,
        pst_statement_query(statement->inner, columns, row, base->types, base->type_count, &cursor->inner, error));
}

static pst_status start(pst_cursor *base, pst_statement *statement, const pst_vector *columns, size_t row,
                        pst_error *error)
{
    routed_cursor *cursor = (routed_cursor *)base;
    PST_TRY(statement ? start_prepared(cursor, (routed_statement *)statement, columns, row, error)
                      : start_text(cursor, error));
    if (cursor->inner) {
        base->names = cursor->inner->names;
        base->affected = cursor->inner->affected;
    }
    return PST_OK;
}

static pst_status next(pst_cursor *base, const pst_cell **cells, pst_error *error)
{
    pst_cursor *inner = ((routed_cursor *)base)->inner;
    inner->database->fault = PST_FAULT_FATAL;
    pst_status status = inner->database->driver->next(inner, cells, error);
    base->affected = inner->affected;
    return with_fault_of(inner->database, base->database,
                         pst_database_explain(inner->database, status, inner->sql, error));
}

static void finish(pst_cursor *base)
{
    pst_cursor_close(((routed_cursor *)base)->inner);
}

static pst_status probe(pst_database *database, const char *sql, pst_column_storage *columns, pst_error *error)
{
    pst_shadow_route route;
    PST_TRY(pst_route_statement((pst_shadowed *)database, sql, &database->arena, &route, error));
    return pst_database_probe(route.database, route.sql, columns, error);
}

const pst_driver pst_shadow_driver = {
    .database_size = sizeof(pst_shadowed),
    .statement_size = sizeof(routed_statement),
    .cursor_size = sizeof(routed_cursor),
    .explains_itself = true,
    .open = open_database,
    .close = close_database,
    .transact = transact,
    .prepare = prepare,
    .execute = execute,
    .start = start,
    .next = next,
    .probe = probe,
    .finish = finish,
};

bool pst_database_is_shadowed(const pst_database *database)
{
    return database->driver == &pst_shadow_driver;
}

pst_status pst_shadow_take(pst_database *database, const char *table, pst_error *error)
{
    pst_shadow_route route;
    const char *never_run = pst_arena_format(&database->arena, "DELETE FROM %s WHERE 1 = 0", table);
    return pst_route_statement((pst_shadowed *)database, never_run, &database->arena, &route, error);
}

pst_status pst_shadow_admit_procedure(const pst_shadow *shadow, const char *name, pst_error *error)
{
    if (pst_settings_find(&shadow->procedures, name))
        return PST_OK;
    return pst_fail(error, PST_UNSUPPORTED,
                    "--shadow cannot isolate the procedure %s; under shadow, procedures in the service file, mark it "
                    "skip, or read if it changes nothing",
                    name);
}

pst_status pst_shadow_call(pst_database *database, const char *name, pst_argument *arguments, size_t count,
                           pst_arena *arena, pst_error *error)
{
    pst_shadowed *self = (pst_shadowed *)database;
    PST_TRY(pst_shadow_admit_procedure(self->shadow, name, error));
    if (pst_same_name(pst_settings_find(&self->shadow->procedures, name), "read"))
        return with_fault_of(self->real, database, pst_database_call(self->real, name, arguments, count, arena, error));
    for (size_t i = 0; i < count; i++) {
        if (!pst_argument_is_input(&arguments[i]))
            arguments[i].value = (pst_value){.is_null = true};
    }
    return PST_OK;
}
