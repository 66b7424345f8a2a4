/* misfits.h - rows that load although they do not have the shape that the definition gives them.
 *
 * They are counted as chunks go by, on any thread and in any order, and reported in one warning for each kind.
 */
#pragma once

#include "connect/flat_file/framer.h"

typedef enum {
    PST_MISFIT_SHAPE, /* another number of fields, or another width */
    PST_MISFIT_EMPTY_LINE,
    PST_MISFIT_OPEN_QUOTE,
    PST_MISFIT_LONE_RETURN, /* a whole file on one line, with CRs in it */
    PST_MISFIT_LEFT_OUT,    /* with strict rows: one whose fields are all empty */
    PST_MISFIT_KINDS,
} pst_misfit_kind;

typedef struct {
    uint64_t count;
    const pst_input_file *file; /* this and the rest tell of the first one */
    uint64_t line;
    size_t size; /* its fields, or its bytes */
    const char *likely_delimiter;
    bool has_quote;
} pst_misfit;

typedef struct {
    pthread_mutex_t lock;
    atomic_uint_fast64_t rows;
    pst_misfit kinds[PST_MISFIT_KINDS];
} pst_misfits;

#define PST_NO_MISFITS ((pst_misfits){.lock = PTHREAD_MUTEX_INITIALIZER})

/* Looks at the frame's records from first on. */
void pst_misfits_count(pst_misfits *misfits, const pst_file_layout *layout, const pst_file_frame *frame, size_t first);
void pst_misfits_add(pst_misfits *misfits, pst_misfit_kind kind, const pst_file_frame *frame,
                     const pst_file_record *record);
/* From a task of a cluster to the driver, which keeps what it needs in the arena. */
void pst_misfits_pack(const pst_misfits *misfits, pst_buffer *buffer);
void pst_misfits_merge(pst_misfits *misfits, pst_packed packed, pst_arena *arena);
void pst_misfits_report(const pst_misfits *misfits, const pst_file_layout *layout, const char *instance, pst_run *run);

/* The usual delimiter that would give the line more fields than it has now, as DELIMITERS spells it, or NULL. */
const char *pst_likely_delimiter(const pst_file_dialect *dialect, pst_string line, size_t field_count);
