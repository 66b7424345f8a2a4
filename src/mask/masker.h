/* masker.h - the rules of one table, compiled, and applied to one batch after another.
 *
 * Order: new, open; if it needs the whole column, observe each batch in order and seal; apply; close. It lives in its
 * arena. Threads may apply it at once, unless it is ordered: then it must see the batches one at a time, in order.
 */
#pragma once

#include "base/budget.h"
#include "expr/expr.h"
#include "mask/rule.h"

typedef struct pst_masker pst_masker;

typedef struct {
    const pst_mask_column *columns; /* only name, type, rule and is_by_mapplet are read */
    size_t column_count;
    const pst_rules *rules;
    void *self;
    /* *connection may be left NULL for a masker that will not be opened. */
    pst_status (*find_connection)(void *self, const char *name, const pst_connection **connection, pst_error *error);
} pst_masker_spec;

/* Borrows what the spec points to. Touches no data, and needs no secret. */
PST_MUST_USE pst_status pst_masker_new(const pst_masker_spec *spec, pst_arena *arena, pst_masker **masker,
                                       pst_error *error);
/* Whether it needs the column: to mask it, or to mask another. */
bool pst_masker_reads(const pst_masker *masker, size_t column);
bool pst_masker_is_ordered(const pst_masker *masker);
bool pst_masker_needs_whole_column(const pst_masker *masker);

typedef struct {
    const char *secret;
    pst_budget *budget; /* a share, for what it must keep of the rows; NULL where it will see none */
    const char *scratch_folder;
} pst_mask_environment;

/* Fails as pst_mask_require_secret does. */
PST_MUST_USE pst_status pst_mask_secret(const char **secret, pst_error *error);
/* Derives the keys and reads the dictionaries. */
PST_MUST_USE pst_status pst_masker_open(pst_masker *masker, const pst_mask_environment *environment, pst_error *error);

/* evaluation.columns has a vector for each column of the spec that it reads. */
typedef struct {
    pst_evaluation evaluation;
    const int64_t *row_numbers; /* tell the rows apart where the table has no key */
    pst_selection rows;
} pst_masker_input;

void pst_masker_observe(pst_masker *masker, const pst_masker_input *input);
void pst_masker_seal(pst_masker *masker);
/* Sets out[i] for each column that has a rule, and returns the rows that are left: any other has got an error. */
pst_selection pst_masker_apply(pst_masker *masker, const pst_masker_input *input, pst_vector *out);
/* Accepts a masker that was never opened. */
void pst_masker_close(pst_masker *masker);
