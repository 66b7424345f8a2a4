/* The server's child processes, and the hub that each of them works on. */
#include "hub/serve/internal.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t pst_children_add(pst_children *children)
{
    size_t place = 0;
    while (place < PST_MOST_CHILDREN && children->ids[place])
        place++;
    if (place == PST_MOST_CHILDREN)
        return -1;
    fflush(NULL);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child > 0)
        children->ids[place] = child;
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(1);
    return child;
}

bool pst_children_has(const pst_children *children, pid_t id)
{
    for (size_t i = 0; i < PST_MOST_CHILDREN; i++) {
        if (children->ids[i] == id)
            return true;
    }
    return false;
}

static void wait_for(pst_children *children, int flags)
{
    for (size_t i = 0; i < PST_MOST_CHILDREN; i++) {
        if (children->ids[i] && waitpid(children->ids[i], NULL, flags) != 0)
            children->ids[i] = 0;
    }
}

void pst_children_reap(pst_children *children)
{
    wait_for(children, WNOHANG);
}

void pst_children_stop(pst_children *children)
{
    for (size_t i = 0; i < PST_MOST_CHILDREN; i++) {
        if (children->ids[i])
            kill(children->ids[i], SIGTERM);
    }
    wait_for(children, 0);
}

pst_status pst_hub_reload(const pst_hub *model, pst_arena *arena, pst_hub *hub, pst_error *error)
{
    *hub = (pst_hub){.options = model->options, .listener = model->listener, .arena = arena};
    PST_TRY(pst_hub_plan_load(model->plan.path, arena, &hub->plan, error));
    return pst_hub_prepare(hub, error);
}
