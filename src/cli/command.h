/* command.h - the commands of penstock, and how they speak.
 *
 * A command gets its own name as arguments[0], answers --help itself, and returns the exit status. Results go to
 * standard output; messages and progress go to standard error.
 */
#pragma once

#include "base/error.h"
#include "format/json_text.h"

#include <stdbool.h>
#include <stdio.h>

enum {
    PST_EXIT_SUCCESS = 0,
    PST_EXIT_FAILURE = 1, /* the work failed */
    PST_EXIT_REFUSAL = 2, /* bad usage, or a job that cannot be run */
    PST_EXIT_SUSPENDED = 3,
};

int pst_run_command(int count, char **arguments);
int pst_task_command(int count, char **arguments);
int pst_check_command(int count, char **arguments);
int pst_rehearse_command(int count, char **arguments);
int pst_convert_command(int count, char **texts);
int pst_init_command(int count, char **texts);
int pst_schema_command(int count, char **arguments);
int pst_report_command(int count, char **arguments);
int pst_discover_command(int count, char **texts);
int pst_plan_command(int count, char **texts);
int pst_hub_command(int count, char **arguments);
int pst_diff_command(int count, char **arguments);
int pst_connections_command(int count, char **arguments);
int pst_schedule_command(int count, char **arguments);
int pst_runs_command(int count, char **arguments);
int pst_state_command(int count, char **arguments);
int pst_eval_command(int count, char **arguments);
int pst_settings_command(int count, char **arguments);
int pst_compatibility_command(int count, char **arguments);

/* For a command that takes no argument, and was given this one. Returns the exit status. */
int pst_answer_with_help(const char *argument, const char *help);

/* A closed pipe or a limit on file size must fail the write, so that a run can clean up and say why. */
void pst_survive_failed_writes(void);

typedef enum {
    PST_GREEN,
    PST_YELLOW,
    PST_RED,
} pst_colour;

/* Pads the text to width. The colour shows only on a terminal. */
void pst_print_coloured(FILE *stream, pst_colour colour, int width, const char *text);
/* To standard output, under a line that starts with a verdict. label comes before the first line. */
void pst_print_indented(const char *label, const char *message);
void pst_print_error(const char *format, ...) PST_PRINTF(1, 2);
void pst_print_warning(const char *format, ...) PST_PRINTF(1, 2);

/* Prints the value as one line, and releases it. */
void pst_print_json(json_t *value);
