/* subset.h - which rows a plan takes.
 *
 * With F for the rows that the entities' criteria find, up for adding parents, down for adding children over major
 * relations, and * for repeating until nothing is added, referential integrity is up*(down*(F)) and transactional
 * integrity is (up + down)*(F). A group's tables are taken whole, with their parents. The source does each step as a
 * join, and only the identities of rows are kept here. The source needs no right but to read.
 */
#pragma once

#include "testdata/subset/rows.h"

typedef struct {
    pst_test_table *table;
    const pst_yaml *node;
    const char *where; /* may be empty */
    pst_row_choice choice;
    bool is_transactional;
    bool is_group;
} pst_criterion;

typedef PST_LIST(pst_criterion) pst_criteria;

/* Empty when the plan has no subset. It may make relations minor. */
PST_MUST_USE pst_status pst_read_criteria(pst_test_plan *plan, pst_criteria *criteria, pst_error *error);
/* Gives every table its set of rows. Files must be in the scratch database. */
PST_MUST_USE pst_status pst_choose_rows(pst_test_plan *plan, const pst_criteria *criteria, pst_error *error);
PST_MUST_USE pst_status pst_count_rows(const pst_test_plan *plan, const pst_test_table *table, uint64_t *count,
                                       pst_error *error);

/* With c for the child and p for the parent. */
const char *pst_relation_condition(const pst_relation *relation, pst_arena *arena);
/* The order in which a share of the table's rows is taken. */
const char *pst_choice_order(const pst_test_table *table, pst_arena *arena);
/* For a job that runs later: a condition with which the source itself finds the table's rows. */
PST_MUST_USE pst_status pst_lasting_condition(const pst_test_plan *plan, const pst_criteria *criteria,
                                              const pst_test_table *table, const char **condition, pst_error *error);
