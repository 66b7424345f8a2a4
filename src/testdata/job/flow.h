/* flow.h - the columns of one table on their way through a mapping that is being built.
 *
 * A column that is only copied travels in a form that loses nothing: as text, as bytes, or as one of SQLite's variants.
 * One that a rule works on travels with its type. A column that a rule only reads does both.
 */
#pragma once

#include "testdata/job/job.h"

typedef struct {
    const pst_test_column *column; /* NULL for a row's number or its id */
    const char *name;              /* of its port in each transformation */
    pst_type type;
    const char *instance; /* where it is now */
    const char *port;
    const char *target_name; /* NULL when it is not written */
    bool is_typed;
    bool is_variant;
} pst_strand;

typedef struct {
    const pst_test_job *job;
    const pst_builder *builder;
    pst_test_load *load;
    const pst_test_table *table;
    const pst_place *to;
    PST_LIST(pst_strand *) strands;
} pst_test_flow;

#define PST_ANY_TEXT pst_widest_type(PST_STRING)
#define PST_ANY_BYTES pst_widest_type(PST_BINARY)
#define PST_ANY_COUNT pst_widest_type(PST_BIGINT)

pst_strand *pst_flow_add_strand(pst_test_flow *flow, const pst_test_column *column, const char *name, pst_type type);
/* NULL when there is none. */
pst_strand *pst_flow_find(const pst_test_flow *flow, const char *name);
/* The name that the column is written under, or NULL. */
const char *pst_flow_target_name(const pst_test_flow *flow, const pst_test_column *column);
bool pst_flow_needs_type(const pst_test_flow *flow, const pst_test_column *column);

/* Its name is the prefix and the table's label. */
pst_transformation *pst_flow_add_step(const pst_test_flow *flow, const char *type, const char *prefix);
/* Links the strand to a port of its name, unless the step has that. With PST_PORT_OUTPUT, the strand goes on from
 * there. */
pst_port *pst_flow_take(const pst_test_flow *flow, pst_transformation *step, pst_strand *strand, unsigned flags);
/* From here on, the strand is the result of the expression. */
void pst_flow_compute(const pst_test_flow *flow, pst_transformation *step, pst_strand *strand, pst_type type,
                      const char *expression);
/* Adds a strand that counts the rows from 1, and returns the Expression in which the variable penstock_count does it.
 */
pst_transformation *pst_flow_number_rows(pst_test_flow *flow);
void pst_flow_filter(const pst_test_flow *flow, const char *prefix, const char *condition);
pst_definition *pst_flow_add_definition(const pst_test_flow *flow, pst_object_kind kind, const char *database_type);
/* Adds the source, whose fields are the strands' ports, and returns its qualifier. */
pst_transformation *pst_flow_start(const pst_test_flow *flow, const pst_definition *source);
/* Adds the target's instance, and links each strand that is written to the field of its target name. */
void pst_flow_end(const pst_test_flow *flow, const pst_definition *target);
/* Days and, with all_dates, times become ISO text; with hexadecimal, bytes become text too. */
void pst_flow_spell(const pst_test_flow *flow, bool all_dates, bool hexadecimal);

/* masking.c */
PST_MUST_USE pst_status pst_flow_mask(const pst_test_flow *flow, pst_error *error);
/* tables.c */
PST_MUST_USE pst_status pst_flow_read_table(pst_test_flow *flow, pst_error *error);
void pst_flow_write_table(pst_test_flow *flow);
