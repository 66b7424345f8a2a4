#include "mask/dictionary/dictionary.h"

#include "base/csv.h"
#include "base/file.h"
#include "base/spelling.h"
#include "base/utf8.h"
#include "connect/database/texts.h"
#include "mask/rule.h"

#include <stdlib.h>

#define SERIAL_COLUMN "SNO"

bool pst_dictionary_is_outside(const pst_rule *rule)
{
    return pst_rule_text(rule, "file") || pst_rule_text(rule, "table");
}

pst_status pst_dictionary_check(const pst_dictionary_source *source, pst_error *error)
{
    static const char *const options[] = {"dictionary", "file", "table", "values.1"};
    size_t count = 0;
    for (size_t i = 0; i < PST_COUNT_OF(options); i++)
        count += pst_rule_text(source->rule, options[i]) != NULL;
    if (count == 1 || (count == 0 && source->built_in))
        return PST_OK;
    return pst_fail(error, PST_INVALID, "the rule %s needs one of dictionary, file, table and values",
                    source->rule->form->name);
}

const char *pst_dictionary_connection(const pst_rule *rule)
{
    bool is_for_email = rule->role && (strcmp(rule->role, "user_rule") == 0 || strcmp(rule->role, "domain_rule") == 0);
    const char *usual = is_for_email ? PST_EMAIL_DICTIONARY_CONNECTION : PST_DICTIONARY_CONNECTION;
    return pst_rule_text(rule, "connection") ? pst_rule_text(rule, "connection") : usual;
}

static void add_row(pst_dictionary *dictionary, const char *const *cells, size_t count, pst_arena *arena)
{
    for (size_t i = 0; i < dictionary->columns.count; i++)
        *PST_APPEND(arena, dictionary->cells) = pst_string_of(i < count ? cells[i] : "");
    dictionary->row_count++;
}

static pst_status load_text(const pst_rule *rule, pst_arena *arena, const char **text, pst_error *error)
{
    const char *path = pst_rule_text(rule, "file");
    const char *encoding = pst_rule_text(rule, "encoding");
    const pst_code_page *page = NULL;
    pst_string content;
    PST_TRY(pst_file_load(path, arena, &content, error));
    if (encoding)
        PST_TRY(pst_code_page_find(encoding, arena, &page, error));
    pst_buffer decoded = {0};
    pst_buffer_add(&decoded, content.bytes, content.length);
    pst_code_page_decode(page, &decoded);
    content.length = decoded.length;
    content.bytes = pst_buffer_finish(&decoded, arena);
    *text = pst_without_byte_order_mark(content).bytes;
    if (!pst_utf8_is_valid(content) || strlen(content.bytes) < content.length)
        return pst_fail(error, PST_INVALID, "%s is not %s text; give its encoding, such as MS1252 or UTF-16", path,
                        encoding ? encoding : "UTF-8");
    return PST_OK;
}

static pst_status read_file_row(pst_csv *csv, pst_dictionary *dictionary, pst_error *error)
{
    pst_text_list cells;
    PST_TRY(pst_csv_read_row(csv, &cells, error));
    size_t width = dictionary->columns.count;
    size_t filled = cells.count;
    while (filled > 0 && !*cells.items[filled - 1])
        filled--;
    if (cells.count > 0 && width > 0 && (filled > width || cells.count < width))
        return pst_fail(error, PST_INVALID, "it has %zu cells, and the header, which is the first line, has %zu",
                        cells.count, width);
    if (width == 0)
        dictionary->columns = (pst_text_list){cells.items, filled, cells.capacity};
    else if (cells.count > 0)
        add_row(dictionary, cells.items, cells.count, csv->arena);
    return PST_OK;
}

static pst_status read_file(const pst_rule *rule, pst_arena *arena, pst_dictionary *dictionary, pst_error *error)
{
    const char *text = NULL;
    const char *path = pst_rule_text(rule, "file");
    dictionary->name = pst_path_base_name(path);
    PST_TRY(load_text(rule, arena, &text, error));
    for (pst_csv csv = pst_csv_start(text, arena); *csv.at;) {
        size_t line = csv.line;
        PST_TRY(pst_in_context(read_file_row(&csv, dictionary, error), error, "%s, line %zu", path, line));
    }
    return PST_OK;
}

static pst_status query_table(pst_database *database, const char *table, pst_arena *arena, pst_dictionary *dictionary,
                              pst_error *error)
{
    pst_buffer name = {0};
    pst_dialect_add_dotted_name(pst_database_dialect(database), table, &name);
    const char *sql = pst_arena_format(arena, "SELECT * FROM %s", pst_buffer_finish(&name, arena));
    pst_cursor *cursor = NULL;
    PST_TRY(pst_database_query(database, pst_arena_format(arena, "%s WHERE 1 = 0", sql), pst_text_types(1, arena), 1,
                               &cursor, error));
    for (size_t i = 0; i < pst_cursor_column_count(cursor); i++)
        *PST_APPEND(arena, dictionary->columns) = pst_arena_text(arena, pst_cursor_column_name(cursor, i));
    pst_cursor_close(cursor);
    pst_text_rows rows = {0};
    PST_TRY(pst_database_texts(database, sql, dictionary->columns.count, arena, &rows, error));
    PST_EACH (row, rows)
        add_row(dictionary, *row, dictionary->columns.count, arena);
    return PST_OK;
}

static pst_status read_table(const pst_dictionary_source *source, pst_arena *arena, pst_dictionary *dictionary,
                             pst_error *error)
{
    pst_database_spec spec = {source->connection, PST_DATABASE_READ, source->rules, source->scratch_folder};
    pst_database *database = NULL;
    dictionary->name = pst_rule_text(source->rule, "table");
    PST_TRY(pst_database_open(&spec, &database, error));
    pst_status status = query_table(database, dictionary->name, arena, dictionary, error);
    pst_database_close(database);
    return status;
}

typedef struct {
    size_t width;
    size_t column;
} sorting;

/* Shorter text first, which puts whole numbers in order. */
static int compare_cells(pst_string left, pst_string right)
{
    return left.length == right.length ? pst_string_compare(left, right) : left.length < right.length ? -1 : 1;
}

static int compare_rows(const void *left_item, const void *right_item, void *context)
{
    const pst_string *left = left_item;
    const pst_string *right = right_item;
    const sorting *by = context;
    int order = compare_cells(left[by->column], right[by->column]);
    for (size_t i = 0; i < by->width && order == 0; i++)
        order = compare_cells(left[i], right[i]);
    return order;
}

static pst_status sort_rows(const pst_rule *rule, pst_arena *arena, pst_dictionary *dictionary, pst_error *error)
{
    const char *column = pst_rule_text(rule, "sort");
    sorting by = {dictionary->columns.count, 0};
    if (!column && pst_is_one_of(SERIAL_COLUMN, dictionary->columns.items, by.width))
        column = SERIAL_COLUMN;
    if (column)
        PST_TRY(pst_dictionary_find_column(dictionary, column, 0, arena, &by.column, error));
    if (column || pst_rule_text(rule, "table"))
        qsort_r(dictionary->cells.items, dictionary->row_count, by.width * sizeof(pst_string), compare_rows, &by);
    return PST_OK;
}

pst_status pst_dictionary_read(const pst_dictionary_source *source, pst_arena *arena, pst_dictionary *dictionary,
                               pst_error *error)
{
    const pst_rule *rule = source->rule;
    const char *name = pst_rule_text(rule, "dictionary");
    pst_settings values = pst_rule_items(rule, "values", arena);
    *dictionary = (pst_dictionary){.name = "values"};
    if (pst_rule_text(rule, "file"))
        PST_TRY(read_file(rule, arena, dictionary, error));
    else if (pst_rule_text(rule, "table"))
        PST_TRY(read_table(source, arena, dictionary, error));
    else if (values.count == 0)
        PST_TRY(pst_dictionary_built_in(name ? name : source->built_in, arena, dictionary, error));
    else
        *PST_APPEND(arena, dictionary->columns) = "value";
    PST_EACH (value, values)
        add_row(dictionary, &value->value, 1, arena);
    if (dictionary->row_count == 0)
        return pst_fail(error, PST_INVALID, "the dictionary %s is empty; it needs a header and then rows",
                        dictionary->name);
    return sort_rows(rule, arena, dictionary, error);
}

pst_status pst_dictionary_find_column(const pst_dictionary *dictionary, const char *name, int32_t length,
                                      pst_arena *arena, size_t *column, pst_error *error)
{
    const pst_text_list *columns = &dictionary->columns;
    size_t match_count = 0;
    for (size_t i = columns->count; i-- > 0;) {
        if (name ? pst_same_name(columns->items[i], name) : !pst_same_name(columns->items[i], SERIAL_COLUMN)) {
            *column = i;
            match_count++;
        }
    }
    if (!name && dictionary->is_built_in && match_count > 1 && strstr(columns->items[1], "_code") && length <= 3)
        *column = 1;
    if (match_count == 1 || (match_count > 1 && dictionary->is_built_in))
        return PST_OK;
    const char *listed = pst_join_texts(columns, ", ", arena);
    if (!name)
        return pst_fail(error, PST_INVALID, "say with 'column' which column of the dictionary %s to take: %s",
                        dictionary->name, listed);
    return pst_fail(error, PST_INVALID, "the dictionary %s has %s column %s among %s%s", dictionary->name,
                    match_count ? "more than one" : "no", name, listed,
                    match_count ? "" : pst_suggestion(name, columns, arena));
}
