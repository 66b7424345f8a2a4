/* parameter_needs.h - the parameters that a job reads, and a parameter file that names them. All lives in the arena. */
#pragma once

#include "base/buffer.h"
#include "workflow/catalog.h"

typedef struct {
    const char *name;
    const pst_variable *declared; /* NULL for a session parameter */
    bool has_value;               /* from a flag, the service file, or a parameter file that is at hand */
} pst_parameter_need;

typedef PST_LIST(pst_parameter_need) pst_parameter_needs;

/* For a mapping or a session. It has the mapping's parameters, but not its variables, which keep their own values. */
pst_parameter_needs pst_list_parameter_needs(const pst_job *job, const pst_options *options, pst_arena *arena);
/* Adds a section for each session of the entry. It holds no values, since they may be secret. */
void pst_add_parameter_template(const pst_repository *repository, const pst_entry *entry, const pst_options *options,
                                pst_arena *arena, pst_buffer *text);
