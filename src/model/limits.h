/* limits.h - how large a mapping or a workflow may be. docs/limits.md lists these with the other limits. */
#pragma once

#include "base/error.h"

#include <stddef.h>

enum {
    PST_MOST_PORTS = 50000,    /* of a transformation, a source or a target */
    PST_MOST_INSTANCES = 5000, /* these two count what the mapplets of a mapping hold */
    PST_MOST_MAPPING_PORTS = 1000000,
    PST_MOST_SCALE = 255,
    PST_MOST_TASKS = 20000, /* of a workflow, with those of its worklets */
    PST_DEEPEST_WORKLET = 25,
};

/* Past a limit these fail with PST_UNSUPPORTED, and name it. */
PST_MUST_USE pst_status pst_check_port_count(size_t count, pst_error *error);
PST_MUST_USE pst_status pst_check_mapping_size(size_t instances, size_t ports, pst_error *error);
