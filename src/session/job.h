/* job.h - what is to be run, and how. Both structures only borrow. */
#pragma once

#include "base/shell.h"
#include "format/service_file.h"
#include "model/repository.h"
#include "value/rules.h"

#include <stdatomic.h>

struct pst_blueprint;

/* The run that a job is part of. */
typedef struct {
    int64_t id;
    const char *instance; /* the run instance name, or NULL */
    bool may_overlap;     /* with other runs of its workflow, so it has logs of its own, and its instance variables */
    bool is_recovery;
} pst_run_identity;

/* What a session had found when it began, for another process that must build the same plan. */
typedef struct {
    pst_settings file_values; /* of its parameter files */
    pst_settings own_file_values;
    pst_settings start_texts; /* of its mapping's parameters and variables */
    pst_date session_start;
} pst_held_values;

typedef struct {
    const pst_repository *repository;
    const pst_mapping *mapping;
    const pst_session *session;    /* NULL: the mapping runs with default settings */
    const pst_workflow *workflow;  /* NULL outside a workflow */
    const pst_task_instance *task; /* likewise */
    const char *name;              /* the task's path; without a workflow, the session's or the mapping's name */
    pst_date workflow_start;
    pst_run_identity run;
    const pst_settings *parent;  /* the variables of its workflow or worklet, as text; may be NULL */
    bool is_resumed;             /* an earlier attempt in this run did not succeed */
    const pst_held_values *held; /* may be NULL */
} pst_job;

/* --set [INSTANCE.]NAME=VALUE */
typedef struct {
    const char *instance; /* NULL: every object that has the setting */
    const char *name;
    const char *value;
    atomic_bool *was_applied; /* may be NULL; set when a check or a run gives the value to an object */
} pst_override;

/* The workflow's part of the key under which the job's variables are stored. */
const char *pst_job_state_owner(const pst_job *job, pst_arena *arena);

typedef struct {
    const char *session;
    uint64_t rows_read;
    uint64_t bytes_read;
    uint64_t bytes_expected; /* 0 when unknown */
    double seconds;
} pst_progress;

/* Looks further at what a check has found sound. */
typedef struct {
    void *self;
    void (*look_at_session)(void *self, struct pst_blueprint *blueprint);                    /* may add findings */
    pst_status (*look_at_command)(void *self, const pst_command *command, pst_error *error); /* may be NULL */
} pst_inspector;

/* May give a session's plan a runner, before any source or target is opened. It cleans up with the plan's arena. */
typedef struct {
    void *self;
    pst_status (*take_over)(void *self, struct pst_blueprint *blueprint, pst_error *error);
} pst_delegate;

typedef struct {
    const char *root;
    const char *source_dir; /* these three may be NULL */
    const char *target_dir;
    const char *parameter_file;
    pst_settings parameters;     /* --param */
    pst_connections connections; /* --connection */
    pst_service service;
    PST_LIST(pst_override) overrides;
    bool is_unicode;
    bool is_mode_chosen; /* by a flag or by the service file */
    pst_clock clock;
    size_t threads;
    size_t memory_bytes;
    size_t parallel_sessions;
    size_t batch_rows; /* 0: the engine chooses */
    bool no_commands;
    /* For a rehearsal. Every path leads under the root, the job's own parameter files are not read, and files take the
     * place of the commands of sources and targets. */
    bool is_confined;
    /* NULL unless this is a shadow run. It goes with the shadow folder in the service's path rules. */
    const struct pst_shadow *shadow;
    const pst_inspector *inspector;             /* may be NULL */
    const pst_delegate *delegate;               /* may be NULL */
    const struct pst_transform_type *hub_calls; /* what runs the DX_ transformations; NULL outside the hub */
    bool profiles;
    const atomic_bool *stop_requested; /* may be NULL; a signal handler may set it */
    /* May be NULL. Called a few times a second, from one thread at a time, and with NULL at the end. */
    void (*show_progress)(const pst_progress *progress);
} pst_options;
