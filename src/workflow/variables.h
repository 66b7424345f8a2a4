/* variables.h - the $$ variables of a workflow or a worklet, and the $Task.Name ones of its tasks. */
#pragma once

#include "state/store.h"
#include "workflow/graph.h"

/* Gives each its value from the parameter file or its declaration. */
PST_MUST_USE pst_status pst_declare_variables(pst_container *container, pst_error *error);
/* When the container starts: a persistent variable that no parameter sets takes the value that was last kept. */
PST_MUST_USE pst_status pst_load_variables(pst_container *container, pst_error *error);
/* Those of every completed container. */
PST_MUST_USE pst_status pst_store_variables(const pst_graph *graph, pst_store *store, pst_error *error);

pst_variable_key pst_key_of_workflow_variable(const pst_container *container, const pst_workflow_variable *variable);
pst_workflow_variable *pst_find_variable(const pst_container *container, const char *name);
/* A variable of the container or of one of its tasks, or a built-in or service variable. NULL for an unknown name. */
pst_parameter *pst_find_workflow_parameter(pst_container *container, const char *name);

/* NULL text is NULL, and so is empty text for any type but a string. */
PST_MUST_USE pst_status pst_set_variable_from_text(pst_container *container, pst_workflow_variable *variable,
                                                   const char *text, pst_error *error);
