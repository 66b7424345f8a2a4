/* A table's mapplets and its Data Masking transformation. */
#include "testdata/job/flow.h"
#include "testdata/masks/masks.h"
#include "testdata/places.h"
#include "testdata/tables.h"

static pst_status connect_lookups(const pst_test_flow *flow, const pst_mapping *mapplet, const char *name,
                                  pst_error *error)
{
    pst_test_plan *plan = flow->job->plan;
    pst_place *place = NULL;
    PST_TRY(pst_find_place(plan, flow->table->level, "lookup_connection", &place, error));
    PST_EACH (instance, mapplet->instances) {
        if (!pst_same_name(instance->type, "Lookup Procedure"))
            continue;
        const pst_transformation *lookup = pst_find_transformation(plan->repository, mapplet, instance);
        const char *kind = lookup ? pst_settings_find(&lookup->settings, "Source Type") : NULL;
        bool reads_file = kind && pst_same_name(kind, "Flat File");
        if (!place || reads_file != (place->folder != NULL))
            return pst_refuse_setting(plan, flow->table->level, "lookup_connection", error,
                                      "the mapplet %s has the Lookup %s, so lookup_connection must be %s",
                                      mapplet->name, instance->name, reads_file ? "file:FOLDER" : "a database");
        pst_settings *changes = pst_build_changes(flow->builder, flow->load->session,
                                                  pst_arena_format(plan->arena, "%s.%s", name, instance->name));
        if (reads_file) {
            pst_build_set(flow->builder, changes, "Lookup source file directory", place->folder);
            pst_build_set(flow->builder, changes, "Lookup source filename",
                          pst_arena_format(plan->arena, "%s.dat", instance->name));
        } else {
            pst_build_set(flow->builder, changes, "Connection Information", place->connection.name);
        }
    }
    return PST_OK;
}

static pst_strand *strand_of(const pst_test_flow *flow, const char *name)
{
    const pst_test_column *column = pst_column_named(flow->table, name);
    PST_EACH (strand, flow->strands) {
        if ((*strand)->column == column && (*strand)->is_typed)
            return *strand;
    }
    return NULL;
}

static const char *mapplet_name(const pst_test_flow *flow, const pst_mapplet_use *use)
{
    return pst_arena_format(flow->builder->arena, "RULE%zu_%s", (size_t)(use - flow->table->mapplets.items) + 1,
                            flow->table->label);
}

/* A query's columns go by position to the ports that are linked, so one that a mapplet replaces unread needs a link. */
static void link_every_column(const pst_test_flow *flow)
{
    pst_transformation *step = pst_flow_add_step(flow, "Expression", "REAL");
    PST_EACH (strand, flow->strands)
        pst_flow_take(flow, step, *strand, PST_PORT_INPUT | PST_PORT_OUTPUT);
}

/* All the mapplets get real values, so their outputs take the columns' places only afterwards. */
static pst_status add_mapplets(const pst_test_flow *flow, pst_error *error)
{
    if (flow->table->mapplets.count > 0)
        link_every_column(flow);
    PST_EACH (use, flow->table->mapplets) {
        const char *name = mapplet_name(flow, use);
        pst_build_mapplet(flow->builder, flow->load->mapping, use->mapplet, name);
        PST_TRY(connect_lookups(flow, use->mapplet, name, error));
        PST_EACH (input, use->inputs) {
            const pst_strand *strand = strand_of(flow, input->value);
            pst_build_link(flow->builder, flow->load->mapping, strand->instance, strand->port, name, input->name);
        }
    }
    PST_EACH (use, flow->table->mapplets) {
        PST_EACH (output, use->outputs) {
            pst_strand *strand = strand_of(flow, output->value);
            if (!strand || !pst_column_is_by_mapplet(strand->column))
                continue;
            strand->instance = mapplet_name(flow, use);
            strand->port = output->name;
            if (strand->type.kind == PST_STRING)
                strand->type = pst_fitting_type(strand->column);
        }
    }
    return PST_OK;
}

static bool has_rule(const pst_test_flow *flow, const pst_strand *strand)
{
    const pst_test_column *column = strand->column;
    return strand->is_typed && column->table == flow->table && column->is_masked && !pst_column_is_by_mapplet(column);
}

pst_status pst_flow_mask(const pst_test_flow *flow, pst_error *error)
{
    if (flow->job->purpose == PST_FOR_STAGING || !pst_table_has_masks(flow->table))
        return PST_OK;
    PST_TRY(add_mapplets(flow, error));
    bool has_own_rules = false;
    PST_EACH (strand, flow->strands)
        has_own_rules |= has_rule(flow, *strand);
    /* A Data Masking transformation without a rule is refused. */
    pst_transformation *step = pst_flow_add_step(flow, has_own_rules ? PST_DATA_MASKING : "Expression", "MASK");
    PST_EACH (item, flow->strands) {
        pst_strand *strand = *item;
        pst_port *port = pst_flow_take(flow, step, strand, PST_PORT_INPUT | PST_PORT_OUTPUT);
        if (has_rule(flow, strand))
            port->settings = strand->column->rule;
    }
    return PST_OK;
}
