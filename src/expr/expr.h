/* expr.h - the transformation language: parse, compile, evaluate.
 *
 * Parsing needs no types, so a planner can learn which ports an expression reads before it decides what to compute.
 * Compiling settles types, formats and patterns. Evaluation runs over the selected rows of a batch, a column at a
 * time. Syntax and compiled expressions live in the arena that they were given. Threads may share a compiled
 * expression unless it is ordered: that one holds state, and must see one batch at a time, in row order.
 * Compiling may register cleanups with its arena, which then cannot be rewound.
 */
#pragma once

#include "expr/user_function.h"
#include "value/row_error.h"
#include "value/rules.h"
#include "value/vector.h"

typedef struct pst_syntax pst_syntax;
typedef struct pst_expr pst_expr;
typedef struct pst_function_table pst_function_table;
typedef struct pst_aggregate_call pst_aggregate_call;

/* What one thread needs to evaluate expressions over one batch. */
typedef struct {
    pst_arena *memory;  /* lasts as long as the batch: results, string bytes and messages */
    pst_arena *scratch; /* for intermediate vectors; evaluation leaves it as it found it */
    size_t row_count;   /* of the batch, so the size of every vector */
    const pst_vector *columns;
    const int64_t *row_types; /* a pst_row_type for each row, or NULL when all are inserts */
    pst_row_errors *errors;   /* grows in memory */
    void *host;               /* for the host's own callables */
} pst_evaluation;

typedef enum {
    PST_AGGREGATION_MAX,
    PST_AGGREGATION_MIN,
    PST_AGGREGATION_COUNT,
} pst_aggregation;

/* A $$ parameter or variable, or a built-in such as $PMFolderName. The host owns it and keeps its address. */
typedef struct {
    const char *name; /* with its dollar signs */
    pst_type type;
    pst_value start;
    const char *text;   /* the start value as it is pasted into string literals and into expression text */
    bool is_expression; /* IsExprVar: text is pasted in before parsing */
    bool is_variable;   /* the SET...VARIABLE functions may change current */
    pst_aggregation aggregation;
    pst_value current;
    char *current_bytes; /* for a string variable: room for four bytes for each character of its precision */
} pst_parameter;

/* Something outside the language that an expression calls, such as an unconnected Lookup. */
typedef struct pst_callable pst_callable;
struct pst_callable {
    size_t argument_count;
    const pst_type *argument_types; /* arguments are converted to these, as they are on entering a port */
    pst_type result_type;
    bool has_effects; /* it must be called once for each row, in row order */
    void *self;
    /* Fills result for the rows. For a row that fails it adds to evaluation->errors instead, in row order. */
    void (*call)(void *self, pst_evaluation *evaluation, const pst_vector *arguments, pst_selection rows,
                 pst_vector result);
    /* Set, with self alone, where arguments can be outputs. It gives the callable for one place in an expression, and
     * says which arguments that one takes. names has the name of each argument that is only a name, and NULL for the
     * others. */
    pst_status (*fit)(void *self, void *host, const pst_text_list *names, bool *is_evaluated,
                      const pst_callable **fitted, pst_error *error);
};

/* The world around an expression. A NULL callback means that there is nothing of that sort here. */
typedef struct pst_expr_host pst_expr_host;
struct pst_expr_host {
    const pst_rules *rules; /* compiled expressions borrow it */
    const pst_function_table *functions;
    void *self;
    /* Sets the column that holds the port, or fails with the reason why the name cannot be read. */
    pst_status (*find_port)(void *self, const char *name, size_t *column, pst_type *type, pst_error *error);
    pst_parameter *(*find_parameter)(void *self, const char *name); /* NULL for an unknown name */
    /* qualifier is LKP, SP and so on, in upper case and without its colon. */
    pst_status (*find_callable)(void *self, const char *qualifier, const char *name, const pst_callable **callable,
                                pst_error *error);
    /* caller is the user-defined function that makes the call, or NULL. */
    pst_status (*find_user_function)(void *self, const pst_user_function *caller, const char *name,
                                     const pst_user_function **function, pst_error *error);
    /* For the LOOKUP function. columns are TABLE.COLUMN: the result, then one for each value that it is given. */
    pst_status (*find_table_lookup)(void *self, const pst_text_list *columns, const pst_callable **callable,
                                    pst_error *error);
    /* Where aggregates are allowed: their arguments compile in argument_host, and add_aggregate takes each call and
     * returns the column in which its result will stand. */
    const pst_expr_host *argument_host;
    size_t (*add_aggregate)(void *self, const pst_aggregate_call *call);
    /* warn(warn_self, ...) may be called while compiling, and from any thread while evaluating. */
    void (*warn)(void *warn_self, const char *message);
    void *warn_self;
};

/* Every function of PowerCenter's language. */
const pst_function_table *pst_standard_functions(void);

/* Uses only the host's functions, find_parameter and find_user_function. Parse and compile errors
 * end with the faulty line and a caret under the fault. */
PST_MUST_USE pst_status pst_expr_parse(const char *text, const pst_expr_host *host, pst_arena *arena,
                                       const pst_syntax **syntax, pst_error *error);
/* True when the text holds nothing but white space and comments. */
bool pst_expr_text_is_empty(const char *text);
/* Adds the name of each port that the expression reads; a name may come more than once. */
void pst_syntax_list_ports(const pst_syntax *syntax, pst_arena *arena, pst_text_list *names);
/* Whether it does more than give a value: ABORT, ERROR, the SET...VARIABLE functions, a procedure. */
bool pst_syntax_has_effects(const pst_syntax *syntax);
/* 0 without aggregate functions, 1 for SUM(x), 2 for MAX(SUM(x)). */
size_t pst_syntax_aggregate_depth(const pst_syntax *syntax);

PST_MUST_USE pst_status pst_expr_compile(const pst_syntax *syntax, const pst_expr_host *host, pst_arena *arena,
                                         const pst_expr **expr, pst_error *error);
/* Compiles, and converts the result as on entering a port of that type. */
PST_MUST_USE pst_status pst_expr_compile_as(const pst_syntax *syntax, pst_type type, const pst_expr_host *host,
                                            pst_arena *arena, const pst_expr **expr, pst_error *error);
/* Compiles a condition for pst_expr_select. A string is read as a number, with a warning: real jobs keep flags so. */
PST_MUST_USE pst_status pst_expr_compile_condition(const pst_syntax *syntax, const pst_expr_host *host,
                                                   pst_arena *arena, const pst_expr **expr, pst_error *error);
/* The conversion that a link makes from a column to a port. *expr is NULL where values pass unchanged. */
PST_MUST_USE pst_status pst_expr_link(size_t column, pst_type from, pst_type to, const pst_rules *rules,
                                      pst_arena *arena, const pst_expr **expr, pst_error *error);

pst_type pst_expr_type(const pst_expr *expr);
/* Whether a row's result depends on earlier rows, or changes something: CUME, seeded RAND, SETVARIABLE and such. */
bool pst_expr_is_ordered(const pst_expr *expr);

/* Gives a value for each of *rows; the vector is in evaluation->memory, or is one of the batch's own columns. A row
 * that fails gets one entry in evaluation->errors, not always in row order, and leaves *rows. */
pst_vector pst_expr_evaluate(const pst_expr *expr, pst_evaluation *evaluation, pst_selection *rows);
/* The same, into a vector of the caller's, which must not be a column that the expression reads. It takes no memory
 * of the size of a vector from evaluation->memory, so it can be called for one row after another. */
void pst_expr_evaluate_into(const pst_expr *expr, pst_evaluation *evaluation, pst_selection *rows, pst_vector result);
/* Returns those of *rows for which a condition is neither 0 nor NULL. Rows that fail leave *rows, as above. */
pst_selection pst_expr_select(const pst_expr *condition, pst_evaluation *evaluation, pst_selection *rows);

/* Reads the text of a parameter file or of a declaration as a value of the type; a string is cut to its precision.
 * Fails with PST_INVALID when the text is no such number or date. */
PST_MUST_USE pst_status pst_parameter_value_read(const char *text, pst_type type, const pst_rules *rules,
                                                 pst_arena *arena, pst_value *value, pst_error *error);
/* The text that pst_parameter_value_read turns back into the same value. */
const char *pst_parameter_value_write(pst_value value, pst_type type, pst_arena *arena);
