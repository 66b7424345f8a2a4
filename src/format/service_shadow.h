/* service_shadow.h - what the service file lets a shadow run do. It lives in the arena. */
#pragma once

#include "format/yaml_tree.h"
#include "model/connection.h"
#include "model/model.h"

typedef struct {
    pst_text_list commands;  /* patterns, in which * stands for any text */
    pst_settings procedures; /* "skip" or "read", by name */
    pst_connections stores;  /* as written, each under the name of the connection whose copies it takes */
} pst_service_shadow;

PST_MUST_USE pst_status pst_read_service_shadow(const pst_yaml *section, pst_arena *arena, pst_service_shadow *shadow,
                                                pst_error *error);
