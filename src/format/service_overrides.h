/* service_overrides.h - the changes that the service file makes to jobs, so that no export needs editing. */
#pragma once

#include "format/yaml_tree.h"
#include "model/model.h"

#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    const char *place; /* file and line */
    /* What it is for; NULL matches any. A task is named by its path, or by the name of its instance or definition. */
    const char *folder;
    const char *workflow;
    const char *task;
    const char *mapping;
    const char *instance;

    pst_settings settings;
    pst_settings sql;         /* text to find, and what replaces it */
    pst_settings commands;    /* a command's text or label, and what runs in its place */
    const char *command;      /* runs in place of the session, or NULL */
    atomic_bool *was_applied; /* set when a check or a run gives any of it to an object */
} pst_service_override;

typedef PST_LIST(pst_service_override) pst_service_overrides;

/* Adds those of the section, which may be NULL. */
PST_MUST_USE pst_status pst_read_service_overrides(const pst_yaml *section, pst_arena *arena,
                                                   pst_service_overrides *overrides, pst_error *error);
