/* keys.h - the values of several columns as one run of bytes that sorts and compares as the values do.
 *
 * Equal values give equal bytes, and no key is a prefix of another, so memcmp is all that a hash table or a sort needs.
 */
#pragma once

#include "base/collation.h"
#include "value/vector.h"

typedef struct {
    size_t column;
    pst_kind kind;
    bool is_descending;
    bool null_is_low; /* before the direction is applied */
    bool ignores_case;
} pst_key_part;

typedef struct {
    PST_LIST(pst_key_part) parts;
    bool is_unicode;
    const pst_collation *collation; /* NULL for binary order, and where only equality matters */
} pst_key_layout;

/* Key i is that of row rows.rows[i]. All lives in the arena. */
pst_string *pst_keys_encode(const pst_key_layout *layout, const pst_vector *columns, pst_selection rows,
                            pst_arena *arena);
/* The length of the part that starts at bytes. */
size_t pst_key_part_length(const pst_key_part *part, const char *bytes);
bool pst_key_part_is_null(const pst_key_part *part, const char *bytes);
