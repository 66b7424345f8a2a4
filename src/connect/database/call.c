/* Stored procedures and functions, called in each vendor's way. */
#include "connect/database/driver.h"
#include "connect/database/shadow/internal.h"

typedef PST_LIST(pst_argument *) argument_list;

typedef struct {
    pst_database *database;
    const char *name;
    argument_list arguments; /* the return value first */
    bool has_return;
    bool binds_nothing; /* its inputs have been sent already */
    pst_arena *arena;
} call;

static const char procedure_search[] =
    "SELECT 1 FROM pg_proc, parse_ident(CAST(? AS text)) AS parts"
    " WHERE prokind = 'p' AND proname = parts[cardinality(parts)] AND CASE WHEN cardinality(parts) = 1"
    " THEN pg_function_is_visible(oid) ELSE pronamespace = to_regnamespace(quote_ident(parts[cardinality(parts) - 1])) "
    "END";

/* output is what stands in the place of an argument that is only an output, or NULL to leave it out. */
static const char *write_call(const call *request, const char *before, const char *output, const char *after)
{
    pst_buffer sql = {0};
    pst_buffer_add_format(&sql, "%s%s(", before, request->name);
    const char *separator = "";
    for (size_t i = request->has_return; i < request->arguments.count; i++) {
        const char *marker = pst_argument_is_input(request->arguments.items[i]) ? "?" : output;
        if (marker) {
            pst_buffer_add_format(&sql, "%s%s", separator, marker);
            separator = ", ";
        }
    }
    pst_buffer_add_format(&sql, ")%s", after);
    return pst_buffer_finish(&sql, request->arena);
}

/* A routine is called for each row, and its statement is prepared for the first. */
static pst_status prepare_once(pst_database *database, const char *sql, const pst_type *types, size_t count,
                               pst_statement **prepared, pst_error *error)
{
    PST_EACH (known, database->statements) {
        pst_statement *statement = *known;
        *prepared = statement;
        if (statement->is_ready && statement->count == count && strcmp(statement->sql, sql) == 0 &&
            (count == 0 || memcmp(statement->types, types, count * sizeof *types) == 0))
            return PST_OK;
    }
    return pst_database_prepare(database, sql, types, count, prepared, error);
}

/* Binds the inputs, and fetches a row for the outputs. */
static pst_status ask(const call *request, const char *sql, pst_fetched *fetched, size_t *column_count,
                      pst_error *error)
{
    PST_LIST(pst_type) input_types = {0};
    PST_LIST(pst_type) output_types = {0};
    PST_LIST(pst_vector) inputs = {0};
    PST_EACH (argument, request->arguments) {
        if (pst_argument_is_input(*argument) && !request->binds_nothing) {
            *PST_APPEND(request->arena, input_types) = (*argument)->type;
            *PST_APPEND(request->arena, inputs) = pst_argument_column(*argument);
        }
        if ((*argument)->mode != PST_ARGUMENT_IN)
            *PST_APPEND(request->arena, output_types) = (*argument)->type;
    }
    pst_statement *statement = NULL;
    PST_TRY(prepare_once(request->database, sql, input_types.items, input_types.count, &statement, error));
    pst_cursor *cursor;
    PST_TRY(pst_statement_query(statement, inputs.items, 0, output_types.items, output_types.count, &cursor, error));
    *column_count = pst_cursor_column_count(cursor);
    /* Asking for a second row reaches the end, where a failure may wait. */
    pst_status status = pst_cursor_fetch(cursor, 2, request->arena, fetched, error);
    pst_cursor_close(cursor);
    return status;
}

static pst_status take_outputs(const call *request, const pst_fetched *fetched, size_t column_count, pst_error *error)
{
    if (fetched->errors.count > 0 && fetched->errors.items[0].row == 0)
        return pst_driver_fail(request->database, PST_FAULT_ROW, error, "the output %s: %s",
                               fetched->errors.items[0].port, fetched->errors.items[0].message);
    size_t column = 0;
    PST_EACH (each, request->arguments) {
        pst_argument *argument = *each;
        if (argument->mode == PST_ARGUMENT_IN)
            continue;
        if (column == column_count)
            return pst_fail(error, PST_FAILED, "%s gives fewer values than the job has outputs", request->name);
        argument->value = (pst_value){.is_null = true};
        if (fetched->row_count > 0)
            argument->value = pst_vector_get(fetched->columns[column], argument->type.kind, 0);
        column++;
    }
    return PST_OK;
}

static pst_status call_by_query(const call *request, const char *sql, pst_error *error)
{
    pst_fetched fetched;
    size_t column_count;
    PST_TRY(ask(request, sql, &fetched, &column_count, error));
    return pst_database_explain(request->database, take_outputs(request, &fetched, column_count, error), sql, error);
}

static bool was_prepared(const pst_database *database, const char *sql)
{
    PST_EACH (statement, database->statements) {
        if ((*statement)->is_ready && strcmp((*statement)->sql, sql) == 0)
            return true;
    }
    return false;
}

/* An export does not say whether a routine is one of PostgreSQL's procedures or a function, so its catalogue is asked.
 */
static pst_status call_postgresql(const call *request, pst_error *error)
{
    const char *as_function = write_call(request, "SELECT * FROM ", NULL, "");
    const char *as_procedure = write_call(request, "CALL ", "NULL", "");
    if (request->has_return || was_prepared(request->database, as_function))
        return call_by_query(request, as_function, error);
    if (was_prepared(request->database, as_procedure))
        return call_by_query(request, as_procedure, error);
    pst_argument name = {PST_ARGUMENT_IN, {PST_STRING, PST_UNLIMITED, 0}, {.string = pst_string_of(request->name)}};
    call search = {.database = request->database, .arena = request->arena};
    *PST_APPEND(request->arena, search.arguments) = &name;
    pst_fetched found;
    size_t column_count;
    PST_TRY(ask(&search, procedure_search, &found, &column_count, error));
    return call_by_query(request, found.row_count > 0 ? as_procedure : as_function, error);
}

static const char *extend(const char *list, const char *item, pst_arena *arena)
{
    return pst_arena_format(arena, "%s%s%s", list, *list ? ", " : "", item);
}

/* Runs a statement that takes the request's arguments, which are all inputs. */
static pst_status send(const call *request, const char *sql, pst_error *error)
{
    size_t count = request->arguments.count;
    pst_type *types = PST_TAKE_ARRAY(request->arena, pst_type, count);
    pst_vector *columns = PST_TAKE_ARRAY(request->arena, pst_vector, count);
    for (size_t i = 0; i < count; i++) {
        types[i] = request->arguments.items[i]->type;
        columns[i] = pst_argument_column(request->arguments.items[i]);
    }
    pst_statement *statement = NULL;
    PST_TRY(prepare_once(request->database, sql, types, count, &statement, error));
    return pst_statement_execute(statement, columns, pst_select_all(request->arena, 1), NULL, error);
}

/* MariaDB's driver puts an output's text into the parameter's buffer, whatever type that has. */
static pst_status call_with_variables(const call *request, pst_error *error)
{
    pst_arena *arena = request->arena;
    call setting = {.database = request->database, .name = request->name, .arena = arena};
    call calling = setting;
    call reading = setting;
    const char *assignments = "";
    const char *arguments = "";
    const char *variables = "";
    PST_EACH (item, request->arguments) {
        pst_argument *argument = *item;
        const char *variable = pst_arena_format(arena, "@penstock_%td", item - request->arguments.items);
        arguments = extend(arguments, argument->mode == PST_ARGUMENT_IN ? "?" : variable, arena);
        call *taker = argument->mode == PST_ARGUMENT_IN ? &calling : &reading;
        *PST_APPEND(arena, taker->arguments) = argument;
        if (argument->mode != PST_ARGUMENT_IN)
            variables = extend(variables, variable, arena);
        if (argument->mode == PST_ARGUMENT_IN_OUT) {
            assignments = extend(assignments, pst_arena_format(arena, "%s = ?", variable), arena);
            *PST_APPEND(arena, setting.arguments) = argument;
        }
    }
    if (*assignments)
        PST_TRY(send(&setting, pst_arena_format(arena, "SET %s", assignments), error));
    PST_TRY(send(&calling, pst_arena_format(arena, "CALL %s(%s)", request->name, arguments), error));
    reading.binds_nothing = true;
    return *variables ? call_by_query(&reading, pst_arena_format(arena, "SELECT %s", variables), error) : PST_OK;
}

pst_status pst_database_call(pst_database *database, const char *name, pst_argument *arguments, size_t count,
                             pst_arena *arena, pst_error *error)
{
    if (pst_database_is_shadowed(database))
        return pst_shadow_call(database, name, arguments, count, arena, error);
    call request = {.database = database, .name = name, .arena = arena};
    for (size_t i = 0; i < count; i++) {
        if (arguments[i].mode == PST_ARGUMENT_RETURN)
            *PST_APPEND(arena, request.arguments) = &arguments[i];
    }
    request.has_return = request.arguments.count > 0;
    for (size_t i = 0; i < count; i++) {
        if (arguments[i].mode != PST_ARGUMENT_RETURN)
            *PST_APPEND(arena, request.arguments) = &arguments[i];
    }

    database->fault = PST_FAULT_FATAL;
    pst_call_style style = database->dialect->call_style;
    if (style == PST_CALL_NEVER) {
        pst_error_set(error, "%s has no stored procedures, so %s cannot be called", database->dialect->name, name);
        return pst_database_explain(database, PST_UNSUPPORTED, NULL, error);
    }
    if (style == PST_CALL_BY_QUERY)
        return call_postgresql(&request, error);
    if (style == PST_CALL_WITH_VARIABLES && request.has_return)
        return call_by_query(&request, write_call(&request, "SELECT ", NULL, ""), error);
    if (style == PST_CALL_WITH_VARIABLES)
        return call_with_variables(&request, error);
    const char *sql = write_call(&request, request.has_return ? "{? = call " : "{call ", "?", "}");
    pst_status status = database->driver->call(database, sql, request.arguments.items, count, arena, error);
    return pst_database_explain(database, status, sql, error);
}
