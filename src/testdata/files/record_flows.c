/* COBOL records and IMS unloads. A record that stays one is copied byte for byte, and its masked fields are laid over
 * it. */
#include "base/file.h"
#include "testdata/files/flows.h"

#include <stdlib.h>

#define RECORD "penstock_record"
#define SEGMENT "penstock_segment"

enum {
    SEGMENT_NAME_BYTES = 8,
    LONGEST_RECORD = 32756,
};

static bool is_unload(const pst_test_flow *flow)
{
    return pst_level_flag(flow->table->level, "unload_file");
}

static void add_field(const pst_test_flow *flow, pst_definition *definition, const char *name, pst_type type,
                      const char *form, size_t offset)
{
    pst_field *field = pst_build_field(flow->builder, definition, name, type);
    pst_build_set(flow->builder, &field->settings, "base_fld_tpe", form);
    pst_build_set(flow->builder, &field->settings, "base_fld_offset",
                  pst_arena_format(flow->builder->arena, "%zu", offset));
}

static const char *field_name(const pst_test_flow *flow, const pst_test_column *column)
{
    return is_unload(flow) ? pst_arena_format(flow->builder->arena, "%s__%s", column->table->label, column->port)
                           : column->port;
}

/* Lines can vary in length only while no byte of a number could pass for their end. */
static pst_type record_type(const pst_test_flow *flow)
{
    long longest = 0;
    bool has_binary = false;
    PST_EACH (member, flow->table->holder->members) {
        PST_EACH (column, (*member)->columns) {
            const pst_field *field = &(*column)->field;
            const char *length = pst_settings_find(&field->settings, "record_length");
            longest = length && strtol(length, NULL, 10) > longest ? strtol(length, NULL, 10) : longest;
            has_binary |= field->usage && strcmp(field->usage, "CHAR") != 0 && !strstr(field->usage, "ZONED");
        }
    }
    const pst_level *level = flow->table->level;
    bool varies =
        pst_level_is(level, "record_end", "RDW") || (!pst_level_is(level, "record_end", "None") && !has_binary);
    return (pst_type){PST_BINARY, varies ? LONGEST_RECORD : (int32_t)longest, 0};
}

static pst_definition *define(const pst_test_flow *flow, pst_object_kind kind, const char *path)
{
    const pst_builder *builder = flow->builder;
    const pst_level *level = flow->table->level;
    pst_definition *definition = pst_flow_add_definition(flow, kind, "PWX_SEQ_NRDB2");
    add_field(flow, definition, RECORD, record_type(flow), "RECORD", 0);
    if (is_unload(flow))
        add_field(flow, definition, SEGMENT, (pst_type){PST_STRING, SEGMENT_NAME_BYTES, 0}, "CHAR",
                  pst_level_count(level, "segment_name_offset"));
    PST_EACH (member, flow->table->holder->members) {
        PST_EACH (column, (*member)->columns) {
            if (!(*column)->is_structure)
                add_field(flow, definition, field_name(flow, *column), (*column)->shape->type, (*column)->field.usage,
                          (size_t)(*column)->field.physical_offset);
        }
    }
    pst_build_set(builder, &definition->settings, "File Name Override", path);
    pst_build_set(builder, &definition->settings, "Data Map Code Page", pst_level_text(level, "source_encoding"));
    pst_build_set(builder, &definition->settings, "Data Map Record End", pst_level_text(level, "record_end"));
    if (kind == PST_OBJECT_SOURCE && pst_level_is(level, "source_type", "Indirect"))
        pst_build_set(builder, &definition->settings, "Filelist File", "YES");
    return definition;
}

static const char *is_segment(const char *name, pst_arena *arena)
{
    return pst_arena_format(arena, "UPPER(RTRIM(" SEGMENT ")) = UPPER('%s')", pst_replace_all(name, "'", "", arena));
}

/* Text loses the blanks that fill its field. Another segment's bytes mean nothing here. */
static void clean_fields(const pst_test_flow *flow)
{
    pst_arena *arena = flow->builder->arena;
    pst_transformation *step = NULL;
    PST_EACH (item, flow->strands) {
        pst_strand *strand = *item;
        if (!strand->column || strand->column->is_structure)
            continue;
        step = step ? step : pst_flow_add_step(flow, "Expression", "CLEAN");
        pst_flow_take(flow, step, strand, PST_PORT_INPUT);
        const char *value =
            strand->type.kind == PST_STRING ? pst_arena_format(arena, "RTRIM(%s)", strand->name) : strand->name;
        if (is_unload(flow)) {
            pst_flow_take(flow, step, pst_flow_find(flow, SEGMENT), PST_PORT_INPUT);
            value = pst_arena_format(arena, "IIF(%s, %s, NULL)", is_segment(strand->column->table->shape->name, arena),
                                     value);
        }
        pst_flow_compute(flow, step, strand, strand->type, value);
    }
}

/* A segment that the plan does not know could hold anything, so it ends the session. */
static void keep_segments(const pst_test_flow *flow, const pst_test_tables *wanted)
{
    pst_arena *arena = flow->builder->arena;
    pst_buffer condition = {0};
    pst_buffer_add_text(&condition, "DECODE(TRUE");
    PST_EACH (table, *wanted)
        pst_buffer_add_format(&condition, ", %s, 1", is_segment((*table)->shape->name, arena));
    PST_EACH (level, flow->table->level->outer->inner)
        pst_buffer_add_format(&condition, ", %s, 0", is_segment((*level)->name, arena));
    pst_buffer_add_text(&condition, ", ABORT('the segment is not among the tables of the plan; add it, exclude it, or "
                                    "check segment_name_offset'))");
    pst_flow_filter(flow, "SEGMENTS", pst_buffer_finish(&condition, arena));
}

static void start_reading(pst_test_flow *flow)
{
    if (is_unload(flow))
        pst_flow_add_strand(flow, NULL, SEGMENT, (pst_type){PST_STRING, SEGMENT_NAME_BYTES, 0});
    pst_flow_start(flow, define(flow, PST_OBJECT_SOURCE, flow->table->source_path));
}

/* A segment belongs to the last one of its parent's kind before it. */
static void add_structure(pst_test_flow *flow)
{
    const pst_test_table *table = flow->table;
    pst_arena *arena = flow->builder->arena;
    pst_transformation *step = pst_flow_number_rows(flow);
    pst_strand *number = pst_flow_find(flow, PST_ROW_NUMBER);
    number->column = table->columns.items[0];
    number->target_name = pst_flow_target_name(flow, number->column);
    if (!table->outer)
        return;
    pst_flow_take(flow, step, pst_flow_find(flow, SEGMENT), PST_PORT_INPUT);
    pst_build_port(flow->builder, step, "penstock_last", PST_ANY_COUNT, PST_PORT_VARIABLE)->expression =
        pst_arena_format(arena, "IIF(%s, penstock_count, penstock_last)", is_segment(table->outer->shape->name, arena));
    pst_flow_compute(flow, step,
                     pst_flow_add_column(flow, table->columns.items[1], PST_OUTER_ROW_NUMBER, PST_ANY_COUNT),
                     PST_ANY_COUNT, "penstock_last");
}

pst_status pst_flow_read_records(pst_test_flow *flow, pst_error *error)
{
    (void)error;
    PST_EACH (column, flow->table->columns) {
        if (!(*column)->is_structure)
            pst_flow_add_column(flow, *column, (*column)->port, (*column)->shape->type)->port =
                field_name(flow, *column);
    }
    start_reading(flow);
    if (is_unload(flow)) {
        add_structure(flow);
        keep_segments(flow, &(pst_test_tables){&flow->load->table, 1, 0});
    }
    clean_fields(flow);
    return PST_OK;
}

static pst_status keep_chosen_records(pst_test_flow *flow, pst_error *error)
{
    pst_arena *arena = flow->builder->arena;
    const pst_test_tables *members = &flow->table->members;
    pst_text_list whole = {0};
    if (!is_unload(flow))
        return pst_flow_keep_chosen(flow, members, NULL, error);
    PST_EACH (member, *members) {
        if ((*member)->rows && (*member)->rows->is_whole)
            *PST_APPEND(arena, whole) = is_segment((*member)->shape->name, arena);
    }
    pst_flow_number_rows(flow);
    keep_segments(flow, members);
    return pst_flow_keep_chosen(flow, members, whole.count ? pst_join_texts(&whole, " OR ", arena) : NULL, error);
}

/* Only while a segment's rules work do its strands have the names that those know. */
static pst_status mask_member(const pst_test_flow *flow, const pst_test_table *member, pst_error *error)
{
    pst_test_flow own = *flow;
    own.table = member;
    PST_EACH (strand, flow->strands) {
        const pst_test_column *column = (*strand)->column;
        if (column)
            (*strand)->name = column->table == member ? column->port : field_name(flow, column);
    }
    return pst_flow_mask(&own, error);
}

static bool is_redefined(const pst_test_column *column)
{
    bool shares_bytes = false;
    PST_EACH (other, column->table->columns)
        shares_bytes |= pst_fields_overlap(&column->field, &(*other)->field);
    return shares_bytes;
}

/* NULL would leave the real bytes. That is right only for a redefined number, whose bytes then belong to another field.
 */
static void fill_nulls(const pst_test_flow *flow)
{
    pst_arena *arena = flow->builder->arena;
    pst_transformation *step = NULL;
    PST_EACH (item, flow->strands) {
        pst_strand *strand = *item;
        const pst_test_column *column = strand->column;
        if (!column)
            continue;
        strand->name = field_name(flow, column);
        strand->target_name = column->is_masked ? strand->name : NULL;
        if (!column->is_masked)
            continue;
        step = step ? step : pst_flow_add_step(flow, "Expression", "FILL");
        pst_flow_take(flow, step, strand, PST_PORT_INPUT);
        bool is_text = strand->type.kind == PST_STRING;
        const char *value = strand->name;
        if (is_text || !is_redefined(column) || strcmp(column->rule_text, "nullify") == 0)
            value = pst_arena_format(arena, "IIF(ISNULL(%s), %s, %s)", value, is_text ? "' '" : "0", value);
        if (is_unload(flow)) {
            pst_flow_take(flow, step, pst_flow_find(flow, SEGMENT), PST_PORT_INPUT);
            value = pst_arena_format(arena, "IIF(%s, %s, NULL)", is_segment(column->table->shape->name, arena), value);
        }
        pst_flow_compute(flow, step, strand, strand->type, value);
    }
}

pst_status pst_flow_copy_records(pst_test_flow *flow, pst_error *error)
{
    pst_flow_add_strand(flow, NULL, RECORD, record_type(flow))->target_name = RECORD;
    PST_EACH (member, flow->table->members) {
        PST_EACH (column, (*member)->columns) {
            if (pst_flow_needs_type(flow, *column) && !(*column)->is_structure)
                pst_flow_add_column(flow, *column, field_name(flow, *column), (*column)->shape->type);
        }
    }
    start_reading(flow);
    PST_TRY(keep_chosen_records(flow, error));
    clean_fields(flow);
    PST_EACH (member, flow->table->members)
        PST_TRY(mask_member(flow, *member, error));
    fill_nulls(flow);
    pst_flow_end(flow, define(flow, PST_OBJECT_TARGET, pst_flow_add_output(flow, flow->table->target_paths.items[0])));
    return PST_OK;
}
