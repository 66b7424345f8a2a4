/* outline.h - what a statement does and which tables it names, as far as its text tells in any vendor's SQL.
 *
 * An outline lives in the arena and borrows the SQL. It cannot see into views, functions or triggers, so nothing that
 * must be safe may rest on it alone.
 */
#pragma once

#include "base/arena.h"
#include "base/text.h"

typedef enum {
    PST_EFFECT_READS,
    PST_EFFECT_CHANGES_ROWS,
    PST_EFFECT_DEFINES,  /* CREATE, DROP, ALTER or TRUNCATE of a table or a view */
    PST_EFFECT_CONTROLS, /* a transaction */
    PST_EFFECT_SETS_UP,  /* the connection, and nothing beyond it */
    PST_EFFECT_TENDS,    /* indexes, statistics and rights, which leaves the rows as they are */
    PST_EFFECT_UNKNOWN,
} pst_sql_effect;

typedef enum {
    PST_NAME_READ,
    PST_NAME_CHANGED,
    PST_NAME_EMPTIED,
    PST_NAME_CREATED,
    PST_NAME_TEMPORARY, /* created for as long as the connection lasts */
    PST_NAME_CALLED,    /* a function, or any other word before a parenthesis */
    PST_NAME_COLUMN,    /* OWNER.TABLE.COLUMN */
} pst_name_role;

typedef struct {
    pst_name_role role;
    pst_string text;
    pst_string last_two; /* the text without what stands before its last two parts */
    const char *catalog; /* these three are without quotes; the first two may be empty */
    const char *owner;
    const char *name;
    const char *alias; /* may be NULL */
    bool is_in_from;
} pst_outlined_name;

typedef struct {
    const char *sql;
    pst_sql_effect effect;
    const char *objection;             /* with PST_EFFECT_UNKNOWN: why, as a clause that starts with "it" */
    PST_LIST(pst_outlined_name) names; /* in the order of the text */
    bool truncates;
    bool has_database_link;
} pst_sql_outline;

pst_sql_outline pst_sql_outline_of(const char *sql, pst_arena *arena);

static inline bool pst_name_is_table(const pst_outlined_name *name)
{
    return name->role <= PST_NAME_TEMPORARY;
}

/* Whether the body of a routine has a statement or a call that may change something. */
bool pst_routine_may_write(const char *body);
