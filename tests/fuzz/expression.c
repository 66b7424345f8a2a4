/* A byte of settings, and an expression. It runs over rows of extreme values, whole and one row at a time, and both
 * ways must agree. */
#include "fuzz.h"

#include "expr/harness.h"

/* seeds.py gives these names to the ports of the unit tests' cases. */
static const char table[] =
    "i integer = 3, -1, 0, 2147483647, -2147483648, NULL;"
    "b bigint = 2, 9223372036854775807, -9223372036854775808, 0, NULL, 40;"
    "f double = 2.5, -0.5, 1e308, NULL, 0, 1e-300;"
    "n decimal(28,4) = 19.9, 999999999999999999999999.9999, NULL, -0.0001, 0, 7;"
    "d date/time = 02/29/2024 01:02:03.5, NULL, 12/31/9999 23:59:59.999999999, 01/01/0001, 01/31/2023, 06/15/1999;"
    "s string(40) = 'Straße 12, éa😀b ', '', '-12.5e3', '02/29/2024', 'MM', NULL;"
    "$$V integer = 5; $$W string(8) = 'start'; $$P_N integer = 5; $$P_WHO string = 'ann'; $$E_SUM string = '1 + i'";

static const char *settings_of(unsigned bits, pst_arena *arena)
{
    static const char *const moods[] = {"", "nulls-high utf16", "nulls-low", "nulls-zero pre85"};
    static const char *const ports[] = {"",
                                        "into:integer",
                                        "into:bigint",
                                        "into:double",
                                        "into:decimal(9,2)",
                                        "into:date/time",
                                        "into:string(5)",
                                        "into:binary(9)"};
    return pst_arena_format(arena, "%s %s %s %s", bits & 1 ? "ascii" : "", bits & 2 ? "exact" : "",
                            moods[bits / 4 % PST_COUNT_OF(moods)], ports[bits / 16 % PST_COUNT_OF(ports)]);
}

static const char *results_of(const char *settings, const char *text, size_t batch_size, pst_arena *arena)
{
    harness *rows = harness_new(settings, table);
    const char *results = pst_arena_text(arena, harness_run(rows, text, batch_size));
    harness_free(rows);
    return results;
}

/* The engine gives the calls of the last kind one row at a time. */
static bool may_differ(const char *text)
{
    return strcasestr(text, "RAND") || strcasestr(text, "UUID") || strcasestr(text, "VARIABLE");
}

void fuzz_expression(pst_string input, pst_arena *arena)
{
    const char *settings = settings_of(fuzz_take_byte(&input), arena);
    const char *text = pst_arena_text_of_length(arena, input.bytes, input.length);
    const char *whole = results_of(settings, text, SIZE_MAX / 2, arena);
    if (strncmp(whole, "refused: ", strlen("refused: ")) == 0)
        return;
    const char *singly = results_of(settings, text, 1, arena);
    assert(strcmp(whole, singly) == 0 || may_differ(text));
}
