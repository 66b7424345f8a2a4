#include "base/shell.h"

#include "base/buffer.h"
#include "base/threads.h"
#include "base/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    KEPT_MESSAGE_BYTES = 1500,
    SECONDS_BEFORE_KILL = 10,
    SHORTEST_NAP_MICROSECONDS = 200,
    LONGEST_NAP_MICROSECONDS = 20000,
    NOT_STARTED_STATUS = 127 << 8,
};

static const char *without_secrets(const pst_command *command, const char *text, pst_arena *arena)
{
    PST_EACH (secret, command->secrets)
        text = pst_replace_all(text, *secret, "***", arena);
    return text;
}

const char *pst_command_shown(const pst_command *command, pst_arena *arena)
{
    return without_secrets(command, command->text, arena);
}

const char *pst_describe_wait_status(int wait_status, pst_arena *arena)
{
    if (WIFSIGNALED(wait_status))
        return pst_arena_format(arena, "was ended by signal %d (%s)", WTERMSIG(wait_status),
                                strsignal(WTERMSIG(wait_status)));
    return pst_arena_format(arena, "exited with status %d", WEXITSTATUS(wait_status));
}

/* Penstock blocks and ignores signals for its own purposes, which a command must not inherit. */
void pst_set_spawn_attributes(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    posix_spawnattr_init(attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
}

/* A command whose ties were lost would read or write the wrong file. */
static bool add_ties(posix_spawn_file_actions_t *actions, const pst_command *command, pst_command_ties ties,
                     const pst_file *messages)
{
    int output = (ties.output ? ties.output : messages)->descriptor;
    int fault = ties.input ? posix_spawn_file_actions_adddup2(actions, ties.input->descriptor, STDIN_FILENO)
                           : posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    return !fault && posix_spawn_file_actions_adddup2(actions, output, STDOUT_FILENO) == 0 &&
           posix_spawn_file_actions_adddup2(actions, messages->descriptor, STDERR_FILENO) == 0 &&
           posix_spawn_file_actions_addchdir_np(actions, command->folder) == 0;
}

static pst_status start(const pst_command *command, pst_command_ties ties, const pst_file *messages, pid_t group,
                        pid_t *process, pst_error *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_t attributes;
    pst_set_spawn_attributes(&attributes);
    posix_spawnattr_setpgroup(&attributes, group);
    const char *arguments[] = {command->shell, "-c", command->text, NULL};
    int fault = add_ties(&actions, command, ties, messages)
                    ? posix_spawnp(process, command->shell, &actions, &attributes, (char **)arguments, environ)
                    : ENOMEM;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = fault;
    return fault ? pst_fail_system(error, "cannot start %s in %s", command->shell, command->folder) : PST_OK;
}

/* It naps between looks, since the signal that asks for a stop may wake another thread than this. */
static int await(pid_t process, pid_t group, const atomic_bool *stop_requested)
{
    int wait_status = NOT_STARTED_STATUS;
    double kill_time = 0;
    unsigned nap = SHORTEST_NAP_MICROSECONDS;
    while (waitpid(process, &wait_status, WNOHANG) == 0) {
        if (kill_time == 0 && stop_requested && *stop_requested) {
            kill(-group, SIGTERM);
            kill_time = pst_seconds_now() + SECONDS_BEFORE_KILL;
        } else if (kill_time > 0 && pst_seconds_now() > kill_time) {
            kill(-group, SIGKILL);
        }
        usleep(nap);
        nap += nap < LONGEST_NAP_MICROSECONDS ? nap / 4 : 0;
    }
    return wait_status;
}

/* Secrets are hidden before the text is cut, so that no half of one is left. */
static const char *last_messages(const pst_command *command, const pst_file *messages, pst_arena *arena)
{
    const off_t most = 4 * (off_t)KEPT_MESSAGE_BYTES;
    off_t size = lseek(messages->descriptor, 0, SEEK_END);
    char *bytes = pst_arena_take_zeroed(arena, (size_t)most + 1);
    size_t length = 0;
    pst_error ignored;
    if (pst_file_read(messages, size > most ? size - most : 0, bytes, (size_t)most, &length, &ignored) != PST_OK)
        return "";
    while (length > 0 && bytes[length - 1] == '\n')
        bytes[--length] = '\0';
    const char *text = without_secrets(command, bytes, arena);
    length = strlen(text);
    return length > KEPT_MESSAGE_BYTES ? text + length - KEPT_MESSAGE_BYTES : text;
}

pst_status pst_command_run(const pst_command *command, pst_command_ties ties, pst_arena *arena, pst_command_end *end,
                           pst_error *error)
{
    *end = (pst_command_end){.wait_status = NOT_STARTED_STATUS, .messages = ""};
    pst_file messages;
    PST_TRY(pst_file_open_in_memory(&messages, error));
    pid_t process = 0;
    pst_watchdog leader;
    pst_status status = pst_watchdog_start(&leader, (pst_watchdog_orders){.script = "kill -KILL 0"}, error);
    if (status == PST_OK)
        status = start(command, ties, &messages, leader.process, &process, error);
    if (status == PST_OK) {
        end->wait_status = await(process, leader.process, ties.stop_requested);
        end->messages = last_messages(command, &messages, arena);
    }
    pst_watchdog_dismiss(&leader);
    pst_file_close(&messages);
    if (status != PST_OK || end->wait_status == 0)
        return status;
    const char *last_line = strrchr(end->messages, '\n');
    return pst_fail(error, PST_FAILED, "the command [%s] %s%s%s", pst_command_shown(command, arena),
                    pst_describe_wait_status(end->wait_status, arena), *end->messages ? ": " : "",
                    last_line ? last_line + 1 : end->messages);
}
