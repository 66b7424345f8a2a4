/* reader.h - what the files that read a job share. Private to them.
 *
 * The first fault sticks, and reading goes on with what it has, so no call here returns a status. A node may be NULL,
 * which reads as empty. All that is made lives in the repository's arena.
 */
#pragma once

#include "format/job/shapes.h"
#include "format/job/wiring.h"
#include "format/job/words.h"
#include "format/yaml_tree.h"

typedef struct {
    const pst_repository *repository;
    pst_arena *arena;
    pst_folder *folder;
    bool has_own_defaults; /* those of a job written by hand, and not PowerCenter's */
    pst_status status;
    pst_error error;
} pst_job_reader;

void pst_job_fault(pst_job_reader *reader, const pst_yaml *node, const char *format, ...) PST_PRINTF(3, 4);
/* "what 'name' is unknown", with the nearest of the known names. */
void pst_job_refuse_name(pst_job_reader *reader, const pst_yaml *node, const char *what, const char *name,
                         const pst_text_list *known);

const char *pst_job_text(pst_job_reader *reader, const pst_yaml *node, const char *usual);
const char *pst_job_text_at(pst_job_reader *reader, const pst_yaml *node, const char *key, const char *usual);
int pst_job_number_at(pst_job_reader *reader, const pst_yaml *node, const char *key, int usual);
bool pst_job_flag(pst_job_reader *reader, const pst_yaml *node, bool usual);
/* These two give a node whose children are the entries of a mapping, or the items of a list or the one item. */
const pst_yaml *pst_job_entries(pst_job_reader *reader, const pst_yaml *node);
const pst_yaml *pst_job_items(pst_job_reader *reader, const pst_yaml *node);
pst_text_list pst_job_names(pst_job_reader *reader, const pst_yaml *node);
/* The entry's key, unless it has a name of its own. */
const char *pst_job_name(pst_job_reader *reader, const pst_yaml *entry);
/* The PowerCenter type that type or powercenter_type gives, or NULL. */
const char *pst_job_type(pst_job_reader *reader, const pst_yaml *node, const pst_word *words);

/* Fills the parts from the node, and adds its settings, which need owners. Any other key is a fault. */
void pst_job_fill(pst_job_reader *reader, const pst_yaml *node, const pst_part *parts, unsigned owners,
                  pst_settings *settings);
#define PST_PARTS(...) ((const pst_part[]){__VA_ARGS__, {0}})

/* read_definitions.c */
pst_fields pst_job_read_fields(pst_job_reader *reader, const pst_yaml *node, bool has_offsets);
pst_definition *pst_job_read_definition(pst_job_reader *reader, const pst_yaml *node, bool is_source);
pst_groups pst_job_read_plain_groups(pst_job_reader *reader, const pst_yaml *node);
pst_port pst_job_read_port(pst_job_reader *reader, const pst_yaml *node, const char *step_type);
pst_variables pst_job_read_variables(pst_job_reader *reader, const pst_yaml *owner);

/* read_transformation.c. It fills the extra parts too. A port that states no type is left without one. */
pst_transformation *pst_job_read_transformation(pst_job_reader *reader, const pst_yaml *node,
                                                const pst_feeders *feeders, pst_instance *instance);
/* Adds the ports of a Router's and a Union's groups, once the others have their types. */
void pst_job_finish_ports(pst_job_reader *reader, const pst_yaml *node, pst_transformation *transformation);

/* read_mapping.c */
pst_mapping *pst_job_read_mapping(pst_job_reader *reader, const pst_yaml *node, bool is_mapplet);

/* read_session.c. parts are filled beside the layer. session is the one that the layer changes, or is part of. */
void pst_job_read_layer(pst_job_reader *reader, const pst_yaml *node, const pst_part *parts, const pst_session *session,
                        pst_session_layer *layer);
pst_value_pairs pst_job_read_value_pairs(pst_job_reader *reader, const pst_yaml *node);

/* read_workflow.c. instance is NULL for an object of the folder. */
pst_settings pst_job_read_schedule(pst_job_reader *reader, const pst_yaml *node);
pst_task *pst_job_read_task(pst_job_reader *reader, const pst_yaml *node, pst_task_instance *instance);
pst_session *pst_job_read_session(pst_job_reader *reader, const pst_yaml *node, const pst_workflow *parent,
                                  pst_task_instance *instance);
pst_workflow *pst_job_read_workflow(pst_job_reader *reader, const pst_yaml *node, bool is_worklet,
                                    const pst_workflow *parent, pst_task_instance *instance);

/* short/job.c: a job that is a list of steps. It adds its objects to the folder. */
void pst_job_read_short(pst_job_reader *reader, const pst_yaml *top);
/* load.c. The fingerprint is that of the node. */
void pst_job_add_object(pst_job_reader *reader, const pst_yaml *node, pst_object object);

/* These two make a fault of what passes model/limits.h. */
void pst_job_check_ports(pst_job_reader *reader, const pst_yaml *node, size_t count);
void pst_job_check_size(pst_job_reader *reader, const pst_yaml *node, size_t instances, size_t ports);
