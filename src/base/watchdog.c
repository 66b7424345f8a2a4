#include "base/watchdog.h"

#include "base/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const char waiting[] = "trap '' HUP INT QUIT TERM; read -r nothing; eval \"$0\"";

static int spawn(pst_watchdog_orders orders, int input, pid_t *process)
{
    posix_spawnattr_t attributes;
    pst_set_spawn_attributes(&attributes);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int fault = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!fault && orders.held)
        fault = posix_spawn_file_actions_adddup2(&actions, orders.held->descriptor, orders.held->descriptor);
    const char *arguments[] = {
        "sh", "-c", waiting, orders.script, orders.arguments[0], orders.arguments[1], orders.arguments[2], NULL};
    if (!fault)
        fault = posix_spawn(process, _PATH_BSHELL, &actions, &attributes, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return fault;
}

pst_status pst_watchdog_start(pst_watchdog *watchdog, pst_watchdog_orders orders, pst_error *error)
{
    *watchdog = (pst_watchdog){0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return pst_fail_system(error, "cannot make a pipe");
    watchdog->leash = (pst_file){"a pipe", ends[1], true};
    int fault = spawn(orders, ends[0], &watchdog->process);
    close(ends[0]);
    if (!fault)
        return PST_OK;
    pst_file_close(&watchdog->leash);
    watchdog->process = 0;
    errno = fault;
    return pst_fail_system(error, "cannot start %s", _PATH_BSHELL);
}

void pst_watchdog_dismiss(pst_watchdog *watchdog)
{
    if (watchdog->process > 0) {
        kill(watchdog->process, SIGKILL);
        while (waitpid(watchdog->process, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    pst_file_close(&watchdog->leash);
    watchdog->process = 0;
}
