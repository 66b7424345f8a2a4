/* Joining, measuring, cutting, trimming and padding strings. */
#include "expr/characters.h"
#include "expr/functions/families.h"
#include "value/digits.h"

enum {
    LEFT,
    RIGHT,
};

static bool counts_units(const pst_call *call)
{
    return call->expr->rules->is_unicode;
}

void pst_concatenate(pst_call *call)
{
    const pst_operand *parts = call->operands;
    size_t count = call->expr->argument_count;
    PST_EACH_ROW (row, call->rows) {
        size_t length = 0;
        bool is_null = true;
        for (size_t i = 0; i < count; i++) {
            is_null &= pst_is_null_at(parts[i], row);
            length += pst_is_null_at(parts[i], row) ? 0 : pst_string_at(parts[i], row).length;
        }
        if (length > PST_MOST_RESULT_BYTES) {
            pst_call_fail_too_long(call, row);
            continue;
        }
        char *end = pst_call_reserve(call, length);
        for (size_t i = 0; i < count; i++) {
            if (!pst_is_null_at(parts[i], row))
                end = pst_append_bytes(end, pst_string_at(parts[i], row));
        }
        pst_call_commit(call, row, length);
        call->result.nulls[row] = is_null;
    }
}

/* For a function whose result is no longer than its string arguments together. */
static pst_status bind_total_length(pst_compiler *compiler, pst_expr *call)
{
    (void)compiler;
    int64_t total = 0;
    for (size_t i = 0; i < call->argument_count; i++)
        total += call->arguments[i]->type.precision;
    call->type.precision = total < PST_UNLIMITED ? (int32_t)total : PST_UNLIMITED;
    return PST_OK;
}

static void measure(pst_call *call)
{
    PST_EACH_ROW (row, call->rows)
        call->result.integers[row] =
            (int64_t)pst_count_characters(pst_string_at(call->operands[0], row), counts_units(call));
}

pst_string pst_substring(pst_string text, int64_t start, int64_t length, bool is_unicode)
{
    int64_t skipped = start < 0 ? (int64_t)pst_count_characters(text, is_unicode) + start : start - 1;
    if (skipped > 0)
        text = pst_skip_bytes(text, pst_first_characters(text, (size_t)skipped, is_unicode).length);
    return pst_first_characters(text, length > 0 ? (size_t)length : 0, is_unicode);
}

static void take_substrings(pst_call *call)
{
    pst_operand text = call->operands[0];
    pst_operand start = call->operands[1];
    pst_operand length = call->operands[2];
    bool is_unicode = counts_units(call);
    PST_EACH_ROW (row, call->rows)
        call->result.strings[row] = pst_substring(pst_string_at(text, row), pst_integer_at(start, row),
                                                  pst_integer_at(length, row), is_unicode);
}

static void limit_length(pst_expr *call, const pst_expr *limit)
{
    if (limit->form == PST_EXPR_CONSTANT && limit->value.integer >= 0 && limit->value.integer < call->type.precision)
        call->type.precision = (int32_t)limit->value.integer;
}

static pst_status bind_substring(pst_compiler *compiler, pst_expr *call)
{
    PST_TRY(pst_bind_same_length(compiler, call));
    limit_length(call, call->arguments[2]);
    return PST_OK;
}

pst_status pst_bind_same_length(pst_compiler *compiler, pst_expr *call)
{
    (void)compiler;
    call->type.precision = call->arguments[0]->type.precision;
    return PST_OK;
}

/* Returns the offset of that occurrence among those that start at or after offset, or SIZE_MAX. */
static size_t find_forward(pst_string text, pst_string wanted, size_t offset, int64_t occurrence)
{
    for (; offset < text.length; offset++) {
        const char *found = memmem(text.bytes + offset, text.length - offset, wanted.bytes, wanted.length);
        if (!found)
            break;
        offset = (size_t)(found - text.bytes);
        if (--occurrence == 0)
            return offset;
    }
    return SIZE_MAX;
}

static size_t find_backward(pst_string text, pst_string wanted, size_t offset, int64_t occurrence)
{
    for (; offset != SIZE_MAX; offset--) {
        if (wanted.length <= text.length - offset && memcmp(text.bytes + offset, wanted.bytes, wanted.length) == 0 &&
            --occurrence == 0)
            break;
    }
    return offset;
}

static int64_t find_position(pst_string text, pst_string wanted, int64_t start, int64_t occurrence, bool is_unicode)
{
    int64_t skipped = start < 0 ? (int64_t)pst_count_characters(text, is_unicode) + start : start - (start > 0);
    if (wanted.length == 0 || skipped < 0)
        return 0;
    size_t offset = pst_first_characters(text, (size_t)skipped, is_unicode).length;
    offset = (start < 0 ? find_backward : find_forward)(text, wanted, offset, occurrence);
    return offset == SIZE_MAX ? 0 : (int64_t)pst_count_characters((pst_string){text.bytes, offset}, is_unicode) + 1;
}

static void find_positions(pst_call *call)
{
    const pst_operand *operands = call->operands;
    PST_EACH_ROW (row, call->rows) {
        int64_t occurrence = pst_integer_at(operands[3], row);
        if (occurrence <= 0)
            pst_call_fail(call, row, "the occurrence must be above 0");
        else
            call->result.integers[row] =
                find_position(pst_string_at(operands[0], row), pst_string_at(operands[1], row),
                              pst_integer_at(operands[2], row), occurrence, counts_units(call));
    }
}

/* In UTF-8 the bytes of one character occur in other text only as that character. */
static inline bool set_holds(pst_string set, const char *character, size_t length)
{
    if (length == 1 && set.length)
        return *character == set.bytes[0] || memchr(set.bytes, *character, set.length);
    return memmem(set.bytes, set.length, character, length) != NULL;
}

static pst_string trim_set(pst_string text, pst_string set, int side, bool is_unicode)
{
    while (text.length && side == LEFT) {
        size_t length = 0;
        pst_next_character(text, &length, is_unicode);
        if (!set_holds(set, text.bytes, length))
            break;
        text = pst_skip_bytes(text, length);
    }
    while (text.length && side == RIGHT) {
        size_t start = pst_previous_character(text, text.length, is_unicode);
        if (!set_holds(set, text.bytes + start, text.length - start))
            break;
        text.length = start;
    }
    return text;
}

static void trim_sets(pst_call *call)
{
    PST_EACH_ROW (row, call->rows)
        call->result.strings[row] =
            trim_set(pst_string_at(call->operands[0], row), pst_string_at(call->operands[1], row), call->expr->option,
                     counts_units(call));
}

/* These two look at a word first, because a loop over an unpredictable few spaces costs a missed branch each row. */
static inline pst_string without_leading_spaces(pst_string text)
{
    uint64_t others = text.length >= sizeof others ? pst_load_word(text.bytes) ^ PST_EVERY_BYTE(' ') : 0;
    if (others)
        return pst_skip_bytes(text, (size_t)__builtin_ctzll(others) / 8);
    while (text.length && text.bytes[0] == ' ')
        text = pst_skip_bytes(text, 1);
    return text;
}

static inline pst_string without_trailing_spaces(pst_string text)
{
    for (; text.length >= sizeof(uint64_t); text.length -= sizeof(uint64_t)) {
        uint64_t others = pst_load_word(text.bytes + text.length - sizeof others) ^ PST_EVERY_BYTE(' ');
        if (others)
            return (pst_string){text.bytes, text.length - (size_t)__builtin_clzll(others) / 8};
    }
    while (text.length && text.bytes[text.length - 1] == ' ')
        text.length--;
    return text;
}

static void trim_blanks(pst_call *call)
{
    const pst_string unicode_blanks = pst_string_of(" \u3000");
    pst_operand texts = call->operands[0];
    int side = call->expr->option;
    bool is_unicode = counts_units(call);
    PST_EACH_ROW (row, call->rows) {
        pst_string text = pst_string_at(texts, row);
        text = side == LEFT ? without_leading_spaces(text) : without_trailing_spaces(text);
        if (is_unicode && text.length && (unsigned char)text.bytes[side == LEFT ? 0 : text.length - 1] >= 0x80)
            text = trim_set(text, unicode_blanks, side, true);
        call->result.strings[row] = text;
    }
}

static pst_status bind_trim(pst_compiler *compiler, pst_expr *call)
{
    call->kernel = call->argument_count == 1 ? trim_blanks : trim_sets;
    return pst_bind_same_length(compiler, call);
}

static char *write_padding(char *end, pst_string pad, size_t repeats, pst_string last)
{
    if (pad.length == 1)
        return (char *)memset(end, pad.bytes[0], repeats) + repeats;
    for (size_t i = 0; i < repeats; i++)
        end = pst_append_bytes(end, pad);
    return pst_append_bytes(end, last);
}

static void pad_string(pst_call *call, size_t row, pst_string text, size_t width, pst_string pad)
{
    bool is_unicode = counts_units(call);
    size_t length = pst_count_characters(text, is_unicode);
    if (length >= width || pad.length == 0) {
        call->result.strings[row] = pst_first_characters(text, width, is_unicode);
        return;
    }
    size_t repeats = width - length;
    pst_string last = {"", 0};
    if (pad.length > 1) {
        size_t pad_length = pst_count_characters(pad, is_unicode);
        last = pst_first_characters(pad, repeats % pad_length, is_unicode);
        repeats /= pad_length;
    }
    size_t size = text.length + repeats * pad.length + last.length;
    char *start = pst_call_reserve(call, size);
    if (call->expr->option == LEFT)
        pst_append_bytes(write_padding(start, pad, repeats, last), text);
    else
        write_padding(pst_append_bytes(start, text), pad, repeats, last);
    pst_call_commit(call, row, size);
}

static void pad_strings(pst_call *call)
{
    PST_EACH_ROW (row, call->rows) {
        int64_t width = pst_integer_at(call->operands[1], row);
        pst_string pad = call->expr->argument_count > 2 ? pst_string_at(call->operands[2], row) : pst_string_of(" ");
        if (width < 0)
            call->result.nulls[row] = true;
        else if (width > PST_LONGEST_RESULT)
            pst_call_fail_too_long(call, row);
        else
            pad_string(call, row, pst_string_at(call->operands[0], row), (size_t)width, pad);
    }
}

static pst_status bind_pad(pst_compiler *compiler, pst_expr *call)
{
    (void)compiler;
    limit_length(call, call->arguments[1]);
    return PST_OK;
}

static void reverse(pst_call *call)
{
    PST_EACH_ROW (row, call->rows) {
        pst_string text = pst_string_at(call->operands[0], row);
        char *end = pst_call_reserve(call, text.length);
        for (size_t rest = text.length; rest > 0;) {
            size_t start = pst_previous_character(text, rest, counts_units(call));
            end = pst_append_bytes(end, (pst_string){text.bytes + start, rest - start});
            rest = start;
        }
        pst_call_commit(call, row, text.length);
    }
}

static void take_codes(pst_call *call)
{
    PST_EACH_ROW (row, call->rows) {
        pst_string text = pst_string_at(call->operands[0], row);
        call->result.integers[row] = text.length ? pst_next_character(text, &(size_t){0}, counts_units(call)) : 0;
    }
}

static void make_characters(pst_call *call)
{
    int64_t largest = counts_units(call) ? UINT16_MAX : UINT8_MAX;
    PST_EACH_ROW (row, call->rows) {
        int64_t code = pst_integer_at(call->operands[0], row);
        char bytes[PST_UTF8_MOST_BYTES] = {(char)code};
        size_t length = code >= 0 && code <= largest;
        if (length && counts_units(call))
            length = pst_utf8_encode((uint32_t)code, bytes);
        if (length)
            pst_call_set_bytes(call, row, bytes, length);
        else
            pst_call_fail(call, row, "no character has this code");
    }
}

const pst_function pst_string_functions[] = {
    {"||", "string string*", PST_STRING, pst_concatenate, bind_total_length, .traits = PST_SEES_NULLS},
    {"CONCAT", "string string", PST_STRING, pst_concatenate, bind_total_length, .traits = PST_SEES_NULLS},
    {"LENGTH", "string", PST_INTEGER, .kernel = measure},
    {"SUBSTR", "string integer integer=2147483647", PST_STRING, take_substrings, .bind = bind_substring},
    {"INSTR", "string string integer=1 integer=1 integer?", PST_INTEGER, .kernel = find_positions},
    {"LTRIM", "string string?", PST_STRING, .bind = bind_trim, .option = LEFT},
    {"RTRIM", "string string?", PST_STRING, .bind = bind_trim, .option = RIGHT},
    {"LPAD", "string integer string?", PST_STRING, pad_strings, bind_pad, .option = LEFT},
    {"RPAD", "string integer string?", PST_STRING, pad_strings, bind_pad, .option = RIGHT},
    {"REVERSE", "string", PST_STRING, reverse, .bind = pst_bind_same_length},
    {"ASCII", "string", PST_INTEGER, .kernel = take_codes},
    {"CHRCODE", "string", PST_INTEGER, .kernel = take_codes},
    {"CHR", "integer", PST_STRING, .kernel = make_characters},
    {0},
};
