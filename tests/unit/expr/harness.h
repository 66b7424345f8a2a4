/* harness.h - evaluates an expression over a small table that is written as text.
 *
 * A table is ports with their values: "qty integer = 1, NULL, 3; name string(5) = 'a', 'b', NULL". A name that starts
 * with $$ is a variable, whose one value is its start; one that starts with $$E_ has IsExprVar set, and one that starts
 * with $$P_ is a parameter. A port named ROW_TYPE marks the rows. Results are written in the same way, with ERROR or
 * ABORT for a row that failed; an expression that does not compile gives "refused: " and the message.
 */
#pragma once

#include "expr/aggregate.h"

enum {
    HARNESS_MOST_PORTS = 16
};

typedef struct {
    const char *name;
    pst_type type;
    pst_parameter parameter;
} harness_port;

typedef struct {
    pst_arena arena;
    pst_rules rules;
    pst_expr_host host;
    harness_port ports[HARNESS_MOST_PORTS];
    pst_vector columns[HARNESS_MOST_PORTS];
    size_t port_count;
    size_t row_count;
    const int64_t *row_types;
    const char *target; /* the type of the port that takes the result, or NULL */
    bool is_link;       /* the expression is a port that is linked to the target */
    const pst_callable *callable;
    const pst_aggregate_call *aggregate;
    size_t aggregate_count;
    pst_row_errors errors;
    pst_text_list warnings;
} harness;

/* Settings are words: ascii, exact, nulls-high, nulls-low, nulls-zero, pre85, utf16, into:TYPE, link:TYPE. The clock
 * stands at 2024-03-10 14:30:45.123456789. */
harness *harness_new(const char *settings, const char *table);
void harness_free(harness *self);

pst_status harness_compile(harness *self, const char *text, const pst_expr **expr, pst_error *error);
/* The results, joined by commas. Rows go in batch_size at a time; an aggregate takes them as one group. */
const char *harness_run(harness *self, const char *text, size_t batch_size);
const char *harness_show(harness *self, pst_kind kind, pst_value value);
