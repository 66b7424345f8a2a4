#include "connect/xml/values.h"

#include "base/utf8.h"
#include "connect/xml/xml.h"
#include "value/numeral_value.h"

#include <math.h>

static bool is_among(const char *name, const char *const *names)
{
    while (*names && !pst_same_name(*names, name))
        names++;
    return *names != NULL;
}

static void set_datatype(pst_field *field)
{
    static const char *const integers[] = {
        "integer",
        "long",
        "int",
        "short",
        "byte",
        "unsignedLong",
        "unsignedInt",
        "unsignedShort",
        "unsignedByte",
        "positiveInteger",
        "negativeInteger",
        "nonPositiveInteger",
        "nonNegativeInteger",
        "boolean",
        NULL,
    };
    static const char *const kept[] = {"decimal", "double", "float", NULL};
    static const char *const binaries[] = {"base64Binary", "hexBinary", NULL};
    const char *name = field->datatype;
    bool is_string = false;
    if (is_among(name, integers)) {
        field->datatype = field->precision > 19 ? "decimal" : "bigint";
    } else if (pst_xml_type_is_date(name)) {
        field->datatype = "date/time";
    } else if (!is_among(name, kept)) {
        field->datatype = is_among(name, binaries) ? "binary" : "string";
        is_string = true;
    }
    if (field->precision <= 0)
        field->precision = is_string ? PST_UNLIMITED : PST_DECIMAL_DIGITS;
}

const pst_definition *pst_xml_typed_definition(const pst_definition *definition, bool is_target, pst_arena *arena)
{
    pst_definition *typed = pst_arena_copy(arena, definition, sizeof *definition);
    typed->fields = (pst_fields){0};
    PST_EACH (field, definition->fields) {
        pst_field *copy = PST_APPEND(arena, typed->fields);
        *copy = *field;
        copy->settings = (pst_settings){0};
        PST_EACH (setting, field->settings)
            *PST_APPEND(arena, copy->settings) = *setting;
        pst_settings_put(&copy->settings, "XSDDatatype", field->datatype, arena);
        set_datatype(copy);
    }
    if (is_target)
        *PST_APPEND(arena, typed->fields) =
            (pst_field){.name = "(group)", .datatype = "string", .precision = PST_UNLIMITED, .group = ""};
    return typed;
}

pst_status pst_xml_check_columns(const pst_xml_views *views, pst_error *error)
{
    PST_EACH (item, views->columns) {
        const pst_xml_column *column = *item;
        if (column->is_used && (column->role == PST_XML_UNPLACED || !column->view))
            return pst_fail(error, PST_UNSUPPORTED, "column %s has no XML Mapping in a view, and is no key",
                            column->field->name);
        if (column->is_used && column->type.kind == PST_BINARY)
            return pst_fail(error, PST_UNSUPPORTED, "column %s: binary data in XML is not supported",
                            column->field->name);
    }
    return PST_OK;
}

/* In ASCII mode, strings are the bytes of the service's code page. False if that lacks something. */
static bool convert(const pst_rules *rules, size_t (*conversion)(const pst_code_page *, pst_buffer *), pst_string *text,
                    pst_arena *memory)
{
    if (rules->is_unicode || !rules->literal_code_page || pst_is_ascii(*text))
        return true;
    pst_buffer buffer = {0};
    pst_buffer_add(&buffer, text->bytes, text->length);
    size_t lost = conversion(rules->literal_code_page, &buffer);
    text->length = buffer.length;
    text->bytes = pst_buffer_finish(&buffer, memory);
    return lost == 0;
}

static bool is_boolean(const pst_xml_column *column)
{
    return strcmp(column->schema_type, "boolean") == 0;
}

static const char *read_number(const pst_xml_column *column, pst_string text, pst_vector values, size_t row)
{
    if (is_boolean(column) && pst_string_equals(text, pst_string_of("true")))
        text = pst_string_of("1");
    if (is_boolean(column) && pst_string_equals(text, pst_string_of("false")))
        text = pst_string_of("0");
    pst_numeral numeral = pst_numeral_scan(text, true);
    if (numeral.length != text.length)
        return "Invalid number";
    return pst_numeral_store(&numeral, column->type, values, row) ? NULL : "Number too large for the port";
}

const char *pst_xml_value_read(const pst_xml_column *column, const pst_rules *rules, pst_string text, pst_vector values,
                               size_t row, pst_arena *memory)
{
    size_t precision = column->type.precision > 0 ? (size_t)column->type.precision : PST_UNLIMITED;
    values.nulls[row] = false;
    if (column->type.kind == PST_STRING) {
        if (!convert(rules, pst_code_page_encode, &text, memory))
            return "A character that the service's code page lacks, in ASCII mode";
        if (text.length > precision)
            text = rules->is_unicode ? pst_utf8_cut(text, precision) : (pst_string){text.bytes, precision};
        values.strings[row] = text;
        return NULL;
    }
    text = pst_string_trim(text, " \t\r\n");
    values.nulls[row] = text.length == 0;
    if (values.nulls[row])
        return NULL;
    if (column->type.kind != PST_DATE)
        return read_number(column, text, values, row);
    if (!pst_xml_date_read(column->schema_type, text, &values.dates[row]))
        return "Invalid date";
    if (rules->drops_subseconds)
        values.dates[row].nanoseconds = 0;
    return NULL;
}

static bool has_forbidden_character(pst_string text)
{
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        if (byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r')
            return true;
    }
    return memmem(text.bytes, text.length, "\uFFFE", 3) || memmem(text.bytes, text.length, "\uFFFF", 3);
}

static pst_string write_number(const pst_xml_column *column, pst_value value, char *text)
{
    pst_kind kind = column->type.kind;
    if (is_boolean(column) && pst_kind_is_integer(kind))
        return pst_string_of(value.integer ? "true" : "false");
    bool is_floating = pst_same_name(column->schema_type, "double") || pst_same_name(column->schema_type, "float");
    if (kind == PST_DOUBLE && is_floating)
        return (pst_string){text, pst_double_write(value.number, text)};
    int scale = column->type.scale > 0 && !pst_kind_is_integer(kind) ? column->type.scale : 0;
    return (pst_string){text, pst_number_write_scaled(kind, value, scale, text)};
}

const char *pst_xml_value_write(const pst_xml_column *column, const pst_rules *rules, pst_xml_zone zone,
                                pst_value value, pst_arena *memory, pst_string *text)
{
    if (column->type.kind == PST_STRING) {
        *text = value.string;
        if (!convert(rules, pst_code_page_decode, text, memory) || (!rules->is_unicode && !pst_utf8_is_valid(*text)))
            return "The text has bytes that are not in the service's code page";
        return has_forbidden_character(*text) ? "The text has a control character that XML cannot hold" : NULL;
    }
    if (column->type.kind == PST_DOUBLE && !isfinite(value.number))
        return "The number is not finite";
    if (column->type.kind == PST_DATE && rules->drops_subseconds)
        value.date.nanoseconds = 0;
    char room[PST_SCALED_TEXT_CAPACITY + UINT8_MAX];
    *text = column->type.kind == PST_DATE
                ? (pst_string){room, pst_xml_date_write(column->schema_type, value.date, zone, room)}
                : write_number(column, value, room);
    text->bytes = pst_arena_copy(memory, text->bytes, text->length);
    return NULL;
}
