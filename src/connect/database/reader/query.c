#include "connect/database/reader/query.h"

#include "connect/database/script.h"
#include "connect/database/tokens.h"
#include "engine/plan.h"

const pst_connector pst_relational_reader_connector = {.name = "Relational Reader", .uses_database = true};

typedef struct {
    pst_query query;
    pst_arena *arena; /* its own, since it may be hastened on another thread */
    pst_turn turn;

    pst_database *database;
    pst_cursor *cursor;
    size_t *positions; /* of each column in the result */
    bool is_described;
    const char *sql;
    bool is_hastened;
    const char *refusal; /* why a hastened query could not start */
    uint32_t input;
    uint64_t row_count;
    atomic_bool is_at_end;

    /* On a cluster. */
    pst_run *run;
    pst_database *snapshot_holder;
    pst_connection connection; /* a task's, which joins the snapshot */
    pst_table_part part;       /* its SQL is NULL outside a task */
} reader;

pst_status pst_query_connect(const pst_query *query, const pst_run *run, pst_database **database, pst_error *error)
{
    pst_database_spec spec = {query->connection, PST_DATABASE_READ, query->rules, run->scratch_folder};
    return *database ? PST_OK : pst_database_open(&spec, database, error);
}

pst_status pst_query_write(const pst_query *query, const pst_database *database, pst_arena *arena, const char **sql,
                           pst_error *error)
{
    const pst_dialect *dialect = pst_database_dialect(database);
    PST_TRY(query->write_sql(query->author, dialect, arena, sql, error));
    *sql = pst_paste_session_start(*sql, dialect, query->rules, arena);
    return PST_OK;
}

static pst_status blame(const reader *self, pst_status status, pst_error *error)
{
    return pst_in_context(status, error, "%s", self->query.instance);
}

/* Lets go of the tables, which Post SQL may want to lock. */
static void end_reading(reader *self)
{
    pst_cursor_close(self->cursor);
    self->cursor = NULL;
    pst_database_close(self->snapshot_holder);
    self->snapshot_holder = NULL;
}

static void disconnect(void *state)
{
    reader *self = state;
    end_reading(self);
    pst_database_close(self->database);
    self->database = NULL;
}

static pst_status run_script(reader *self, const char *setting, pst_run *run, pst_error *error)
{
    pst_script script = {self->query.instance, setting, self->query.scripts, self->query.session, self->query.rules};
    return blame(self, pst_script_run(&script, self->database, run, error), error);
}

/* A mapping may have hundreds of Lookups, so each of those connects only while it reads. */
static pst_status reader_open(void *state, pst_run *run, pst_error *error)
{
    reader *self = state;
    self->run = run;
    if (!self->query.scripts)
        return PST_OK;
    PST_TRY(blame(self, pst_query_connect(&self->query, run, &self->database, error), error));
    return run_script(self, "Pre SQL", run, error);
}

static pst_status place_columns(reader *self, const pst_cursor *cursor, pst_error *error)
{
    pst_text_list names = {0};
    for (size_t i = 0; i < pst_cursor_column_count(cursor); i++)
        *PST_APPEND(self->arena, names) = pst_cursor_column_name(cursor, i);
    return self->query.place_columns(self->query.author, &names, self->positions, error);
}

/* Anything else may have effects, or signs that a prepared statement would take for markers. */
static bool is_plain_query(const char *sql)
{
    pst_sql_token token = pst_sql_next(&sql);
    bool is_plain = pst_sql_is(token, "SELECT") || pst_sql_is(token, "WITH") || pst_sql_is(token, "(");
    for (; token.kind != PST_SQL_END; token = pst_sql_next(&sql))
        is_plain = is_plain && !pst_sql_is(token, "?") && !pst_sql_is(token, ";");
    return is_plain;
}

/* Asks for no rows, to learn the columns. It learns nothing of a query that cannot be wrapped. */
static pst_status describe(reader *self, const char *sql, pst_error *error)
{
    const char *wrapped = pst_arena_format(self->arena, "SELECT * FROM (%s) trial WHERE 1 = 0", sql);
    pst_cursor *cursor = NULL;
    if (self->is_described || !is_plain_query(sql) ||
        pst_database_query(self->database, wrapped, NULL, 0, &cursor, error) != PST_OK)
        return PST_OK;
    pst_status status = place_columns(self, cursor, error);
    pst_cursor_close(cursor);
    self->is_described = true;
    return status;
}

/* Not every sound query can be wrapped, so only a failure to prepare it condemns it. */
static pst_status try_query(reader *self, pst_run *run, pst_error *error)
{
    const char *sql = NULL;
    PST_TRY(pst_query_connect(&self->query, run, &self->database, error));
    PST_TRY(pst_query_write(&self->query, self->database, self->arena, &sql, error));
    PST_TRY(describe(self, sql, error));
    if (self->is_described || !is_plain_query(sql))
        return PST_OK;
    pst_statement *statement = NULL;
    return pst_database_prepare(self->database, sql, NULL, 0, &statement, error);
}

static pst_status reader_check(void *state, pst_run *run, pst_error *error)
{
    reader *self = state;
    pst_status status = self->query.is_tried_first ? try_query(self, run, error) : PST_OK;
    if (!self->query.scripts)
        disconnect(self);
    return blame(self, status, error);
}

/* Columns that nothing takes are cut to nothing, which any value fits. */
static pst_status open_cursor(reader *self, const char *sql, pst_error *error)
{
    const pst_type unused = {.kind = PST_STRING, .precision = 0};
    PST_LIST(pst_type) types = {0};
    for (size_t i = 0; i < self->query.types.count; i++) {
        while (types.count <= self->positions[i])
            *PST_APPEND(self->arena, types) = unused;
        types.items[self->positions[i]] = self->query.types.items[i];
    }
    pst_cursor_close(self->cursor);
    return pst_database_query(self->database, sql, types.items, types.count, &self->cursor, error);
}

/* A driver needs the types before the query starts, so one whose columns turn out to lie elsewhere starts again. */
static pst_status open_result(reader *self, const char *sql, pst_error *error)
{
    if (self->query.places_by_name)
        PST_TRY(describe(self, sql, error));
    size_t size = self->query.types.count * sizeof *self->positions;
    const size_t *expected = pst_arena_copy(self->arena, self->positions, size);
    PST_TRY(open_cursor(self, sql, error));
    PST_TRY(place_columns(self, self->cursor, error));
    return memcmp(expected, self->positions, size) == 0 ? PST_OK : open_cursor(self, sql, error);
}

static pst_status write_query(reader *self, const pst_run *run, pst_error *error)
{
    PST_TRY(pst_query_connect(&self->query, run, &self->database, error));
    return pst_query_write(&self->query, self->database, self->arena, &self->sql, error);
}

static void reader_hasten(void *state, const pst_run *run)
{
    reader *self = state;
    pst_error error;
    self->is_hastened = true;
    if (write_query(self, run, &error) != PST_OK || open_result(self, self->sql, &error) != PST_OK)
        self->refusal = pst_arena_text(self->arena, error.message);
}

/* Once, though a query that was split may yet be read in the driver. */
static void announce(reader *self, pst_run *run)
{
    const pst_query *query = &self->query;
    if (self->input)
        return;
    const char *shown = pst_sql_to_show(self->sql, query->rules, self->arena);
    if (query->scripts)
        pst_run_log(run, "READER_1_1_1", "RR_4010 SQ instance [%s] SQL Query [%s]", query->instance, shown);
    else
        pst_run_log(run, "LKPDP_1", "DBG_21097 Lookup Transformation [%s]: sql to create lookup cache: %s",
                    query->instance, shown);
    const char *name = pst_arena_format(self->arena, "%s on %s", query->instance, query->connection->name);
    self->input = pst_run_add_result(run, name);
}

static pst_status start_query(reader *self, pst_run *run, pst_error *error)
{
    if (self->refusal)
        return pst_fail(error, PST_FAILED, "%s", self->refusal);
    if (!self->is_hastened)
        PST_TRY(write_query(self, run, error));
    announce(self, run);
    return self->is_hastened ? PST_OK : open_result(self, self->part.sql ? self->part.sql : self->sql, error);
}

static pst_status reader_start(void *state, pst_run *run, pst_error *error)
{
    reader *self = state;
    pst_status status = self->query.is_only_tried ? PST_OK : start_query(self, run, error);
    self->is_at_end = status != PST_OK || self->query.is_only_tried;
    if (status == PST_OK || !self->query.failure)
        return blame(self, status, error);
    *self->query.failure = pst_arena_text(self->arena, error->message);
    pst_run_log(run, "LKPDP_1", "Lookup Transformation [%s] has no cache, and fails if a row reaches it: %s",
                self->query.instance, error->message);
    return PST_OK;
}

static bool reader_claim(void *state, pst_morsel *morsel)
{
    (void)morsel;
    return !((reader *)state)->is_at_end;
}

static void emit(const reader *self, pst_morsel *morsel, const pst_fetched *fetched, uint64_t rows_before)
{
    pst_batch *batch = pst_morsel_new_batch(morsel, fetched->row_count);
    for (size_t row = 0; row < fetched->row_count; row++)
        batch->columns[PST_ORIGIN_COLUMN].integers[row] = pst_origin(self->input, rows_before + row + 1);
    for (size_t i = 0; i < self->query.types.count; i++)
        batch->columns[PST_FIRST_DATA_COLUMN + i] = fetched->columns[self->positions[i]];
    batch->errors = fetched->errors;
    pst_morsel_emit(morsel, batch, true);
}

static pst_status reader_read(void *state, pst_morsel *morsel, pst_error *error)
{
    reader *self = state;
    if (!pst_turn_enter(morsel, self->turn) || self->is_at_end)
        return PST_OK;
    pst_fetched fetched = {0};
    pst_status status = pst_cursor_fetch(self->cursor, morsel->batch_rows, morsel->memory, &fetched, error);
    uint64_t rows_before = self->row_count;
    self->row_count += fetched.row_count;
    self->is_at_end = status != PST_OK || fetched.row_count == 0;
    if (status == PST_OK && self->is_at_end && self->part.sql &&
        self->row_count != self->part.rows_before + self->part.row_count)
        status = pst_fail(error, PST_FAILED, "its table changed while the tasks read it; run it without Split Key");
    pst_turn_leave(morsel, self->turn);
    /* The rows before a failure go on, or the size of a batch would decide how many do. */
    if (fetched.row_count > 0)
        emit(self, morsel, &fetched, rows_before);
    return blame(self, status, error);
}

/* Post SQL runs on the same connection, where the temporary tables of Pre SQL still exist. */
static void reader_close(void *state)
{
    reader *self = state;
    end_reading(self);
    if (!self->query.scripts || pst_sql_is_empty(pst_property_text(self->query.scripts, "Post SQL")))
        disconnect(self);
}

static pst_status reader_conclude(void *state, pst_run *run, pst_error *error)
{
    reader *self = state;
    pst_status status = self->database ? run_script(self, "Post SQL", run, error) : PST_OK;
    disconnect(self);
    return status;
}

/* What Pre SQL does to its connection, and a SQLite file's locks, would not reach the tasks. */
static bool can_split(const reader *self)
{
    return pst_sql_is_empty(pst_property_text(self->query.scripts, "Pre SQL")) &&
           pst_database_dialect(self->database)->vendor != PST_VENDOR_SQLITE;
}

static pst_status find_parts(reader *self, size_t count, pst_table_parts *parts, pst_error *error)
{
    const pst_query *query = &self->query;
    const pst_dialect *dialect = pst_database_dialect(self->database);
    pst_keyed_query keyed;
    PST_TRY(write_query(self, self->run, error));
    PST_TRY(query->write_keyed(query->author, dialect, self->arena, &keyed, error));
    keyed.from = pst_paste_session_start(keyed.from, dialect, query->rules, self->arena);
    PST_TRY(pst_query_connect(query, self->run, &self->snapshot_holder, error));
    return pst_find_table_parts(self->snapshot_holder, &keyed, count, self->arena, parts, error);
}

/* After a failure the driver runs the query itself, and reports what is wrong with it. */
static bool reader_split(void *state, size_t count, pst_arena *arena, pst_parts *parts)
{
    reader *self = state;
    pst_table_parts found = {0};
    pst_error ignored;
    if (!can_split(self) || find_parts(self, count, &found, &ignored) != PST_OK || found.count == 0)
        return false;
    announce(self, self->run);
    PST_EACH (part, found) {
        part->input = self->input;
        *PST_APPEND(arena, *parts) = pst_pack_table_part(part, arena);
    }
    return true;
}

static const char **reader_address(void *state)
{
    return &((reader *)state)->connection.url;
}

static pst_status reader_open_part(void *state, pst_string part, pst_run *run, pst_error *error)
{
    (void)run, (void)error;
    reader *self = state;
    const char *own_sql = self->connection.connection_sql;
    self->part = pst_unpack_table_part(part);
    self->input = self->part.input;
    self->row_count = self->part.rows_before;
    self->connection.connection_sql =
        pst_arena_format(self->arena, "%s\n; %s", own_sql ? own_sql : "", self->part.joining_sql);
    self->query.connection = &self->connection;
    return PST_OK;
}

static const pst_splitter splitter = {
    .manner = "key range",
    .split = reader_split,
    .open_part = reader_open_part,
    .address = reader_address,
};

static const pst_source_methods reading = {
    .open = reader_open,
    .check = reader_check,
    .hasten = reader_hasten,
    .start = reader_start,
    .claim = reader_claim,
    .read = reader_read,
    .close = reader_close,
    .conclude = reader_conclude,
};

static void release(void *state)
{
    disconnect(state);
    pst_arena_free(((reader *)state)->arena);
}

pst_source pst_query_source(const pst_query *query, pst_plan *plan)
{
    reader *self = PST_NEW(plan->arena, reader);
    self->query = *query;
    self->arena = PST_NEW(plan->arena, pst_arena);
    self->turn = pst_plan_add_turn(plan);
    self->positions = PST_NEW_ARRAY(plan->arena, size_t, query->types.count);
    for (size_t i = 0; i < query->types.count; i++)
        self->positions[i] = i;
    pst_arena_defer(plan->arena, release, self);
    if (!query->write_keyed || !query->connection)
        return (pst_source){&reading, self};
    self->connection = *query->connection;
    pst_source_methods *splitting = pst_arena_copy(plan->arena, &reading, sizeof reading);
    splitting->splitter = &splitter;
    return (pst_source){splitting, self};
}
