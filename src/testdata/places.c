#include "testdata/places.h"

#include "base/file.h"
#include "connect/database/snapshot.h"
#include "session/connections.h"

#include <sys/stat.h>

enum {
    MOST_INDIRECTIONS = 8,
    IDENTIFYING_COLUMNS = 3, /* Hive has a database's location in the third */
};

/* As pg_dump has them: text that reads back exactly, no rows hidden by a policy, and no limits meant for short queries.
 */
static const char postgresql_sql[] =
    "SET IntervalStyle = postgres; SET row_security = off; SET synchronize_seqscans = off; SET statement_timeout = 0;"
    " SET idle_in_transaction_session_timeout = 0";

static bool is_folder(const char *text)
{
    return pst_after_prefix(text, "file:") || pst_after_prefix(text, "csv:") || pst_path_is_hdfs(text);
}

static const char *folder_of(const char *text)
{
    return pst_path_is_hdfs(text) ? text : strchr(text, ':') + 1;
}

/* Nothing is pasted into a URL, whose password may hold a dollar sign. */
static pst_status resolve(const pst_test_plan *plan, pst_plan_value value, pst_connection *connection, pst_error *error)
{
    const char *text = value.text;
    for (int i = 0; i < MOST_INDIRECTIONS && *text == '$' && pst_job_parameter(plan->parameters, text); i++)
        text = pst_job_parameter(plan->parameters, text);
    if (is_folder(text))
        PST_TRY(pst_test_plan_paste(plan, value.node, &text, error));
    pst_error fault;
    if (pst_service_expand(text, plan->arena, &text, &fault) != PST_OK)
        return pst_yaml_fail(value.node, error, "%s", fault.message);
    *connection = (pst_connection){.url = text, .connection_sql = "", .transaction_sql = ""};
    if (pst_url_scheme(text) == PST_SCHEME_SQLITE && *pst_url_rest(text))
        connection->url = pst_arena_format(plan->arena, "sqlite:%s",
                                           pst_path_join(plan->arena, plan->file->folder, pst_url_rest(text)));
    if (is_folder(text) && pst_path_is_hdfs(folder_of(text)) && pst_check_hdfs_path(folder_of(text), &fault) != PST_OK)
        return pst_yaml_fail(value.node, error, "%s", fault.message);
    if (is_folder(text) || pst_url_check(text, &fault) == PST_OK)
        return PST_OK;
    bool is_name = !strpbrk(text, ":=/@");
    pst_connection_route route = {.vendor = ""};
    *PST_APPEND(plan->arena, route.names) = text;
    if (is_name)
        PST_TRY(pst_choose_connection(&plan->options, &route, plan->arena, connection, error));
    if (is_name && connection->url && pst_url_scheme(connection->url) == PST_SCHEME_WEBHDFS)
        connection->url = pst_arena_format(plan->arena, "hdfs://%s/~/", text);
    if (is_name && connection->url)
        return PST_OK;
    return pst_yaml_fail(
        value.node, error,
        "%s must be sqlite:PATH, postgresql://USER@HOST/DATABASE, odbc:CONNECTION-STRING, csv:FOLDER, "
        "file:FOLDER, hive://HOST/DATABASE, hdfs://CONNECTION/FOLDER, a connection in " PST_SERVICE_FILE_NAME
        " or a parameter that has a value",
        value.node->key);
}

static void close_place(void *place)
{
    pst_place_close(place);
}

static pst_place *add_place(pst_test_plan *plan, const char *role, pst_connection connection)
{
    pst_place *place = PST_NEW(plan->arena, pst_place);
    size_t namesakes = 0;
    PST_EACH (known, plan->places)
        namesakes += pst_after_prefix((*known)->connection.name, role) != NULL;
    connection.name = namesakes ? pst_arena_format(plan->arena, "%s_%zu", role, namesakes + 1) : role;
    *place = (pst_place){.connection = connection, .own = connection, .written = connection.url};
    pst_arena_defer(plan->arena, close_place, place);
    *PST_APPEND(plan->arena, plan->places) = place;
    return place;
}

void pst_place_add_session_sql(const pst_test_plan *plan, pst_place *place, const char *sql)
{
    const char *earlier = place->connection.connection_sql;
    place->connection.connection_sql = pst_arena_format(plan->arena, "%s\n; %s", earlier ? earlier : "", sql);
}

const char *pst_unchecking_sql(const pst_place *place)
{
    if (pst_place_is(place, PST_VENDOR_SQLITE))
        return "PRAGMA foreign_keys = OFF";
    return pst_place_is(place, PST_VENDOR_MYSQL)
               ? "SET foreign_key_checks = 0, sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO'"
               : NULL;
}

static void hide_if_missing(const pst_test_plan *plan, pst_place *place)
{
    struct stat file;
    const char *path = pst_url_real_path(place->written, plan->arena);
    if (pst_url_scheme(place->written) != PST_SCHEME_SQLITE || (stat(path, &file) == 0 && file.st_size > 0))
        return;
    place->hidden_path =
        pst_arena_format(plan->arena, "%s/.%s.penstock", pst_path_folder(plan->arena, path), pst_path_base_name(path));
    place->connection.url = pst_arena_format(plan->arena, "sqlite:%s", place->hidden_path);
    place->own.url = place->connection.url;
}

/* Test Data Management needs a second connection for the catalog and for constraints. Here it may be any URL. */
static pst_status use_side_connection(const pst_test_plan *plan, const pst_level *level, pst_place *place,
                                      pst_error *error)
{
    pst_plan_value value = pst_level_value(level, "target_jdbc_connection");
    if (!*value.text)
        value = pst_level_value(level, "teradata_odbc_connection");
    if (!*value.text || pst_url_scheme(place->written) != PST_SCHEME_ODBC)
        return PST_OK;
    PST_TRY(resolve(plan, value, &place->own, error));
    place->own.name = value.setting->key;
    return PST_OK;
}

static const char *spelling_of(const pst_test_plan *plan, const char *url)
{
    if (is_folder(url) || pst_url_scheme(url) != PST_SCHEME_SQLITE)
        return url;
    return pst_arena_format(plan->arena, "sqlite:%s", pst_url_real_path(url, plan->arena));
}

pst_status pst_find_place(pst_test_plan *plan, const pst_level *level, const char *key, pst_place **place,
                          pst_error *error)
{
    pst_plan_value value = pst_level_value(level, key);
    *place = NULL;
    if (!*value.text)
        return PST_OK;
    pst_connection connection = {.url = ""};
    PST_TRY(resolve(plan, value, &connection, error));
    connection.url = spelling_of(plan, connection.url);
    const char *role = pst_replace_all(key, "_connection", "", plan->arena);
    PST_EACH (known, plan->places) {
        if (pst_after_prefix((*known)->connection.name, role) && strcmp((*known)->written, connection.url) == 0)
            *place = *known;
    }
    if (*place)
        return PST_OK;
    *place = add_place(plan, role, connection);
    (*place)->is_target = strcmp(key, "target") == 0;
    if (is_folder(connection.url)) {
        (*place)->folder = pst_path_join(plan->arena, plan->file->folder, folder_of(connection.url));
        (*place)->is_csv = pst_after_prefix(connection.url, "csv:") != NULL;
        (*place)->connection.url = NULL;
        return PST_OK;
    }
    (*place)->dialect = pst_dialect_guess(connection.url);
    if (!(*place)->is_target)
        return PST_OK;
    hide_if_missing(plan, *place);
    return use_side_connection(plan, level, *place, error);
}

pst_status pst_scratch_place(pst_test_plan *plan, pst_place **place, pst_error *error)
{
    if (!plan->scratch)
        plan->scratch = add_place(
            plan, "scratch", (pst_connection){.url = PST_SCRATCH_URL, .connection_sql = "", .transaction_sql = ""});
    *place = plan->scratch;
    return pst_place_open(plan, *place, error);
}

pst_status pst_place_open(const pst_test_plan *plan, pst_place *place, pst_error *error)
{
    if (place->database)
        return PST_OK;
    pst_database_spec spec = {&place->own, place->is_target ? PST_DATABASE_WRITE : PST_DATABASE_READ, &plan->rules,
                              plan->scratch_folder};
    PST_TRY(pst_database_open(&spec, &place->database, error));
    place->dialect = pst_database_dialect(place->database);
    if (!pst_place_is(place, PST_VENDOR_POSTGRESQL))
        return PST_OK;
    if (!place->connection.connection_sql || !strstr(place->connection.connection_sql, postgresql_sql))
        pst_place_add_session_sql(plan, place, postgresql_sql);
    pst_text_list statements = pst_split_sql(postgresql_sql, plan->arena);
    return pst_database_execute_all(place->database, &statements, error);
}

void pst_place_close(pst_place *place)
{
    pst_database_close(place->database);
    place->database = NULL;
}

pst_status pst_place_catalog(pst_test_plan *plan, pst_place *place, const char *home, const pst_schema **schema,
                             pst_error *error)
{
    PST_EACH (known, place->schemas) {
        *schema = *known;
        if (pst_place_is(place, PST_VENDOR_SQLITE) ||
            (*home ? pst_same_name((*known)->home, home) : known == place->schemas.items))
            return PST_OK;
    }
    /* The first is always the connection's own. */
    if (*home && place->schemas.count == 0) {
        PST_TRY(pst_place_catalog(plan, place, "", schema, error));
        return pst_place_catalog(plan, place, home, schema, error);
    }
    pst_schema *read = PST_NEW(plan->arena, pst_schema);
    *read = (pst_schema){.dialect = place->dialect, .home = ""};
    *schema = read;
    *PST_APPEND(plan->arena, place->schemas) = read;
    if (place->hidden_path)
        return PST_OK;
    PST_TRY(pst_place_open(plan, place, error));
    return pst_schema_read(place->database, home, plan->arena, read, error);
}

static pst_status identify(pst_test_plan *plan, pst_place *place, const char **identity, pst_error *error)
{
    struct stat file;
    *identity = place->written;
    if (pst_url_scheme(place->written) == PST_SCHEME_SQLITE && stat(pst_url_rest(place->written), &file) == 0)
        *identity = pst_arena_format(plan->arena, "%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    const char *question = NULL;
    if (pst_place_is(place, PST_VENDOR_POSTGRESQL))
        question = "SELECT extract(epoch FROM pg_postmaster_start_time()) || current_database()";
    if (pst_place_is(place, PST_VENDOR_MYSQL))
        question = "SELECT CONCAT(@@hostname, @@port, @@datadir)";
    if (pst_place_is(place, PST_VENDOR_HIVE))
        question = "DESCRIBE DATABASE default";
    pst_text_rows rows = {0};
    if (question)
        PST_TRY(pst_database_texts(place->database, question, IDENTIFYING_COLUMNS, plan->arena, &rows, error));
    pst_text_list facts = {0};
    PST_EACH (row, rows) {
        for (size_t i = 0; i < IDENTIFYING_COLUMNS; i++)
            *PST_APPEND(plan->arena, facts) = (*row)[i];
    }
    if (facts.count > 0)
        *identity = pst_join_texts(&facts, " ", plan->arena);
    return PST_OK;
}

pst_status pst_places_are_one(pst_test_plan *plan, pst_place *source, pst_place *target, bool *are_one,
                              pst_error *error)
{
    const char *first = NULL;
    const char *second = NULL;
    PST_TRY(identify(plan, source, &first, error));
    PST_TRY(identify(plan, target, &second, error));
    *are_one = strcmp(first, second) == 0;
    return PST_OK;
}

/* A session's process inherits SQLite's one handle on the file, and with it the open transaction. It only reads, under
 * the lock that this process holds until the sessions have ended. */
pst_status pst_place_take_snapshot(const pst_test_plan *plan, pst_place *place, pst_error *error)
{
    uint64_t count = 0;
    if (pst_place_is(place, PST_VENDOR_SQLITE)) {
        PST_TRY(pst_database_execute(place->database, "BEGIN", NULL, error));
        return pst_database_count(place->database, "SELECT count(*) FROM sqlite_master", &count, error);
    }
    const char *joining_sql = "";
    PST_TRY(pst_share_snapshot(place->database, plan->arena, &joining_sql, error));
    if (*joining_sql)
        pst_place_add_session_sql(plan, place, joining_sql);
    return PST_OK;
}

const char *pst_own_rows_name(const pst_dialect *dialect, const char *schema, const pst_schema_table *table,
                              pst_arena *arena)
{
    const char *name = pst_sql_table_name(dialect, schema, table->name, arena);
    bool may_have_heirs = dialect->vendor == PST_VENDOR_POSTGRESQL && !*table->partition_key;
    return may_have_heirs ? pst_arena_format(arena, "ONLY %s", name) : name;
}
