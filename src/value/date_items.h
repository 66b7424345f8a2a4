/* date_items.h - a compiled date format, as its compiler, its reader and its writer share it. */
#pragma once

#include "value/date_format.h"

typedef enum {
    PST_ITEM_YEAR, /* the items before PST_ITEM_FRACTION, in this order, are the ones that a layout places */
    PST_ITEM_MONTH,
    PST_ITEM_DAY,
    PST_ITEM_HOUR,
    PST_ITEM_MINUTE,
    PST_ITEM_SECOND,
    PST_ITEM_FRACTION,
    PST_ITEM_YEAR_END, /* YYY, YY and Y */
    PST_ITEM_NEAR_YEAR,
    PST_ITEM_DAY_OF_YEAR,
    PST_ITEM_JULIAN_DAY,
    PST_ITEM_HOUR_OF_12,
    PST_ITEM_SECOND_OF_DAY,
    PST_ITEM_QUARTER,
    PST_ITEM_WEEKDAY,
    PST_ITEM_WEEK_OF_MONTH,
    PST_ITEM_WEEK_OF_YEAR,
    PST_ITEM_MONTH_NAME, /* the items from here on are not numbers */
    PST_ITEM_DAY_NAME,
    PST_ITEM_MERIDIAN,
    PST_ITEM_LITERAL,
} pst_date_item_kind;

typedef struct {
    pst_date_item_kind kind;
    size_t width; /* the digits of a number; the most letters of a name */
    char literal;
    bool may_be_short; /* reading: fewer digits will do */
    bool may_end_here; /* reading: the text may stop before this item */
} pst_date_item;

enum {
    PST_LAYOUT_CAPACITY = 32,
    PST_JULIAN_DAY_OF_YEAR_1 = 1721426,
};

/* The short cut for formats, such as YYYY-MM-DD HH24:MI:SS, that put each digit in a fixed place. */
typedef struct {
    size_t length;                         /* 0 when the format is not of this kind */
    char pattern[PST_LAYOUT_CAPACITY];     /* the literals, and '0' for each digit */
    char headroom[PST_LAYOUT_CAPACITY];    /* 127 less the most that each byte may differ from the pattern */
    size_t offsets[PST_ITEM_FRACTION + 1]; /* of each item; PST_LAYOUT_CAPACITY where there is none */
    size_t fraction_width;
    bool has_time;
} pst_date_layout;

struct pst_date_format {
    PST_LIST(pst_date_item) items;
    pst_date_layout layout;
    size_t capacity;
    int current_year;
    bool is_iso; /* the items then end with nanoseconds */
};

extern const char *const pst_month_names[12];
extern const char *const pst_day_names[7]; /* from Sunday */
