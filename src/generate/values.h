/* values.h - made-up values that fit a column, and that pass joins, conditions and formats.
 *
 * Every row has a key from 1 to PST_KEY_COUNT, and a plain value is that key: as a number, as a digit or as a day. So
 * any two columns join, whatever their types, and rows are in order by any of them. Wishes put other values in its
 * place. A column without wishes gets what the rules of generation give for its name, if they have one, in the order of
 * the keys. All goes by a column's name, so that the columns of one name agree in all tables, and lives in the arena.
 */
#pragma once

#include "value/vector.h"

enum {
    PST_KEY_COUNT = 9,
    PST_LOOKED_UP_KEY_COUNT = 6, /* a lookup must also miss */
    PST_ROWS_FOR_A_KEY = 2,      /* in a source, so that groups have several rows */
    PST_SOURCE_ROW_COUNT = PST_KEY_COUNT * PST_ROWS_FOR_A_KEY,
    PST_MADE_UP_YEAR = 2024,
    PST_MADE_UP_MONTH = 6,
};

typedef enum {
    PST_WISH_LITERAL, /* in some rows */
    PST_WISH_DATE,    /* in all rows: text is its format */
    PST_WISH_NULL,
} pst_wish_kind;

typedef struct {
    pst_wish_kind kind;
    const char *text;
    bool is_part; /* it is for a part of the value, which starts at offset */
    size_t offset;
    size_t skipped; /* of the written date, only length characters after these are meant; all when length is 0 */
    size_t length;
} pst_wish;

typedef struct pst_domain pst_domain;

typedef struct {
    pst_arena *arena;
    uint64_t seed;
    PST_LIST(pst_domain *) domains;
    struct pst_making *making; /* NULL at first */
} pst_generator;

void pst_wish_for(pst_generator *generator, const char *column, pst_wish wish);
/* The two columns are compared with each other, so they get the same values, which differ from key to key. */
void pst_wish_alike(pst_generator *generator, const char *left, const char *right);
bool pst_is_wished_as_date(pst_generator *generator, const char *column);

typedef struct {
    const char *name;
    pst_type type;
    bool is_not_null;
} pst_made_up_column;

typedef struct {
    size_t key;
    bool is_repeat; /* a further row of its key */
} pst_made_up_row;

size_t pst_made_up_row_count(bool is_source);
pst_made_up_row pst_made_up_row_at(bool is_source, size_t position);

/* In ASCII or UTF-8, or NULL for NULL. A date is written in date_format, which may be NULL for ISO's. */
const char *pst_make_up(pst_generator *generator, const pst_made_up_column *column, pst_made_up_row row,
                        const char *date_format);
