#include "connect/flat_file/layout.h"

#include "base/utf8.h"
#include "model/custom_property.h"

#include <stdlib.h>

enum {
    LONGEST_ROW_EVER = 1 << 28,  /* positions in a chunk have 32 bits */
    LONGEST_OPEN_ROW = 16 << 20, /* where the definition does not bound a row */
};

typedef struct {
    const pst_connector_spec *spec;
    const pst_properties *properties;
    pst_file_layout *layout;
    pst_file_use use;
} binding;

/* Turns each \ooo into the character with that octal code. */
static pst_string unescaped(const char *text, pst_arena *arena)
{
    char *bytes = pst_arena_take(arena, strlen(text) + PST_UTF8_MOST_BYTES);
    size_t length = 0;
    while (*text) {
        if (text[0] == '\\' && strspn(text + 1, "01234567") >= 3) {
            uint32_t code = (uint32_t)((text[1] - '0') * 64 + (text[2] - '0') * 8 + (text[3] - '0'));
            length += pst_utf8_encode(code, bytes + length);
            text += 4;
        } else {
            bytes[length++] = *text++;
        }
    }
    return (pst_string){bytes, length};
}

static size_t convert(const pst_code_page *page, pst_string text, pst_arena *arena, pst_string *bytes)
{
    pst_buffer buffer = {0};
    pst_buffer_add(&buffer, text.bytes, text.length);
    size_t lost = pst_code_page_encode(page, &buffer);
    bytes->length = buffer.length;
    bytes->bytes = pst_buffer_finish(&buffer, arena);
    return lost;
}

/* ASCII mode converts no data, but a setting that is not ASCII must still be put in the file's bytes. Nothing is
 * enforced: a character that the file's code page lacks is the byte of its code, or else its UTF-8. */
static pst_string encode_leniently(const binding *state, pst_string text)
{
    const char *const names[] = {pst_property_text(state->properties, "CODEPAGE"), "Latin1"};
    for (size_t i = 0; i < PST_COUNT_OF(names) && !pst_is_ascii(text); i++) {
        const pst_code_page *page = NULL;
        pst_string bytes;
        pst_error ignored;
        if (pst_code_page_find(names[i], state->spec->arena, &page, &ignored) == PST_OK &&
            convert(page, text, state->spec->arena, &bytes) == 0)
            return bytes;
    }
    return text;
}

static pst_status encode(const binding *state, const char *setting, pst_string text, pst_string *bytes,
                         pst_error *error)
{
    const pst_code_page *page = state->layout->code_page;
    if (!page)
        *bytes = encode_leniently(state, text);
    else if (convert(page, text, state->spec->arena, bytes) > 0)
        return pst_fail(error, PST_INVALID, "%s '%.*s' is not in the code page %s", setting, (int)text.length,
                        text.bytes, page->name);
    return PST_OK;
}

/* Delimited text is written as UTF-8 and converted afterwards, and some is converted before it is read. */
static pst_status encode_for_dialect(const binding *state, const char *setting, pst_string text, pst_string *bytes,
                                     pst_error *error)
{
    PST_TRY(encode(state, setting, text, bytes, error));
    if (state->layout->decodes_first || (state->use == PST_FILE_WRITE && state->layout->code_page))
        *bytes = text;
    return PST_OK;
}

static bool is_one_character(pst_string text)
{
    size_t end = 0;
    if (text.length)
        pst_utf8_decode(text, &end);
    return end > 0 && end == text.length;
}

static pst_status bind_delimiters(const binding *state, pst_string text, pst_error *error)
{
    if (text.length == 0)
        return pst_fail(error, PST_INVALID, "DELIMITERS is empty");
    bool is_sequence = state->use == PST_FILE_READ && pst_property_flag(state->properties, "MULTIDELIMITERSASAND");
    for (size_t start = 0, end = 0; start < text.length; start = end) {
        pst_utf8_decode(text, &end);
        if (is_sequence)
            end = text.length;
        pst_string *delimiter = PST_APPEND(state->spec->arena, state->layout->dialect.delimiters);
        PST_TRY(
            encode_for_dialect(state, "DELIMITERS", (pst_string){text.bytes + start, end - start}, delimiter, error));
    }
    return PST_OK;
}

static pst_status bind_row_delimiter(const binding *state, pst_error *error)
{
    int64_t code = pst_property_integer(state->properties, "ROWDELIMITER");
    bool is_utf8 = state->layout->decodes_first || (state->layout->code_page && state->layout->code_page->is_utf8);
    if (code > (is_utf8 ? 127 : 255))
        return pst_fail(error, PST_INVALID, "ROWDELIMITER %lld is not the code of a one-byte character",
                        (long long)code);
    state->layout->dialect.row_delimiter = (char)(code ? code : '\n');
    return PST_OK;
}

static pst_status check_roles_differ(const pst_file_dialect *dialect, pst_string delimiters, pst_string escape,
                                     pst_error *error)
{
    const char row_ends[] = {dialect->row_delimiter, '\r'};
    const struct {
        const char *setting;
        pst_string characters;
    } roles[] = {
        {"DELIMITERS", delimiters},
        {"ROWDELIMITER", {row_ends, dialect->row_delimiter == '\n' ? 2 : 1}},
        {"QUOTE_CHARACTER", {&dialect->quote, dialect->quote != '\0'}},
        {"ESCAPE_CHARACTER", escape},
    };
    for (size_t later = 1; later < PST_COUNT_OF(roles); later++) {
        pst_string text = roles[later].characters;
        for (size_t start = 0, end = 0; start < text.length; start = end) {
            pst_utf8_decode(text, &end);
            for (size_t i = 0; i < later; i++) {
                if (memmem(roles[i].characters.bytes, roles[i].characters.length, text.bytes + start, end - start))
                    return pst_fail(error, PST_INVALID, "%s and %s must be different characters", roles[i].setting,
                                    roles[later].setting);
            }
        }
    }
    return PST_OK;
}

static size_t longest_row(const binding *state)
{
    const pst_file_layout *layout = state->layout;
    size_t characters = 0;
    for (size_t i = 0; i < layout->field_count; i++) {
        if (!layout->fields[i].is_file_name && layout->fields[i].type.precision > 0)
            characters += (size_t)layout->fields[i].type.precision;
    }
    characters += (layout->stored_field_count - 1) * layout->dialect.delimiters.items[0].length;
    size_t most_bytes = layout->code_page ? layout->code_page->most_bytes : 1;
    size_t longest = characters * (layout->decodes_first ? 3 : most_bytes);
    if (layout->has_header || ((layout->is_strict || layout->dialect.quotes_span_lines) && longest > LONGEST_OPEN_ROW))
        longest = LONGEST_OPEN_ROW;
    int64_t buffer_length = pst_property_integer(state->spec->session, "Line Sequential buffer length");
    if (buffer_length > (int64_t)longest)
        longest = (size_t)buffer_length;
    return longest < LONGEST_ROW_EVER ? longest : LONGEST_ROW_EVER;
}

static pst_status bind_delimited(const binding *state, pst_error *error)
{
    const pst_properties *properties = state->properties;
    pst_file_layout *layout = state->layout;
    pst_file_dialect *dialect = &layout->dialect;
    layout->decodes_first = state->use == PST_FILE_READ && !pst_layout_extends_ascii(layout);
    pst_string delimiters = unescaped(pst_property_text(properties, "DELIMITERS"), state->spec->arena);
    PST_TRY(bind_delimiters(state, delimiters, error));
    if (pst_property_is(properties, "QUOTE_CHARACTER", "DOUBLE"))
        dialect->quote = '"';
    if (pst_property_is(properties, "QUOTE_CHARACTER", "SINGLE"))
        dialect->quote = '\'';
    bool is_standard = pst_property_flag(properties, "Standard Quoting");
    layout->has_header = pst_property_flag(properties, "Plain Header");
    layout->quotes_where_needed = is_standard && dialect->quote;
    if (state->use == PST_FILE_WRITE && is_standard && dialect->delimiters.count > 1)
        return pst_fail(error, PST_INVALID, "the delimiter of a target must be one character");
    if (state->use == PST_FILE_WRITE)
        return PST_OK;

    if (memchr(delimiters.bytes, '\0', delimiters.length))
        return pst_fail(error, PST_INVALID, "DELIMITERS of a source cannot hold NUL");
    pst_string escape = unescaped(pst_property_text(properties, "ESCAPE_CHARACTER"), state->spec->arena);
    if (escape.length && !is_one_character(escape))
        return pst_fail(error, PST_INVALID, "ESCAPE_CHARACTER must be one character");
    PST_TRY(encode_for_dialect(state, "ESCAPE_CHARACTER", escape, &dialect->escape, error));
    PST_TRY(bind_row_delimiter(state, error));
    dialect->merges_delimiters = pst_property_flag(properties, "CONSECDELIMITERSASONE");
    dialect->keeps_escape = pst_property_flag(properties, "KEEPESCAPECHAR");
    dialect->quotes_span_lines =
        dialect->quote && (is_standard || pst_custom_property_is_on(state->spec->session, "MatchQuotesPastEndOfLine",
                                                                    state->spec->arena));
    layout->trims = pst_property_flag(properties, "Trim Fields");
    layout->has_chosen_trimming = pst_property_is_set(properties, "Trim Fields");
    PST_TRY(encode_for_dialect(state, "Null Text", pst_string_of(pst_property_text(properties, "Null Text")),
                               &layout->null_text, error));
    layout->longest_row = longest_row(state);
    return check_roles_differ(dialect, delimiters, escape, error);
}

static pst_status bind_null_character(const binding *state, pst_error *error)
{
    const char *text = pst_property_text(state->properties, "NULL_CHARACTER");
    if (pst_property_is(state->properties, "NULLCHARTYPE", "ASCII")) {
        pst_string character = unescaped(text, state->spec->arena);
        if (!is_one_character(character))
            return pst_fail(error, PST_INVALID, "NULL_CHARACTER '%s' is not one character", text);
        return encode(state, "NULL_CHARACTER", character, &state->layout->null_character, error);
    }
    char *end = NULL;
    unsigned long code = strtoul(text, &end, 10);
    if (end == text || *end || code > 255)
        return pst_fail(error, PST_INVALID, "a binary NULL_CHARACTER is a number from 0 to 255, not '%s'", text);
    char byte = (char)code;
    state->layout->null_character = (pst_string){pst_arena_copy(state->spec->arena, &byte, 1), 1};
    return PST_OK;
}

pst_status pst_find_null_character(const pst_connector_spec *spec, const pst_code_page *code_page, pst_string *bytes,
                                   pst_error *error)
{
    pst_file_layout layout = {.code_page = code_page};
    PST_TRY(bind_null_character(&(binding){.spec = spec, .properties = spec->properties, .layout = &layout}, error));
    *bytes = layout.null_character;
    return PST_OK;
}

static pst_status measure_record(const binding *state, pst_error *error)
{
    pst_file_layout *layout = state->layout;
    for (size_t i = 0; i < layout->field_count; i++) {
        const pst_field_format *field = &layout->fields[i];
        layout->record_width = field->offset + field->width;
        if (field->is_used && !field->is_file_name && field->width < layout->null_character.length)
            return pst_fail(error, PST_INVALID, "field %s: its %zu bytes cannot hold the NULL_CHARACTER", field->name,
                            field->width);
        if (field->width % layout->space.length != 0)
            return pst_fail(error, PST_INVALID, "field %s: its %zu bytes are not a whole number of %s characters",
                            field->name, field->width, layout->code_page->name);
    }
    if (layout->record_width > LONGEST_ROW_EVER || (layout->record_width == 0 && state->use == PST_FILE_READ))
        return pst_fail(error, PST_INVALID, "a record cannot be %zu bytes wide; the limit is %d MB",
                        layout->record_width, LONGEST_ROW_EVER >> 20);
    layout->longest_row = layout->record_width;
    return PST_OK;
}

static pst_status bind_fixed_width(const binding *state, pst_error *error)
{
    pst_file_layout *layout = state->layout;
    PST_TRY(bind_null_character(state, error));
    PST_TRY(encode(state, "the space", pst_string_of(" "), &layout->space, error));
    PST_TRY(encode(state, "the line end", pst_string_of("\n"), &layout->line_feed, error));
    PST_TRY(encode(state, "the line end", pst_string_of("\r"), &layout->carriage_return, error));
    layout->repeats_null = pst_property_flag(state->properties, "REPEATABLE");
    PST_TRY(measure_record(state, error));
    layout->rejects_cut_text =
        state->use == PST_FILE_WRITE && pst_property_flag(state->properties, "Reject Truncated/Overflow Rows");
    if (state->use == PST_FILE_WRITE)
        return PST_OK;

    layout->strips_blanks = pst_property_flag(state->properties, "STRIPTRAILINGBLANKS");
    layout->is_line_sequential = pst_property_flag(state->properties, "LINESEQUENTIAL");
    if (layout->is_line_sequential && layout->line_feed.length > 1)
        return pst_fail(error, PST_UNSUPPORTED, "LINESEQUENTIAL is not supported with the code page %s; use PADBYTES",
                        layout->code_page->name);
    int64_t pad_bytes = layout->is_line_sequential ? 0 : pst_property_integer(state->properties, "PADBYTES");
    if (pad_bytes > LONGEST_ROW_EVER)
        return pst_fail(error, PST_INVALID, "PADBYTES cannot be %lld", (long long)pad_bytes);
    layout->pad_bytes = (size_t)pad_bytes;
    return PST_OK;
}

static void bind_reading(const binding *state)
{
    state->layout->skipped_rows = (uint64_t)pst_property_integer(state->properties, "SKIPROWS");
    state->layout->cuts_at_nul = pst_property_flag(state->properties, "File Reader Truncate String Null");
    state->layout->drops_subseconds = state->spec->rules->drops_subseconds;
    state->layout->is_strict = pst_property_flag(state->properties, "Strict Rows");
}

const char *pst_layout_setting_name(const pst_file_layout *layout, const char *name)
{
    return layout->is_strict ? pst_property_find(name, PST_OF_ANYTHING)->yaml_name : name;
}

pst_status pst_file_layout_bind(const pst_connector_spec *spec, pst_file_use use, const pst_file_layout **layout,
                                pst_error *error)
{
    pst_file_layout *bound = PST_NEW(spec->arena, pst_file_layout);
    *layout = bound;
    PST_TRY(pst_field_formats_bind(spec, use, &bound->fields, error));
    bound->field_count = spec->column_count;
    bound->is_confidential = spec->rules->is_confidential;
    for (size_t i = 0; i < bound->field_count; i++)
        bound->stored_field_count += !bound->fields[i].is_file_name;
    if (bound->stored_field_count == 0)
        return pst_fail(error, PST_INVALID, "the definition has no fields");
    if (spec->rules->is_unicode)
        PST_TRY(
            pst_code_page_find(pst_property_text(spec->properties, "CODEPAGE"), spec->arena, &bound->code_page, error));
    bound->is_delimited = pst_property_flag(spec->properties, "DELIMITED");
    bound->may_be_compressed = pst_property_flag(spec->properties, "Compression By Name");
    if (!bound->is_delimited && pst_property_flag(spec->properties, "Plain Header"))
        return pst_fail(error, PST_INVALID, "only a delimited file can have a header whose names are matched");

    binding state = {.spec = spec, .properties = spec->properties, .layout = bound, .use = use};
    if (use == PST_FILE_READ)
        bind_reading(&state);
    return bound->is_delimited ? bind_delimited(&state, error) : bind_fixed_width(&state, error);
}
