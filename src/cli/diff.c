/* penstock diff: compares two files or tables. */
#include "migrate/diff/diff.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/flags.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    DEFAULT_EXAMPLES = 10,
};

static const char help[] =
    "Usage: penstock diff A B [FLAG...]\n\n"
    "Compares two files or tables, and prints counts for each column, the first differences and what it overlooked.\n"
    "A and B are each a file, a connection URL or the name of a connection. The exit status is 0 if they are equal,\n"
    "1 if they differ, and 2 if they cannot be compared.\n\n"
    "Example:\n  penstock diff old/orders.out new/orders.out --key ORDER_ID --ignore LOADED_AT\n\n"
    "  --key COL,...           pair rows by these names or positions, and not in order\n"
    "  --ignore COL,...        let these columns differ\n"
    "  --tolerance NUMBER      let numbers differ by this much\n"
    "  --trim                  overlook blanks around values\n"
    "  --strict                count whatever is overlooked as a difference\n"
    "  --limit N               show this many differences; 10 by default\n"
    "  --json                  print the result as one line\n\n"
    "For both inputs, or for one with -a or -b after the flag, as in --table-b:\n"
    "  --table NAME            the table to read from a database\n"
    "  --header, --no-header   whether the first line names the columns\n"
    "  --delimiter TEXT        by default whichever of , ; | and tab the first line has most\n"
    "  --quote KIND            double, single or none\n"
    "  --code-page NAME        by default bytes are compared as they are\n"
    "  --widths N,...          the fields of a fixed-width file\n\n"
    "--root, --service, --connection, --memory and --threads are as for run.\n";

static const char *const letters[] = {"A", "B"};

static pst_status take_value(char ***next, const char *name, const char **value, pst_error *error)
{
    const char *equals = strchr(**next, '=');
    *value = equals ? equals + 1 : (*next)[1];
    if (!*value || !**value || (!equals && strncmp(*value, "--", 2) == 0))
        return pst_fail(error, PST_INVALID, "%s needs a value", name);
    *next += equals ? 1 : 2;
    return PST_OK;
}

static pst_status read_input_flag(char ***next, const char *flag, const char *name, pst_diff_input *input,
                                  pst_error *error)
{
    const struct {
        const char *name;
        const char **value;
    } flags[] = {{"--table", &input->table},
                 {"--delimiter", &input->delimiter},
                 {"--quote", &input->quote},
                 {"--code-page", &input->code_page},
                 {"--widths", &input->widths}};
    for (size_t i = 0; i < PST_COUNT_OF(flags); i++) {
        if (pst_same_name(name, flags[i].name))
            return take_value(next, flag, flags[i].value, error);
    }
    if (!pst_same_name(name, "--header") && !pst_same_name(name, "--no-header"))
        return pst_fail(error, PST_INVALID, "%s is not a flag of diff", flag);
    if (strchr(*(*next)++, '='))
        return pst_fail(error, PST_INVALID, "%s takes no value", flag);
    input->header = pst_same_name(name, "--header") ? PST_HEADER_PRESENT : PST_HEADER_ABSENT;
    return PST_OK;
}

static pst_status read_inputs_flag(char ***next, const char *flag, pst_diff_request *request, pst_arena *arena,
                                   pst_error *error)
{
    const char *suffix = strrchr(flag, '-');
    if (pst_same_name(suffix, "-a") || pst_same_name(suffix, "-b"))
        return read_input_flag(next, flag, pst_arena_text_of_length(arena, flag, (size_t)(suffix - flag)),
                               &request->inputs[pst_same_name(suffix, "-b")], error);
    char **again = *next;
    PST_TRY(read_input_flag(&again, flag, flag, &request->inputs[PST_DIFF_A], error));
    return read_input_flag(next, flag, flag, &request->inputs[PST_DIFF_B], error);
}

static pst_status read_flag(pst_arguments *arguments, pst_diff_request *request, char ***next, pst_error *error)
{
    static const char *const shared[] = {"--root",    "--service", "--connection", "--memory",
                                         "--threads", "--json",    "--help",       "-h"};
    static const char *const own[] = {"--key", "--ignore", "--tolerance", "--limit"};
    pst_arena *arena = &arguments->arena;
    const char *name = pst_arena_text_of_length(arena, **next, strcspn(**next, "="));
    if (pst_is_one_of(name, shared, PST_COUNT_OF(shared)))
        return pst_arguments_read_flag(arguments, next, error);
    if (pst_same_name(**next, "--trim") || pst_same_name(**next, "--strict")) {
        *(pst_same_name(name, "--trim") ? &request->trims : &request->is_strict) = true;
        ++*next;
        return PST_OK;
    }
    if (!pst_is_one_of(name, own, PST_COUNT_OF(own)))
        return read_inputs_flag(next, name, request, arena, error);
    const char *value;
    PST_TRY(take_value(next, name, &value, error));
    if (pst_same_name(name, "--tolerance"))
        request->tolerance = value;
    else if (!pst_same_name(name, "--limit"))
        pst_diff_add_names(value, arena, pst_same_name(name, "--key") ? &request->keys : &request->ignored);
    else if (value[strspn(value, "0123456789")] == '\0')
        request->most_examples = strtoul(value, NULL, 10);
    else
        return pst_fail(error, PST_INVALID, "--limit needs a whole number");
    return PST_OK;
}

static pst_status read_arguments(char **texts, pst_arguments *arguments, pst_diff_request *request, pst_error *error)
{
    size_t count = 0;
    for (char **next = texts + 1; *next;) {
        if (**next == '-')
            PST_TRY(read_flag(arguments, request, &next, error));
        else
            request->inputs[count++ % PST_DIFF_SIDES].place = *next++;
    }
    if (arguments->wants_help)
        return PST_OK;
    if (count != PST_DIFF_SIDES)
        return pst_fail(error, PST_INVALID, "name two files or databases");
    return pst_arguments_read_service(arguments, error);
}

/* The letter of the one side that has the column, or NULL. */
static const char *only_side(const pst_diff_column *column)
{
    if (column->fields[PST_DIFF_A] == PST_NO_FIELD)
        return letters[PST_DIFF_B];
    return column->fields[PST_DIFF_B] == PST_NO_FIELD ? letters[PST_DIFF_A] : NULL;
}

static json_t *json_example_side(const pst_diff_example *example, size_t side)
{
    if (example->lines[side] == 0)
        return json_null();
    json_t *object = json_pack("{s:I}", "line", (json_int_t)example->lines[side]);
    if (!example->lacks_field[side])
        json_object_set_new(object, "value", json_pack("s?", example->values[side]));
    return object;
}

static json_t *json_side(const pst_diff_result *result, size_t side)
{
    return json_pack("{s:o, s:I, s:I, s:I}", "name", pst_json_text(result->names[side]), "rows",
                     (json_int_t)result->rows[side], "only_here", (json_int_t)result->unpaired_rows[side],
                     "repeated_keys", (json_int_t)result->repeated_keys[side]);
}

static void print_as_json(const pst_diff_result *result)
{
    json_t *columns = json_array();
    PST_EACH (column, result->columns)
        json_array_append_new(columns, json_pack("{s:o, s:I, s:b, s:s?}", "name", pst_json_text(column->name),
                                                 "differences", (json_int_t)column->differences, "ignored",
                                                 column->is_ignored, "only_in", only_side(column)));
    json_t *examples = json_array();
    PST_EACH (example, result->examples)
        json_array_append_new(examples, json_pack("{s:o?, s:s?, s:o, s:o}", "column",
                                                  example->column ? pst_json_text(example->column) : NULL, "key",
                                                  example->key, "a", json_example_side(example, PST_DIFF_A), "b",
                                                  json_example_side(example, PST_DIFF_B)));
    pst_print_json(json_pack(
        "{s:s, s:o, s:o, s:I, s:I, s:o, s:o, s:o, s:o}", "status", result->is_equal ? "equal" : "different", "a",
        json_side(result, PST_DIFF_A), "b", json_side(result, PST_DIFF_B), "rows_equal", (json_int_t)result->equal_rows,
        "rows_changed", (json_int_t)result->changed_rows, "columns", columns, "differences", examples, "overlooked",
        pst_json_texts(&result->overlooked), "notes", pst_json_texts(&result->notes)));
}

/* In quotes and with escapes, so that blanks and control characters show. */
static void print_value(const char *before, const char *value, bool is_lacking)
{
    fputs(before, stdout);
    if (!value) {
        fputs(is_lacking ? "no field" : "NULL", stdout);
        return;
    }
    json_t *text = pst_json_text(value);
    json_dumpf(text, stdout, JSON_ENCODE_ANY);
    json_decref(text);
}

static void print_example(const pst_diff_example *example)
{
    fputs("  ", stdout);
    if (example->key) {
        print_value("key ", example->key, false);
        fputs(", ", stdout);
    }
    if (example->column) {
        printf("lines %" PRIu64 " and %" PRIu64 ", column %s", example->lines[PST_DIFF_A], example->lines[PST_DIFF_B],
               example->column);
        print_value(": ", example->values[PST_DIFF_A], example->lacks_field[PST_DIFF_A]);
        print_value(" against ", example->values[PST_DIFF_B], example->lacks_field[PST_DIFF_B]);
    } else {
        size_t side = example->lines[PST_DIFF_A] ? PST_DIFF_A : PST_DIFF_B;
        printf("line %" PRIu64 ", only in %s", example->lines[side], letters[side]);
        print_value(": ", example->values[side], false);
    }
    putchar('\n');
}

static void print_texts(const char *title, const pst_text_list *texts)
{
    if (texts->count)
        puts(title);
    PST_EACH (text, *texts)
        printf("  %s\n", *text);
}

static void print_as_text(const pst_diff_result *result)
{
    for (size_t side = 0; side < PST_DIFF_SIDES; side++)
        printf("%s: %s, rows: %" PRIu64 "\n", letters[side], result->names[side], result->rows[side]);
    if (!result->is_equal)
        puts("Differences by column:");
    for (size_t i = 0; i < result->columns.count && !result->is_equal; i++) {
        const pst_diff_column *column = &result->columns.items[i];
        if (column->is_ignored)
            printf("  %-30s ignored\n", column->name);
        else if (only_side(column))
            printf("  %-30s only in %s\n", column->name, only_side(column));
        else
            printf("  %-30s %" PRIu64 "\n", column->name, column->differences);
    }
    if (result->examples.count)
        puts("First differences:");
    PST_EACH (example, result->examples)
        print_example(example);
    print_texts("Overlooked:", &result->overlooked);
    print_texts("Notes:", &result->notes);
    pst_print_coloured(stdout, result->is_equal ? PST_GREEN : PST_RED, 0, result->is_equal ? "equal" : "different");
    printf("%s: %" PRIu64 " equal, %" PRIu64 " changed, %" PRIu64 " only in A, %" PRIu64 " only in B\n",
           result->is_equal && result->overlooked.count ? " but for what was overlooked" : "", result->equal_rows,
           result->changed_rows, result->unpaired_rows[PST_DIFF_A], result->unpaired_rows[PST_DIFF_B]);
}

static int compare(const pst_diff_request *request, pst_arguments *arguments)
{
    pst_diff_result result;
    pst_error error;
    if (pst_diff(request, &arguments->arena, &result, &error) != PST_OK) {
        pst_print_error("%s", error.message);
        return PST_EXIT_REFUSAL;
    }
    if (arguments->wants_json)
        print_as_json(&result);
    else
        print_as_text(&result);
    return result.is_equal ? PST_EXIT_SUCCESS : PST_EXIT_FAILURE;
}

int pst_diff_command(int count, char **arguments)
{
    (void)count;
    pst_arguments read = pst_default_arguments();
    pst_diff_request request = {.most_examples = DEFAULT_EXAMPLES, .options = &read.options};
    pst_error error;
    int status = PST_EXIT_SUCCESS;
    if (read_arguments(arguments, &read, &request, &error) != PST_OK)
        status = pst_refuse_usage("diff", &error);
    else if (read.wants_help)
        fputs(help, stdout);
    else
        status = compare(&request, &read);
    pst_arena_free(&read.arena);
    return status;
}
