/* store.h - what must outlast a run: sequence values, variables and runs (runs.h), in one SQLite file with a version.
 *
 * Several processes may use the file at once. A store belongs to one thread at a time.
 */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct pst_store pst_store;

/* Makes the file and its folder when they are missing. Refuses a file that is damaged, foreign or of a later version.
 */
PST_MUST_USE pst_status pst_store_open(const char *path, pst_store **store, pst_error *error);
void pst_store_close(pst_store *store); /* accepts NULL; rolls back what was not committed */
/* Takes the sequences and variables of another state file, which it only reads, and which need not exist. Values that
 * were changed here since an earlier seeding stay. */
PST_MUST_USE pst_status pst_store_seed(pst_store *store, const char *real_path, pst_error *error);

/* Changes between these two calls are stored together or not at all. Others are stored at once. */
PST_MUST_USE pst_status pst_store_begin(pst_store *store, pst_error *error);
PST_MUST_USE pst_status pst_store_commit(pst_store *store, pst_error *error);
void pst_store_roll_back(pst_store *store);

/* A promise says that a file with this checksum belongs to the changes that it was committed with. All three calls are
 * for use between begin and commit. */
PST_MUST_USE pst_status pst_store_promise_file(pst_store *store, const char *path, uint64_t checksum, pst_error *error);
PST_MUST_USE pst_status pst_store_is_promised(pst_store *store, const char *path, uint64_t checksum, bool *is_promised,
                                              pst_error *error);
PST_MUST_USE pst_status pst_store_forget_promise(pst_store *store, const char *path, pst_error *error);

typedef struct {
    const char *folder;
    const char *mapping; /* empty for a reusable sequence */
    const char *name;
} pst_sequence_key;

typedef struct {
    int64_t next;
    bool is_exhausted; /* its End Value has been issued */
} pst_sequence_position;

/* Keeps other processes from using the sequence until the store is closed, or the process ends. Waits for one that
 * has it. Take sequences in the order of their keys. */
PST_MUST_USE pst_status pst_store_lock_sequence(pst_store *store, pst_sequence_key key, pst_error *error);
/* Leaves *position alone when the store has no value yet. */
PST_MUST_USE pst_status pst_store_get_sequence(pst_store *store, pst_sequence_key key, pst_sequence_position *position,
                                               bool *is_stored, pst_error *error);
PST_MUST_USE pst_status pst_store_set_sequence(pst_store *store, pst_sequence_key key, pst_sequence_position position,
                                               pst_error *error);

typedef struct {
    const char *folder;
    const char *workflow; /* empty outside a workflow */
    const char *task;
    const char *name;
} pst_variable_key;

/* *value is in the arena, or NULL when none is stored. */
PST_MUST_USE pst_status pst_store_get_variable(pst_store *store, pst_variable_key key, pst_arena *arena,
                                               const char **value, pst_error *error);
PST_MUST_USE pst_status pst_store_set_variable(pst_store *store, pst_variable_key key, const char *value,
                                               pst_error *error);
