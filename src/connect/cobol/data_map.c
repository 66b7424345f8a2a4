/* The layout of a PowerExchange definition. The export has the fields of its data map, and settings give the rest. */
#include "connect/cobol/record.h"

#include <stdlib.h>

enum {
    LONGEST_DESCRIBED_RECORD = 32760
};

static pst_status find_form(const pst_field *field, const pst_properties *properties, pst_cobol_number *form,
                            pst_error *error)
{
    static const struct {
        const char *name;
        pst_usage usage;
        bool is_signed;
        size_t width; /* 0 when it follows from the precision */
    } types[] = {
        {"CHAR", PST_USAGE_TEXT, false, 0},      {"ZONED", PST_USAGE_ZONED, true, 0},
        {"UZONED", PST_USAGE_ZONED, false, 0},   {"PACKED", PST_USAGE_PACKED, true, 0},
        {"UPACKED", PST_USAGE_PACKED, false, 0}, {"NUM8", PST_USAGE_BINARY, true, 1},
        {"NUM8U", PST_USAGE_BINARY, false, 1},   {"NUM16", PST_USAGE_BINARY, true, 2},
        {"NUM16U", PST_USAGE_BINARY, false, 2},  {"NUM32", PST_USAGE_BINARY, true, 4},
        {"NUM32U", PST_USAGE_BINARY, false, 4},  {"NUM64", PST_USAGE_BINARY, true, 8},
        {"NUM64U", PST_USAGE_BINARY, false, 8},  {"FLOAT", PST_USAGE_FLOAT, true, 4},
        {"DOUBLE", PST_USAGE_FLOAT, true, 8},    {"RECORD", PST_USAGE_TEXT, false, 0},
    };
    const char *name = pst_settings_find(&field->settings, "base_fld_tpe");
    name = name && *name ? name : field->datatype;
    size_t i = 0;
    while (i < PST_COUNT_OF(types) && !pst_same_name(types[i].name, name))
        i++;
    bool drops_scale = field->scale > 0 && !pst_same_name(field->datatype, "decimal");
    if (i == PST_COUNT_OF(types) || field->scale < 0 || (types[i].usage == PST_USAGE_BINARY && drops_scale))
        return pst_fail(error, PST_UNSUPPORTED, "field %s: the PowerExchange type %s(%d,%d) is not supported",
                        field->name, name, field->precision, field->scale);
    *form = (pst_cobol_number){.usage = types[i].usage, .is_signed = types[i].is_signed, .scale = field->scale};
    form->is_little_endian = pst_property_is(properties, "Data Map Byte Order", "little");
    if (form->usage == PST_USAGE_ZONED && form->is_signed) {
        form->has_ascii_sign = pst_property_is(properties, "Data Map Sign", "ascii");
        form->sign_leads = pst_property_is(properties, "Data Map Sign", "leading");
        form->sign_is_separate = form->sign_leads || pst_property_is(properties, "Data Map Sign", "trailing");
    }
    size_t precision = (size_t)field->precision;
    form->width = form->usage == PST_USAGE_PACKED ? precision / 2 + 1 : precision + form->sign_is_separate;
    form->width = types[i].width ? types[i].width : form->width;
    return PST_OK;
}

/* A field without an offset follows the one before it. */
static pst_status find_offset(const pst_field *field, size_t *offset, pst_error *error)
{
    const char *text = pst_settings_find(&field->settings, "base_fld_offset");
    if (!text || !*text)
        return PST_OK;
    char *end = NULL;
    *offset = strtoul(text, &end, 10);
    if (*end || *offset > PST_LONGEST_RECORD)
        return pst_fail(error, PST_INVALID, "field %s: '%s' is no offset", field->name, text);
    return PST_OK;
}

static pst_status find_overlays(pst_record_layout *layout, bool is_target, pst_error *error)
{
    for (pst_record_field *later = layout->fields; later < layout->fields + layout->field_count; later++) {
        for (pst_record_field *field = layout->fields; field < later; field++) {
            if (later->offset >= field->offset + field->form.width ||
                field->offset >= later->offset + later->form.width)
                continue;
            if ((field->form.sign_is_separate && later->offset == field->offset + field->form.width - 1) ||
                (is_target && field->is_used && later->is_used && !layout->fields[0].is_record))
                return pst_fail(error, PST_INVALID, "fields %s and %s share the byte at offset %zu%s", field->name,
                                later->name, later->offset,
                                field->form.sign_is_separate ? ", so the sign cannot have a byte of its own" : "");
            field->is_overlaid = true;
            later->is_overlaid = true;
        }
    }
    return PST_OK;
}

static pst_status place_columns(const pst_connector_spec *spec, pst_record_layout *layout, pst_error *error)
{
    size_t offset = 0;
    for (size_t i = 0; i < spec->column_count; i++) {
        const pst_column *column = &spec->columns[i];
        pst_record_field *field = &layout->fields[i];
        PST_TRY(find_offset(column->field, &offset, error));
        *field = (pst_record_field){
            .name = column->field->name, .type = column->type, .is_used = column->is_used, .offset = offset};
        PST_TRY(find_form(column->field, spec->properties, &field->form, error));
        field->form.is_ebcdic = layout->is_ebcdic;
        field->is_record = i == 0 && field->type.kind == PST_BINARY && field->offset == 0;
        PST_TRY(pst_record_field_check(field, error));
        offset += field->form.width;
        layout->width = offset > layout->width ? offset : layout->width;
        layout->has_binary = layout->has_binary || field->form.usage > PST_USAGE_ZONED;
    }
    if (layout->width == 0 || layout->width > PST_LONGEST_RECORD)
        return pst_fail(error, PST_INVALID, "a record cannot be %zu bytes wide", layout->width);
    return PST_OK;
}

/* The file is to be the image of the data set that the session would have allocated. */
static pst_status follow_record_format(const pst_connector_spec *spec, pst_record_layout *layout, pst_error *error)
{
    const char *format = pst_property_text(spec->properties, "RECFM");
    size_t length = (size_t)pst_property_integer(spec->properties, "LRECL");
    bool is_variable = *format == 'V' || *format == 'v';
    if (!is_variable && *format != 'F' && *format != 'f')
        return pst_fail(error, PST_UNSUPPORTED, "the RECFM '%s' is not supported", format);
    size_t needed = layout->width + (is_variable ? PST_DESCRIPTOR_BYTES : 0);
    if (length > 0 && (length < needed || length > PST_LONGEST_RECORD))
        return pst_fail(error, PST_INVALID, "LRECL is %zu, but a record of RECFM %s takes %zu bytes", length, format,
                        needed);
    layout->framing = is_variable ? PST_RECORDS_DESCRIBED : PST_RECORDS_FIXED;
    if (!is_variable && length > 0)
        layout->width = length;
    return PST_OK;
}

static pst_status find_framing(const pst_connector_spec *spec, pst_record_layout *layout, pst_error *error)
{
    const char *end = pst_property_text(spec->properties, "Data Map Record End");
    if (pst_same_name(end, "recfm"))
        return follow_record_format(spec, layout, error);
    if (pst_same_name(end, "rdw"))
        layout->framing = PST_RECORDS_DESCRIBED;
    if (!pst_same_name(end, "lf") && !pst_same_name(end, "crlf"))
        return PST_OK;
    const char line_end[] = {'\r', layout->line_feed};
    layout->pad_bytes = pst_same_name(end, "lf") ? 1 : 2;
    const char *ending = pst_arena_copy(spec->arena, line_end + sizeof line_end - layout->pad_bytes, layout->pad_bytes);
    layout->ending = (pst_string){ending, layout->pad_bytes};
    layout->framing = layout->has_binary ? PST_RECORDS_FIXED : PST_RECORDS_IN_LINES;
    return PST_OK;
}

static void add_warnings(const pst_connector_spec *spec, size_t field_bytes, const pst_record_layout *layout)
{
    const pst_properties *properties = spec->properties;
    size_t length = (size_t)pst_property_integer(properties, "LRECL");
    bool is_variable = strpbrk(pst_property_text(properties, "RECFM"), "Vv") != NULL;
    if (length > 0 && (is_variable ? length < field_bytes + PST_DESCRIPTOR_BYTES : length != field_bytes))
        *PST_APPEND(spec->arena, *spec->warnings) =
            pst_arena_format(spec->arena, "%s: LRECL is %zu, but the fields take %zu bytes; records have %zu",
                             spec->instance, length, field_bytes, layout->width);
    if (!pst_property_is_set(properties, "Data Map Code Page") && !pst_property_is_set(properties, "Data Map Sign") &&
        !pst_property_is_set(properties, "Data Map Record End"))
        *PST_APPEND(spec->arena, *spec->warnings) = pst_arena_format(
            spec->arena,
            "%s: exports leave out PowerExchange data maps, so the file is taken for Latin1 lines with "
            "overpunched signs; confirm or change that under data_maps in penstock.yaml",
            spec->instance);
}

pst_status pst_layout_from_data_map(const pst_connector_spec *spec, bool is_target, pst_record_layout *layout,
                                    pst_error *error)
{
    if (spec->definition->groups.count > 1)
        return pst_fail(error, PST_UNSUPPORTED,
                        "it has several record types, and the rules that tell them apart are in its data map, which is "
                        "not exported");
    PST_TRY(pst_record_layout_start(spec, pst_property_text(spec->properties, "Data Map Code Page"), layout, error));
    PST_TRY(place_columns(spec, layout, error));
    PST_TRY(find_overlays(layout, is_target, error));
    size_t field_bytes = layout->width;
    PST_TRY(find_framing(spec, layout, error));
    if (is_target && layout->framing == PST_RECORDS_DESCRIBED &&
        layout->width + PST_DESCRIPTOR_BYTES > LONGEST_DESCRIBED_RECORD)
        return pst_fail(error, PST_INVALID, "a record of %zu bytes is too long for a descriptor word", layout->width);
    add_warnings(spec, field_bytes, layout);
    return PST_OK;
}
