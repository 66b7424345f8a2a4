/* writer.h - what the files that write a job share. Private to them. All that they make lives in the arena. */
#pragma once

#include "format/job/shapes.h"
#include "format/job/tidy.h"
#include "format/job/wiring.h"
#include "format/job/words.h"
#include "format/yaml_print.h"

typedef struct {
    const pst_repository *repository;
    pst_arena *arena;
} pst_job_writer;

/* Adds the members that differ from what their absence means. */
void pst_job_put_members(pst_job_writer *writer, pst_yaml *node, const pst_shape *shape, const void *object);
/* Adds a type by its word, or else by its PowerCenter name. */
void pst_job_put_type(pst_job_writer *writer, pst_yaml *node, const pst_word *words, const char *type);
/* One name, or a list of them. */
void pst_job_put_names(pst_job_writer *writer, pst_yaml *node, const char *key, const pst_text_list *names);
/* Adds the entry under its name, or with a number after that if another has it. An entry that is a line then becomes
 * a mapping, with the line under type. */
void pst_job_put_named(pst_job_writer *writer, pst_yaml *parent, const char *name, pst_yaml entry);

/* Under a setting in this list, any value is written, as if a lower layer had another. */
#define PST_ANOTHER_VALUE "\x01"

typedef struct {
    unsigned owners;
    const pst_settings *beneath; /* the layers below, if they are known; a setting that changes nothing is left out */
    const pst_shape *shapes[3];  /* a setting whose key one of these has goes by its PowerCenter name */
    bool is_first_for_connector; /* even if the layers below are not known, they say nothing of a reader or writer */
} pst_settings_place;

void pst_job_put_settings(pst_job_writer *writer, pst_yaml *node, const pst_settings *settings,
                          pst_settings_place place);
/* Adds the layer under the table's names, replacing what the others say. */
void pst_job_lay(pst_job_writer *writer, pst_settings *merged, const pst_settings *layer, unsigned owners);
/* The settings of the step's source, target or transformation, or NULL when that was not given. */
pst_settings *pst_job_definition_settings(pst_job_writer *writer, const pst_mapping *mapping,
                                          const pst_instance *instance, unsigned owners);

/* The positions of count things, each after those that lead to it, and otherwise in their order. */
size_t *pst_job_flow_order(pst_job_writer *writer, size_t count, const bool *leads);
#define PST_LEADS(leads, count, from, to) ((leads)[(from) * (count) + (to)])

/* write_definitions.c */
pst_yaml pst_job_fields_node(pst_job_writer *writer, const pst_fields *fields, const char *database_type,
                             bool has_offsets);
pst_yaml pst_job_groups_node(pst_job_writer *writer, const pst_groups *groups);
pst_yaml pst_job_definition_node(pst_job_writer *writer, const pst_definition *definition, bool is_source);
/* implied is the type that the port has if it states none, or NULL. The line of a port that says nothing is empty. */
pst_yaml pst_job_port_node(pst_job_writer *writer, const pst_port *port, const char *step_type,
                           const pst_stated_type *implied);
void pst_job_put_variables(pst_job_writer *writer, pst_yaml *node, const pst_variables *variables);

/* write_transformation.c */
typedef struct {
    pst_feeders feeders;            /* those under from */
    const pst_port *const *sources; /* for each port of the step, the output that is linked to it; may be NULL */
} pst_job_inputs;

/* Whether the ports of its groups are just those that a reader would make. */
bool pst_job_groups_are_regular(const pst_transformation *transformation);
/* The output of a Union that the input goes to, or NULL. */
const pst_port *pst_job_union_output(const pst_transformation *transformation, const pst_port *input);
/* Adds all but the type. changes lie over its settings. */
void pst_job_put_transformation(pst_job_writer *writer, pst_yaml *node, const pst_transformation *transformation,
                                const pst_settings *changes, const pst_job_inputs *inputs);

/* write_mapping.c. NULL, or why the mapping cannot be written. */
const char *pst_job_mapping_defect(pst_job_writer *writer, const pst_mapping *mapping);
pst_yaml pst_job_mapping_node(pst_job_writer *writer, const pst_mapping *mapping);

/* write_session.c. session is the one that the layer changes, or is part of; it may be NULL. */
void pst_job_put_layer(pst_job_writer *writer, pst_yaml *node, const pst_session *session,
                       const pst_session_layer *layer);
pst_yaml pst_job_value_pairs_node(pst_job_writer *writer, const pst_value_pairs *pairs, bool is_reversed);
void pst_job_put_session(pst_job_writer *writer, pst_yaml *node, const pst_session *session);

/* write_workflow.c */
pst_yaml pst_job_schedule_node(pst_job_writer *writer, const pst_settings *schedule);
void pst_job_put_task(pst_job_writer *writer, pst_yaml *node, const pst_task *task);
void pst_job_put_workflow(pst_job_writer *writer, pst_yaml *node, const pst_workflow *workflow);
