#include "workflow/process.h"

#include "base/memory.h"
#include "base/shell.h"
#include "session/result_facts.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OUT_OF_MEMORY_STATUS = 12
};

static atomic_bool stop_requested;

static sigset_t held_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, PST_ABORT_SIGNAL);
    sigaddset(&signals, PST_STOP_SIGNAL);
    sigaddset(&signals, SIGCHLD);
    return signals;
}

void pst_signals_hold(void)
{
    /* Some schedulers leave it ignored, and then no child could be waited for. */
    signal(SIGCHLD, SIG_DFL);
    sigset_t signals = held_signals();
    sigprocmask(SIG_BLOCK, &signals, NULL);
}

int pst_signals_await(double seconds)
{
    sigset_t signals = held_signals();
    struct timespec time = {.tv_sec = (time_t)seconds};
    time.tv_nsec = (long)((seconds - (double)time.tv_sec) * 1e9);
    int number = sigtimedwait(&signals, NULL, &time);
    return number > 0 ? number : 0;
}

static void request_stop(int number)
{
    (void)number;
    stop_requested = true;
}

/* Without SA_RESTART, so that the signal ends a wait for a lock. */
static void release_signals(int flags)
{
    struct sigaction action = {.sa_handler = request_stop, .sa_flags = flags};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(PST_ABORT_SIGNAL, &action, NULL);
    sigset_t signals = held_signals();
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

const atomic_bool *pst_signals_to_flag(void)
{
    release_signals(SA_RESETHAND);
    return &stop_requested;
}

static int work_and_answer(const pst_process *process, pst_process_work *work, void *context)
{
    /* A terminal's Ctrl-C comes here directly and again from the workflow, so no signal is the second. */
    release_signals(0);
    pst_set_out_of_memory_status(OUT_OF_MEMORY_STATUS);
    pst_arena arena = {0};
    pst_session_result result = {0};
    work(context, &stop_requested, &arena, &result);
    pst_settings list = {0};
    pst_result_facts(&(pst_facts){.list = &list, .arena = &arena}, &result);
    pst_string packed = pst_facts_pack(&list, &arena);
    pst_error ignored;
    pst_status status = pst_file_write(&process->answer, 0, packed.bytes, packed.length, &ignored);
    pst_arena_free(&arena);
    return status == PST_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

pst_status pst_process_start(pst_process *process, pst_process_work *work, void *context, pst_error *error)
{
    *process = (pst_process){0};
    PST_TRY(pst_file_open_in_memory(&process->answer, error));
    fflush(NULL);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child < 0) {
        pst_status status = pst_fail_system(error, "cannot start a process");
        pst_file_close(&process->answer);
        return status;
    }
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        exit(getppid() == parent ? work_and_answer(process, work, context) : EXIT_FAILURE);
    }
    process->id = child;
    return PST_OK;
}

void pst_process_stop(pst_process *process)
{
    if (process->id > 0 && !process->was_asked_to_stop)
        kill(process->id, SIGTERM);
    process->was_asked_to_stop = true;
}

void pst_process_kill(const pst_process *process)
{
    if (process->id > 0)
        kill(process->id, SIGKILL);
}

bool pst_process_collect(pst_process *process, pst_arena *arena, pst_session_result *result)
{
    int wait_status = 0;
    if (waitpid(process->id, &wait_status, WNOHANG) == 0)
        return false;
    pst_string packed = {"", 0};
    pst_error error;
    if (pst_file_read_whole(&process->answer, arena, &packed, &error) != PST_OK) {
        result->outcome = PST_RUN_FAILED;
        result->failure = pst_arena_format(arena, "its result is lost: %s", error.message);
    } else {
        pst_settings list = pst_facts_unpack(packed, arena);
        pst_result_facts(&(pst_facts){.list = &list, .arena = arena, .is_reading = true}, result);
    }
    if (result->outcome == PST_NOT_STARTED) {
        result->outcome = PST_RUN_FAILED;
        bool lacked_memory = WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == OUT_OF_MEMORY_STATUS;
        result->failure =
            pst_arena_format(arena, "its process %s",
                             lacked_memory ? "ran out of memory" : pst_describe_wait_status(wait_status, arena));
    }
    pst_file_close(&process->answer);
    process->id = 0;
    return true;
}
