#include "base/file.h"
#include "connect/database/url.h"
#include "migrate/diff/comparison.h"
#include "session/connections.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const letters[] = {"A", "B"};

static const char *const likenesses[] = {
    [PST_SAME_BUT_BLANKS] = "values with other blanks around them",
    [PST_SAME_BUT_NULL] = "NULLs against empty fields",
    [PST_SAME_BUT_DATE_FORMAT] = "dates in another format",
    [PST_SAME_BUT_ZEROS] = "numbers with other zeros after the point",
    [PST_SAME_WITHIN_TOLERANCE] = "numbers within the tolerance",
    [PST_SAME_BUT_IGNORED] = "differences in ignored columns",
    [PST_SAME_BUT_QUOTES] = "rows with other fields in quotes",
    [PST_SAME_BUT_LINE_END] = "rows with CR LF against LF",
    [PST_SAME_BUT_POSITION] = "rows in another position",
};

void pst_diff_add_names(const char *text, pst_arena *arena, pst_text_list *names)
{
    for (char *rest = pst_arena_text(arena, text); rest;)
        *PST_APPEND(arena, *names) = pst_trimmed(strsep(&rest, ","), arena);
}

static pst_status open_named(pst_comparison *comparison, size_t side, pst_error *error)
{
    const pst_diff_input *input = &comparison->request->inputs[side];
    const pst_options *options = comparison->request->options;
    pst_connection_route route = {.vendor = ""};
    *PST_APPEND(comparison->arena, route.names) = input->place;
    pst_connection connection;
    PST_TRY(pst_choose_connection(options, &route, comparison->arena, &connection, error));
    if (!connection.url)
        return pst_fail(error, PST_INVALID, "%s is neither a file nor a connection in %s", input->place,
                        options->service.path);
    return pst_diff_open_table(&comparison->sides[side], &connection, input->table, &comparison->run, error);
}

static pst_status open_side(pst_comparison *comparison, size_t side, pst_error *error)
{
    const pst_diff_input *input = &comparison->request->inputs[side];
    pst_diff_side *opened = &comparison->sides[side];
    opened->arena = comparison->arena;
    if (pst_path_is_hdfs(input->place)) {
        pst_diff_input *file = pst_arena_copy(comparison->arena, input, sizeof *input);
        PST_TRY(pst_choose_hdfs(comparison->request->options, &file->place, comparison->arena, &file->hdfs, error));
        return pst_diff_open_file(opened, file, &comparison->run, error);
    }
    if (pst_url_scheme(input->place) != PST_SCHEME_UNKNOWN) {
        PST_TRY(pst_url_check(input->place, error));
        if (!input->table)
            return pst_fail(error, PST_INVALID, "%s is a database; name its table with --table", letters[side]);
        pst_connection connection = {
            .name = letters[side], .url = input->place, .connection_sql = "", .transaction_sql = ""};
        return pst_diff_open_table(opened, &connection, input->table, &comparison->run, error);
    }
    bool exists = access(input->place, F_OK) == 0;
    /* A mistyped URL may hold a password, so it is not repeated. */
    if (!exists && strpbrk(input->place, ":=@"))
        return pst_fail(
            error, PST_INVALID,
            "%s is neither a file nor a URL that starts with sqlite:, postgresql:// or odbc:", letters[side]);
    if (!exists && input->table)
        return open_named(comparison, side, error);
    return pst_diff_open_file(opened, input, &comparison->run, error);
}

pst_status pst_comparison_advance(pst_comparison *comparison, size_t side, pst_error *error)
{
    pst_diff_side *read = &comparison->sides[side];
    PST_TRY(read->read(read, error));
    if (read->row.fields.count)
        read->row.form.number = ++comparison->result->rows[side];
    return PST_OK;
}

static pst_status pair_in_order(pst_comparison *comparison, pst_error *error)
{
    const pst_diff_side *sides = comparison->sides;
    while (sides[PST_DIFF_A].row.fields.count && sides[PST_DIFF_B].row.fields.count) {
        pst_comparison_add_pair(comparison, &sides[PST_DIFF_A].row, &sides[PST_DIFF_B].row);
        PST_TRY(pst_comparison_advance(comparison, PST_DIFF_A, error));
        PST_TRY(pst_comparison_advance(comparison, PST_DIFF_B, error));
    }
    for (size_t side = 0; side < PST_DIFF_SIDES; side++) {
        while (sides[side].row.fields.count) {
            pst_comparison_add_unpaired(comparison, side, &sides[side].row);
            PST_TRY(pst_comparison_advance(comparison, side, error));
        }
    }
    return PST_OK;
}

static void note(pst_comparison *comparison, const char *text)
{
    *PST_APPEND(comparison->arena, comparison->result->notes) = text;
}

static void overlook(pst_comparison *comparison, const char *text)
{
    *PST_APPEND(comparison->arena, comparison->result->overlooked) = text;
}

static void note_reading(pst_comparison *comparison)
{
    pst_arena *arena = comparison->arena;
    for (size_t i = 0; i < PST_DIFF_SIDES; i++) {
        const pst_diff_side *side = &comparison->sides[i];
        if (!side->is_table)
            note(comparison, pst_arena_format(arena, "%s was read as %s, %s a header", letters[i], side->layout,
                                              side->columns.count ? "with" : "without"));
        if (comparison->result->repeated_keys[i])
            note(comparison, pst_arena_format(arena, "rows of %s that repeat a key: %" PRIu64, letters[i],
                                              comparison->result->repeated_keys[i]));
    }
    if (comparison->has_two_files)
        return;
    note(comparison, "a table's floating-point numbers are compared in their first 15 digits");
    if (comparison->keys.count == 0)
        note(comparison, "a table's rows come in no fixed order; --key pairs them");
}

static void overlook_file_forms(pst_comparison *comparison)
{
    const pst_diff_side *a = &comparison->sides[PST_DIFF_A];
    const pst_diff_side *b = &comparison->sides[PST_DIFF_B];
    if (!a->columns.count != !b->columns.count)
        overlook(comparison, "only one file has a header");
    else if (a->columns.count && !pst_string_equals(a->header_line, b->header_line))
        overlook(comparison, "the header lines differ; columns were matched by name");
    if (strcmp(a->layout, b->layout) != 0)
        overlook(comparison, pst_arena_format(comparison->arena, "A is %s, and B is %s", a->layout, b->layout));
    if (!pst_same_name(a->code_page ? a->code_page : "UTF-8", b->code_page ? b->code_page : "UTF-8"))
        overlook(comparison, "the code pages differ");
    if (a->has_byte_order_mark != b->has_byte_order_mark)
        overlook(comparison, "only one file has a byte-order mark");
    if (comparison->result->is_equal && comparison->result->overlooked.count == 0 && a->bytes_read != b->bytes_read)
        overlook(comparison, "the files differ in size, as when one lacks its last line end");
}

static void conclude(pst_comparison *comparison)
{
    pst_diff_result *result = comparison->result;
    result->is_equal =
        !result->changed_rows && !result->unpaired_rows[PST_DIFF_A] && !result->unpaired_rows[PST_DIFF_B];
    PST_EACH (column, result->columns) {
        if (pst_diff_column_is_shared(column))
            continue;
        if (column->is_ignored)
            overlook(comparison, pst_arena_format(comparison->arena, "only one input has the column %s", column->name));
        else
            result->is_equal = false;
    }
    for (size_t i = PST_SAME + 1; i < PST_DIFFERENT; i++) {
        if (comparison->overlooked[i])
            overlook(comparison,
                     pst_arena_format(comparison->arena, "%s: %" PRIu64, likenesses[i], comparison->overlooked[i]));
    }
    if (comparison->has_two_files)
        overlook_file_forms(comparison);
    note_reading(comparison);
    if (comparison->request->is_strict && result->overlooked.count)
        result->is_equal = false;
}

static void end_run(void *run)
{
    pst_run_end(run);
}

static void begin_run(pst_run *run, const pst_options *options, pst_arena *arena)
{
    const char *folder = getenv("TMPDIR");
    run->scratch_folder = folder && *folder ? folder : "/tmp";
    run->threads = options->threads;
    run->budget.limit = options->memory_bytes;
    run->budget.spill_point = options->memory_bytes;
    pst_run_begin(run);
    pst_arena_defer(arena, end_run, run);
}

pst_status pst_diff(const pst_diff_request *request, pst_arena *arena, pst_diff_result *result, pst_error *error)
{
    *result = (pst_diff_result){0};
    pst_comparison *comparison = PST_NEW(arena, pst_comparison);
    comparison->request = request;
    comparison->arena = arena;
    comparison->result = result;
    comparison->trims = request->trims || request->inputs[PST_DIFF_A].widths || request->inputs[PST_DIFF_B].widths;
    if (request->tolerance && (!pst_diff_read_number(pst_string_of(request->tolerance), &comparison->tolerance) ||
                               pst_decimal_coefficient(comparison->tolerance) < 0))
        return pst_fail(error, PST_INVALID, "--tolerance needs a number that is not negative, such as 0.01");
    PST_TRY(pst_date_format_compile(pst_string_of(PST_ISO_DATE_FORMAT), PST_DATE_READ, 0, arena, &comparison->iso_dates,
                                    error));
    PST_TRY(pst_date_format_compile(pst_string_of(PST_DEFAULT_DATE_FORMAT), PST_DATE_READ_SESSION, 0, arena,
                                    &comparison->powercenter_dates, error));
    begin_run(&comparison->run, request->options, arena);
    for (size_t side = 0; side < PST_DIFF_SIDES; side++) {
        PST_TRY(open_side(comparison, side, error));
        PST_TRY(pst_comparison_advance(comparison, side, error));
        result->names[side] = comparison->sides[side].name;
    }
    comparison->has_two_files = !comparison->sides[PST_DIFF_A].is_table && !comparison->sides[PST_DIFF_B].is_table;
    comparison->has_two_tables = comparison->sides[PST_DIFF_A].is_table && comparison->sides[PST_DIFF_B].is_table;
    PST_TRY(pst_comparison_match_columns(comparison, error));
    PST_TRY(comparison->keys.count ? pst_comparison_pair_by_key(comparison, error) : pair_in_order(comparison, error));
    conclude(comparison);
    return PST_OK;
}
