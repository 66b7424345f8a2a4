/* briefing.h - what a task is told of its session, so that it builds the same plan.
 *
 * A briefing has the values of parameters and the secret of the masks. So it travels through sockets and pipes, and
 * never in an argument or a file of ours. Of each URL a task gets only the vendor, unless it reads a table there.
 */
#pragma once

#include "cluster/cluster.h"
#include "session/plan/blueprint.h"

/* A session that was built again. It must not move. */
typedef struct {
    pst_arena arena;
    pst_repository repository;
    pst_options options;
    pst_job job;
    pst_settings parent;
    pst_held_values held;
    pst_findings findings;
    pst_blueprint blueprint;
    const char *work_folder;
    pst_run run; /* only its settings are filled in */
} pst_briefed_session;

/* Changes when one of the cluster's files or the service file does. */
uint64_t pst_stamp_files(const pst_cluster *cluster, const pst_service *service);

void pst_write_briefing(const pst_cluster *cluster, const pst_blueprint *blueprint, const char *work_folder,
                        pst_buffer *briefing);
/* Also gives the process the driver's folder, time zone and secret. The session starts zeroed, and borrows the
 * briefing; its owner frees its two arenas. */
PST_MUST_USE pst_status pst_follow_briefing(pst_packed briefing, pst_briefed_session *session, pst_error *error);
