#include "hub/book/tables.h"

#include "connect/database/writer/create.h"
#include "format/job/declaration.h"
#include "hub/plan.h"

#include <inttypes.h>
#include <openssl/rand.h>

/* clang-format off */
static const struct {
    const char *name;
    const char *columns;
    const char *indexed[2];
} own_tables[] = {
    {"penstock_hub_events",
     "id bigint key, event_type string(30), party string(80), party_name string(64), topic string(64), parent_id bigint, "
     "batch_id bigint, origin_id bigint, attempt bigint, event_status string(20), remark string(1000), run_id bigint, "
     "retry_at bigint, started_at bigint, ended_at bigint, rows_read bigint, rows_written bigint, rows_failed bigint",
     {"event_status, party", "batch_id"}},
    {"penstock_hub_history",
     "event_id bigint key, step bigint key, changed_at bigint, event_status string(20), remark string(1000)", {NULL}},
    {"penstock_hub_attributes", "event_id bigint key, label string(200) key, content string(1000)", {NULL}},
    {"penstock_hub_batches",
     "id bigint key, topic string(64), published_on string(19), published_at bigint, batch_state string(10)",
     {"batch_state, topic, published_at"}},
    {"penstock_hub_parties", "party string(80) key, party_name string(64), is_paused bigint, last_cause bigint", {NULL}},
    {"penstock_hub_locks", "party string(80) key", {NULL}},
    {"penstock_hub_subscribers", "topic string(64) key, party string(80) key, party_name string(64)", {NULL}},
    {"penstock_hub_columns",
     "table_name string(64) key, column_name string(64) key, topic string(64), declaration string(200)", {NULL}},
    /* It comes last, since it says that the others are there. */
    {"penstock_hub",
     "format_version bigint key, hub_id string(32), last_id bigint, is_partitioned bigint, digest string(16)", {NULL}},
};
/* clang-format on */

pst_fields pst_fields_of(const char *declarations, pst_arena *arena)
{
    pst_fields fields = {0};
    char *rest = NULL;
    for (char *part = strtok_r(pst_arena_text(arena, declarations), ",", &rest); part;
         part = strtok_r(NULL, ",", &rest)) {
        char *type = NULL;
        pst_field field = {.name = strtok_r(part, " ", &type)};
        pst_declaration declaration;
        pst_error ignored;
        if (pst_declaration_read(type, pst_field_traits, NULL, arena, &declaration, &ignored) != PST_OK)
            continue;
        PST_STATE_TYPE(&field, declaration.type);
        field.is_primary_key = declaration.traits & PST_FIELD_KEY;
        *PST_APPEND(arena, fields) = field;
    }
    return fields;
}

void pst_book_create_table(pst_book *book, const char *name, const pst_fields *fields, bool with_key,
                           const char *ending)
{
    pst_book_connect(book);
    if (book->status == PST_OK)
        pst_book_do(book, "CREATE TABLE %s (%s)%s", pst_book_name(book, name),
                    pst_columns_sql(book->dialect, fields, with_key, book->arena), ending);
}

void pst_book_create(pst_book *book, int64_t first_id, bool is_partitioned)
{
    /* Readers then never hold up a writer. */
    if (pst_url_scheme(book->connection.url) == PST_SCHEME_SQLITE)
        pst_book_rows(book, 1, "PRAGMA journal_mode = WAL");
    for (size_t i = 0; i < PST_COUNT_OF(own_tables); i++) {
        const char *name = own_tables[i].name;
        if (pst_book_has(book, name, "1"))
            continue;
        pst_fields fields = pst_fields_of(own_tables[i].columns, book->arena);
        pst_book_create_table(book, name, &fields, true, "");
        for (size_t index = 0; index < PST_COUNT_OF(own_tables[i].indexed) && own_tables[i].indexed[index]; index++)
            pst_book_do(book, "CREATE INDEX %s_%zu ON %s (%s)", name, index + 1, name, own_tables[i].indexed[index]);
    }
    uint64_t id[2] = {0};
    if (RAND_bytes((unsigned char *)id, sizeof id) != 1)
        pst_book_fail(book, PST_FAILED, "the system gives no random numbers");
    if (pst_book_number(book, "SELECT COUNT(*) FROM penstock_hub") == 0)
        pst_book_do(book,
                    "INSERT INTO penstock_hub (format_version, hub_id, last_id, is_partitioned, digest) "
                    "VALUES (%d, '%016" PRIx64 "%016" PRIx64 "', %" PRId64 ", %d, '-')",
                    PST_BOOK_VERSION, id[0], id[1], first_id - 1, is_partitioned);
}

const char *pst_book_identify(pst_book *book)
{
    if (!pst_book_has(book, "penstock_hub", "T.format_version"))
        pst_book_fail(book, PST_INVALID, "the repository holds no hub yet; run 'penstock hub apply'");
    int64_t version = pst_book_number(book, "SELECT format_version FROM penstock_hub");
    if (version > PST_BOOK_VERSION)
        pst_book_fail(book, PST_INVALID, "the repository is from a later Penstock (format %" PRId64 ")", version);
    pst_text_rows rows = pst_book_rows(book, 1, "SELECT hub_id FROM penstock_hub");
    return rows.count > 0 ? rows.items[0][0] : "";
}

static const char *column_sql(pst_book *book, pst_field field)
{
    field.is_not_null = field.is_primary_key = false;
    return pst_columns_sql(book->dialect, &(pst_fields){&field, 1, 1}, false, book->arena);
}

size_t pst_book_extend_table(pst_book *book, const char *name, const pst_fields *fields)
{
    const char *table = pst_book_name(book, name);
    pst_text_list all = {0};
    PST_EACH (field, *fields)
        *PST_APPEND(book->arena, all) = pst_arena_format(book->arena, "T.%s", pst_book_name(book, field->name));
    if (pst_book_has(book, table, pst_join_texts(&all, ", ", book->arena)))
        return 0;
    size_t added = 0;
    for (size_t i = 0; i < all.count && book->status == PST_OK; i++) {
        if (pst_book_has(book, table, all.items[i]))
            continue;
        pst_book_do(book, "ALTER TABLE %s ADD %s", table, column_sql(book, fields->items[i]));
        added++;
    }
    return added;
}

/* SQLite cannot alter a column, but its manual allows this for a change that leaves the stored values as they are. The
 * size must change, since the writer rounds to it. */
static void restate_size(pst_book *book, const char *table, const pst_field *field, const char *type)
{
    const char *name = pst_book_name(book, field->name);
    const char *plain_table = pst_book_text(book, strrchr(table, '.') ? strrchr(table, '.') + 1 : table);
    pst_text_rows old = pst_book_rows(book, 1, "SELECT type FROM pragma_table_info(%s) WHERE name = %s COLLATE NOCASE",
                                      plain_table, pst_book_text(book, field->name));
    if (old.count == 0 || !strchr(old.items[0][0], '(') || !strchr(type, '('))
        return;
    int64_t version = pst_book_number(book, "PRAGMA schema_version");
    pst_book_do(book, "PRAGMA writable_schema = ON");
    for (const char *before = "( "; *before; before++)
        pst_book_do(
            book,
            "UPDATE sqlite_master SET sql = replace(sql, %s, %s) WHERE type = 'table' AND name = %s COLLATE NOCASE",
            pst_book_text(book, pst_arena_format(book->arena, "%c%s %s", *before, name, old.items[0][0])),
            pst_book_text(book, pst_arena_format(book->arena, "%c%s %s", *before, name, type)), plain_table);
    pst_book_do(book, "PRAGMA schema_version = %" PRId64, version + 1);
    pst_book_do(book, "PRAGMA writable_schema = RESET");
}

void pst_book_widen_column(pst_book *book, const char *table, const pst_field *field)
{
    const char *name = pst_book_name(book, field->name);
    if (book->status != PST_OK)
        return;
    const char *type = column_sql(book, *field) + strlen(name) + 1;
    if (book->dialect->vendor == PST_VENDOR_SQLITE) {
        restate_size(book, table, field, type);
        return;
    }
    table = pst_book_name(book, table);
    bool is_required = field->is_not_null || field->is_primary_key;
    if (book->dialect->vendor == PST_VENDOR_POSTGRESQL)
        pst_book_do(book, "ALTER TABLE %s ALTER COLUMN %s TYPE %s", table, name, type);
    else
        pst_book_do(book, "ALTER TABLE %s %s %s %s%s", table,
                    book->dialect->vendor == PST_VENDOR_SQL_SERVER ? "ALTER COLUMN" : "MODIFY", name, type,
                    is_required && book->dialect->vendor != PST_VENDOR_ORACLE ? " NOT NULL" : "");
}
