/* Flat files as sources and targets. */
#include "base/utf8.h"
#include "testdata/files/flows.h"

#include <stdlib.h>

static bool is_delimited(const pst_test_flow *flow)
{
    return pst_level_is(flow->table->level, "format", "Delimited");
}

/* The characters of a setting that may spell them as \ooo. */
static const char *characters_of(const char *text, pst_arena *arena)
{
    pst_buffer characters = {0};
    for (; *text; text++) {
        bool is_code = text[0] == '\\' && strspn(text + 1, "01234567") >= 3;
        pst_buffer_add_byte(&characters,
                            is_code ? (char)((text[1] - '0') * 64 + (text[2] - '0') * 8 + text[3] - '0') : *text);
        text += is_code ? 3 : 0;
    }
    return pst_buffer_finish(&characters, arena);
}

static const char *date_format(const pst_test_flow *flow)
{
    return pst_level_text(flow->table->level, "datetime_format");
}

/* 0 when it has no limit. */
static int width_of(const pst_test_flow *flow, const pst_schema_column *column, const pst_place *place)
{
    static const int widths[PST_FAMILY_UNTYPED + 1] = {
        [PST_FAMILY_FLOAT] = 24,     [PST_FAMILY_BOOLEAN] = 5,          [PST_FAMILY_DATE] = 10, [PST_FAMILY_TIME] = 15,
        [PST_FAMILY_TIMESTAMP] = 29, [PST_FAMILY_ZONED_TIMESTAMP] = 35, [PST_FAMILY_UUID] = 36,
    };
    pst_type type = column->type;
    const char *bracket = strchr(column->declared_type, '(');
    if (flow->table->form == PST_FORM_FLAT && bracket && pst_kind_is_number(type.kind))
        return (int)strtol(bracket + 1, NULL, 10);
    const pst_date_format *format = NULL;
    pst_error ignored;
    if (type.kind == PST_DATE && !pst_has_iso_dates(flow->table, place) &&
        pst_date_format_compile(pst_string_of(date_format(flow)), PST_DATE_WRITE, 0, flow->builder->arena, &format,
                                &ignored) == PST_OK)
        return (int)pst_date_write(format, (pst_date){0},
                                   pst_arena_take(flow->builder->arena, pst_date_format_capacity(format)));
    if (widths[column->family])
        return widths[column->family];
    if (type.precision == PST_UNLIMITED || type.precision == 0)
        return 0;
    return pst_kind_is_number(type.kind) ? type.precision + 1 + (type.scale > 0) * (1 + (type.scale == type.precision))
                                         : type.precision * (1 + (type.kind == PST_BINARY));
}

static pst_status give_width(const pst_test_flow *flow, const pst_test_column *column, const pst_place *place,
                             pst_field *field, pst_error *error)
{
    if (is_delimited(flow))
        return PST_OK;
    int width = width_of(flow, column->shape, place);
    if (width == 0)
        return pst_refuse_setting(
            flow->job->plan, flow->table->level, "format", error,
            "a fixed-width file needs a width for %s.%s; give one under the table's columns, as in %s: char(40)",
            flow->table->name, column->shape->name, column->shape->name);
    pst_type type = PST_ANY_TEXT;
    pst_type_from_name(field->datatype, field->precision, field->scale, true, &type);
    field->physical_length = width;
    if (type.kind == PST_STRING)
        field->precision = width;
    else if (type.kind != PST_DATE)
        field->picture = pst_arena_format(flow->builder->arena, "(F %d)", width);
    return PST_OK;
}

static pst_status set_layout(const pst_test_flow *flow, const pst_place *place, pst_settings *settings,
                             pst_error *error)
{
    const pst_builder *builder = flow->builder;
    const pst_level *level = flow->table->level;
    const char *separator = characters_of(pst_level_text(level, "row_separator"), builder->arena);
    bool is_windows = strcmp(separator, "\r\n") == 0;
    if (!is_windows && (strlen(separator) != 1 || (!is_delimited(flow) && *separator != '\n')))
        return pst_refuse_setting(flow->job->plan, level, "row_separator", error,
                                  "row_separator must be LF or CRLF, or in a delimited file any one character");
    if (is_delimited(flow) &&
        pst_utf8_units(pst_string_of(characters_of(pst_level_text(level, "delimiter"), builder->arena))) != 1)
        return pst_refuse_setting(flow->job->plan, level, "delimiter", error, "delimiter must be one character");
    const char *quotes = is_delimited(flow) ? pst_quotes_in(level, place) : "None";
    const char *code = pst_arena_format(builder->arena, "%d", is_windows || *separator == '\n' ? 0 : *separator);
    pst_build_set(builder, settings, "DELIMITED", is_delimited(flow) ? "YES" : "NO");
    pst_build_set(builder, settings, "DELIMITERS", pst_level_text(level, "delimiter"));
    pst_build_set(builder, settings, "QUOTE_CHARACTER", quotes);
    pst_build_set(builder, settings, "Standard Quoting", pst_same_name(quotes, "None") ? "NO" : "YES");
    pst_build_set(builder, settings, place->is_target ? "Row Separator" : "ROWDELIMITER", code);
    pst_build_set(builder, settings, "Line Endings", is_windows ? "Windows" : "Unix");
    pst_build_set(builder, settings, "Datetime Format", date_format(flow));
    pst_build_set(builder, settings, "NULL_CHARACTER", " ");
    pst_build_set(builder, settings, "REPEATABLE", "YES");
    bool has_header = pst_level_flag(level, "header");
    if (is_delimited(flow))
        pst_build_set(builder, settings, "Plain Header", has_header ? "YES" : "NO");
    else if (place->is_target)
        pst_build_set(builder, settings, "Header Options", has_header ? "Output Field Names" : "No Header");
    else
        pst_build_set(builder, settings, "SKIPROWS", has_header ? "1" : "0");
    return PST_OK;
}

/* What only goes to another flat file keeps its spelling. */
static pst_type type_to_read(const pst_test_flow *flow, const pst_test_column *column)
{
    pst_type type = pst_masking_type(column);
    bool keeps_spelling = flow->to->folder && (type.kind != PST_DATE || !pst_has_iso_dates(flow->table, flow->to));
    if (type.kind == PST_STRING || (!pst_flow_needs_type(flow, column) && keeps_spelling))
        return PST_ANY_TEXT;
    return type;
}

/* A database would guess at 01/02/2024. */
static void guard_iso_dates(const pst_test_flow *flow)
{
    pst_transformation *step = NULL;
    PST_EACH (strand, flow->strands) {
        const char *name = (*strand)->name;
        if ((*strand)->column->shape->type.kind != PST_DATE || (*strand)->type.kind != PST_STRING)
            continue;
        step = step ? step : pst_flow_add_step(flow, "Expression", "DATES");
        pst_flow_take(flow, step, *strand, PST_PORT_INPUT);
        pst_flow_compute(
            flow, step, *strand, (*strand)->type,
            pst_arena_format(flow->builder->arena,
                             "IIF(ISNULL(%s) OR REG_MATCH(%s, '[0-9]{4,}-[0-9]{2}-[0-9]{2}.*|-?infinity'), "
                             "%s, ABORT('a value of %s is not an ISO date; set datetime_format'))",
                             name, name, name, name));
    }
}

pst_status pst_flow_read_flat_file(pst_test_flow *flow, pst_error *error)
{
    const pst_builder *builder = flow->builder;
    const pst_test_table *table = flow->table;
    pst_definition *source = pst_flow_add_definition(flow, PST_OBJECT_SOURCE, "Flat File");
    int offset = 0;
    PST_EACH (column, table->columns) {
        pst_type type = type_to_read(flow, *column);
        pst_field *field = pst_build_field(builder, source, (*column)->port, type);
        field->heading = (*column)->shape->name;
        PST_TRY(give_width(flow, *column, table->from, field, error));
        field->physical_offset = offset;
        offset += field->physical_length;
        pst_flow_add_column(flow, *column, (*column)->port, type);
    }
    PST_TRY(set_layout(flow, table->from, &source->settings, error));
    pst_flow_name_source(flow, source);
    pst_build_set(builder, &source->settings, "CODEPAGE", pst_level_text(table->level, "source_encoding"));
    pst_build_set(builder, &source->settings, "Strict Rows", "YES");
    pst_build_set(builder, &source->settings, "Trim Fields", "NO");
    pst_build_set(builder, &source->settings, "LINESEQUENTIAL", "YES");
    pst_build_set(builder, &source->settings, "STRIPTRAILINGBLANKS", "YES");
    pst_flow_start(flow, source);
    if (!flow->to->folder && pst_has_iso_dates(table, table->from))
        guard_iso_dates(flow);
    return PST_OK;
}

/* Text that would end its field or its row early cannot be written without quotes. */
static void guard_unquoted_text(const pst_test_flow *flow)
{
    pst_arena *arena = flow->builder->arena;
    const pst_level *level = flow->table->level;
    const char *delimiter = is_delimited(flow) ? characters_of(pst_level_text(level, "delimiter"), arena) : "\n";
    const char *literal = *delimiter == '\'' || (unsigned char)*delimiter < ' '
                              ? pst_arena_format(arena, "CHR(%d)", *delimiter)
                              : pst_arena_format(arena, "'%s'", delimiter);
    const char *marks = pst_arena_format(arena, "%s || CHR(%d) || CHR(10) || CHR(13)", literal,
                                         *characters_of(pst_level_text(level, "row_separator"), arena));
    const char *fault = is_delimited(flow) ? "the delimiter or a line break; set quotes: double"
                                           : "a line break, which a fixed-width file cannot";
    pst_transformation *step = NULL;
    PST_EACH (strand, flow->strands) {
        const char *name = (*strand)->name;
        if (!(*strand)->target_name || (*strand)->type.kind != PST_STRING)
            continue;
        step = step ? step : pst_flow_add_step(flow, "Expression", "GUARD");
        pst_flow_take(flow, step, *strand, PST_PORT_INPUT);
        pst_flow_compute(flow, step, *strand, (*strand)->type,
                         pst_arena_format(arena,
                                          "IIF(REPLACECHR(1, %s, %s, NULL) != %s, ABORT('a value of %s holds %s'), %s)",
                                          name, marks, name, name, fault, name));
    }
}

pst_status pst_flow_write_flat_file(pst_test_flow *flow, pst_error *error)
{
    const pst_builder *builder = flow->builder;
    const pst_test_table *table = flow->table;
    pst_definition *target = pst_flow_add_definition(flow, PST_OBJECT_TARGET, "Flat File");
    PST_TRY(set_layout(flow, flow->to, &target->settings, error));
    pst_flow_spell(flow, pst_has_iso_dates(table, flow->to), true);
    if (!is_delimited(flow) || pst_same_name(pst_quotes_in(table->level, flow->to), "None"))
        guard_unquoted_text(flow);
    PST_EACH (column, table->columns) {
        PST_EACH (strand, flow->strands) {
            if ((*strand)->column != *column || !(*strand)->target_name)
                continue;
            (*strand)->target_name = (*column)->port;
            pst_field *field = pst_build_field(builder, target, (*column)->port, (*strand)->type);
            field->heading = (*column)->shape->name;
            PST_TRY(give_width(flow, *column, flow->to, field, error));
        }
    }
    pst_build_set(builder, &target->settings, "Reject Truncated/Overflow Rows", is_delimited(flow) ? "NO" : "YES");
    pst_flow_name_target(flow, target, pst_flow_add_output(flow, table->target_paths.items[0]));
    pst_flow_end(flow, target);
    return PST_OK;
}
