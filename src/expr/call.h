/* call.h - a compiled expression, and what a function's kernel works with.
 *
 * A kernel is one loop over call->rows that reads call->operands and writes call->result. The NULL flags of the result
 * start out false. It must touch no other row, since the branches of an IIF share one result. Strings that it gives
 * are views of an operand, or lie in the memory of the batch.
 */
#pragma once

#include "expr/expr.h"

enum {
    PST_LONGEST_STRING = 104857600,
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    PST_LONGEST_RESULT = 10000, /* so that a fuzzer meets the limit, and not the end of its time or memory */
#else
    PST_LONGEST_RESULT = PST_LONGEST_STRING,
#endif
    PST_MOST_RESULT_BYTES = 4 * PST_LONGEST_RESULT,
};

typedef struct pst_call pst_call;
typedef void pst_kernel(pst_call *call);

typedef enum {
    PST_EXPR_CONSTANT,
    PST_EXPR_COLUMN,
    PST_EXPR_CALL,
} pst_expr_form;

struct pst_expr {
    pst_value value; /* of a constant */
    pst_expr_form form;
    pst_type type;   /* no value is longer than the precision of a string says */
    bool is_untyped; /* NULL, ERROR and ABORT take the type that their place asks for */
    size_t column;
    pst_parameter *parameter; /* of which the constant is the start value */

    const char *name; /* NULL for a step that the compiler added */
    pst_kernel *kernel;
    unsigned traits;
    int option;
    void *data; /* the kernel's own: read-only, unless the call is ordered */
    const pst_rules *rules;
    const pst_expr **arguments;
    size_t argument_count;
    size_t first_branch; /* unless 0, the value is that of one of the arguments from this one on */

    /* These hold for the whole tree. */
    bool is_ordered;
    bool can_abort;
    size_t effect_count;
};

/* A vector, or one value that stands for all rows. */
typedef struct {
    pst_vector vector;
    size_t row_mask; /* 0 for one value */
} pst_operand;

struct pst_call {
    const pst_expr *expr;
    pst_evaluation *evaluation;
    const pst_operand *operands;
    pst_selection rows;
    pst_vector result;
    char *room; /* for the bytes of results */
    size_t room_size;
};

static inline bool pst_is_null_at(pst_operand operand, size_t row)
{
    return operand.vector.nulls[row & operand.row_mask];
}

static inline int64_t pst_integer_at(pst_operand operand, size_t row)
{
    return operand.vector.integers[row & operand.row_mask];
}

static inline double pst_double_at(pst_operand operand, size_t row)
{
    return operand.vector.doubles[row & operand.row_mask];
}

static inline pst_decimal pst_decimal_at(pst_operand operand, size_t row)
{
    return operand.vector.decimals[row & operand.row_mask];
}

static inline pst_date pst_date_at(pst_operand operand, size_t row)
{
    return operand.vector.dates[row & operand.row_mask];
}

static inline pst_string pst_string_at(pst_operand operand, size_t row)
{
    return operand.vector.strings[row & operand.row_mask];
}

static inline pst_value pst_value_at(pst_operand operand, pst_kind kind, size_t row)
{
    return pst_vector_get(operand.vector, kind, row & operand.row_mask);
}

/* For a condition: neither 0 nor NULL. */
static inline bool pst_is_true_at(pst_operand operand, size_t row)
{
    return !pst_is_null_at(operand, row) && pst_integer_at(operand, row) != 0;
}

/* Neither value may be NULL. */
static inline bool pst_equal_at(pst_operand left, pst_operand right, pst_kind kind, size_t row)
{
    if (pst_kind_has_bytes(kind))
        return pst_string_equals(pst_string_at(left, row), pst_string_at(right, row));
    if (pst_kind_is_integer(kind))
        return pst_integer_at(left, row) == pst_integer_at(right, row);
    if (kind == PST_DOUBLE)
        return pst_double_at(left, row) == pst_double_at(right, row);
    return pst_value_compare(kind, pst_value_at(left, kind, row), pst_value_at(right, kind, row)) == 0;
}

/* For lazy kernels. Rows that fail leave *rows. What these take from the scratch arena lasts until the kernel ends. */
pst_operand pst_evaluate_operand(const pst_expr *expr, pst_evaluation *evaluation, pst_selection *rows);
void pst_evaluate_branch(const pst_expr *expr, pst_evaluation *evaluation, pst_selection *rows, pst_vector result);

/* Fails one row. The message starts with the function and the row's arguments. */
void pst_call_fail(const pst_call *call, size_t row, const char *format, ...) PST_PRINTF(3, 4) __attribute__((cold));
/* For a result past PST_LONGEST_RESULT characters or PST_MOST_RESULT_BYTES. */
void pst_call_fail_too_long(const pst_call *call, size_t row) __attribute__((cold));
/* Sets the row's double, or fails the row when the number is not finite. */
void pst_call_set_double(const pst_call *call, size_t row, double number);

void pst_call_grow_room(pst_call *call, size_t size);

/* Room for up to size bytes of the next result, which pst_call_commit then claims. */
static inline char *pst_call_reserve(pst_call *call, size_t size)
{
    if (size >= call->room_size)
        pst_call_grow_room(call, size);
    return call->room;
}

static inline void pst_call_commit(pst_call *call, size_t row, size_t length)
{
    call->result.strings[row] = (pst_string){call->room, length};
    call->room += length;
    call->room_size -= length;
}

/* Gives the row a copy of the bytes, or fails it when they are too many. */
void pst_call_set_bytes(pst_call *call, size_t row, const char *bytes, size_t length);
