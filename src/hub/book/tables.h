/* tables.h - making and extending tables: the hub's own, those of topics, and those of subscribers.
 *
 * Some databases commit at each such statement, so none of this is in a transaction, and all of it can be done again.
 */
#pragma once

#include "hub/book/book.h"
#include "model/model.h"

/* Makes the hub's own tables unless they are there. */
void pst_book_create(pst_book *book, int64_t first_id, bool is_partitioned);
/* Fails unless they are there, in a version that this Penstock knows. Gives the id that tells this hub from others. */
const char *pst_book_identify(pst_book *book);

/* with_key says whether the fields' key becomes the table's. ending follows the columns. */
void pst_book_create_table(pst_book *book, const char *name, const pst_fields *fields, bool with_key,
                           const char *ending);
/* Adds the fields that the table lacks, as columns that may be NULL. Returns their number. */
size_t pst_book_extend_table(pst_book *book, const char *name, const pst_fields *fields);
void pst_book_widen_column(pst_book *book, const char *table, const pst_field *field);
/* From "ID bigint key, NAME string(20)". */
pst_fields pst_fields_of(const char *declarations, pst_arena *arena);
