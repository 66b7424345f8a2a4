/* arguments.h - the paths and flags that run and check share, and the exports that they lead to. */
#pragma once

#include "workflow/launch.h"

typedef struct {
    pst_arena arena;
    pst_text_list paths;
    pst_request request;
    pst_run_request run;
    const char *service_name;
    const char *shadow_folder; /* these three may be NULL */
    const char *template_file;
    const char *output_file;
    const char *spark_master; /* may be NULL */
    bool explains;
    bool is_live;
    pst_options options;
    bool loads_one_workflow; /* the one in the request, so faults in other objects go unnoticed */
    bool leaves_out_jobs;    /* those that are found in a folder */
    bool wants_json;
    bool wants_systemd;
    bool wants_help;
} pst_arguments;

/* Reads the arguments and calls work with an empty repository, or answers --help with help and the list of flags.
 * Returns the exit status. */
int pst_job_command(int count, char **texts, const char *help,
                    int (*work)(pst_arguments *arguments, pst_repository *repository));

/* What no flag has changed yet. */
pst_arguments pst_default_arguments(void);
/* Reads the service file, and takes from it what no flag has set. */
PST_MUST_USE pst_status pst_arguments_read_service(pst_arguments *arguments, pst_error *error);

/* *next is the place of the flag, and moves past its value. The list of texts ends in NULL. */
PST_MUST_USE pst_status pst_arguments_read_flag(pst_arguments *arguments, char ***next, pst_error *error);

typedef struct {
    const char *name; /* NULL ends a list */
    const char **value;
} pst_plain_flag;

/* For a command that has flags of its own alone, each with a value. It fills paths and wants_help. */
PST_MUST_USE pst_status pst_read_plain_arguments(int count, char **texts, const pst_plain_flag *flags,
                                                 pst_arguments *arguments, pst_error *error);

/* Loads all that it can, and adds a message for each path or file that it cannot. */
void pst_arguments_load(pst_arguments *arguments, pst_repository *repository, pst_text_list *problems);
/* The same, and prints those messages. False when nothing could be loaded. */
bool pst_arguments_load_some(pst_arguments *arguments, pst_repository *repository, pst_text_list *problems);
/* Prints the error with a pointer to the command's help, and returns the exit status. */
int pst_refuse_usage(const char *command, const pst_error *error);
