/* wiring.h - the ports and links that a job file leaves unsaid. Reading adds them, and writing leaves them out.
 *
 * Results live in the arena and borrow from the model.
 */
#pragma once

#include "base/name_index.h"
#include "format/job/declaration.h"
#include "model/repository.h"

typedef PST_LIST(pst_port) pst_ports;

/* A step as its neighbours see it. */
typedef struct {
    const pst_instance *instance;
    bool is_known; /* false when its definition was not given, so that it has no ports */
    bool is_router;
    pst_ports ports; /* those of a source have the types that a qualifier gives them */
    pst_name_index port_names;
    pst_name_index output_names;
} pst_outline_of_step;

/* A step, or one group of a Router, that gives rows. */
typedef struct {
    const pst_outline_of_step *step;
    const char *group; /* NULL but for a Router */
} pst_feeder;

typedef PST_LIST(pst_feeder) pst_feeders;

pst_outline_of_step pst_outline_step(const pst_repository *repository, const pst_mapping *mapping,
                                     const pst_instance *instance, pst_arena *arena);

/* A Router's outputs go by the names of its inputs. */
const char *pst_output_name(const pst_outline_of_step *step, const pst_port *port);
/* These three prefer a name in the same case, and give NULL when there is none. */
const pst_port *pst_find_step_port(const pst_outline_of_step *step, const char *name);
const pst_port *pst_find_output(pst_feeder feeder, const char *name);
const pst_port *pst_find_named_port(const pst_ports *ports, const char *name);
/* The number of feeders that have an output of that name, and the last of them. */
size_t pst_find_outputs(const pst_feeders *feeders, const char *name, pst_feeder *feeder, const pst_port **port);

/* The direction of a port of this type of step that states none. */
unsigned pst_usual_direction(const char *step_type, unsigned flags, bool has_expression);
/* The ports of a step that lists none: one for each output of its feeders. */
pst_ports pst_implied_ports(const char *step_type, const pst_feeders *feeders, pst_arena *arena);
/* What the mappings that use a mapplet see of it, from its input and output steps. */
pst_ports pst_implied_mapplet_ports(const pst_mapping *mapplet, pst_arena *arena);
/* The transformation that holds those ports, or NULL. */
const pst_transformation *pst_mapplet_face(const pst_mapping *mapplet);

/* Where a source's field would start, and how long it would be, if its file said neither. */
int pst_implied_length(const pst_field *field);
int pst_next_offset(const pst_field *field);

/* The mapping's step of that name, or NULL. With a type, a source and a target of one name are told apart. */
const pst_instance *pst_find_step(const pst_mapping *mapping, const char *name, const char *type);
/* The reader or writer that serves the step if a layer over base, which may be NULL, names none. Empty for a
 * transformation and for a definition that was not given. */
const char *pst_connector_beneath(const pst_repository *repository, const pst_mapping *mapping,
                                  const pst_instance *instance, const pst_session_layer *base);
/* The session's mapping with its mapplets opened, or NULL when any part was not given. */
const pst_mapping *pst_mapping_of_session(const pst_repository *repository, const pst_session *session,
                                          pst_arena *arena);
/* Whether it is a Router that has no outputs yet, or a Union that has no inputs, so that its groups imply them. */
bool pst_has_implied_groups(const pst_transformation *transformation);
