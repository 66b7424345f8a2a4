#include "connect/flat_file/delimited.h"

#include "connect/flat_file/split.h"
#include "seeded.h"

#include <criterion/criterion.h>

enum {
    MOST_FIELDS = 6,
    MOST_BYTES = 600,
};

static void add_text(char *bytes, size_t *length, const char *text)
{
    for (; *text; text++)
        bytes[(*length)++] = *text;
}

/* Mostly well-formed fields, so that the scanner gets far, with any awkward byte now and then. */
static size_t make_text(uint64_t *seed, char *bytes)
{
    static const char *const fields[] = {"", "a", "Müller", "\"\"", "\"b,c\"", "\"a quoted field of some length\""};
    static const char *const endings[] = {",", ",", ",", ";", "\n", "\r\n"};
    static const char *const noise[] = {"\"", "\"\"", "\\", "\r", "\n", " ", "~"};
    uint64_t rarity = 2 + seeded_below(seed, 60);
    size_t wanted = seeded_below(seed, MOST_BYTES - 64);
    size_t length = 0;
    for (bool is_field = true; length < wanted; is_field = !is_field) {
        if (seeded_below(seed, rarity) == 0)
            add_text(bytes, &length, noise[seeded_below(seed, PST_COUNT_OF(noise))]);
        add_text(bytes, &length, (is_field ? fields : endings)[seeded_below(seed, 6)]);
    }
    memset(bytes + length, ",\n\""[seeded_below(seed, 3)], PST_CHUNK_PADDING);
    return length;
}

static pst_file_dialect make_dialect(uint64_t *seed, pst_arena *arena)
{
    pst_file_dialect dialect = {
        .quote = seeded_below(seed, 4) ? '"' : '\0',
        .escape = {"\\", seeded_below(seed, 2)},
        .row_delimiter = seeded_below(seed, 8) ? '\n' : '~',
        .quotes_span_lines = seeded_below(seed, 2),
    };
    *PST_APPEND(arena, dialect.delimiters) = pst_string_of(",");
    if (seeded_below(seed, 2))
        *PST_APPEND(arena, dialect.delimiters) = pst_string_of(";");
    return dialect;
}

static bool have_same_records(const pst_file_dialect *dialect, const pst_chunk *left, const pst_chunk *right)
{
    bool is_same = left->record_count == right->record_count && left->line_count == right->line_count;
    for (size_t row = 0; is_same && row < left->record_count; row++) {
        const pst_file_record *one = &left->records[row];
        const pst_file_record *other = &right->records[row];
        is_same = one->start == other->start && one->length == other->length && one->line == other->line &&
                  one->field_count == other->field_count && one->has_open_quote == other->has_open_quote;
        for (size_t field = 0; is_same && field < MOST_FIELDS; field++) {
            pst_string texts[2];
            bool nulls[2];
            pst_delimited_gather(dialect, left, one, 1, field, &texts[0], &nulls[0]);
            pst_delimited_gather(dialect, right, other, 1, field, &texts[1], &nulls[1]);
            is_same = nulls[0] == nulls[1] && pst_string_equals(texts[0], texts[1]);
        }
    }
    return is_same;
}

Test(delimited, every_scanner_gives_what_the_splitter_alone_gives)
{
    uint64_t seed = 1;
    for (int round = 0; round < 6000; round++) {
        pst_arena arena = {0};
        char bytes[MOST_BYTES + PST_CHUNK_PADDING];
        size_t length = make_text(&seed, bytes);
        pst_file_dialect dialect = make_dialect(&seed, &arena);
        size_t line_ends = pst_count_byte((pst_string){bytes, length}, dialect.row_delimiter);

        pst_chunk split = {.memory = &arena, .bytes = bytes, .length = length};
        split.records = PST_TAKE_ARRAY(&arena, pst_file_record, line_ends);
        size_t whole = 0;
        while (pst_split_record(&dialect, MOST_FIELDS, &split, &whole))
            continue;
        for (pst_vector_kind method = PST_VECTORS_PORTABLE; method <= pst_best_vectors(); method++) {
            pst_chunk scanned = {.memory = &arena, .bytes = bytes, .length = length};
            cr_assert_eq(pst_delimited_cut(method, &dialect, MOST_FIELDS, line_ends, &scanned), whole);
            cr_assert(have_same_records(&dialect, &split, &scanned), "round %d, method %d", round, method);
        }
        pst_arena_free(&arena);
    }
}

Test(delimited, ordinary_quoted_rows_need_no_splitter)
{
    pst_arena arena = {0};
    char bytes[128] = "\"a,b\",Müller,\"\"\r\n1,,\"x\"\n";
    pst_file_dialect dialect = {.quote = '"', .row_delimiter = '\n'};
    *PST_APPEND(&arena, dialect.delimiters) = pst_string_of(",");
    pst_chunk chunk = {.memory = &arena, .bytes = bytes, .length = strlen(bytes)};
    pst_delimited_cut(pst_best_vectors(), &dialect, 3, 2, &chunk);
    cr_assert_eq(chunk.record_count, 2);
    cr_assert_eq(chunk.split_fields.count, 0);
    pst_arena_free(&arena);
}

Test(delimited, counts_a_byte_that_fills_a_long_text)
{
    static char bytes[10007];
    memset(bytes, '\n', sizeof bytes);
    cr_assert_eq(pst_count_byte((pst_string){bytes, sizeof bytes}, '\n'), sizeof bytes);
}
