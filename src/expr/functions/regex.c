/* The REG_ functions, on PCRE2. A constant pattern is compiled once; any other, whenever it changes. */
#include "base/buffer.h"
#include "base/memory.h"
#include "expr/functions/families.h"

#include <pcre2.h>

enum {
    MATCH,
    EXTRACT,
    REPLACE,
};

enum {
    SUBJECT,
    PATTERN,
    FROM_START = 3, /* of REG_EXTRACT */
    MESSAGE_CAPACITY = 256,
    MOST_STEPS = 10000000,
    MOST_MEGABYTES = 256, /* for the places that a match may go back to */
};

typedef struct {
    pst_call *call;
    pcre2_code *own_code; /* where the pattern varies */
    pst_string own_pattern;
    uint32_t own_options;
    const pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    pst_buffer output;
} matcher;

static uint32_t pattern_options(const pst_expr *expr, bool from_start)
{
    uint32_t options = expr->rules->is_unicode ? PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C : PCRE2_NEVER_UTF;
    if (expr->option == REPLACE)
        return options;
    if (expr->argument_count <= FROM_START)
        return options | PCRE2_ANCHORED | PCRE2_ENDANCHORED;
    return from_start ? options | PCRE2_ANCHORED : options;
}

static pcre2_code *compile_pattern(pst_string pattern, uint32_t options, char message[MESSAGE_CAPACITY])
{
    int fault;
    size_t offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern.bytes, pattern.length, options, &fault, &offset, NULL);
    if (!code && fault == PCRE2_ERROR_HEAP_FAILED)
        pst_out_of_memory();
    if (!code)
        pcre2_get_error_message(fault, (PCRE2_UCHAR *)message, MESSAGE_CAPACITY);
    return code;
}

static void use_code(matcher *self, const pcre2_code *code)
{
    pcre2_match_data_free(self->match);
    self->code = code;
    self->match = code ? pcre2_match_data_create_from_pattern(code, NULL) : NULL;
    if (code && !self->match)
        pst_out_of_memory();
}

/* Fails the row and returns false when its pattern is faulty. */
static bool use_pattern_of(matcher *self, size_t row)
{
    const pst_call *call = self->call;
    pst_string pattern = pst_string_at(call->operands[PATTERN], row);
    bool from_start = call->expr->argument_count > FROM_START && pst_is_true_at(call->operands[FROM_START], row);
    uint32_t options = pattern_options(call->expr, from_start);
    if (self->own_code && options == self->own_options && pst_string_equals(pattern, self->own_pattern))
        return true;
    char message[MESSAGE_CAPACITY];
    pcre2_code_free(self->own_code);
    self->own_code = compile_pattern(pattern, options, message);
    self->own_pattern = pattern;
    self->own_options = options;
    use_code(self, self->own_code);
    if (!self->code)
        pst_call_fail(call, row, "the pattern is faulty: %s", message);
    return self->code != NULL;
}

/* Returns 0 for no match, or else one more than the last group that matched. Fails the row when that is negative. */
static int find_match(matcher *self, size_t row, size_t offset, uint32_t options)
{
    pst_string text = pst_string_at(self->call->operands[SUBJECT], row);
    PCRE2_SPTR subject = (PCRE2_SPTR)text.bytes;
    options |= offset ? PCRE2_NO_UTF_CHECK : 0;
    int outcome = pcre2_match(self->code, subject, text.length, offset, options, self->match, self->limits);
    if (outcome == PCRE2_ERROR_JIT_STACKLIMIT)
        outcome =
            pcre2_match(self->code, subject, text.length, offset, options | PCRE2_NO_JIT, self->match, self->limits);
    if (outcome == PCRE2_ERROR_NOMEMORY)
        pst_out_of_memory();
    if (outcome == PCRE2_ERROR_MATCHLIMIT) {
        pst_call_fail(self->call, row, "the pattern passes the limit of %d steps for a match", MOST_STEPS);
    } else if (outcome == PCRE2_ERROR_HEAPLIMIT) {
        pst_call_fail(self->call, row, "the pattern passes the limit of %d MB for a match", MOST_MEGABYTES);
    } else if (outcome < PCRE2_ERROR_NOMATCH) {
        char message[MESSAGE_CAPACITY];
        pcre2_get_error_message(outcome, (PCRE2_UCHAR *)message, sizeof message);
        pst_call_fail(self->call, row, "%s", message);
    }
    return outcome == PCRE2_ERROR_NOMATCH ? 0 : outcome;
}

/* Its bytes are NULL for a group that took no part in the match. */
static pst_string group_text(const matcher *self, size_t row, int64_t group, int group_count)
{
    const size_t *bounds = pcre2_get_ovector_pointer(self->match);
    if (group < 0 || group >= group_count || bounds[2 * group] == PCRE2_UNSET)
        return (pst_string){NULL, 0};
    const char *text = pst_string_at(self->call->operands[SUBJECT], row).bytes;
    return (pst_string){text + bounds[2 * group], bounds[2 * group + 1] - bounds[2 * group]};
}

static void extract(matcher *self, size_t row)
{
    int group_count = find_match(self, row, 0, 0);
    pst_string text = group_text(self, row, pst_integer_at(self->call->operands[2], row), group_count);
    self->call->result.strings[row] = text;
    self->call->result.nulls[row] = text.bytes == NULL;
}

static void add_replacement(matcher *self, size_t row, int group_count)
{
    pst_string replacement = pst_string_at(self->call->operands[2], row);
    for (size_t i = 0; i < replacement.length && self->output.length <= PST_MOST_RESULT_BYTES; i++) {
        pst_string piece = {replacement.bytes + i, 1};
        if (*piece.bytes == '$' && i + 1 < replacement.length && piece.bytes[1] >= '1' && piece.bytes[1] <= '9')
            piece = group_text(self, row, replacement.bytes[++i] - '0', group_count);
        if (piece.length)
            pst_buffer_add(&self->output, piece.bytes, piece.length);
    }
}

static void replace(matcher *self, size_t row)
{
    pst_call *call = self->call;
    pst_string text = pst_string_at(call->operands[SUBJECT], row);
    int64_t limit = call->expr->argument_count > 3 ? pst_integer_at(call->operands[3], row) : -1;
    const size_t *bounds = pcre2_get_ovector_pointer(self->match);
    size_t copied = 0;
    uint32_t options = 0;
    self->output.length = 0;
    for (int64_t count = 0; count != limit && self->output.length <= PST_MOST_RESULT_BYTES; count++) {
        int group_count = find_match(self, row, copied, options);
        if (group_count < 0)
            return;
        if (group_count == 0)
            break;
        pst_buffer_add(&self->output, text.bytes + copied, bounds[0] - copied);
        add_replacement(self, row, group_count);
        copied = bounds[1];
        options = bounds[0] == bounds[1] ? PCRE2_NOTEMPTY_ATSTART : 0;
    }
    pst_buffer_add(&self->output, text.bytes + copied, text.length - copied);
    pst_call_set_bytes(call, row, self->output.bytes, self->output.length);
}

static void match_rows(pst_call *call)
{
    matcher self = {.call = call, .limits = pcre2_match_context_create(NULL)};
    if (!self.limits)
        pst_out_of_memory();
    pcre2_set_match_limit(self.limits, MOST_STEPS);
    pcre2_set_heap_limit(self.limits, MOST_MEGABYTES << 10);
    use_code(&self, call->expr->data);
    PST_EACH_ROW (row, call->rows) {
        if (!call->expr->data && !use_pattern_of(&self, row))
            continue;
        if (call->expr->option == MATCH)
            call->result.integers[row] = find_match(&self, row, 0, 0) > 0;
        else if (call->expr->option == EXTRACT)
            extract(&self, row);
        else
            replace(&self, row);
    }
    pcre2_match_data_free(self.match);
    pcre2_match_context_free(self.limits);
    pcre2_code_free(self.own_code);
    pst_buffer_free(&self.output);
}

static void free_code(void *code)
{
    pcre2_code_free(code);
}

static pst_status bind_pattern(pst_compiler *compiler, pst_expr *call)
{
    const pst_expr *pattern = call->arguments[PATTERN];
    bool has_flag = call->option == EXTRACT && call->argument_count > FROM_START;
    if (pattern->form != PST_EXPR_CONSTANT || pattern->value.is_null ||
        (has_flag && call->arguments[FROM_START]->form != PST_EXPR_CONSTANT))
        return PST_OK;
    char message[MESSAGE_CAPACITY];
    uint32_t options = pattern_options(call, has_flag && call->arguments[FROM_START]->value.integer);
    call->data = compile_pattern(pattern->value.string, options, message);
    if (!call->data)
        return pst_compile_fail(compiler, PST_INVALID, "the pattern of %s is faulty: %s", call->name, message);
    pst_arena_defer(compiler->arena, free_code, call->data);
    pcre2_jit_compile(call->data, PCRE2_JIT_COMPLETE);
    return PST_OK;
}

const pst_function pst_regex_functions[] = {
    {"REG_MATCH", "string string", PST_INTEGER, match_rows, bind_pattern, .option = MATCH},
    {"REG_EXTRACT", "string string integer=1 condition?", PST_STRING, match_rows, bind_pattern, .option = EXTRACT},
    {"REG_REPLACE", "string string string integer?", PST_STRING, match_rows, bind_pattern, .option = REPLACE},
    {0},
};
