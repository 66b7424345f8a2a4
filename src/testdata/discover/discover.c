/* Reads the catalog and the samples. A table's values are dropped once its columns have been judged. */
#include "mask/meaning.h"
#include "mask/values.h"
#include "testdata/discover/survey.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_SAMPLED_VALUE = 400,
};

static pst_found_table *add_table(pst_survey *survey, const pst_schema_table *shape)
{
    pst_arena *arena = survey->arena;
    bool is_at_home = strcmp(shape->schema, survey->schema.home) == 0;
    pst_found_table *table = PST_NEW(arena, pst_found_table);
    *table = (pst_found_table){
        .shape = shape,
        .name = is_at_home ? shape->name : pst_arena_format(arena, "%s.%s", shape->schema, shape->name),
        .words = pst_name_words(shape->name, arena),
        .sql_name = pst_sql_table_name(survey->schema.dialect, shape->schema, shape->name, arena),
    };
    PST_EACH (item, shape->columns) {
        pst_found_column *column = PST_NEW(arena, pst_found_column);
        *column = (pst_found_column){table, item, pst_name_words(item->name, arena), .leader = column};
        PST_EACH (index, shape->indexes)
            column->is_unique |= index->kind != PST_INDEX_PLAIN && pst_schema_lists(&index->columns, item->name);
        *PST_APPEND(arena, table->columns) = column;
    }
    *PST_APPEND(arena, survey->tables) = table;
    return table;
}

const char *pst_survey_limited(const pst_survey *survey, const char *query)
{
    pst_vendor vendor = survey->schema.dialect->vendor;
    size_t count = survey->request->sample_rows;
    if (vendor == PST_VENDOR_SQL_SERVER || vendor == PST_VENDOR_SYBASE || vendor == PST_VENDOR_TERADATA)
        return pst_arena_format(survey->arena, "SELECT TOP %zu%s", count, query + strlen("SELECT"));
    if (vendor == PST_VENDOR_ORACLE || vendor == PST_VENDOR_DB2 || vendor == PST_VENDOR_OTHER)
        return pst_arena_format(survey->arena, "%s FETCH FIRST %zu ROWS ONLY", query, count);
    return pst_arena_format(survey->arena, "%s LIMIT %zu", query, count);
}

static pst_status sample_query(const pst_survey *survey, const pst_found_table *table, const char **sql,
                               pst_error *error)
{
    static const char *const random_orders[PST_VENDOR_OTHER + 1] = {
        [PST_VENDOR_ORACLE] = "DBMS_RANDOM.VALUE",
        [PST_VENDOR_SQL_SERVER] = "NEWID()",
        [PST_VENDOR_DB2] = "RAND()",
        [PST_VENDOR_MYSQL] = "RAND()",
        [PST_VENDOR_POSTGRESQL] = "random()",
        [PST_VENDOR_SQLITE] = "random()",
    };
    const pst_dialect *dialect = survey->schema.dialect;
    pst_text_list names = {0};
    PST_EACH (column, table->shape->columns)
        *PST_APPEND(survey->arena, names) =
            column->family == PST_FAMILY_BINARY ? "NULL" : pst_sql_name(dialect, column->name, survey->arena);
    const char *order = survey->request->samples_at_random ? random_orders[dialect->vendor] : "";
    if (!order)
        return pst_fail(error, PST_UNSUPPORTED, "a random sample is not supported on %s", dialect->name);
    *sql = pst_survey_limited(survey, pst_arena_format(survey->arena, "SELECT %s FROM %s%s%s",
                                                       pst_join_texts(&names, ", ", survey->arena), table->sql_name,
                                                       *order ? " ORDER BY " : "", order));
    return PST_OK;
}

static int compare_hashes(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) - (*(const uint64_t *)left < *(const uint64_t *)right);
}

static void note_values(pst_survey *survey, pst_found_column *column, const pst_text_list *values, pst_arena *scratch)
{
    uint64_t *hashes = PST_TAKE_ARRAY(scratch, uint64_t, values->count);
    for (size_t i = 0; i < values->count; i++)
        hashes[i] = pst_mask_digest(PST_STRING, (pst_value){.string = pst_string_of(values->items[i])}, false).low;
    qsort(hashes, values->count, sizeof *hashes, compare_hashes);
    column->value_count = values->count;
    for (size_t i = 0; i < values->count; i++) {
        if (i == 0 || hashes[i] != hashes[i - 1])
            *PST_APPEND(survey->arena, column->hashes) = hashes[i];
    }
}

static pst_status judge_table(pst_survey *survey, const pst_domains *domains, pst_found_table *table,
                              pst_arena *scratch, pst_error *error)
{
    const char *sql = NULL;
    size_t count = table->columns.count;
    pst_type *types = PST_TAKE_ARRAY(scratch, pst_type, count);
    for (size_t i = 0; i < count; i++)
        types[i] = (pst_type){PST_STRING, LONGEST_SAMPLED_VALUE, 0};
    pst_cursor *cursor = NULL;
    pst_text_rows rows = {0};
    PST_TRY(sample_query(survey, table, &sql, error));
    PST_TRY(pst_database_query(survey->database, sql, types, count, &cursor, error));
    PST_TRY(pst_cursor_texts(cursor, count, scratch, &rows, error));
    table->sample_count = rows.count;
    for (size_t i = 0; i < count; i++) {
        pst_text_list values = {0};
        PST_EACH (row, rows) {
            if (!pst_text_is_blank((*row)[i]))
                *PST_APPEND(scratch, values) = pst_trimmed((*row)[i], scratch);
        }
        note_values(survey, table->columns.items[i], &values, scratch);
        if (!table->shape->columns.items[i].is_generated)
            pst_find_domain(domains, survey, table->columns.items[i], &values);
    }
    return PST_OK;
}

static pst_status survey_database(pst_survey *survey, pst_error *error)
{
    const char *home = survey->request->schema;
    PST_TRY(pst_schema_read(survey->database, home, survey->arena, &survey->schema, error));
    const pst_domains *domains = pst_domains_new(survey->arena);
    PST_EACH (shape, survey->schema.tables) {
        if (*(*shape)->partition_bound || (*shape)->columns.count == 0 ||
            (*home && strcmp((*shape)->schema, survey->schema.home) != 0))
            continue;
        pst_arena scratch = {0};
        pst_status status = judge_table(survey, domains, add_table(survey, *shape), &scratch, error);
        pst_arena_free(&scratch);
        PST_TRY(pst_in_context(status, error, "table %s", (*shape)->name));
    }
    if (survey->tables.count == 0)
        return pst_fail(error, PST_INVALID, "the database has no tables%s", *home ? " in that schema" : "");
    PST_TRY(pst_find_keys(survey, error));
    return pst_find_links(survey, error);
}

pst_status pst_discover(const pst_discovery_request *request, pst_arena *arena, const char **plan, pst_error *error)
{
    /* As bytes, so that text in a wrong encoding is judged too. */
    static const pst_rules rules = {.high_precision = true};
    pst_connection connection = *request->connection;
    connection.is_read_only = true;
    pst_survey survey = {.request = request, .arena = arena};
    PST_TRY(pst_database_open(&(pst_database_spec){&connection, PST_DATABASE_READ, &rules, P_tmpdir}, &survey.database,
                              error));
    pst_status status = survey_database(&survey, error);
    pst_database_close(survey.database);
    if (status == PST_OK)
        *plan = pst_proposal_text(&survey);
    return status;
}
