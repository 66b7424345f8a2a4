/* briefing_form.h - the bytes of a briefing, and the facts by which a task checks that it has the driver's plan. */
#pragma once

#include "cluster/briefing.h"

enum {
    PST_BRIEFED_VARIABLE_COUNT = 2
};

/* Those of the environment that a task gets from the driver. */
extern const char *const pst_briefed_variables[PST_BRIEFED_VARIABLE_COUNT];

/* What is neither in the session nor in the cluster. */
typedef struct {
    const char *folder;
    const char *values[PST_BRIEFED_VARIABLE_COUNT];
    const char *job_identity;
    bool has_parent;
    uint64_t plan_shape;
    pst_text_list addresses; /* of the databases that tasks read, in the order of the pipelines */
} pst_briefing_rest;

void pst_pack_briefing(const pst_cluster *cluster, pst_briefed_session *session, pst_briefing_rest *rest,
                       pst_buffer *briefing);
/* The results borrow the briefing, and live in the session's arena. */
PST_MUST_USE pst_status pst_unpack_briefing(pst_packed briefing, pst_cluster *cluster, pst_briefed_session *session,
                                            pst_briefing_rest *rest, pst_error *error);

uint64_t pst_plan_shape(const pst_blueprint *blueprint);
const char *pst_job_identity(const pst_job *job, pst_arena *arena);
/* NULL unless tasks read the pipeline's source from a database. */
const char **pst_source_address(const pst_pipeline *pipeline);
