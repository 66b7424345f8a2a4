/* technique.h - what a masking technique provides, and what it may use.
 *
 * A mask is one rule compiled for one column. The code around a technique deals with NULL, with the expressions before
 * and after it and with the values that it finds unfit, so the technique sees only values, a column at a time.
 */
#pragma once

#include "mask/cipher/scramble.h"
#include "mask/masker.h"
#include "mask/options.h"

typedef struct pst_mask pst_mask;
typedef struct pst_mask_call pst_mask_call;

#define PST_TAKES_INTEGERS (1U << PST_SMALLINT | 1U << PST_INTEGER | 1U << PST_BIGINT)
#define PST_TAKES_NUMBERS (PST_TAKES_INTEGERS | 1U << PST_DOUBLE | 1U << PST_DECIMAL)
#define PST_TAKES_TEXT (1U << PST_STRING)
#define PST_TAKES_PLAIN_VALUES (PST_TAKES_NUMBERS | 1U << PST_DATE | PST_TAKES_TEXT)
#define PST_TAKES_ANYTHING (PST_TAKES_PLAIN_VALUES | 1U << PST_BINARY)

#define PST_HOLDING(content) (1U << (content))
#define PST_HOLDING_ANYTHING (~0U)

typedef enum {
    PST_NEVER_UNIQUE,
    PST_UNIQUE_ON_REQUEST, /* with "unique: true" */
    PST_ALWAYS_UNIQUE,
} pst_uniqueness;

typedef struct {
    pst_rule_form form;
    unsigned kinds;
    unsigned contents; /* what a string port may hold beside plain text */
    pst_uniqueness uniqueness;
    bool varies_by_row;     /* by default: it is not repeatable */
    bool is_wrapper;        /* it is given NULL and blank values too, and decides itself */
    bool fails_when_unfit;  /* by default, where scrambling would defeat its purpose */
    const char *dictionary; /* the built-in one, for a rule that is named after it */

    /* All but apply are optional. compile refuses what cannot fit the column. */
    pst_status (*compile)(pst_mask *mask, pst_error *error);
    pst_status (*open)(pst_mask *mask, const pst_mask_environment *environment, pst_error *error);
    bool (*accepts)(pst_string text);
    void (*observe)(pst_mask_call *call);
    void (*seal)(pst_mask *mask);
    void (*apply)(pst_mask_call *call);
    void (*close)(pst_mask *mask);
} pst_technique;

extern const pst_rule_language pst_mask_language;

static inline const pst_technique *pst_technique_of(const pst_rule *rule)
{
    return (const pst_technique *)rule->form;
}

typedef enum {
    PST_KEEP_IT,
    PST_MASK_IT,
    PST_SCRAMBLE_IT,
    PST_USE_DEFAULT,
    PST_USE_NULL,
    PST_SKIP_ROW,
    PST_FAIL_SESSION,
} pst_mask_policy;

/* What the masks of a column must fit. */
typedef struct {
    pst_type type; /* a string's precision is the length that all the columns of its cascade have */
    pst_mask_content content;
    bool is_unique;
    bool is_not_null;
} pst_mask_target;

struct pst_mask {
    const pst_technique *technique;
    const pst_rule *rule;
    pst_masker *masker;
    pst_arena *arena;
    const pst_rules *rules;
    const pst_mask *whole; /* NULL unless it is nested */
    size_t column;
    pst_mask_target target;
    bool is_repeatable;
    bool trims;
    pst_mask_policy on_null;
    pst_mask_policy on_unfit;
    pst_value default_value;
    const pst_expr *before;
    const pst_expr *after;
    PST_LIST(size_t) row_key;
    pst_aes_key key;
    void *self;
};

/* For compile. */

PST_MUST_USE pst_status pst_mask_compile_part(pst_mask *whole, const pst_rule *rule, pst_mask_target target,
                                              pst_mask **part, pst_error *error);
/* *expr is NULL where the option is not given. A condition sees real values; any other expression, masked ones. */
PST_MUST_USE pst_status pst_mask_compile_expression(pst_mask *mask, const pst_rule *rule, const char *option,
                                                    const pst_expr **expr, pst_error *error);
/* A place in pst_mask_batch's columns. */
typedef struct {
    size_t slot;
    pst_type type;
    const pst_mask *mask; /* of a masked column */
    bool is_unknown;      /* the rule is only being fitted to its own column */
} pst_mask_source;

PST_MUST_USE pst_status pst_mask_find_column(pst_mask *mask, const char *name, bool is_masked, pst_mask_source *source,
                                             pst_error *error);
/* Gives a slot to a name that the later expressions of this column may read. */
size_t pst_mask_add_variable(pst_mask *mask, const char *name);
PST_MUST_USE pst_status pst_mask_find_connection(pst_mask *mask, const char *name, const pst_connection **connection,
                                                 pst_error *error);
void pst_mask_require_order(pst_mask *mask);
const pst_scrambler *pst_mask_standard_scrambler(const pst_mask *mask);
/* Fails unless the column takes this many characters. */
PST_MUST_USE pst_status pst_mask_require_length(const pst_mask *mask, size_t length, pst_error *error);
/* For an option that takes uniqueness away; what names it. */
PST_MUST_USE pst_status pst_mask_refuse_if_unique(const pst_mask *mask, const char *what, pst_error *error);

/* For apply. */

typedef struct {
    pst_evaluation evaluation; /* its columns are the ones below */
    pst_vector *columns;       /* by slot */
    const uint32_t **picks;    /* by column: the dictionary row that each row got, or NULL */
    const int64_t *row_numbers;
    bool *has_failed;
    size_t failure_count;
} pst_mask_batch;

struct pst_mask_call {
    const pst_mask *mask;
    pst_mask_batch *batch;
    pst_cipher_work work;
    pst_vector in;
    pst_vector out; /* its rows start as not NULL */
    pst_selection rows;
    bool *is_unfit; /* by row */
    bool has_unfit;
};

static inline void pst_mask_reject(pst_mask_call *call, size_t row)
{
    call->is_unfit[row] = true;
    call->has_unfit = true;
}

/* Runs a whole mask, with its policies. */
pst_vector pst_mask_apply(const pst_mask *mask, pst_mask_batch *batch, pst_vector in, pst_selection rows);
void pst_mask_observe(const pst_mask *mask, pst_mask_batch *batch, pst_vector in, pst_selection rows);
/* With value standing for in. A row for which it fails is rejected and leaves *rows. */
pst_vector pst_mask_evaluate(pst_mask_call *call, const pst_expr *expr, pst_vector in, pst_selection *rows);
pst_selection pst_mask_select(pst_mask_call *call, const pst_expr *condition, pst_selection *rows);
/* Ends the session at the row. The message must hold no value. */
void pst_mask_abort(pst_mask_call *call, size_t row, const char *message);

/* Secret random bits for each of the call's rows, by position among them, in the scratch arena. They depend on the
 * value, whatever its type, and unless the mask is repeatable also on which row it is. */
pst_block *pst_mask_draw(pst_mask_call *call, bool ignores_case);
/* The same, in place, from digests of the caller's. */
void pst_mask_draw_from(pst_mask_call *call, pst_block *digests);
