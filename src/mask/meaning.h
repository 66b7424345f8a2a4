/* meaning.h - what a column most likely holds, to go by its name. Discovery and generation both ask. */
#pragma once

#include "base/arena.h"

typedef struct pst_meanings pst_meanings;

/* They last as long as the arena, which must not be rewound. */
const pst_meanings *pst_meanings_new(pst_arena *arena);
/* Such as "email", "last_name" or "birth_date"; NULL when the name says nothing. Both names are as pst_name_words
 * gives. */
const char *pst_meaning_of(const pst_meanings *meanings, const char *table, const char *column);
/* BillingPostalCode and BILLING POSTAL CODE both give billing_postal_code. */
const char *pst_name_words(const char *name, pst_arena *arena);
