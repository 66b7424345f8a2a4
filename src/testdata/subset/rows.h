/* rows.h - a set of a table's rows, by what identifies them in the source, and the SQL that finds them again.
 *
 * A row goes by its ctid, rowid or ROWID, else by its key, else by all its values that can be compared: rows that agree
 * in those have the same parents and children. A set lives in the plan's arena, and keeps the order of arrival.
 */
#pragma once

#include "testdata/test_plan.h"

typedef enum {
    PST_BY_CTID,
    PST_BY_PARTITION_AND_CTID,
    PST_BY_ROWID,
    PST_BY_VALUES,
} pst_row_identity;

struct pst_row_set {
    pst_arena *arena;
    pst_place *place; /* the database that has the rows; for a file, the scratch one */
    pst_row_identity identity;
    pst_text_list columns; /* as SQL */
    PST_LIST(bool) needs_quotes;
    bool is_exact; /* each member is one row */

    pst_text_list members;
    uint32_t *slots; /* a member's position plus one, or 0 */
    size_t slot_count;
    bool is_whole;
    size_t followed_down; /* how many of the members have brought their children, and their parents */
    size_t followed_up;
};

pst_row_set *pst_row_set_new(const pst_test_plan *plan, const pst_test_table *table, pst_place *place);
/* What to select for pst_row_set_read, from the table under this alias, which may be empty. */
const char *pst_row_set_select_list(const pst_row_set *set, const char *alias, pst_arena *arena);

typedef struct {
    uint64_t share; /* of PST_WHOLE_SHARE, evenly spread and with the first row */
    uint64_t every;
    uint64_t limit; /* 0 for none */
} pst_row_choice;

#define PST_WHOLE_SHARE UINT64_C(100000000)
#define PST_EVERY_ROW ((pst_row_choice){PST_WHOLE_SHARE, 1, 0})

/* Adds the rows of a query. */
PST_MUST_USE pst_status pst_row_set_read(pst_row_set *set, const char *sql, pst_row_choice choice, pst_error *error);
/* The condition for so many members from the first. It holds their identities, so it must reach no log. */
const char *pst_row_set_condition(const pst_row_set *set, size_t first, size_t count, const char *alias,
                                  pst_arena *arena);
/* The most members that one step of a search should name. */
size_t pst_row_set_step(const pst_row_set *set);
