/* arguments.h - what the commands that take jobs were asked, on the command line and in the service file. */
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

/* Prints the error with a pointer to the command's help, and returns the exit status. */
int pst_refuse_usage(const char *command, const pst_error *error);
