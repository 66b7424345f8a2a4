/* leftovers.h - temporary files and folders that a later process clears if their own is killed.
 *
 * The maker holds a lock on each, which the kernel gives up however the process ends. So one that can be locked has no
 * owner any more, and a live run's are never touched.
 */
#pragma once

#include "base/file.h"

/* A new, hidden file beside path, whose name is draft->path and lives in the arena. The caller renames or removes it,
 * and then closes it. *rivals is the number of live drafts of that path that came before it. */
PST_MUST_USE pst_status pst_make_draft(const char *path, pst_arena *arena, pst_file *draft, unsigned *rivals,
                                       pst_error *error);
/* The abandoned drafts of any file there. A process looks through a folder only once. */
void pst_clear_drafts(const char *folder);

/* A new folder in place, or in the system's folder for such when that is NULL. Its name starts with the prefix. It is
 * removed with all that is in it when the arena is freed. */
PST_MUST_USE pst_status pst_make_scratch_folder(const char *place, const char *prefix, pst_arena *arena,
                                                const char **folder, pst_error *error);
/* The abandoned scratch folders and files there. */
void pst_clear_scratch(const char *place);

/* A note stands for something temporary that cannot be locked itself. It is a new, empty file PREFIX-RANDOM.ENDING,
 * which the caller removes when that is gone, and then closes. */
PST_MUST_USE pst_status pst_make_note(const char *folder, const char *prefix, const char *ending, pst_arena *arena,
                                      pst_file *note, pst_error *error);
/* Returns whether what the note stands for is gone now. */
typedef bool pst_note_action(void *context, const pst_file *note, pst_arena *arena);
/* Acts on each of this user's abandoned notes with that ending, and removes it. */
void pst_clear_notes(const char *folder, const char *ending, pst_note_action *action, void *context);
