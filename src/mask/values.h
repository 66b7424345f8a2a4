/* values.h - values as masks compare them, and as rules and dictionaries spell them. */
#pragma once

#include "mask/cipher/aes.h"
#include "mask/rule.h"
#include "value/vector.h"

/* Equal for equal numbers of any type, and for text that differs only in trailing blanks. It is no secret. */
pst_block pst_mask_digest(pst_kind kind, pst_value value, bool ignores_case);

/* False unless the text spells a value that the type and the content hold in full. Text borrows its bytes. */
bool pst_mask_value_read(pst_string text, pst_type type, pst_mask_content content, pst_value *value);
/* As a dictionary would spell a value that is not NULL. */
pst_string pst_mask_value_text(pst_kind kind, pst_value value, pst_arena *arena);

/* Text that is all one plain number, but for blanks around it. The decimal has the scale that is written. */
bool pst_mask_read_number(pst_string text, pst_decimal *number);
/* The date, written in the layout of an ISO date that pst_iso_date_read has accepted. */
pst_string pst_mask_rewrite_date(pst_string model, pst_date date, pst_arena *arena);
