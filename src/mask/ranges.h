/* ranges.h - numbers as counts of their last digit, and dates moved by units, for the rules that draw from a range. */
#pragma once

#include "mask/cipher/aes.h"
#include "value/vector.h"

/* A number is units * 10^-scale. */
typedef struct {
    __int128 least;
    __int128 most;
    int scale;
    bool has_fixed_scale; /* the type has one */
} pst_number_range;

/* All that a type of number holds. A double or a text holds 15 or 28 digits, at the scale that is given. */
pst_number_range pst_range_of_type(pst_type type, int free_scale);
/* False when the number has too many digits for the scale. */
bool pst_units_of(pst_decimal number, int scale, __int128 *units);
/* For a string, the number's text, in the arena. */
pst_value pst_value_of_units(pst_kind kind, __int128 units, int scale, pst_arena *arena);
const char *pst_units_text(__int128 units, int scale, pst_arena *arena);
/* From least to most, both included. */
__int128 pst_draw_between(pst_block *state, __int128 least, __int128 most);

#define PST_DATE_UNITS "year|month|day|hour|minute|second|"

/* unit is one of the above. The result stays within the years 1 to 9999, and a month's end is not passed. */
pst_date pst_date_moved(pst_date date, const char *unit, int64_t count);
/* The seconds by which dates that are drawn for this unit differ: a day's, unless the unit is smaller. */
int64_t pst_date_step(const char *unit);
