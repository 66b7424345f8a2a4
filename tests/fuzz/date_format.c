/* A format on the first line, and a text to read by it on each of the others. */
#include "fuzz.h"

#include "value/date_format.h"

static const pst_date_format *compile(pst_string text, pst_date_use use, pst_arena *arena)
{
    const int current_year = 2024;
    const pst_date_format *format;
    pst_error error;
    return pst_date_format_compile(text, use, current_year, arena, &format, &error) == PST_OK ? format : NULL;
}

static pst_string written(const pst_date_format *format, pst_date date, pst_arena *arena)
{
    char *text = pst_arena_take(arena, pst_date_format_capacity(format));
    size_t length = pst_date_write(format, date, text);
    assert(length <= pst_date_format_capacity(format));
    return (pst_string){pst_arena_copy(arena, text, length), length};
}

static void read_text(const pst_date_format *format, pst_string text, pst_arena *arena)
{
    pst_date date;
    if (!format || !pst_date_read(format, text, &date))
        return;
    pst_date_parts parts = pst_date_to_parts(date);
    pst_date again;
    assert(pst_date_from_parts(&parts, &again) && pst_date_compare(date, again) == 0);
    pst_string iso = pst_string_of(PST_ISO_DATE_FORMAT);
    assert(pst_date_read(compile(iso, PST_DATE_READ, arena), written(compile(iso, PST_DATE_WRITE, arena), date, arena),
                         &again));
    assert(pst_date_compare(date, again) == 0);
}

void fuzz_date_format(pst_string input, pst_arena *arena)
{
    static const pst_date_parts samples[] = {
        {1, 1, 1, 0, 0, 0, 0}, {2024, 2, 29, 12, 5, 9, 120000000}, {9999, 9, 29, 23, 59, 59, 999999999}};
    pst_string text = fuzz_take_line(&input, arena);
    const pst_date_format *writing = compile(text, PST_DATE_WRITE, arena);
    const pst_date_format *reading = compile(text, PST_DATE_READ, arena);
    const pst_date_format *of_session = compile(text, PST_DATE_READ_SESSION, arena);
    for (size_t i = 0; writing && i < PST_COUNT_OF(samples); i++) {
        pst_date date;
        assert(pst_date_from_parts(&samples[i], &date));
        read_text(reading, written(writing, date, arena), arena);
    }
    while (input.length > 0) {
        pst_string line = fuzz_take_line(&input, arena);
        read_text(reading, line, arena);
        read_text(of_session, line, arena);
    }
}
