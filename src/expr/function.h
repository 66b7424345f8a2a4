/* function.h - how a function of the language is described, and what it can use while it is compiled.
 *
 * A function is one line in a table. The compiler converts the arguments as its signature asks, lets bind settle
 * whatever else depends on types or constants, and folds the call if it can. The kernel then runs once for each batch:
 * see call.h. An upper layer adds functions with a table of its own whose base is pst_standard_functions().
 */
#pragma once

#include "expr/call.h"
#include "value/number_text.h"

enum {
    PST_SEES_NULLS = 1 << 0, /* otherwise a NULL argument gives NULL, and the kernel does not see that row */
    PST_IS_LAZY = 1 << 1,    /* the kernel evaluates the arguments, and sets every NULL flag of the result */
    PST_VARIES = 1 << 2,     /* the same arguments need not give the same value */
    PST_IS_ORDERED = 1 << 3, /* keeps state from row to row */
    PST_HAS_EFFECTS = 1 << 4,
    PST_RAISES = 1 << 5, /* ERROR and ABORT */
    PST_AGGREGATES = 1 << 6,
    PST_TAKES_SECRETS = 1 << 7, /* a message must not show the arguments */
};

typedef struct {
    const pst_expr_host *host; /* NULL for a link */
    const pst_rules *rules;
    pst_arena *arena;
    const pst_syntax *syntax; /* what is being compiled, for messages; NULL for a link */
    pst_error *error;
} pst_compiler;

/* A signature has a word for each argument:
 *
 *     string, integer, double, date, binary   converted to that; an integer has 64 bits, and a fraction is rounded
 *     number                                  of any numeric type
 *     condition                               an integer, which is 0 for false
 *     bytes                                   binary, or else converted to a string
 *     any                                     left as it is
 *
 * A word may end in ? when the argument is optional, in =N when it defaults to the number N, or in * when any number
 * of them may follow. A reserved word, which takes no parentheses, has no signature. */
typedef struct {
    const char *name;
    const char *signature;
    pst_kind result;
    pst_kernel *kernel;
    /* Optional. May change any part of the call, or overwrite it with another expression. */
    pst_status (*bind)(pst_compiler *compiler, pst_expr *call);
    unsigned traits;
    int option; /* tells apart the functions that share a kernel */
} pst_function;

struct pst_function_table {
    const pst_function *const *families; /* ends with NULL; a family ends with a function that has no name */
    const pst_function_table *base;      /* searched next, or NULL */
};

/* NULL for an unknown name. */
const pst_function *pst_find_function(const pst_function_table *table, const char *name);

/* Sets the message, with a caret under what is being compiled, and yields status. */
#define pst_compile_fail(compiler, status, ...) (pst_compile_set_error((compiler), __VA_ARGS__), (status))
void pst_compile_set_error(const pst_compiler *compiler, const char *format, ...) PST_PRINTF(2, 3);
/* Says that PowerCenter's Designer would question this mixture of types. */
void pst_warn_of_conversion(const pst_compiler *compiler, pst_kind from, pst_kind to);

/* The kind in which fractions are computed: decimal with high precision on, otherwise double. */
pst_kind pst_fraction_kind(const pst_rules *rules);

pst_expr *pst_new_constant(pst_compiler *compiler, pst_kind kind, pst_value value);
pst_expr *pst_new_null(pst_compiler *compiler);
pst_expr *pst_new_column(pst_compiler *compiler, size_t column, pst_type type);
pst_expr *pst_copy_expr(pst_compiler *compiler, const pst_expr *expr);
/* A call of one argument that has no name in the language, such as a conversion. It needs pst_finish_call. */
pst_expr *pst_new_step(pst_compiler *compiler, pst_kernel *kernel, pst_type type, const pst_expr *argument);
void pst_add_argument(pst_compiler *compiler, pst_expr *call, const pst_expr *argument);
/* Works out what the call inherits from its arguments, and makes it a constant if it always gives one value. */
const pst_expr *pst_finish_call(pst_compiler *compiler, pst_expr *call);

/* Checks the number of the call's arguments, converts them, and adds those that have defaults. */
PST_MUST_USE pst_status pst_apply_signature(pst_compiler *compiler, const char *signature, pst_expr *call);
/* Converts *expr as that word of a signature does. */
PST_MUST_USE pst_status pst_coerce(pst_compiler *compiler, const char *word, const pst_expr **expr);
/* Brings values to one kind in which they can be compared. */
PST_MUST_USE pst_status pst_unify_compared(pst_compiler *compiler, const pst_expr **values, size_t count);
/* Brings the call's arguments from first on to one kind that holds any of them, and gives the call that type. */
PST_MUST_USE pst_status pst_unify_results(pst_compiler *compiler, pst_expr *call, size_t first);
/* Reads an argument that must be a constant whole number within limits. */
PST_MUST_USE pst_status pst_constant_integer(pst_compiler *compiler, const pst_expr *call, size_t index, int64_t least,
                                             int64_t most, int64_t *value);

/* Converts to a kind, with no limit on length or scale. */
PST_MUST_USE pst_status pst_convert(pst_compiler *compiler, pst_kind kind, const pst_expr **expr);
/* Converts as on entering a port: a string is also cut, and a decimal rounded. */
PST_MUST_USE pst_status pst_convert_for_port(pst_compiler *compiler, pst_type type, const pst_expr **expr);
/* NULL where there is no such conversion. One to an integer takes its pst_rounding from the call's option. */
pst_kernel *pst_conversion_kernel(pst_kind from, pst_kind to);
