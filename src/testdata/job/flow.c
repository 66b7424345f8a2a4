#include "testdata/job/flow.h"

#include <assert.h>

pst_strand *pst_flow_add_strand(pst_test_flow *flow, const pst_test_column *column, const char *name, pst_type type)
{
    pst_strand *strand = PST_NEW(flow->builder->arena, pst_strand);
    *strand = (pst_strand){column, name, type, .port = name};
    *PST_APPEND(flow->builder->arena, flow->strands) = strand;
    return strand;
}

pst_strand *pst_flow_find(const pst_test_flow *flow, const char *name)
{
    PST_EACH (strand, flow->strands) {
        if (strcmp((*strand)->name, name) == 0)
            return *strand;
    }
    return NULL;
}

const char *pst_flow_target_name(const pst_test_flow *flow, const pst_test_column *column)
{
    if (flow->job->purpose == PST_FOR_STAGING || (flow->job->purpose == PST_FOR_SAMPLES && column->is_masked))
        return column->shape->name;
    return column->target && flow->job->purpose != PST_FOR_SAMPLES ? column->target->name : NULL;
}

bool pst_flow_needs_type(const pst_test_flow *flow, const pst_test_column *column)
{
    return flow->job->purpose != PST_FOR_STAGING && (column->is_masked || column->is_read_by_rule);
}

pst_transformation *pst_flow_add_step(const pst_test_flow *flow, const char *type, const char *prefix)
{
    const char *name = pst_arena_format(flow->builder->arena, "%s_%s", prefix, flow->table->label);
    return pst_build_transformation(flow->builder, flow->load->mapping, type, name);
}

pst_port *pst_flow_take(const pst_test_flow *flow, pst_transformation *step, pst_strand *strand, unsigned flags)
{
    PST_EACH (known, step->ports) {
        if (strcmp(known->name, strand->name) == 0)
            return known;
    }
    pst_build_link(flow->builder, flow->load->mapping, strand->instance, strand->port, step->name, strand->name);
    if (flags & PST_PORT_OUTPUT) {
        strand->instance = step->name;
        strand->port = strand->name;
    }
    return pst_build_port(flow->builder, step, strand->name, strand->type, flags);
}

void pst_flow_compute(const pst_test_flow *flow, pst_transformation *step, pst_strand *strand, pst_type type,
                      const char *expression)
{
    strand->instance = step->name;
    strand->port = pst_arena_format(flow->builder->arena, "penstock_new_%s", strand->name);
    strand->type = type;
    pst_build_port(flow->builder, step, strand->port, type, PST_PORT_OUTPUT)->expression = expression;
}

pst_transformation *pst_flow_number_rows(pst_test_flow *flow)
{
    pst_transformation *step = pst_flow_add_step(flow, "Expression", "NUMBER");
    pst_flow_take(flow, step, flow->strands.items[0], PST_PORT_INPUT);
    pst_build_port(flow->builder, step, "penstock_count", PST_ANY_COUNT, PST_PORT_VARIABLE)->expression =
        "penstock_count + 1";
    pst_flow_compute(flow, step, pst_flow_add_strand(flow, NULL, PST_ROW_NUMBER, PST_ANY_COUNT), PST_ANY_COUNT,
                     "penstock_count");
    return step;
}

void pst_flow_filter(const pst_test_flow *flow, const char *prefix, const char *condition)
{
    pst_transformation *step = pst_flow_add_step(flow, "Filter", prefix);
    PST_EACH (strand, flow->strands)
        pst_flow_take(flow, step, *strand, PST_PORT_INPUT | PST_PORT_OUTPUT);
    pst_build_set(flow->builder, &step->settings, "Filter Condition", condition);
}

pst_definition *pst_flow_add_definition(const pst_test_flow *flow, pst_object_kind kind, const char *database_type)
{
    const char *name =
        pst_arena_format(flow->builder->arena, "%s_%s", kind == PST_OBJECT_SOURCE ? "FROM" : "TO", flow->load->label);
    return pst_build_definition(flow->builder, kind, name, database_type);
}

pst_transformation *pst_flow_start(const pst_test_flow *flow, const pst_definition *source)
{
    const char *name = pst_arena_format(flow->builder->arena, "READ_%s", flow->table->label);
    PST_EACH (strand, flow->strands)
        (*strand)->instance = name;
    return pst_build_source(flow->builder, flow->load->mapping, source, name);
}

static bool is_linked(const pst_mapping *mapping, const char *instance, const char *port)
{
    PST_EACH (link, mapping->links) {
        if (strcmp(link->from_instance, instance) == 0 && strcmp(link->from_port, port) == 0)
            return true;
    }
    return false;
}

/* A port without a link would give its column of the query to the next one, past that column's mask. */
static void assert_query_is_in_step(const pst_mapping *mapping)
{
    PST_EACH (step, mapping->transformations) {
        if (!pst_settings_find(&(*step)->settings, "Sql Query"))
            continue;
        PST_EACH (port, (*step)->ports)
            assert(is_linked(mapping, (*step)->name, port->name));
    }
}

void pst_flow_end(const pst_test_flow *flow, const pst_definition *target)
{
    if (!flow->load->target_name)
        pst_build_target(flow->builder, flow->load->mapping, target);
    flow->load->target_name = target->name;
    PST_EACH (strand, flow->strands) {
        if ((*strand)->target_name)
            pst_build_link(flow->builder, flow->load->mapping, (*strand)->instance, (*strand)->port, target->name,
                           (*strand)->target_name);
    }
    assert_query_is_in_step(flow->load->mapping);
}

static const char *spelling_of(const pst_strand *strand, bool all_dates, bool hexadecimal, pst_arena *arena)
{
    const char *name = strand->name;
    if (strand->type.kind == PST_BINARY && hexadecimal && !strand->is_variant)
        return pst_arena_format(arena, "ENC_HEX(%s)", name);
    if (strand->type.kind != PST_DATE || (!all_dates && strand->column->typed_like->family != PST_FAMILY_DATE))
        return NULL;
    const char *moment =
        pst_arena_format(arena, "RTRIM(RTRIM(TO_CHAR(%s, 'YYYY-MM-DD HH24:MI:SS.NS'), '0'), '.')", name);
    if (strand->column->typed_like->family != PST_FAMILY_DATE)
        return moment;
    /* A DATE of SQLite's or Oracle's may hold a time too. */
    return pst_arena_format(arena, "IIF(%s = TRUNC(%s), TO_CHAR(%s, 'YYYY-MM-DD'), %s)", name, name, name, moment);
}

void pst_flow_spell(const pst_test_flow *flow, bool all_dates, bool hexadecimal)
{
    pst_transformation *step = NULL;
    bool keeps_dates = flow->to->folder && !all_dates;
    PST_EACH (strand, flow->strands) {
        const char *expression =
            (*strand)->target_name ? spelling_of(*strand, all_dates, hexadecimal, flow->builder->arena) : NULL;
        if (!expression || (keeps_dates && (*strand)->type.kind == PST_DATE))
            continue;
        step = step ? step : pst_flow_add_step(flow, "Expression", "SPELL");
        pst_flow_take(flow, step, *strand, PST_PORT_INPUT);
        pst_flow_compute(flow, step, *strand, PST_ANY_TEXT, expression);
    }
}
