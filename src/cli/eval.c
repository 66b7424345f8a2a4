/* penstock eval: the value of an expression that reads no port. */
#include "base/buffer.h"
#include "base/utf8.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/flags.h"
#include "expr/expr.h"
#include "value/number_text.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
    "Usage: penstock eval [EXPRESSION] [FLAG...]\n\n"
    "Evaluates an expression of the transformation language or, without one, each line of standard input.\n"
    "A faulty expression gives exit status 2, and one that fails gives 1. With --json an error is an answer like any\n"
    "other, and the status is 0.\n\n"
    "Example:\n  penstock eval \"TO_CHAR(LAST_DAY(TO_DATE('2024-02-10', 'YYYY-MM-DD')), 'DD MON')\"\n\n"
    "  --mode ascii|unicode    the data movement mode (default: unicode)\n"
    "  --high-precision        compute with exact decimals, as in a session that enables high precision\n"
    "  --param 'NAME=VALUE'    a string parameter, such as '$$REGION=EU'; repeatable\n"
    "  --now 'YYYY-MM-DD HH:MM:SS'\n"
    "                          pin the clock\n"
    "  --json                  print {\"value\": ...} or {\"error\": ..., \"stage\": ...} for each expression\n";

static const char *const shared_flags[] = {"--mode", "--param", "--now", "--json", "--help", "-h"};

typedef struct {
    pst_arguments arguments;
    const char *expression; /* NULL to read standard input */
    pst_rules rules;
    pst_arena memory; /* for one expression */
} calculator;

static bool is_shared_flag(const char *text)
{
    for (size_t i = 0; i < PST_COUNT_OF(shared_flags); i++) {
        if (pst_string_equals((pst_string){text, strcspn(text, "=")}, pst_string_of(shared_flags[i])))
            return true;
    }
    return false;
}

/* An expression may well start with a minus sign, so only two of them make a flag. */
static pst_status read_arguments(calculator *self, char **next, pst_error *error)
{
    bool takes_flags = true;
    while (*next) {
        if (takes_flags && is_shared_flag(*next)) {
            PST_TRY(pst_arguments_read_flag(&self->arguments, &next, error));
            continue;
        }
        const char *text = *next++;
        if (takes_flags && strcmp(text, "--") == 0)
            takes_flags = false;
        else if (takes_flags && strcmp(text, "--high-precision") == 0)
            self->rules.high_precision = true;
        else if (takes_flags && strncmp(text, "--", 2) == 0 && !strpbrk(text, "\r\n"))
            return pst_fail(error, PST_INVALID, "%s is not a flag of eval", text);
        else if (self->expression)
            return pst_fail(error, PST_INVALID, "give one expression, in quotes so that the shell keeps it whole");
        else
            self->expression = text;
    }
    return PST_OK;
}

static pst_status settle_rules(calculator *self, pst_error *error)
{
    pst_rules *rules = &self->rules;
    rules->is_unicode = self->arguments.options.is_unicode;
    rules->clock = self->arguments.options.clock;
    rules->session_start = (pst_date){.seconds = pst_clock_now(&rules->clock).seconds};
    rules->workflow_start = rules->session_start;
    PST_EACH (parameter, self->arguments.options.parameters) {
        if (rules->is_unicode && !pst_utf8_is_valid(pst_string_of(parameter->value)))
            return pst_fail(error, PST_INVALID, "--param: the value of %s is not UTF-8", parameter->name);
    }
    return pst_rules_set_date_format(rules, PST_DEFAULT_DATE_FORMAT, &self->arguments.arena, error);
}

static pst_parameter *find_parameter(void *data, const char *name)
{
    calculator *self = data;
    const char *text = pst_settings_find(&self->arguments.options.parameters, name);
    if (!text)
        return NULL;
    pst_parameter *parameter = PST_NEW(&self->memory, pst_parameter);
    *parameter = (pst_parameter){.name = name, .type = {PST_STRING, PST_UNLIMITED, 0}, .text = text};
    parameter->start.string = pst_string_of(text);
    return parameter;
}

static void warn(void *unused, const char *message)
{
    (void)unused;
    pst_print_warning("%s", message);
}

static pst_string hex_digits(pst_string bytes, pst_arena *arena)
{
    pst_buffer digits = {0};
    for (size_t i = 0; i < bytes.length; i++)
        pst_buffer_add_format(&digits, "%02X", (unsigned char)bytes.bytes[i]);
    return pst_string_of(pst_buffer_finish(&digits, arena));
}

static pst_string value_text(calculator *self, pst_type type, pst_value value)
{
    if (type.kind == PST_STRING)
        return value.string;
    if (type.kind == PST_BINARY)
        return hex_digits(value.string, &self->memory);
    if (type.kind == PST_DATE) {
        char *text = pst_arena_take(&self->memory, pst_date_format_capacity(self->rules.date_writer));
        return (pst_string){text, pst_date_write(self->rules.date_writer, value.date, text)};
    }
    if (type.kind != PST_DOUBLE)
        return pst_string_of(pst_parameter_value_write(value, type, &self->memory));
    char *digits = pst_arena_take(&self->memory, PST_NUMBER_TEXT_CAPACITY);
    return (pst_string){digits, pst_double_write(value.number, digits)};
}

/* JSON cannot hold the loose bytes of ASCII mode, so they stand for the Latin-1 characters of the same codes. */
static json_t *json_of_bytes(pst_string text, pst_arena *arena)
{
    if (pst_utf8_is_valid(text))
        return json_stringn(text.bytes, text.length);
    char *widened = pst_arena_take(arena, text.length * PST_UTF8_MOST_BYTES);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++)
        length += pst_utf8_encode((unsigned char)text.bytes[i], widened + length);
    return json_stringn(widened, length);
}

static void print_value(calculator *self, pst_type type, pst_value value)
{
    bool wants_json = self->arguments.wants_json;
    if (value.is_null) {
        puts(wants_json ? "{\"value\": null}" : "NULL");
        return;
    }
    pst_string text = value_text(self, type, value);
    if (!wants_json) {
        fwrite(text.bytes, 1, text.length, stdout);
        putchar('\n');
    } else if (pst_kind_is_number(type.kind)) {
        /* Jansson would pass a decimal through a double. */
        printf("{\"value\": %.*s}\n", (int)text.length, text.bytes);
    } else {
        pst_print_json(json_pack("{s:o}", "value", json_of_bytes(text, &self->memory)));
    }
}

static int print_failure(const calculator *self, const char *message, int status)
{
    if (self->arguments.wants_json) {
        const char *stage = status == PST_EXIT_REFUSAL ? "compile" : "row";
        pst_print_json(json_pack("{s:o, s:s}", "error", pst_json_text(message), "stage", stage));
        return PST_EXIT_SUCCESS;
    }
    pst_print_error("%s", message);
    /* Each line that comes in keeps its line going out. */
    if (!self->expression)
        puts("ERROR");
    return status;
}

static int print_outcome(calculator *self, const pst_expr *expr)
{
    pst_arena scratch = {0};
    pst_row_errors errors = {0};
    pst_evaluation evaluation = {.memory = &self->memory, .scratch = &scratch, .row_count = 1, .errors = &errors};
    pst_selection rows = pst_select_all(&self->memory, 1);
    pst_vector result = pst_expr_evaluate(expr, &evaluation, &rows);
    pst_arena_free(&scratch);
    if (errors.count)
        return print_failure(self, errors.items[0].message, PST_EXIT_FAILURE);
    pst_type type = pst_expr_type(expr);
    print_value(self, type, pst_vector_get(result, type.kind, 0));
    return PST_EXIT_SUCCESS;
}

static pst_status compile(calculator *self, pst_string text, const pst_expr **expr, pst_error *error)
{
    if (memchr(text.bytes, '\0', text.length))
        return pst_fail(error, PST_INVALID, "the line holds a NUL byte; if it is UTF-16, save it as UTF-8");
    pst_expr_host host = {
        .rules = &self->rules,
        .functions = pst_standard_functions(),
        .self = self,
        .find_parameter = find_parameter,
        .warn = warn,
    };
    const pst_syntax *syntax;
    PST_TRY(pst_expr_parse(text.bytes, &host, &self->memory, &syntax, error));
    return pst_expr_compile(syntax, &host, &self->memory, expr, error);
}

static int answer(calculator *self, pst_string text)
{
    const pst_expr *expr;
    pst_error error;
    int status = compile(self, text, &expr, &error) == PST_OK ? print_outcome(self, expr)
                                                              : print_failure(self, error.message, PST_EXIT_REFUSAL);
    pst_arena_free(&self->memory);
    return status;
}

/* Answers each line at once, so that a person or a program can wait for it. */
static int answer_lines(calculator *self)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (isatty(STDIN_FILENO))
        fputs("Type one expression on each line, and Ctrl-D to end.\n", stderr);
    int worst = PST_EXIT_SUCCESS;
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; fflush(stdout) == 0 && (length = getline(&line, &capacity, stdin)) >= 0;) {
        size_t skipped = strncmp(line, byte_order_mark, strlen(byte_order_mark)) == 0 ? strlen(byte_order_mark) : 0;
        pst_string text = {line + skipped, (size_t)length - skipped};
        int status = PST_EXIT_SUCCESS;
        if (!self->arguments.wants_json && strlen(line) == (size_t)length && pst_expr_text_is_empty(text.bytes))
            putchar('\n');
        else
            status = answer(self, text);
        worst = status > worst ? status : worst;
    }
    free(line);
    if (!ferror(stdin))
        return worst;
    pst_print_error("cannot read standard input: %s", strerror(errno));
    return PST_EXIT_FAILURE;
}

int pst_eval_command(int count, char **arguments)
{
    (void)count;
    calculator self = {.arguments.options.is_unicode = true};
    pst_error error;
    int status = PST_EXIT_SUCCESS;
    if (read_arguments(&self, arguments + 1, &error) != PST_OK || settle_rules(&self, &error) != PST_OK)
        status = pst_refuse_usage("eval", &error);
    else if (self.arguments.wants_help)
        fputs(help, stdout);
    else
        status = self.expression ? answer(&self, pst_string_of(self.expression)) : answer_lines(&self);
    pst_arena_free(&self.arguments.arena);
    return status;
}
