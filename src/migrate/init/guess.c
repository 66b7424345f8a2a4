#include "migrate/init/guess.h"

#include "value/decimal.h"
#include "value/digits.h"

enum {
    MOST_INTEGER_DIGITS = 18,
    GROUP_DIGITS = 3,
    FEW_VALUES = 3,
};

pst_date_candidates pst_usual_date_formats(pst_arena *arena)
{
    static const char *const days[] = {
        "DD/MM/YYYY", "MM/DD/YYYY",  "DD.MM.YYYY",  "MM.DD.YYYY",   "DD-MM-YYYY", "MM-DD-YYYY",
        "YYYY/MM/DD", "DD-MON-YYYY", "DD MON YYYY", "MON DD, YYYY", "DD-MON-RR",  "DD/MM/RR",
        "MM/DD/RR",   "RR/MM/DD",    "DD.MM.RR",    "MM.DD.RR",
    };
    static const char *const times[] = {
        "", " HH24:MI", " HH24:MI:SS", " HH24:MI:SS.NS", " HH12:MI AM", " HH12:MI:SS AM"};
    const int some_year = 2000;
    pst_date_candidates all = {0};
    *PST_APPEND(arena, all) = (pst_date_candidate){.text = PST_ISO_DATE_FORMAT};
    for (size_t day = 0; day < PST_COUNT_OF(days); day++) {
        for (size_t time = 0; time < PST_COUNT_OF(times); time++)
            *PST_APPEND(arena, all) =
                (pst_date_candidate){.text = pst_arena_format(arena, "%s%s", days[day], times[time])};
    }
    PST_EACH (candidate, all) {
        pst_error ignored;
        if (pst_date_format_compile(pst_string_of(candidate->text), PST_DATE_READ, some_year, arena,
                                    &candidate->compiled, &ignored) != PST_OK)
            return (pst_date_candidates){0};
    }
    return all;
}

pst_guess pst_guess_start(const pst_date_candidates *formats, pst_arena *arena)
{
    pst_guess guess = {.notations = {{.is_possible = true}, {.is_possible = true}}, .dates = *formats};
    guess.dates.items = pst_arena_copy(arena, formats->items, formats->count * sizeof *formats->items);
    return guess;
}

static size_t take_digits(const char **next, const char *end)
{
    const char *start = *next;
    while (*next < end && pst_is_digit(**next))
        (*next)++;
    return (size_t)(*next - start);
}

static bool take_one_of(const char **next, const char *end, const char *characters)
{
    bool is_there = *next < end && **next && strchr(characters, **next);
    *next += is_there;
    return is_there;
}

/* A plus sign or a leading zero is part of a code, such as a phone number or a postcode, and a number would lose it. */
static bool reads_as_number(pst_guess *guess, pst_notation notation, pst_string text)
{
    pst_notation_guess *seen = &guess->notations[notation];
    const char *next = text.bytes;
    const char *end = text.bytes + text.length;
    take_one_of(&next, end, "-");
    bool starts_with_zero = next < end && *next == '0';
    size_t digits = take_digits(&next, end);
    if (digits == 0 || (starts_with_zero && digits > 1))
        return false;
    bool may_have_groups = !starts_with_zero && digits <= GROUP_DIGITS;
    while (take_one_of(&next, end, notation == PST_POINT_NOTATION ? "," : ".")) {
        if (!may_have_groups || take_digits(&next, end) != GROUP_DIGITS)
            return false;
        digits += GROUP_DIGITS;
        seen->has_thousands = true;
    }
    if (take_one_of(&next, end, notation == PST_POINT_NOTATION ? "." : ",")) {
        size_t decimals = take_digits(&next, end);
        digits += decimals;
        seen->has_fraction = true;
        bool has_exponent = decimals > 0 && take_one_of(&next, end, "eE");
        take_one_of(&next, end, has_exponent ? "+-" : "");
        if (decimals == 0 || (has_exponent && take_digits(&next, end) - 1 > 1))
            return false;
        guess->has_exponent |= has_exponent;
    }
    guess->most_digits = digits > guess->most_digits ? digits : guess->most_digits;
    return next == end;
}

/* A format reads more than it writes: any separator, and RR in four digits or, as in the version 1.2.3, in one. */
static bool looks_like(const char *format, pst_string value)
{
    const char *separator = strpbrk(format, "/.- ");
    if (separator && !memchr(value.bytes, *separator, value.length))
        return false;
    const char *blank = memchr(value.bytes, ' ', value.length);
    size_t day_length = blank ? (size_t)(blank - value.bytes) : value.length;
    if (!strstr(format, "RR"))
        return true;
    if (strchr(format, '.'))
        return day_length == strlen("31.12.99");
    size_t digits = 0;
    for (size_t i = 0; i < day_length && digits <= 2; i++)
        digits = pst_is_digit(value.bytes[i]) ? digits + 1 : 0;
    return digits <= 2;
}

void pst_guess_add(pst_guess *guess, pst_string value, pst_arena *arena)
{
    if (value.length == 0 || (guess->values++ > 0 && pst_guess_is_text(guess)))
        return;
    for (pst_notation each = 0; each < PST_NOTATIONS; each++)
        guess->notations[each].is_possible = guess->notations[each].is_possible && reads_as_number(guess, each, value);
    if (!guess->example || (!strpbrk(guess->example, ".,/-") &&
                            (memchr(value.bytes, '.', value.length) || memchr(value.bytes, ',', value.length))))
        guess->example = pst_arena_text_of_length(arena, value.bytes, value.length);
    size_t kept = 0;
    PST_EACH (candidate, guess->dates) {
        pst_date date;
        if (looks_like(candidate->text, value) && pst_date_read(candidate->compiled, value, &date))
            guess->dates.items[kept++] = *candidate;
    }
    guess->dates.count = kept;
    if (guess->values > FEW_VALUES && pst_guess_is_text(guess))
        guess->spoiler = pst_arena_text_of_length(arena, value.bytes, value.length);
    guess->has_time |= memchr(value.bytes, ':', value.length) != NULL;
}

bool pst_guess_is_text(const pst_guess *guess)
{
    return guess->values == 0 || (guess->dates.count == 0 && !guess->notations[PST_POINT_NOTATION].is_possible &&
                                  !guess->notations[PST_COMMA_NOTATION].is_possible);
}

bool pst_guess_proves(const pst_guess *guess, pst_notation notation)
{
    return guess->notations[notation].is_possible && guess->notations[notation].has_fraction &&
           !guess->notations[!notation].is_possible;
}

static void settle_date(const pst_guess *guess, pst_starter_column *column, pst_arena *arena)
{
    const char *type = guess->has_time ? "timestamp" : "date";
    const char *first = guess->dates.items[0].text;
    if (guess->dates.count == 1) {
        column->type = type;
        column->format = strcmp(first, PST_ISO_DATE_FORMAT) == 0 ? NULL : first;
        return;
    }
    column->doubt = pst_arena_format(arena,
                                     "%s is read as text, since the order of day and month in %s is ambiguous: "
                                     "write {type: %s, format: \"%s\"} or {type: %s, format: \"%s\"}.",
                                     column->name, guess->example, type, first, type, guess->dates.items[1].text);
}

void pst_guess_settle(const pst_guess *guess, pst_notation notation, pst_starter_column *column, pst_arena *arena)
{
    static const char *const formats[PST_NOTATIONS][2] = {{"NNNN.NN", "N,NNN.NN"}, {"NNNN,NN", "N.NNN,NN"}};
    column->type = "string";
    if (guess->spoiler)
        column->doubt =
            pst_arena_format(arena, "%s is read as text because of the value \"%s\"; those before it are like %s.",
                             column->name, guess->spoiler, guess->example);
    if (pst_guess_is_text(guess) || guess->most_digits > PST_DECIMAL_DIGITS)
        return;
    if (guess->dates.count > 0) {
        settle_date(guess, column, arena);
        return;
    }
    const pst_notation_guess *point = &guess->notations[PST_POINT_NOTATION];
    pst_notation own = notation;
    if (pst_guess_proves(guess, PST_POINT_NOTATION) ||
        (point->is_possible && !point->has_fraction && !point->has_thousands))
        own = point->has_fraction || notation == PST_NOTATIONS ? PST_POINT_NOTATION : notation;
    else if (pst_guess_proves(guess, PST_COMMA_NOTATION))
        own = PST_COMMA_NOTATION;
    if (own == PST_NOTATIONS || !guess->notations[own].is_possible ||
        (own == PST_POINT_NOTATION && point->has_thousands && !point->has_fraction &&
         guess->notations[!own].is_possible)) {
        if (point->is_possible)
            column->doubt =
                pst_arena_format(arena,
                                 "%s is read as text, since %s is ambiguous: write {type: decimal, format: \"%s\"} "
                                 "if the point marks the decimals, or \"%s\" if the comma does.",
                                 column->name, guess->example, formats[0][1], formats[1][1]);
        return;
    }
    const pst_notation_guess *seen = &guess->notations[own];
    column->type = seen->has_fraction || guess->most_digits > MOST_INTEGER_DIGITS ? "decimal" : "bigint";
    column->type = guess->has_exponent ? "double" : column->type;
    if (seen->has_thousands || (seen->has_fraction && (own == PST_COMMA_NOTATION) != (notation == PST_COMMA_NOTATION)))
        column->format = formats[own][seen->has_thousands];
}
