/* diff.h - compares the rows of two files or tables, in order or by key, in bounded memory.
 *
 * Whatever differs between the inputs is either counted as a difference or listed as overlooked. The request only
 * borrows, and the result lives in the arena. No text in it, and no message, repeats a URL.
 */
#pragma once

#include "session/job.h"

enum {
    PST_DIFF_A,
    PST_DIFF_B,
    PST_DIFF_SIDES,
};

typedef enum {
    PST_HEADER_UNKNOWN,
    PST_HEADER_PRESENT,
    PST_HEADER_ABSENT,
} pst_diff_header;

/* Every text but place may be NULL. */
typedef struct {
    const char *place; /* a path, a URL or the name of a connection */
    const char *table;
    const char *delimiter;
    const char *quote; /* double, single or none */
    const char *code_page;
    const char *widths; /* of a fixed-width file's fields, between commas */
    pst_diff_header header;
    const pst_connection *hdfs; /* found by the comparison, for a place on HDFS */
} pst_diff_input;

typedef struct {
    pst_diff_input inputs[PST_DIFF_SIDES];
    pst_text_list keys; /* these two hold names, or positions from 1 */
    pst_text_list ignored;
    const char *tolerance; /* may be NULL */
    bool trims;
    bool is_strict;
    size_t most_examples;
    const pst_options *options;
} pst_diff_request;

#define PST_NO_FIELD SIZE_MAX

typedef struct {
    const char *name;
    size_t fields[PST_DIFF_SIDES]; /* PST_NO_FIELD on a side that lacks the column */
    bool is_ignored;
    uint64_t differences;
} pst_diff_column;

/* A value that differs, or without a column, a row that only one side has. */
typedef struct {
    const char *column;
    const char *key;                    /* NULL when rows are paired in order */
    uint64_t lines[PST_DIFF_SIDES];     /* 0 on a side that lacks the row */
    const char *values[PST_DIFF_SIDES]; /* UTF-8, or NULL for NULL */
    bool lacks_field[PST_DIFF_SIDES];
} pst_diff_example;

typedef struct {
    bool is_equal;
    const char *names[PST_DIFF_SIDES];
    uint64_t rows[PST_DIFF_SIDES];
    uint64_t unpaired_rows[PST_DIFF_SIDES];
    uint64_t repeated_keys[PST_DIFF_SIDES];
    uint64_t equal_rows;
    uint64_t changed_rows;
    PST_LIST(pst_diff_column) columns;
    PST_LIST(pst_diff_example) examples;
    pst_text_list notes; /* on how the inputs were read */
    pst_text_list overlooked;
} pst_diff_result;

PST_MUST_USE pst_status pst_diff(const pst_diff_request *request, pst_arena *arena, pst_diff_result *result,
                                 pst_error *error);

/* The pieces between commas, without the blanks around them. */
void pst_diff_add_names(const char *text, pst_arena *arena, pst_text_list *names);
