/* Masks of unique columns: no collision, no overflow, and no value left as it was. */
#include "base/utf8.h"
#include "mask/cipher/cycle.h"
#include "mask/masker.h"
#include "mask/values.h"
#include "value/calendar.h"

#include <criterion/criterion.h>

enum {
    MILLION = 1000000,
    BATCH_ROWS = 2048,
    SLOT_COUNT = 1 << 21,
};

static pst_arena arena;

static void free_arena(void)
{
    pst_arena_free(&arena);
}

TestSuite(unique_masks, .fini = free_arena);

static pst_masker *open_masker(const char *rule, pst_type type)
{
    static const pst_rules rules = {.is_unicode = true, .high_precision = true};
    pst_mask_column *column = PST_NEW(&arena, pst_mask_column);
    *column = (pst_mask_column){.name = "c", .type = type, .is_unique = true, .is_not_null = true};
    pst_settings_put(&column->rule, "rule", rule, &arena);
    pst_masker_spec spec = {.columns = column, .column_count = 1, .rules = &rules};
    pst_masker *masker = NULL;
    pst_error error;
    cr_assert_eq(pst_mask_fit(column, &arena, &error), PST_OK, "%s", error.message);
    cr_assert_eq(pst_masker_new(&spec, &arena, &masker, &error), PST_OK);
    cr_assert_eq(pst_masker_open(masker, &(pst_mask_environment){.secret = "secret"}, &error), PST_OK);
    return masker;
}

static bool is_new(uint64_t *slots, pst_kind kind, pst_value value)
{
    pst_block digest = pst_mask_digest(kind, value, false);
    uint64_t hash = pst_mix(pst_mix(pst_mix(1, digest.low), digest.high), 0);
    size_t slot = hash % SLOT_COUNT;
    while (slots[slot] && slots[slot] != hash)
        slot = (slot + 1) % SLOT_COUNT;
    bool is_free = !slots[slot];
    slots[slot] = hash;
    return is_free;
}

static bool fits(pst_type type, pst_value value)
{
    pst_decimal fitted;
    if (type.kind == PST_STRING)
        return pst_utf8_is_valid(value.string) && pst_utf8_units(value.string) <= (size_t)type.precision;
    if (type.kind == PST_DECIMAL)
        return pst_decimal_fit(value.decimal, type.precision, type.scale, &fitted) &&
               pst_decimal_compare(fitted, value.decimal) == 0;
    return type.kind == PST_DATE ? pst_date_is_in_range(value.date) : pst_integer_fits(type.kind, value.integer);
}

/* make must give distinct values, none of them zero. */
static void check_column(const char *rule, pst_type type, size_t count, pst_value (*make)(size_t, pst_arena *))
{
    pst_masker *masker = open_masker(rule, type);
    uint64_t *slots = PST_NEW_ARRAY(&arena, uint64_t, SLOT_COUNT);
    pst_arena memory = {0};
    pst_arena scratch = {0};
    size_t fault_count = 0;
    for (size_t done = 0; done < count; done += BATCH_ROWS) {
        size_t row_count = count - done < BATCH_ROWS ? count - done : BATCH_ROWS;
        pst_vector in = pst_vector_new(&memory, type.kind, row_count);
        for (size_t row = 0; row < row_count; row++)
            pst_vector_set(in, type.kind, row, make(done + row, &memory));
        pst_row_errors errors = {0};
        pst_masker_input input = {{&memory, &scratch, row_count, &in, .errors = &errors},
                                  .rows = pst_select_all(&memory, row_count)};
        pst_vector out;
        fault_count += row_count - pst_masker_apply(masker, &input, &out).count;
        for (size_t row = 0; row < row_count; row++) {
            pst_value mask = pst_vector_get(out, type.kind, row);
            fault_count += mask.is_null || !fits(type, mask) || !is_new(slots, type.kind, mask) ||
                           pst_value_compare(type.kind, mask, pst_vector_get(in, type.kind, row)) == 0;
        }
        pst_arena_reset(&memory);
    }
    pst_arena_free(&memory);
    pst_arena_free(&scratch);
    pst_masker_close(masker);
    cr_assert_eq(fault_count, 0);
}

#define TEXT(memory, ...) ((pst_value){.string = pst_string_of(pst_arena_format((memory), __VA_ARGS__))})

static pst_value make_email(size_t number, pst_arena *memory)
{
    switch (number % 5) {
    case 0:
        return TEXT(memory, "user%zu@example.com", number);
    case 1:
        return TEXT(memory, "%zu@a.b", number);
    case 2:
        return TEXT(memory, "First.Last+%07zu@mail.example.org", number);
    case 3:
        return TEXT(memory, "é%zu@x.fr", number);
    default:
        return TEXT(memory, "none %zu", number);
    }
}

Test(unique_masks, a_million_emails_in_a_column_that_the_longest_fill)
{
    check_column("email", (pst_type){PST_STRING, 35, 0}, MILLION, make_email);
}

static pst_value make_smallint(size_t number, pst_arena *memory)
{
    (void)memory;
    return (pst_value){.integer = INT16_MIN + (int64_t)number + (number >= -INT16_MIN)};
}

Test(unique_masks, every_smallint)
{
    check_column("key", (pst_type){PST_SMALLINT, 5, 0}, UINT16_MAX, make_smallint);
}

static pst_value make_integer(size_t number, pst_arena *memory)
{
    (void)memory;
    int64_t step = (int64_t)number / 4;
    const int64_t values[] = {1 + step, -1 - step, INT32_MAX - step, INT32_MIN + step};
    return (pst_value){.integer = values[number % 4]};
}

Test(unique_masks, a_million_integers_up_to_both_edges)
{
    check_column("key", (pst_type){PST_INTEGER, 10, 0}, MILLION, make_integer);
}

static pst_value make_bigint(size_t number, pst_arena *memory)
{
    (void)memory;
    return (pst_value){.integer = number % 2 ? INT64_MAX - (int64_t)number / 2 : INT64_MIN + (int64_t)number / 2};
}

Test(unique_masks, bigints_at_both_edges)
{
    check_column("key", (pst_type){PST_BIGINT, 19, 0}, 20000, make_bigint);
}

static pst_value make_text_key(size_t number, pst_arena *memory)
{
    switch (number % 5) {
    case 0:
        return TEXT(memory, "C%06zu", number);
    case 1:
        return TEXT(memory, "%zu", number);
    case 2:
        return TEXT(memory, "%07zu", number);
    case 3:
        return TEXT(memory, "%zx", number + 0xA00000);
    default:
        return TEXT(memory, "Ж%zu", number);
    }
}

Test(unique_masks, a_million_text_keys)
{
    check_column("key", (pst_type){PST_STRING, 7, 0}, MILLION, make_text_key);
}

static pst_value make_decimal(size_t number, pst_arena *memory)
{
    (void)memory;
    return (pst_value){.decimal = pst_decimal_make((__int128)number + 1, 2)};
}

Test(unique_masks, every_decimal_of_a_narrow_column)
{
    check_column("key", (pst_type){PST_DECIMAL, 4, 2}, 9999, make_decimal);
}

static pst_value make_day(size_t number, pst_arena *memory)
{
    (void)memory;
    return (pst_value){.date = {pst_calendar_midnight(1890, 1, 1) + (int64_t)number * PST_SECONDS_PER_DAY, 0}};
}

Test(unique_masks, every_day_of_two_centuries)
{
    check_column("key", (pst_type){PST_DATE, 29, 9}, 73000, make_day);
}

/* One in ten passes the Luhn check, so scrambled and masked numbers share one small space. */
static pst_value make_nine_digits(size_t number, pst_arena *memory)
{
    return TEXT(memory, "%09zu", number + 1);
}

Test(unique_masks, valid_and_invalid_identity_numbers_together)
{
    check_column("ssn", (pst_type){PST_STRING, 9, 0}, 50000, make_nine_digits);
    check_column("sin", (pst_type){PST_STRING, 9, 0}, 50000, make_nine_digits);
}

Test(unique_masks, a_cycle_passes_through_every_number_below_its_size)
{
    pst_aes_key key = pst_aes_derive_key("secret", "test", 1);
    pst_aes *aes = pst_aes_open(&key);
    for (uint64_t size = 1; size < 70; size++) {
        pst_cycle_place place = {0, size, size};
        uint64_t step_count = 0;
        do {
            pst_cycle_advance(aes, &place, 1);
            step_count++;
        } while (place.value != 0 && step_count <= size);
        cr_assert_eq(step_count, size);
    }
    pst_aes_close(aes);
}
