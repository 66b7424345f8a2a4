#include "testdata/subset/rows.h"

#include "base/memory.h"

#include <xxhash.h>

enum {
    FEWEST_SLOTS = 64,
    ROWS_AT_ONCE = 1024,
    LONGEST_LIST = 1000, /* Oracle's limit for IN, and SQLite's for the depth of an expression */
    LONGEST_CHAIN = 200,
    LARGEST_STEP = 500000,
    LONGEST_COMPARABLE_TEXT = 4000,
};

static void add_column(pst_row_set *set, const char *sql, bool needs_quotes)
{
    *PST_APPEND(set->arena, set->columns) = sql;
    *PST_APPEND(set->arena, set->needs_quotes) = needs_quotes;
}

static void add_value_columns(pst_row_set *set, const pst_schema_table *shape)
{
    const pst_schema_index *key = pst_schema_primary_key(shape);
    bool compares_long_text = pst_place_is(set->place, PST_VENDOR_HIVE) || pst_place_is(set->place, PST_VENDOR_MYSQL);
    set->identity = PST_BY_VALUES;
    set->is_exact = key != NULL;
    PST_EACH (column, shape->columns) {
        pst_type type = column->type;
        bool is_comparable =
            type.kind != PST_DOUBLE && (!pst_kind_has_bytes(type.kind) || type.precision <= LONGEST_COMPARABLE_TEXT);
        if (compares_long_text && column->family == PST_FAMILY_TEXT)
            is_comparable = true;
        if (key ? pst_schema_lists(&key->columns, column->name) : is_comparable)
            add_column(set, pst_sql_name(set->place->dialect, column->name, set->arena),
                       !pst_kind_is_number(type.kind));
    }
}

static void free_slots(void *set)
{
    pst_free(((pst_row_set *)set)->slots);
}

pst_row_set *pst_row_set_new(const pst_test_plan *plan, const pst_test_table *table, pst_place *place)
{
    pst_row_set *set = PST_NEW(plan->arena, pst_row_set);
    *set = (pst_row_set){.arena = plan->arena, .place = place, .identity = PST_BY_ROWID, .is_exact = true};
    pst_arena_defer(plan->arena, free_slots, set);
    const char *row_id = table->form == PST_FORM_TABLE ? table->shape->row_id : PST_ROW_NUMBER;
    if (pst_place_is(place, PST_VENDOR_POSTGRESQL))
        set->identity = *table->shape->partition_key ? PST_BY_PARTITION_AND_CTID : PST_BY_CTID;
    if (pst_place_is(place, PST_VENDOR_ORACLE))
        set->identity = PST_BY_VALUES;
    if (set->identity == PST_BY_PARTITION_AND_CTID)
        add_column(set, "tableoid", false);
    if (*row_id)
        add_column(set, row_id, true);
    else
        add_value_columns(set, table->shape);
    return set;
}

static bool is_quoted_by_database(const pst_row_set *set)
{
    return set->identity == PST_BY_VALUES && pst_place_is(set->place, PST_VENDOR_SQLITE);
}

static const char *column_sql(const pst_row_set *set, size_t index, const char *alias, pst_arena *arena)
{
    return pst_arena_format(arena, "%s%s%s", alias, *alias ? "." : "", set->columns.items[index]);
}

const char *pst_row_set_select_list(const pst_row_set *set, const char *alias, pst_arena *arena)
{
    pst_text_list parts = {0};
    for (size_t i = 0; i < set->columns.count; i++) {
        const char *column = column_sql(set, i, alias, arena);
        *PST_APPEND(arena, parts) = is_quoted_by_database(set) ? pst_arena_format(arena, "quote(%s)", column) : column;
    }
    return pst_join_texts(&parts, ", ", arena);
}

static uint32_t *slot_for(const pst_row_set *set, const char *member)
{
    size_t slot = XXH3_64bits(member, strlen(member)) & (set->slot_count - 1);
    while (set->slots[slot] && strcmp(set->members.items[set->slots[slot] - 1], member) != 0)
        slot = (slot + 1) & (set->slot_count - 1);
    return &set->slots[slot];
}

static void add_member(pst_row_set *set, const char *member)
{
    if (2 * set->members.count >= set->slot_count) {
        pst_free(set->slots);
        set->slot_count = set->slot_count ? 2 * set->slot_count : FEWEST_SLOTS;
        set->slots = pst_allocate_zeroed(set->slot_count, sizeof *set->slots);
        for (size_t i = 0; i < set->members.count; i++)
            *slot_for(set, set->members.items[i]) = (uint32_t)i + 1;
    }
    uint32_t *slot = slot_for(set, member);
    if (*slot)
        return;
    const char *kept = pst_arena_text(set->arena, member);
    *PST_APPEND(set->arena, set->members) = kept;
    *slot = (uint32_t)set->members.count;
}

/* A member by values is SQL: one literal, or for several columns a condition with \1 before each column. */
static const char *member_of(const pst_row_set *set, const pst_vector *columns, size_t row, pst_arena *arena)
{
    bool is_condition = set->identity == PST_BY_VALUES && (set->columns.count > 1 || !set->is_exact);
    pst_text_list parts = {0};
    for (size_t i = 0; i < set->columns.count; i++) {
        bool is_null = columns[i].nulls[row];
        const char *text =
            is_null ? "NULL"
                    : pst_arena_text_of_length(arena, columns[i].strings[row].bytes, columns[i].strings[row].length);
        if (set->identity == PST_BY_VALUES && set->needs_quotes.items[i] && !is_null && !is_quoted_by_database(set))
            text = pst_sql_literal(set->place->dialect, text, arena);
        if (is_condition && !is_quoted_by_database(set))
            text = pst_arena_format(arena, "\1%s %s %s", set->columns.items[i], is_null ? "IS" : "=", text);
        *PST_APPEND(arena, parts) = text;
    }
    if (!is_condition)
        return pst_join_texts(&parts, "", arena);
    return pst_arena_format(arena, "(%s)", pst_join_texts(&parts, is_quoted_by_database(set) ? ", " : " AND ", arena));
}

pst_status pst_row_set_read(pst_row_set *set, const char *sql, pst_row_choice choice, pst_error *error)
{
    pst_arena scratch = {0};
    pst_cursor *cursor = NULL;
    size_t count = set->columns.count;
    pst_status status =
        pst_database_query(set->place->database, sql, pst_text_types(count, &scratch), count, &cursor, error);
    uint64_t position = 0;
    uint64_t room = choice.limit ? choice.limit : UINT64_MAX;
    for (pst_fetched fetched = {.row_count = 1}; status == PST_OK && fetched.row_count > 0 && room > 0;) {
        pst_arena_reset(&scratch);
        status = pst_cursor_fetch(cursor, ROWS_AT_ONCE, &scratch, &fetched, error);
        if (status == PST_OK && fetched.errors.count > 0)
            status = pst_fail(error, PST_FAILED, "its key %s: %s", fetched.errors.items->port,
                              fetched.errors.items->message);
        for (size_t row = 0; status == PST_OK && row < fetched.row_count && room > 0; row++, position++) {
            if (position % choice.every != 0 || position * choice.share % PST_WHOLE_SHARE >= choice.share)
                continue;
            add_member(set, member_of(set, fetched.columns, row, &scratch));
            room--;
        }
    }
    pst_cursor_close(cursor);
    pst_arena_free(&scratch);
    return status;
}

/* Each member from its first bracket, if it is to be a ctid. */
static void add_array(pst_buffer *sql, const pst_text_list *members, bool only_ctids)
{
    pst_buffer_add_text(sql, "'{");
    PST_EACH (member, *members)
        pst_buffer_add_format(sql, "%s\"%s\"", member == members->items ? "" : ",",
                              only_ctids ? strchr(*member, '(') : *member);
    pst_buffer_add_text(sql, "}'");
}

static void add_by_values(const pst_row_set *set, const pst_text_list *members, const char *alias, pst_arena *arena,
                          pst_buffer *sql)
{
    const char *prefix = pst_arena_format(arena, "%s%s", alias, *alias ? "." : "");
    bool is_list = set->columns.count == 1 && set->is_exact;
    if (is_quoted_by_database(set)) {
        const char *columns = pst_join_texts(&set->columns, pst_arena_format(arena, ", %s", prefix), arena);
        pst_buffer_add_format(sql, "(%s%s) IN (%s%s)", prefix, columns, is_list ? "" : "VALUES ",
                              pst_join_texts(members, ", ", arena));
        return;
    }
    for (size_t done = 0; done < members->count; done += LONGEST_LIST) {
        pst_text_list some = {members->items + done,
                              members->count - done < LONGEST_LIST ? members->count - done : LONGEST_LIST, 0};
        pst_buffer_add_text(sql, done ? " OR " : "(");
        if (is_list)
            pst_buffer_add_format(sql, "%s IN (%s)", column_sql(set, 0, alias, arena),
                                  pst_join_texts(&some, ", ", arena));
        else
            pst_buffer_add_text(sql, pst_replace_all(pst_join_texts(&some, " OR ", arena), "\1", prefix, arena));
    }
    pst_buffer_add_byte(sql, ')');
}

const char *pst_row_set_condition(const pst_row_set *set, size_t first, size_t count, const char *alias,
                                  pst_arena *arena)
{
    if (count == 0)
        return "1 = 0";
    pst_text_list members = {set->members.items + first, count, 0};
    pst_buffer sql = {0};
    if (set->identity == PST_BY_VALUES) {
        add_by_values(set, &members, alias, arena, &sql);
        return pst_buffer_finish(&sql, arena);
    }
    const char *row_id = column_sql(set, set->columns.count - 1, alias, arena);
    if (set->identity == PST_BY_ROWID)
        return pst_arena_format(arena, "%s IN (SELECT value FROM json_each('[%s]'))", row_id,
                                pst_join_texts(&members, ",", arena));
    /* A subquery, since the planner would otherwise test each row of a scan against the whole array. */
    pst_buffer_add_format(&sql, "%s IN (SELECT unnest(", row_id);
    add_array(&sql, &members, true);
    pst_buffer_add_text(&sql, "::tid[]))");
    if (set->identity == PST_BY_PARTITION_AND_CTID) {
        pst_buffer_add_format(&sql, " AND %s::text || %s::text IN (SELECT unnest(", column_sql(set, 0, alias, arena),
                              row_id);
        add_array(&sql, &members, false);
        pst_buffer_add_text(&sql, "::text[]))");
    }
    return pst_buffer_finish(&sql, arena);
}

size_t pst_row_set_step(const pst_row_set *set)
{
    if (set->identity != PST_BY_VALUES || is_quoted_by_database(set))
        return LARGEST_STEP;
    return set->columns.count == 1 && set->is_exact ? LONGEST_LIST : LONGEST_CHAIN;
}
