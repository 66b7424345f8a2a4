/* binder.h - what the nodes of one mapping share while they become a plan, and the moves that most of them make. */
#pragma once

#include "engine/rows/codec.h"
#include "engine/spread.h"
#include "model/repository.h"
#include "transform/node.h"

typedef struct pst_sequence pst_sequence;
typedef struct pst_target pst_target;
typedef struct pst_load pst_load;
typedef PST_LIST(pst_load *) pst_load_list;
typedef struct pst_procedure pst_procedure;
typedef struct pst_lookup pst_lookup;
typedef struct pst_saved_cache pst_saved_cache;

/* An expression that names a mapping variable. */
typedef struct {
    const pst_parameter *variable;
    const pst_syntax *syntax;
    pst_stream *stream; /* where it runs; NULL unless it may change the variable */
} pst_variable_use;

/* A node that works on a database. */
typedef struct {
    const pst_node *node;
    size_t group;
    const struct pst_query *query; /* NULL unless it only reads */
} pst_database_user;

struct pst_binder {
    pst_arena *arena;
    pst_plan *plan;
    const pst_rules *rules;
    const pst_function_table *functions;
    const pst_repository *repository;
    const pst_path_rules *path_rules;
    pst_nodes nodes;
    bool is_data_driven;
    uint64_t source_commit_interval; /* 0 unless the session commits by source */
    size_t group;                    /* the load order group that is being bound */

    const pst_properties *session_properties;
    const char *session_name; /* with its folder and workflow, so that no other session has it */
    bool uses_state;          /* false while a job is only checked */

    void *session;
    pst_parameter *(*find_parameter)(void *session, const char *name);
    /* text is a value of Connection Information; empty text stands for the node's connection in the session. One name
     * always gives the same pointer. While a job is only checked, a connection that is not configured gives NULL. */
    pst_status (*find_connection)(void *session, const pst_node *node, const char *text,
                                  const pst_connection **connection, pst_error *error);
    pst_status (*find_cache_path)(void *session, const char *directory, const char *name, const char **path,
                                  pst_error *error);
    /* Before a saved cache is read: puts in place a file that an earlier session committed. */
    pst_status (*settle_cache)(void *session, const char *path, pst_error *error);
    /* For a name that a row gives, so the result lives in the caller's arena. */
    const char *(*find_script_path)(void *session, const char *name, pst_arena *arena);
    void (*warn)(void *session, const char *message);

    /* What the session must look after when it runs the plan. */
    PST_LIST(pst_sequence *) sequences;
    PST_LIST(pst_target *) targets;
    pst_load_list loads;
    PST_LIST(pst_procedure *) load_procedures;
    PST_LIST(pst_saved_cache *) saved_caches;
    PST_LIST(pst_database_user) queries;
    PST_LIST(pst_database_user) actors; /* those that may change it, for each row */
    pst_nodes readers;                  /* the sources and Lookups that are read, in the order of binding */

    PST_LIST(pst_variable_use) variable_uses;
    PST_LIST(const pst_lookup *) lookups; /* those with a cache of their own */
    size_t branch_count;
};

/* For prepare: an input/output port is read if it is wanted. */
void pst_read_wanted_inputs(pst_node *node);
/* For bind: the outputs leave on the flow, and the input/output ports with the values that came in. */
void pst_pass_through(pst_node *node, pst_flow flow);

void pst_add_step(pst_binder *binder, pst_node *node, pst_stream *stream, const pst_operator *methods, void *self);
/* A step that keeps the rows of from, and a pipeline that afterwards feeds to. The two share source.self. */
void pst_add_blocking_step(pst_binder *binder, pst_node *node, pst_stream *from, const pst_operator *methods,
                           pst_source source, pst_stream *to);
/* The first edge of a new stream. */
pst_flow pst_new_stream(pst_binder *binder);
/* A new edge of the same stream, for the output of an active transformation. */
pst_flow pst_new_branch(pst_binder *binder, pst_flow from);

/* Adds a column to the layout, and returns the column of the stream into which it is read. */
size_t pst_layout_carry(pst_binder *binder, pst_row_layout *layout, size_t column, pst_kind kind, pst_stream *to);
void pst_layout_carry_origin(pst_binder *binder, pst_row_layout *layout);
/* Carries the wanted outputs of an input group, which have their inner columns, and sets their columns. */
void pst_layout_carry_outputs(pst_binder *binder, pst_row_layout *layout, pst_node *node, size_t input_group,
                              pst_stream *to);
/* Copies the layout's columns into a child batch. */
void pst_carry_columns(const pst_row_layout *layout, const pst_frame *parent, const pst_row *parent_rows,
                       pst_frame *child);

/* Makes an input group's rows arrive after the pipelines in earlier have ended, through a spool if need be. */
void pst_order_input_after(pst_binder *binder, pst_node *node, size_t input_group, const pst_pipelines *earlier);

/* A new pipeline, whose rows the node's endpoint counts. */
pst_flow pst_add_reader(pst_binder *binder, pst_node *node, pst_source source, size_t column_count, pst_role role);
/* Says that the reader fills this one of its columns. Say it of all that it fills, or of none. */
void pst_note_read_column(pst_binder *binder, pst_flow reader, size_t position, pst_kind kind);
/* For a partition that was given no file. */
pst_source pst_empty_source(void);
/* Binds the endpoint's reader as a new pipeline. Field i is column PST_FIRST_DATA_COLUMN + i of the flow. */
PST_MUST_USE pst_status pst_bind_reader(pst_binder *binder, pst_node *node, const pst_column *columns, pst_role role,
                                        pst_flow *flow, pst_error *error);
/* The same, for columns that need not be the definition's fields. */
PST_MUST_USE pst_status pst_bind_columns(pst_binder *binder, pst_node *node, const pst_column *columns,
                                         size_t column_count, pst_role role, pst_flow *flow, pst_error *error);

/* For the rows of that edge. */
pst_evaluation pst_frame_evaluation(pst_frame *frame, size_t edge);
