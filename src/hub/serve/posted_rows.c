/* Rows in the body of a call become CSV, so that they are converted and checked as a file's are. */
#include "base/file.h"
#include "base/spelling.h"
#include "hub/serve/internal.h"

#include <float.h>
#include <stdlib.h>

static void add_quoted(pst_buffer *text, const char *value)
{
    pst_buffer_add_byte(text, '"');
    for (; *value; value++) {
        if (*value == '"')
            pst_buffer_add_byte(text, '"');
        pst_buffer_add_byte(text, *value);
    }
    pst_buffer_add_byte(text, '"');
}

static pst_status add_value(pst_buffer *text, const json_t *value, pst_arena *arena, pst_error *error)
{
    if (json_is_string(value)) {
        add_quoted(text, json_string_value(value));
    } else if (json_is_integer(value)) {
        pst_buffer_add_format(text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (json_is_real(value)) {
        const char *digits = pst_arena_format(arena, "%.*g", DBL_DIG, json_real_value(value));
        if (strtod(digits, NULL) != json_real_value(value))
            return pst_fail(error, PST_INVALID, "a number of more than %d digits must be sent as text", DBL_DIG);
        pst_buffer_add_text(text, digits);
    } else if (value && !json_is_null(value)) {
        return pst_fail(error, PST_INVALID, "a value must be text, a number or null");
    }
    return PST_OK;
}

/* Puts each member of the object in the place of its name. */
static pst_status sort_members(json_t *object, const pst_text_list *names, const char *kind, const json_t **values,
                               pst_arena *arena, pst_error *error)
{
    for (void *member = json_object_iter(object); member; member = json_object_iter_next(object, member)) {
        const char *key = json_object_iter_key(member);
        size_t place = 0;
        while (place < names->count && !pst_same_name(names->items[place], key))
            place++;
        if (place == names->count)
            return pst_fail(error, PST_INVALID, "the %s '%s' is unknown%s", kind, key,
                            pst_suggestion(key, names, arena));
        if (values[place])
            return pst_fail(error, PST_INVALID, "the %s '%s' is there twice", kind, key);
        values[place] = json_object_iter_value(member);
    }
    return PST_OK;
}

static pst_status add_row(pst_buffer *text, json_t *row, const pst_text_list *names, pst_arena *arena, pst_error *error)
{
    if (!json_is_object(row))
        return pst_fail(error, PST_INVALID, "it must be an object");
    const json_t **values = PST_NEW_ARRAY(arena, const json_t *, names->count);
    PST_TRY(sort_members(row, names, "column", values, arena, error));
    for (size_t i = 0; i < names->count; i++) {
        PST_TRY(pst_in_context(add_value(text, values[i], arena, error), error, "%s", names->items[i]));
        pst_buffer_add_byte(text, ',');
    }
    pst_buffer_add_text(text, "0\n");
    return PST_OK;
}

/* The last column is only there so that a row of one NULL is no blank line. */
static pst_status add_table(pst_buffer *text, const pst_hub_end *end, const json_t *rows, pst_arena *arena,
                            pst_error *error)
{
    if (!json_is_array(rows))
        return pst_fail(error, PST_INVALID, "%s must be a list of rows", end->place);
    pst_text_list names = {0};
    PST_EACH (pair, end->columns) {
        *PST_APPEND(arena, names) = pair->value;
        add_quoted(text, pair->value);
        pst_buffer_add_byte(text, ',');
    }
    pst_buffer_add_text(text, "DIH__END\n");
    for (size_t i = 0; i < json_array_size(rows); i++)
        PST_TRY(pst_in_context(add_row(text, json_array_get(rows, i), &names, arena, error), error, "%s, row %zu",
                               end->place, i + 1));
    return PST_OK;
}

/* The file stays open until the process of this call ends. */
static pst_status store_table(pst_hub_end *end, const json_t *rows, pst_arena *arena, pst_error *error)
{
    pst_buffer text = {0};
    pst_file file = {0};
    pst_status status = add_table(&text, end, rows, arena, error);
    if (status == PST_OK)
        status = pst_file_open_in_memory(&file, error);
    if (status == PST_OK)
        status = pst_file_write(&file, 0, text.bytes, text.length, error);
    pst_buffer_free(&text);
    end->place = pst_arena_format(arena, "/proc/self/fd/%d", file.descriptor);
    return status;
}

pst_status pst_hub_take_rows(pst_hub *hub, const pst_party *party, json_t *body, pst_hub_ends *ends, pst_error *error)
{
    pst_text_list names = {0};
    PST_EACH (end, party->ends)
        *PST_APPEND(hub->arena, names) = end->place;
    const json_t **tables = PST_NEW_ARRAY(hub->arena, const json_t *, names.count);
    PST_TRY(sort_members(body, &names, "table", tables, hub->arena, error));
    for (size_t i = 0; i < names.count; i++) {
        if (!tables[i])
            continue;
        pst_hub_end end = party->ends.items[i];
        PST_TRY(store_table(&end, tables[i], hub->arena, error));
        *PST_APPEND(hub->arena, *ends) = end;
    }
    return ends->count > 0 ? PST_OK
                           : pst_fail(error, PST_INVALID, "the body needs rows, as in {\"%s\": [{...}]}",
                                      party->ends.items[0].place);
}
