/* REPLACECHR and REPLACESTR: one pass from left to right, which never looks at its own output. */
#include "base/buffer.h"
#include "expr/characters.h"
#include "expr/functions/families.h"

enum {
    CASE_FLAG,
    SUBJECT,
    FIRST_OLD,
};

typedef struct {
    bool ignores_case;
    bool is_unicode;
} matching;

static pst_string string_or_empty(pst_operand operand, size_t row)
{
    return pst_is_null_at(operand, row) ? pst_string_of("") : pst_string_at(operand, row);
}

static inline uint32_t next_folded(pst_string text, size_t *offset, matching how)
{
    uint32_t character = pst_next_character(text, offset, how.is_unicode);
    return how.ignores_case ? pst_upper_character(character, how.is_unicode) : character;
}

/* These two return the length of what matches at the start of text, or 0. */
static size_t match_character(pst_string text, pst_string set, matching how)
{
    size_t length = 0;
    uint32_t character = next_folded(text, &length, how);
    for (size_t offset = 0; offset < set.length;) {
        if (next_folded(set, &offset, how) == character)
            return length;
    }
    return 0;
}

static size_t match_string(pst_string text, pst_string old, matching how)
{
    size_t length = 0;
    for (size_t offset = 0; offset < old.length;) {
        if (length == text.length || next_folded(text, &length, how) != next_folded(old, &offset, how))
            return 0;
    }
    return length;
}

/* The option says whether the old text is a set of characters. */
static size_t match_any(const pst_call *call, size_t row, pst_string text, matching how)
{
    size_t length = 0;
    for (size_t i = FIRST_OLD; i < call->expr->argument_count - 1 && length == 0; i++) {
        pst_string old = string_or_empty(call->operands[i], row);
        length = call->expr->option ? match_character(text, old, how) : match_string(text, old, how);
    }
    return length;
}

static void replace_in_row(pst_call *call, size_t row, pst_buffer *output)
{
    matching how = {!pst_is_true_at(call->operands[CASE_FLAG], row), call->expr->rules->is_unicode};
    pst_string text = pst_string_at(call->operands[SUBJECT], row);
    pst_string replacement = string_or_empty(call->operands[call->expr->argument_count - 1], row);
    if (call->expr->option && replacement.length) {
        size_t first_length = 0;
        pst_next_character(replacement, &first_length, how.is_unicode);
        replacement.length = first_length;
    }
    output->length = 0;
    size_t copied = 0;
    for (size_t offset = 0; offset < text.length && output->length <= PST_MOST_RESULT_BYTES;) {
        size_t length = match_any(call, row, pst_skip_bytes(text, offset), how);
        if (length == 0) {
            pst_next_character(text, &offset, how.is_unicode);
            continue;
        }
        pst_buffer_add(output, text.bytes + copied, offset - copied);
        pst_buffer_add(output, replacement.bytes, replacement.length);
        offset += length;
        copied = offset;
    }
    call->result.strings[row] = text;
    if (copied) {
        pst_buffer_add(output, text.bytes + copied, text.length - copied);
        pst_call_set_bytes(call, row, output->bytes, output->length);
    }
}

static void replace(pst_call *call)
{
    pst_buffer output = {0};
    PST_EACH_ROW (row, call->rows) {
        if (pst_is_null_at(call->operands[SUBJECT], row))
            call->result.nulls[row] = true;
        else
            replace_in_row(call, row, &output);
    }
    pst_buffer_free(&output);
}

const pst_function pst_replace_functions[] = {
    {"REPLACECHR", "condition string string string", PST_STRING, replace, .traits = PST_SEES_NULLS, .option = true},
    {"REPLACESTR", "condition string string string string*", PST_STRING, replace, .traits = PST_SEES_NULLS},
    {0},
};
