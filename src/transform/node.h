/* node.h - a mapping with its references resolved, as the transformations see it.
 *
 * The session builds the graph. Then each node is visited twice. Going upstream, prepare says which of its inputs it
 * needs for the outputs that are wanted. Going downstream, bind adds its steps to the plan and says in which stream and
 * column each output stands. Everything lives in the plan's arena.
 */
#pragma once

#include "base/name_index.h"
#include "engine/connector.h"
#include "engine/plan.h"
#include "expr/expr.h"

typedef struct pst_node pst_node;
typedef struct pst_binder pst_binder;

/* The rows on one side of a node. */
typedef struct {
    pst_stream *stream; /* NULL for an input group that nothing is linked to */
    size_t edge;
    size_t branch;      /* the same from one active transformation to the next; only flows of one branch may rejoin */
    bool has_marks;     /* a Transaction Control or a source-based commit is effective here */
    bool has_row_types; /* an Update Strategy has set them */
} pst_flow;

typedef struct pst_node_port pst_node_port;
struct pst_node_port {
    pst_node *node;
    const pst_port *definition; /* for a source or a target, made from its field */
    const char *name;
    pst_type type;
    pst_node_port *upstream; /* the port that is linked to this one, or NULL */
    bool is_linked_onward;   /* to a node that leads to a target */
    bool is_wanted;          /* something downstream reads its value */

    /* Set by prepare. */
    bool is_read; /* the node needs this input's or this variable's value */
    size_t input_group;
    const pst_syntax *expression;

    /* Where the value is inside the node, after conversion and default. Set for inputs before bind. */
    size_t inner_column;
    struct pst_saved_value *saved; /* of a variable without an expression, which keeps what a procedure gave it */
    bool is_remembered;            /* a variable whose value from the row before is read */
    bool receives_output;          /* a procedure's output goes to this variable */

    /* Set by bind: flow for every output, column for the wanted ones. */
    pst_flow flow;
    size_t column;
};

typedef struct pst_transform_type {
    const char *name;                /* the TYPE in an export */
    unsigned owners;                 /* pst_property_owner: whose settings it reads */
    bool has_settings_in_extensions; /* some of them are METADATAEXTENSIONs */
    /* Optional: refuses a transformation that only has the name of this type. */
    pst_status (*accept)(const pst_transformation *transformation, pst_error *error);
    pst_status (*prepare)(pst_binder *binder, pst_node *node, pst_error *error);
    pst_status (*bind)(pst_binder *binder, pst_node *node, pst_error *error);
    /* Optional: for a node without links that may have an effect all the same. */
    pst_status (*bind_alone)(pst_binder *binder, pst_node *node, pst_error *error);

    /* For a type that expressions can call: the word after the colon, and how to bind a call made in a stream. */
    const char *call_qualifier;
    pst_status (*bind_call)(pst_binder *binder, pst_node *node, pst_stream *caller, const pst_callable **callable,
                            pst_error *error);
} pst_transform_type;

/* The file or table of a source, a target or a Lookup. */
typedef struct {
    const pst_connector *connector;
    pst_connector_spec spec; /* complete but for its columns */
    const char *reject_path; /* targets only */
    bool has_no_input;       /* a partition that was given no file */
    pst_tally tally;         /* of its reader */
} pst_endpoint;

struct pst_node {
    const char *name;
    const pst_instance *instance;
    const pst_transform_type *type;           /* NULL for a source, which its qualifier binds */
    const pst_transformation *transformation; /* NULL for a source and a target */
    const pst_properties *properties;
    pst_endpoint endpoint;
    PST_LIST(pst_node_port) ports;
    pst_name_index port_names;
    pst_tally tally;
    size_t position; /* among the binder's nodes */

    /* A node of a pipeline with declared partitions is there once for each. */
    size_t partition; /* from 0 */
    size_t partition_count;
    pst_node *first_partition;     /* itself, for partition 0 */
    const struct pst_share *share; /* which rows a qualifier or a dealer takes; NULL for all */

    bool is_exchange; /* in no export: it moves rows between partitions */

    size_t input_count; /* 1 unless prepare changes it */
    pst_flow *inputs;   /* set before bind */
    void *self;         /* the type's own, from prepare to bind */
};

typedef PST_LIST(pst_node *) pst_nodes;

static inline bool pst_port_is(const pst_node_port *port, pst_port_flag flag)
{
    return (port->definition->flags & flag) != 0;
}

/* These two give NULL for an unknown name. */
pst_node *pst_find_node(const pst_nodes *nodes, const char *name);
pst_node_port *pst_find_port(const pst_node *node, const char *name);
/* The port has no type yet. It moves when another is added. */
pst_node_port *pst_add_node_port(pst_node *node, const pst_port *definition, pst_arena *arena);
