#include "mask/dictionary/ledger.h"

#include "base/memory.h"
#include "connect/database/texts.h"
#include "mask/values.h"

#include <inttypes.h>
#include <stdlib.h>

/* A digest's meaning is part of the format, so the version is part of each ledger's name. */
#define FORMAT_PREFIX "1:"

enum {
    FIRST_SLOT_COUNT = 1024,
    DIGEST_DIGITS = 32,
    LONGEST_MASK = 4000,
};

typedef struct {
    pst_block digest;
    pst_string mask;
} entry;

/* A slot holds an entry's position plus one. */
typedef struct {
    uint32_t *by_digest;
    uint32_t *by_mask;
    size_t count;
} slots;

struct pst_mask_ledger {
    pst_mask_ledger_spec spec;
    pst_arena arena;
    pst_database *database;
    pst_statement *insertion;
    const char *name_sql;
    bool has_table;
    PST_LIST(entry) entries;
    size_t stored_count;
    slots slots;
    size_t counted_bytes;
};

static uint32_t *slot_of_digest(const pst_mask_ledger *ledger, pst_block digest)
{
    for (size_t next = digest.high;; next++) {
        uint32_t *slot = &ledger->slots.by_digest[next & (ledger->slots.count - 1)];
        if (!*slot || memcmp(&ledger->entries.items[*slot - 1].digest, &digest, sizeof digest) == 0)
            return slot;
    }
}

/* Masks that differ only in case are one, as they are to many a UNIQUE index. */
static uint32_t *slot_of_mask(const pst_mask_ledger *ledger, pst_string mask)
{
    for (size_t next = pst_mask_digest(PST_STRING, (pst_value){.string = mask}, true).low;; next++) {
        uint32_t *slot = &ledger->slots.by_mask[next & (ledger->slots.count - 1)];
        if (!*slot)
            return slot;
        pst_string given = ledger->entries.items[*slot - 1].mask;
        if (given.length == mask.length && strncasecmp(given.bytes, mask.bytes, mask.length) == 0)
            return slot;
    }
}

static void enter(pst_mask_ledger *ledger, size_t position)
{
    *slot_of_digest(ledger, ledger->entries.items[position].digest) = (uint32_t)position + 1;
    *slot_of_mask(ledger, ledger->entries.items[position].mask) = (uint32_t)position + 1;
}

static void resize(pst_mask_ledger *ledger, size_t count)
{
    pst_free(ledger->slots.by_digest);
    uint32_t *both = pst_allocate_zeroed(2 * count, sizeof *both);
    ledger->slots = (slots){both, both + count, count};
    for (size_t i = 0; i < ledger->entries.count; i++)
        enter(ledger, i);
}

pst_status pst_mask_ledger_open(const pst_mask_ledger_spec *spec, pst_mask_ledger **ledger, pst_error *error)
{
    pst_mask_ledger *self = *ledger = pst_allocate_zeroed(1, sizeof *self);
    self->spec = *spec;
    resize(self, FIRST_SLOT_COUNT);
    if (!spec->database.connection || !spec->budget)
        return PST_OK;
    PST_TRY(pst_database_open(&self->spec.database, &self->database, error));
    self->name_sql = pst_sql_literal(pst_database_dialect(self->database),
                                     pst_arena_format(&self->arena, FORMAT_PREFIX "%s", spec->name), &self->arena);
    return PST_OK;
}

void pst_mask_ledger_close(pst_mask_ledger *ledger)
{
    if (!ledger)
        return;
    if (ledger->counted_bytes > 0)
        pst_budget_recount(ledger->spec.budget, &ledger->counted_bytes, 0);
    pst_database_close(ledger->database);
    pst_free(ledger->slots.by_digest);
    pst_arena_free(&ledger->arena);
    pst_free(ledger);
}

bool pst_mask_ledger_find(const pst_mask_ledger *ledger, pst_block digest, pst_string *mask)
{
    uint32_t slot = *slot_of_digest(ledger, digest);
    if (slot)
        *mask = ledger->entries.items[slot - 1].mask;
    return slot != 0;
}

bool pst_mask_ledger_has_given(const pst_mask_ledger *ledger, pst_string mask)
{
    return *slot_of_mask(ledger, mask) != 0;
}

void pst_mask_ledger_add(pst_mask_ledger *ledger, pst_block digest, pst_string mask)
{
    if (ledger->entries.count * 2 >= ledger->slots.count)
        resize(ledger, ledger->slots.count * 2);
    mask.bytes = pst_arena_copy(&ledger->arena, mask.bytes, mask.length);
    *PST_APPEND(&ledger->arena, ledger->entries) = (entry){digest, mask};
    enter(ledger, ledger->entries.count - 1);
}

/* Each ledger has a row 0, whose lock is the ledger's. Another session may make the table or the row first, so only a
 * failure to find them afterwards counts. */
static pst_status make_table(pst_mask_ledger *ledger, pst_arena *arena, pst_error *error)
{
    pst_database *database = ledger->database;
    const char *count_sql = pst_arena_format(
        arena, "SELECT COUNT(*) FROM penstock_masks WHERE ledger = %s AND entry = 0", ledger->name_sql);
    const char *const steps[] = {
        "CREATE TABLE penstock_masks (ledger VARCHAR(80) NOT NULL, entry INTEGER NOT NULL, digest VARCHAR(32), "
        "mask VARCHAR(4000), PRIMARY KEY (ledger, entry))",
        pst_arena_format(arena, "INSERT INTO penstock_masks (ledger, entry) VALUES (%s, 0)", ledger->name_sql),
    };
    pst_status status = PST_OK;
    for (size_t step = 0; step <= PST_COUNT_OF(steps); step++) {
        uint64_t count = 0;
        pst_error ignored;
        ledger->has_table = pst_database_count(database, count_sql, &count, &ignored) == PST_OK && count > 0;
        if (ledger->has_table)
            return PST_OK;
        if (step < PST_COUNT_OF(steps))
            status = pst_database_execute(database, steps[step], NULL, error);
    }
    return status;
}

static pst_status lock_and_read(pst_mask_ledger *ledger, pst_arena *arena, pst_error *error)
{
    if (!ledger->has_table)
        PST_TRY(make_table(ledger, arena, error));
    PST_TRY(pst_database_begin(ledger->database, error));
    const char *sql = pst_arena_format(arena, "UPDATE penstock_masks SET mask = NULL WHERE ledger = %s AND entry = 0",
                                       ledger->name_sql);
    PST_TRY(pst_database_execute(ledger->database, sql, NULL, error));
    sql = pst_arena_format(arena,
                           "SELECT digest, mask FROM penstock_masks WHERE ledger = %s AND entry > %zu ORDER BY entry",
                           ledger->name_sql, ledger->stored_count);
    pst_text_rows rows = {0};
    PST_TRY(pst_database_texts(ledger->database, sql, 2, arena, &rows, error));
    PST_EACH (row, rows) {
        const char *digest = (*row)[0];
        if (strlen(digest) != DIGEST_DIGITS)
            return pst_fail(error, PST_FAILED, "penstock_masks has a damaged row; empty the table");
        const char *low = pst_arena_text_of_length(arena, digest, DIGEST_DIGITS / 2);
        pst_mask_ledger_add(ledger,
                            (pst_block){strtoull(low, NULL, 16), strtoull(digest + DIGEST_DIGITS / 2, NULL, 16)},
                            pst_string_of((*row)[1]));
    }
    ledger->stored_count = ledger->entries.count;
    return PST_OK;
}

static pst_status write_and_unlock(pst_mask_ledger *ledger, pst_arena *arena, pst_error *error)
{
    static const pst_type types[] = {
        {PST_INTEGER, 10, 0}, {PST_STRING, DIGEST_DIGITS, 0}, {PST_STRING, LONGEST_MASK, 0}};
    size_t count = ledger->entries.count - ledger->stored_count;
    pst_vector columns[PST_COUNT_OF(types)];
    for (size_t i = 0; i < PST_COUNT_OF(types); i++)
        columns[i] = pst_vector_new(arena, types[i].kind, count);
    for (size_t row = 0; row < count; row++) {
        const entry *added = &ledger->entries.items[ledger->stored_count++];
        const char *digest =
            pst_arena_format(arena, "%016" PRIx64 "%016" PRIx64, added->digest.low, added->digest.high);
        pst_vector_set(columns[0], PST_INTEGER, row, (pst_value){.integer = (int64_t)ledger->stored_count});
        pst_vector_set(columns[1], PST_STRING, row, (pst_value){.string = pst_string_of(digest)});
        pst_vector_set(columns[2], PST_STRING, row, (pst_value){.string = added->mask});
    }
    const char *sql = pst_arena_format(
        arena, "INSERT INTO penstock_masks (ledger, entry, digest, mask) VALUES (%s, ?, ?, ?)", ledger->name_sql);
    if (!ledger->insertion)
        PST_TRY(pst_database_prepare(ledger->database, pst_arena_text(&ledger->arena, sql), types, PST_COUNT_OF(types),
                                     &ledger->insertion, error));
    if (count > 0)
        PST_TRY(pst_statement_execute(ledger->insertion, columns, pst_select_all(arena, count), NULL, error));
    return pst_database_commit(ledger->database, error);
}

static pst_status with_database(pst_mask_ledger *ledger,
                                pst_status (*work)(pst_mask_ledger *, pst_arena *, pst_error *), pst_error *error)
{
    pst_arena arena = {0};
    pst_status status = ledger->database ? work(ledger, &arena, error) : PST_OK;
    pst_arena_free(&arena);
    pst_budget_recount(ledger->spec.budget, &ledger->counted_bytes,
                       ledger->arena.held + 2 * ledger->slots.count * sizeof *ledger->slots.by_mask);
    return status;
}

pst_status pst_mask_ledger_begin(pst_mask_ledger *ledger, pst_error *error)
{
    return with_database(ledger, lock_and_read, error);
}

pst_status pst_mask_ledger_end(pst_mask_ledger *ledger, pst_error *error)
{
    return with_database(ledger, write_and_unlock, error);
}
