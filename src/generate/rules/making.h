/* making.h - rows for a whole schema, made up by rules, with valid keys.
 *
 * A value is a function of the seed, its column and its row's number. A foreign key picks a row of the parent and asks
 * for that row's key, so no table is kept, any order will do, and tables may refer to each other in a circle.
 * Describe the tables, prepare, and then ask for any rows of any column. All lives in the arena, on one thread.
 */
#pragma once

#include "connect/database/schema/schema.h"
#include "mask/cipher/aes.h"
#include "mask/meaning.h"
#include "mask/options.h"

typedef struct pst_making pst_making;
typedef struct pst_made_table pst_made_table;
typedef struct pst_made_column pst_made_column;
typedef struct pst_maker pst_maker;
typedef struct pst_unique_group pst_unique_group;

typedef PST_LIST(pst_made_column *) pst_made_columns;

/* Something that each row has one of: a value of a rule, or a row of a parent. */
typedef struct {
    uint64_t size; /* 0 when they cannot be counted */
    uint64_t salt;
    const pst_unique_group *group; /* NULL unless it is drawn together with others, so that no rows agree in all */
    uint64_t stride;               /* in the group's numbers */
    uint64_t group_size;           /* as much of size as the group uses */
} pst_dimension;

typedef struct {
    pst_made_table *child;
    pst_made_table *parent;
    pst_made_columns columns;
    pst_made_columns parent_columns;
    pst_dimension dimension;
} pst_made_link;

struct pst_made_column {
    pst_made_table *table;
    const pst_schema_column *shape;
    const pst_yaml *node; /* of its rule; NULL for the default one */
    int64_t largest;      /* of the whole numbers that the target has in it already; else 0 */

    /* Set by prepare. */
    pst_made_link *link; /* the one that gives it its values, or NULL */
    pst_made_column *parent;
    bool is_in_key;
    bool is_read_by_rule; /* of another column */
    bool must_be_unique;
    bool counts_within_parent;
    bool is_being_compiled;
    pst_maker *maker;
};

struct pst_made_table {
    const char *name;
    const pst_schema_table *shape;
    const pst_yaml *node; /* for messages */
    pst_made_columns columns;
    PST_LIST(pst_made_link *) links;
    uint64_t row_count;
    bool may_shrink;        /* nobody asked for that many, so it takes fewer where its keys run out */
    uint64_t existing_rows; /* in the target: the new ones go on from there */
    pst_made_link *per;     /* with this, the row count is drawn for each row of the parent */
    uint64_t least_children;
    uint64_t most_children;

    /* Set by prepare. */
    uint64_t *first_children; /* by row of the parent, and one more */
    bool is_being_counted;
    bool is_counted;
};

struct pst_making {
    pst_arena *arena;
    const pst_rules *rules;
    uint64_t seed;
    PST_LIST(pst_made_table *) tables;
    const char *scratch_folder;
    void *self;
    pst_status (*find_connection)(void *self, const pst_made_table *table, const char *name,
                                  const pst_connection **connection, pst_error *error);

    /* Set by prepare. */
    pst_aes *aes;
    const pst_meanings *meanings;
};

/* NULL when there is none. */
pst_made_column *pst_made_column_named(const pst_made_table *table, const char *name);
/* That of its shape, but a date for a timestamp with a zone, which is otherwise carried as text. */
pst_type pst_made_type(const pst_made_column *column);

/* Counts the rows and compiles the rules. It refuses what would break a type, a length, NOT NULL or a key. */
PST_MUST_USE pst_status pst_making_prepare(pst_making *making, pst_error *error);

/* Rows count from 0, and may come in any order. */
typedef struct {
    const uint64_t *rows;
    size_t count;
    pst_arena *arena; /* for the results */
} pst_wanted_rows;

/* Each value is text as a database reads it, or NULL. */
PST_MUST_USE pst_status pst_make_column(const pst_made_column *column, pst_wanted_rows wanted, const char ***values,
                                        pst_error *error);
/* The rule that the column has got, as a plan would write it. */
const char *pst_made_rule_text(const pst_made_column *column, pst_arena *arena);

/* So many different values for a column of no table, by the rule that its name suggests. NULL when there is no such
 * rule, or none that fits the type. The making needs no tables, and no preparing. */
const char **pst_make_by_name(pst_making *making, const char *name, pst_type type, size_t count);
