/* Questions to the real database: which one it is, and what a name stands for there. */
#include "connect/database/shadow/internal.h"

#include <ctype.h>
#include <inttypes.h>
#include <xxhash.h>

typedef struct {
    const char *identity; /* gives the server, and the catalogue and the owner of a name that has none */
    const char *view;     /* takes an owner and a name */
    const char *rules;    /* likewise, and gives a row if the table has a trigger or a foreign key */
    const char *function; /* takes a name, and gives bodies */
} vendor_questions;

#define STANDARD_VIEW "SELECT VIEW_DEFINITION FROM INFORMATION_SCHEMA.VIEWS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?"
#define STANDARD_FUNCTION                                                                                              \
    "SELECT ROUTINE_DEFINITION FROM INFORMATION_SCHEMA.ROUTINES WHERE ROUTINE_TYPE = 'FUNCTION' AND ROUTINE_NAME = ?"

static const vendor_questions questions[PST_VENDOR_OTHER + 1] = {
    [PST_VENDOR_POSTGRESQL] =
        {
            .identity = "SELECT system_identifier || current_database(), '', CAST(current_schema() AS text)"
                        " FROM pg_control_system()",
            .function = "SELECT prosrc || ' ' || CASE WHEN prosrc = '' THEN substring(pg_get_functiondef(oid) FROM"
                        " position(chr(10) IN pg_get_functiondef(oid))) ELSE '' END FROM pg_proc"
                        " WHERE prokind = 'f' AND lower(proname) = lower(CAST(? AS text))"
                        " AND pronamespace <> CAST('pg_catalog' AS regnamespace)",
        },
    [PST_VENDOR_MYSQL] =
        {
            .identity = "SELECT CONCAT(@@hostname, @@port), '', DATABASE()",
            .view = STANDARD_VIEW,
            .rules = "SELECT 'x' FROM (SELECT TABLE_SCHEMA s, TABLE_NAME t FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS"
                     " WHERE CONSTRAINT_TYPE = 'FOREIGN KEY' UNION SELECT EVENT_OBJECT_SCHEMA, EVENT_OBJECT_TABLE"
                     " FROM INFORMATION_SCHEMA.TRIGGERS) r WHERE s = ? AND t = ?",
            .function = STANDARD_FUNCTION " AND ROUTINE_SCHEMA <> 'sys'",
        },
    [PST_VENDOR_SQL_SERVER] = {.identity = "SELECT @@SERVERNAME, DB_NAME(), SCHEMA_NAME()",
                               .view = STANDARD_VIEW,
                               .function = STANDARD_FUNCTION},
    [PST_VENDOR_ORACLE] = {.identity = "SELECT SYS_CONTEXT('USERENV', 'DB_UNIQUE_NAME') || SYS_CONTEXT('USERENV',"
                                       " 'DB_NAME'), '', SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') FROM DUAL",
                           .view = "SELECT TEXT FROM ALL_VIEWS WHERE OWNER = ? AND VIEW_NAME = ?"},
};

static const char *without_secrets(const pst_database *database, pst_arena *arena)
{
    const char *url = database->spec.connection->url;
    PST_EACH (secret, database->secrets)
        url = pst_replace_all(url, *secret, "", arena);
    return url;
}

pst_status pst_identify_server(pst_database *database, pst_arena *arena, const char *facts[3], pst_error *error)
{
    const char *url = database->spec.connection->url;
    bool is_file = pst_url_scheme(url) == PST_SCHEME_SQLITE;
    const char *server = is_file ? pst_url_real_path(url, arena) : without_secrets(database, arena);
    facts[1] = "";
    facts[2] = is_file ? "main" : "";
    const char *question = questions[database->dialect->vendor].identity;
    pst_text_rows rows = {0};
    if (question)
        PST_TRY(pst_database_ask(database, question, (const char *[]){NULL}, 3, arena, &rows, error));
    PST_EACH (row, rows) {
        server = (*row)[0];
        facts[1] = (*row)[1];
        facts[2] = (*row)[2];
    }
    facts[0] = pst_arena_format(arena, "%016" PRIx64, (uint64_t)XXH3_64bits(server, strlen(server)));
    return PST_OK;
}

static const char *folded(const char *name, int (*fold)(int letter), pst_arena *arena)
{
    char *result = pst_arena_text(arena, name);
    for (char *letter = result; fold && *letter; letter++)
        *letter = (char)fold((unsigned char)*letter);
    return result;
}

/* Some vendors keep the whole CREATE VIEW, and some only the query. */
static const char *after_view_name(const char *definition, pst_arena *arena)
{
    pst_sql_outline outline = pst_sql_outline_of(definition, arena);
    PST_EACH (name, outline.names) {
        if (name->role == PST_NAME_CREATED)
            return name->text.bytes + name->text.length;
    }
    return pst_arena_format(arena, " AS %s", definition);
}

static pst_status ask_sqlite(pst_shadowed *self, pst_real_table *table, pst_error *error)
{
    pst_arena *arena = &self->base.arena;
    pst_text_rows rows;
    /* Any owner that is not an attached file stands for the main one. */
    PST_TRY(pst_database_ask(self->real,
                             "SELECT t.schema, t.name FROM pragma_table_list t JOIN pragma_database_list d"
                             " ON d.name = t.schema WHERE t.name = ? COLLATE NOCASE"
                             " ORDER BY t.schema = ? COLLATE NOCASE DESC, d.seq",
                             (const char *[]){table->name, table->owner, NULL}, 2, arena, &rows, error));
    table->exists = rows.count > 0;
    table->owner = table->exists ? rows.items[0][0] : self->usual_owner;
    if (!table->exists)
        return PST_OK;
    table->name = rows.items[0][1];
    const char *sql =
        pst_arena_format(arena, "SELECT type, sql FROM \"%s\".sqlite_master WHERE tbl_name = ? COLLATE NOCASE",
                         pst_replace_all(table->owner, "\"", "\"\"", arena));
    PST_TRY(pst_database_ask(self->real, sql, (const char *[]){table->name, NULL}, 2, arena, &rows, error));
    PST_EACH (row, rows) {
        if (strcmp((*row)[0], "view") == 0)
            table->view = after_view_name((*row)[1], arena);
        table->has_rules |= strcmp((*row)[0], "trigger") == 0 || strcasestr((*row)[1], "REFERENCES");
    }
    return PST_OK;
}

static pst_status ask_postgresql(pst_shadowed *self, const pst_outlined_name *name, pst_real_table *table,
                                 pst_error *error)
{
    pst_arena *arena = &self->base.arena;
    const char *text = pst_arena_text_of_length(arena, name->last_two.bytes, name->last_two.length);
    pst_text_rows rows;
    PST_TRY(pst_database_ask(self->real,
                             "SELECT CAST(nspname AS text), CAST(relname AS text), CAST(relhastriggers AS text),"
                             " CASE WHEN relkind = 'v' THEN rtrim(pg_get_viewdef(c.oid), ';') END"
                             " FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace"
                             " WHERE c.oid = to_regclass(CAST(? AS text))",
                             (const char *[]){text, NULL}, 4, arena, &rows, error));
    PST_EACH (row, rows) {
        table->exists = true;
        table->owner = (*row)[0];
        table->name = (*row)[1];
        table->has_rules = *(*row)[2] == 't';
        table->view = *(*row)[3] ? after_view_name((*row)[3], arena) : NULL;
    }
    return PST_OK;
}

static pst_status ask_other(pst_shadowed *self, pst_real_table *table, pst_error *error)
{
    pst_arena *arena = &self->base.arena;
    const vendor_questions *own = &questions[self->real->dialect->vendor];
    pst_column_storage storage;
    const char *probe = pst_arena_format(arena, "SELECT 1 FROM %s WHERE 1 = 0", table->written);
    table->exists = pst_database_probe(self->real, probe, &storage, error) == PST_OK;
    const char *values[] = {table->owner, table->name, NULL};
    pst_text_rows rows = {0};
    if (table->exists && own->view)
        PST_TRY(pst_database_ask(self->real, own->view, values, 1, arena, &rows, error));
    PST_EACH (row, rows)
        table->view = after_view_name((*row)[0], arena);
    if (table->exists && own->rules) {
        PST_TRY(pst_database_ask(self->real, own->rules, values, 1, arena, &rows, error));
        table->has_rules = rows.count > 0;
    }
    return PST_OK;
}

pst_status pst_find_real_table(pst_shadowed *self, const pst_outlined_name *name, const pst_real_table **table,
                               pst_error *error)
{
    PST_EACH (known, self->known_tables) {
        *table = *known;
        if (pst_string_equals(pst_string_of((*known)->written), name->text))
            return PST_OK;
    }
    pst_arena *arena = &self->base.arena;
    const pst_dialect *dialect = self->real->dialect;
    bool ends_in_quote = strchr("\"]`", name->text.bytes[name->text.length - 1]) != NULL;
    pst_real_table *found = PST_NEW(arena, pst_real_table);
    found->written = pst_arena_text_of_length(arena, name->text.bytes, name->text.length);
    found->owner = *name->owner ? folded(name->owner, dialect->fold, arena) : self->usual_owner;
    found->name = folded(name->name, ends_in_quote ? NULL : dialect->fold, arena);
    if (dialect->vendor == PST_VENDOR_SQLITE)
        PST_TRY(ask_sqlite(self, found, error));
    else if (dialect->vendor == PST_VENDOR_POSTGRESQL)
        PST_TRY(ask_postgresql(self, name, found, error));
    else
        PST_TRY(ask_other(self, found, error));
    const char *catalog = *name->catalog && *self->usual_catalog ? name->catalog : self->usual_catalog;
    const char *key = pst_arena_format(arena, "%s%s%s.%s", catalog, *catalog ? "." : "", found->owner, found->name);
    found->key = dialect->fold ? key : folded(key, tolower, arena);
    *PST_APPEND(arena, self->known_tables) = found;
    *table = found;
    return PST_OK;
}

pst_status pst_find_function_bodies(pst_shadowed *self, const char *name, const pst_text_list **bodies,
                                    pst_error *error)
{
    PST_EACH (known, self->known_functions) {
        *bodies = &(*known)->bodies;
        if (pst_same_name((*known)->name, name))
            return PST_OK;
    }
    pst_arena *arena = &self->base.arena;
    const char *question = questions[self->real->dialect->vendor].function;
    pst_text_rows rows = {0};
    if (question)
        PST_TRY(pst_database_ask(self->real, question, (const char *[]){name, NULL}, 1, arena, &rows, error));
    pst_real_function *function = PST_NEW(arena, pst_real_function);
    function->name = pst_arena_text(arena, name);
    PST_EACH (row, rows)
        *PST_APPEND(arena, function->bodies) = (*row)[0];
    *PST_APPEND(arena, self->known_functions) = function;
    *bodies = &function->bodies;
    return PST_OK;
}
