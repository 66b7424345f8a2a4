/* shell.h - a job's shell commands.
 *
 * Each runs in a shell and a process group of its own, and the whole group is killed if this process dies meanwhile.
 */
#pragma once

#include "base/file.h"

#include <spawn.h>
#include <stdatomic.h>

/* Borrows all that it points to. */
typedef struct {
    const char *text;
    const char *shell;
    const char *folder;    /* where it starts */
    pst_text_list secrets; /* parts of the text that no message may repeat */
} pst_command;

/* Any of these may be NULL. */
typedef struct {
    const pst_file *input;  /* otherwise it reads nothing */
    const pst_file *output; /* otherwise that joins its messages */
    const atomic_bool *stop_requested;
} pst_command_ties;

typedef struct {
    int wait_status;
    const char *messages; /* the end of what it printed, without its secrets */
} pst_command_end;

/* Fails unless the command exits with 0. *end is filled either way, from the arena. */
PST_MUST_USE pst_status pst_command_run(const pst_command *command, pst_command_ties ties, pst_arena *arena,
                                        pst_command_end *end, pst_error *error);
/* For any child: no signal blocked or ignored, and a process group of its own. The caller destroys them. */
void pst_set_spawn_attributes(posix_spawnattr_t *attributes);
/* The text with stars for its secrets. */
const char *pst_command_shown(const pst_command *command, pst_arena *arena);
/* Such as "exited with status 3". */
const char *pst_describe_wait_status(int wait_status, pst_arena *arena);
