/* plan_reading.h - what the files that read a hub file share. Private to them. */
#pragma once

#include "hub/plan.h"

typedef struct {
    pst_hub_plan *plan;
    pst_arena *arena;
    const char *folder;
} pst_plan_reading;

PST_MUST_USE pst_status pst_hub_check_name(const pst_yaml *entry, pst_error *error);
/* Leaves the result as it is when the node is NULL. */
PST_MUST_USE pst_status pst_hub_read_seconds(const pst_yaml *node, int64_t *seconds, pst_error *error);
PST_MUST_USE pst_status pst_hub_read_party(const pst_plan_reading *reading, const pst_yaml *node, bool is_publication,
                                           pst_party *party, pst_error *error);
PST_MUST_USE pst_status pst_hub_read_ends(const pst_plan_reading *reading, const pst_yaml *node, pst_party *party,
                                          pst_error *error);
