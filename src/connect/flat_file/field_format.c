#include "connect/flat_file/field_format.h"

#include "value/digits.h"

#include <stdlib.h>

#define DEFAULT_DATE_FORMAT "mm/dd/yyyy hh24:mi:ss"

enum {
    WIDEST_PICTURE = 1 << 20
};

/* Takes the "A  19" or "F 6" of a format. The width includes any padding, so the letter changes nothing here. */
static bool take_width(const char **text, size_t *width)
{
    const char *start = *text;
    if (start[0] != 'A' && start[0] != 'F')
        return false;
    const char *digits = start + 1 + strspn(start + 1, " ");
    char *end = NULL;
    size_t number = strtoul(digits, &end, 10);
    if (!pst_is_digit(*digits) || number > WIDEST_PICTURE)
        return false;
    *width = number;
    *text = end;
    return true;
}

static size_t widest_date(const pst_date_format *format, pst_arena *arena)
{
    const pst_date_parts wednesday_in_september = {.year = 2000, .month = 9, .day = 13};
    pst_date date;
    pst_date_from_parts(&wednesday_in_september, &date);
    return pst_date_write(format, date, pst_arena_take(arena, pst_date_format_capacity(format)));
}

static pst_status bind_date(const pst_connector_spec *spec, const pst_field *field, pst_file_use use,
                            pst_field_format *format, pst_error *error)
{
    bool has_own = !pst_text_is_blank(field->picture);
    const char *text = has_own ? field->picture : pst_property_text(spec->properties, "Datetime Format");
    size_t width = 0;
    if (take_width(&text, &width))
        text += strspn(text, " ");
    format->date_format_text = pst_text_is_blank(text) ? DEFAULT_DATE_FORMAT : text;
    if (use == PST_FILE_WRITE && strcmp(text, PST_ISO_DATE_FORMAT) == 0 && pst_same_name(field->datatype, "date"))
        format->date_format_text = "YYYY-MM-DD";

    int year = pst_date_to_parts(pst_clock_now(&spec->rules->clock)).year;
    PST_TRY(pst_date_format_compile(pst_string_of(format->date_format_text),
                                    use == PST_FILE_READ ? PST_DATE_READ : PST_DATE_WRITE, year, spec->arena,
                                    &format->date_format, error));
    if (use == PST_FILE_WRITE || has_own)
        format->width = width ? width : widest_date(format->date_format, spec->arena);
    return PST_OK;
}

static bool is_separator(char character)
{
    return character == '.' || character == ',';
}

/* The form is N,NNN(F 6.5).NN, and each of its three parts may be left out. */
static bool read_number_picture(const char *text, pst_field_format *format)
{
    if (strncmp(text, "NNNN", 4) == 0) {
        format->thousand_separator = '\0';
        text += 4;
    } else if (text[0] == 'N' && is_separator(text[1]) && strncmp(text + 2, "NNN", 3) == 0) {
        format->thousand_separator = text[1];
        text += 5;
    }
    if (*text == '(') {
        text++;
        if (!take_width(&text, &format->width))
            return false;
        text += strspn(text, ".0123456789");
        if (*text++ != ')')
            return false;
    }
    if (is_separator(text[0]) && strncmp(text + 1, "NN", 2) == 0) {
        format->decimal_separator = text[0];
        text += 3;
    }
    return pst_text_is_blank(text);
}

static bool is_flat_file(const pst_connector_spec *spec)
{
    return pst_same_name(spec->definition->database_type, "Flat File");
}

/* The kind that Designer shows for the field, whether or not the session has high precision. */
static pst_kind declared_kind(const pst_connector_spec *spec, const pst_column *column)
{
    const pst_field *field = column->field;
    if (pst_same_name(field->datatype, "number") && pst_same_name(spec->definition->database_type, "Oracle"))
        return PST_DOUBLE;
    pst_type type = column->type;
    pst_type_from_name(field->datatype, 1, 0, true, &type);
    return type.kind;
}

/* A table's columns leave no room for a sign, a point or an exponent, so the writer adds it. */
static size_t room_for_symbols(pst_kind kind)
{
    if (kind == PST_DOUBLE)
        return 7;
    return kind == PST_DECIMAL ? 2 : 1;
}

static pst_status bind_number(const pst_connector_spec *spec, const pst_column *column, pst_file_use use,
                              pst_field_format *format, pst_error *error)
{
    const pst_field *field = column->field;
    pst_kind kind = declared_kind(spec, column);
    const char *thousands = pst_property_text(spec->properties, "Thousand Separator");
    if (is_separator(thousands[0]) && (use == PST_FILE_READ || kind == PST_DECIMAL))
        format->thousand_separator = thousands[0];
    format->decimal_separator = pst_property_text(spec->properties, "Decimal Separator")[0];
    format->scale = pst_kind_is_integer(kind) || field->scale < 0 ? 0 : field->scale;
    format->is_floating =
        (kind == PST_DOUBLE && format->scale == 0) || (kind == PST_DECIMAL && field->precision == PST_ANY_DIGITS);
    if (use == PST_FILE_WRITE && !is_flat_file(spec))
        format->width += room_for_symbols(kind);

    if (!read_number_picture(field->picture, format))
        return pst_fail(error, PST_UNSUPPORTED, "the number format '%s' is not of the form N,NNN(F 6.5).NN",
                        field->picture);
    if (format->thousand_separator == format->decimal_separator)
        return pst_fail(error, PST_INVALID, "Thousand Separator and Decimal Separator are both '%c'",
                        format->decimal_separator);
    return PST_OK;
}

/* With the setting off, a field of this name is an ordinary one, such as an earlier session may have written. */
static bool holds_file_name(const pst_connector_spec *spec, const pst_column *column)
{
    const char *setting = "Add Currently Processed Flat File Name Port";
    return column->type.kind == PST_STRING && pst_same_name(column->field->name, "CurrentlyProcessedFileName") &&
           (pst_property_flag(spec->properties, setting) || !pst_property_is_set(spec->properties, setting));
}

static pst_status bind_field(const pst_connector_spec *spec, const pst_column *column, pst_file_use use,
                             pst_field_format *format, pst_error *error)
{
    const pst_field *field = column->field;
    int width = use == PST_FILE_READ && field->physical_length > 0 ? field->physical_length : field->precision;
    *format = (pst_field_format){
        .name = field->name,
        .heading = field->heading && *field->heading ? field->heading : field->name,
        .type = column->type,
        .is_used = column->is_used,
        .is_file_name = use == PST_FILE_READ && holds_file_name(spec, column),
        .width = width > 0 ? (size_t)width : 0,
    };
    if (column->type.kind == PST_DATE)
        return bind_date(spec, field, use, format, error);
    if (pst_kind_is_number(column->type.kind))
        return bind_number(spec, column, use, format, error);
    return PST_OK;
}

/* Fields follow one another, apart from the gaps that a source's offsets leave. */
static void place_fields(const pst_connector_spec *spec, pst_file_use use, pst_field_format *formats)
{
    size_t end = 0;
    int64_t defined_end = 0;
    for (size_t i = 0; i < spec->column_count; i++) {
        const pst_field *field = spec->columns[i].field;
        if (formats[i].is_file_name || (use == PST_FILE_WRITE && !formats[i].is_used))
            formats[i].width = 0;
        else if (use == PST_FILE_READ && field->physical_offset > defined_end)
            end += (size_t)(field->physical_offset - defined_end);
        formats[i].offset = end;
        end += formats[i].width;
        defined_end = (int64_t)field->physical_offset + (field->physical_length ?: (int64_t)formats[i].width);
    }
}

pst_status pst_field_formats_bind(const pst_connector_spec *spec, pst_file_use use, const pst_field_format **formats,
                                  pst_error *error)
{
    pst_field_format *bound = PST_NEW_ARRAY(spec->arena, pst_field_format, spec->column_count);
    for (size_t i = 0; i < spec->column_count; i++) {
        const pst_column *column = &spec->columns[i];
        PST_TRY(
            pst_in_context(bind_field(spec, column, use, &bound[i], error), error, "field %s", column->field->name));
    }
    place_fields(spec, use, bound);
    *formats = bound;
    return PST_OK;
}
