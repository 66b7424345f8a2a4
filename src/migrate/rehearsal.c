/* The parent's side of a rehearsal: scratch folders, processes and the time limit. */
#include "migrate/rehearsal.h"

#include "base/leftovers.h"
#include "base/threads.h"
#include "migrate/trial.h"
#include "workflow/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

pst_status pst_rehearsal_begin(pst_rehearsal *rehearsal, pst_error *error)
{
    pst_arena *arena = &rehearsal->arena;
    rehearsal->entries = pst_catalog_list(rehearsal->repository, arena);
    pst_signals_hold();
    if (!rehearsal->kept_folder)
        return pst_make_scratch_folder(NULL, "rehearsal", arena, &rehearsal->scratch, error);
    PST_TRY(pst_make_folders(rehearsal->kept_folder, error));
    rehearsal->scratch =
        mkdtemp(pst_arena_format(arena, "%s/rehearsal-XXXXXX", pst_path_whole(arena, rehearsal->kept_folder)));
    return rehearsal->scratch ? PST_OK : pst_fail_system(error, "cannot make a folder in %s", rehearsal->kept_folder);
}

void pst_rehearsal_end(pst_rehearsal *rehearsal)
{
    pst_arena_free(&rehearsal->arena);
}

/* A session's result is what a process can answer with, so the verdict travels as its error code. */
static void work(void *trial, const atomic_bool *stop_requested, pst_arena *arena, pst_session_result *answer)
{
    (void)stop_requested;
    pst_rehearsal_result result = pst_run_trial(trial, arena);
    *answer = (pst_session_result){
        .outcome = PST_SUCCEEDED,
        .error_code = result.verdict,
        .rows_read = result.rows_read,
        .rows_written = result.rows_written,
        .warnings = result.reasons,
    };
}

static void await_answer(pst_rehearsal *rehearsal, pst_process *process, pst_arena *arena, pst_session_result *answer)
{
    double deadline = pst_seconds_now() + (double)rehearsal->most_seconds;
    bool is_late = false;
    while (!pst_process_collect(process, arena, answer)) {
        double left = deadline - pst_seconds_now();
        is_late = left <= 0;
        if (is_late || rehearsal->was_interrupted)
            pst_process_kill(process);
        int number = pst_signals_await(is_late ? 1 : left);
        rehearsal->was_interrupted |= number == SIGINT || number == SIGTERM;
    }
    if (is_late && answer->failure)
        answer->failure =
            pst_arena_format(arena, "it did not end within the time limit of %" PRIu64 " s", rehearsal->most_seconds);
}

pst_rehearsal_result pst_rehearse(pst_rehearsal *rehearsal, const pst_entry *mapping, pst_arena *arena)
{
    pst_trial trial = {rehearsal, mapping, pst_arena_format(arena, "%s/%zu", rehearsal->scratch, ++rehearsal->count)};
    pst_session_result answer = {0};
    pst_process process;
    pst_error error;
    if (pst_make_folders(trial.folder, &error) == PST_OK && pst_process_start(&process, work, &trial, &error) == PST_OK)
        await_answer(rehearsal, &process, arena, &answer);
    else
        answer.failure = pst_arena_text(arena, error.message);
    pst_rehearsal_result result = {(pst_rehearsal_verdict)answer.error_code, answer.rows_read, answer.rows_written,
                                   answer.warnings, rehearsal->kept_folder ? trial.folder : NULL};
    if (answer.failure)
        *PST_APPEND(arena, result.reasons) = answer.failure;
    if (!rehearsal->kept_folder)
        pst_remove_folder(trial.folder);
    return result;
}
