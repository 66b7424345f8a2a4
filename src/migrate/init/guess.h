/* guess.h - which types and formats all the values of a column could have. */
#pragma once

#include "migrate/init/starter.h"
#include "value/date_format.h"

typedef struct {
    const char *text;
    const pst_date_format *compiled;
} pst_date_candidate;

typedef PST_LIST(pst_date_candidate) pst_date_candidates;

/* The two ways to write 1234.5 with its thousands marked. */
typedef enum {
    PST_POINT_NOTATION,
    PST_COMMA_NOTATION,
    PST_NOTATIONS,
} pst_notation;

typedef struct {
    bool is_possible;
    bool has_fraction;
    bool has_thousands;
} pst_notation_guess;

typedef struct {
    size_t values;
    pst_notation_guess notations[PST_NOTATIONS];
    bool has_exponent;
    size_t most_digits;
    pst_date_candidates dates;
    bool has_time;
    const char *spoiler; /* the value that made it text, after several that were not */
    const char *example; /* a number with a separator, or the first value */
} pst_guess;

pst_date_candidates pst_usual_date_formats(pst_arena *arena);
pst_guess pst_guess_start(const pst_date_candidates *formats, pst_arena *arena);
/* An empty value says nothing. */
void pst_guess_add(pst_guess *guess, pst_string value, pst_arena *arena);
bool pst_guess_is_text(const pst_guess *guess);
/* Whether it has numbers with a fraction that can be read only in this notation. */
bool pst_guess_proves(const pst_guess *guess, pst_notation notation);

/* Sets the column's type, format and doubt. notation is the file's, or PST_NOTATIONS where nothing shows it. */
void pst_guess_settle(const pst_guess *guess, pst_notation notation, pst_starter_column *column, pst_arena *arena);
