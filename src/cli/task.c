/* penstock task: what Spark runs for each task of penstock run --spark. */
#include "cli/command.h"
#include "cluster/cluster.h"

#include <stdlib.h>

static const char help[] =
    "Usage: penstock task STAGE INDEX\n\n"
    "Runs one task for penstock run --spark, which starts it on the cluster and gives it its input.\n\n"
    "Example:\n  penstock run wf_orders.XML --spark spark://master:7077\n";

int pst_task_command(int count, char **arguments)
{
    if (count != 3) {
        bool wants_help = count == 2 && (strcmp(arguments[1], "--help") == 0 || strcmp(arguments[1], "-h") == 0);
        fputs(help, wants_help ? stdout : stderr);
        return wants_help ? PST_EXIT_SUCCESS : PST_EXIT_REFUSAL;
    }
    pst_error error;
    if (pst_cluster_run_task(arguments[1], strtoul(arguments[2], NULL, 10), &error) == PST_OK)
        return PST_EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error.message);
    return PST_EXIT_FAILURE;
}
