/* schedule.h - when `hub serve` starts a publication or a subscription. Times are local. */
#pragma once

#include "base/arena.h"
#include "value/date.h"

typedef enum {
    PST_START_BY_HAND,
    PST_START_WHEN_READY,
    PST_START_AFTER_OTHER,
    PST_START_BY_CLOCK,
} pst_trigger;

typedef struct {
    pst_trigger trigger;
    const char *after;     /* NULL but for PST_START_AFTER_OTHER */
    int64_t period;        /* in seconds, counted from midnight; a day for a time of day */
    int64_t second_of_day; /* the first */
    /* Sets of bits; an empty one allows any. */
    unsigned weekdays;   /* bit 0 is Monday */
    unsigned month_days; /* from bit 1; a day that a month lacks means its last */
    unsigned weeks;      /* bits 1 to 4 for the first to the fourth such weekday of a month, and bit 5 for the last */
} pst_hub_schedule;

/* Both give false for text that is no such thing. A duration is a number and s, m, h or d, or the unit's name. */
bool pst_read_duration(const char *text, int64_t *seconds);
bool pst_hub_schedule_read(const char *text, pst_arena *arena, pst_hub_schedule *schedule);

/* For PST_START_BY_CLOCK: the latest time, up to now, at which it was due. */
pst_date pst_hub_schedule_last_due(const pst_hub_schedule *schedule, pst_date now);
