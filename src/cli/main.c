/* penstock: picks the command. */
#include "base/spelling.h"
#include "cli/command.h"

#include <errno.h>
#include <string.h>

static const struct {
    const char *name;
    int (*execute)(int count, char **arguments);
    const char *summary;
} commands[] = {
    {"run", pst_run_command, "Run a workflow, a session or a mapping"},
    {"check", pst_check_command, "Say which jobs can run, and what blocks the others"},
    {"report", pst_report_command, "Write one HTML page with readiness, diagrams, lineage and runs"},
    {"rehearse", pst_rehearse_command, "Run every mapping on made-up rows, in a scratch folder"},
    {"diff", pst_diff_command, "Compare two files or tables"},
    {"convert", pst_convert_command, "Turn exports into YAML jobs, which can be edited"},
    {"init", pst_init_command, "Write a starter job for a data file or a table"},
    {"schema", pst_schema_command, "Print the JSON Schema of YAML jobs"},
    {"plan", pst_plan_command, "Make test data: a masked subset of a database or of files"},
    {"hub", pst_hub_command, "Publish batches to topics, and deliver each to every subscriber"},
    {"connections", pst_connections_command, "List and try the database connections that jobs need"},
    {"schedule", pst_schedule_command, "Print workflows' schedules as crontab lines or systemd units"},
    {"runs", pst_runs_command, "List past runs, with their tasks, times, row counts and errors"},
    {"state", pst_state_command, "Show, set, export and import the values of sequences and variables"},
    {"eval", pst_eval_command, "Evaluate an expression of the transformation language"},
    {"task", pst_task_command, "Run one task on a cluster; only penstock run --spark calls it"},
    {"settings", pst_settings_command, "List every PowerCenter setting, and what Penstock does with it"},
    {"compatibility", pst_compatibility_command, "List the transformations, functions and tasks that are supported"},
};

static void print_usage(FILE *stream)
{
    fputs("Penstock runs Informatica PowerCenter jobs from their XML exports.\n\n"
          "Usage: penstock COMMAND [ARGUMENT...]\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < PST_COUNT_OF(commands); i++)
        fprintf(stream, "  %-15s%s\n", commands[i].name, commands[i].summary);
    fputs("\nExample:\n  penstock run wf_orders.XML --source-dir in --target-dir out\n\n"
          "'penstock COMMAND --help' explains a command, and 'penstock --version' gives the version.\n",
          stream);
}

static int refuse_command(const char *name)
{
    pst_arena arena = {0};
    pst_text_list names = {0};
    for (size_t i = 0; i < PST_COUNT_OF(commands); i++)
        *PST_APPEND(&arena, names) = commands[i].name;
    pst_print_error("'%s' is not a command%s", name, pst_suggestion(name, &names, &arena));
    fputs("'penstock --help' lists the commands.\n", stderr);
    pst_arena_free(&arena);
    return PST_EXIT_REFUSAL;
}

static int execute(int count, char **arguments)
{
    for (size_t i = 0; i < PST_COUNT_OF(commands); i++) {
        if (strcmp(arguments[0], commands[i].name) == 0)
            return commands[i].execute(count, arguments);
    }
    return refuse_command(arguments[0]);
}

static int dispatch(int count, char **arguments)
{
    if (count < 2) {
        print_usage(stderr);
        return PST_EXIT_REFUSAL;
    }
    const char *name = arguments[1];
    if (count == 3 && strcmp(name, "help") == 0)
        return execute(2, (char *[]){arguments[2], "--help", NULL});
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_usage(stdout);
        return PST_EXIT_SUCCESS;
    }
    if (strcmp(name, "--version") == 0) {
        puts("penstock " PENSTOCK_VERSION);
        return PST_EXIT_SUCCESS;
    }
    return execute(count - 1, arguments + 1);
}

int main(int count, char **arguments)
{
    pst_survive_failed_writes();
    int status = dispatch(count, arguments);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    if (errno != EPIPE)
        pst_print_error("cannot write to standard output: %s", strerror(errno));
    return status == PST_EXIT_SUCCESS ? PST_EXIT_FAILURE : status;
}
