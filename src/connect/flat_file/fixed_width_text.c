/* Rows as the bytes of a fixed-width file. */
#include "connect/flat_file/row_text.h"

#include "base/utf8.h"
#include "connect/flat_file/value_text.h"

typedef struct {
    const pst_file_layout *layout;
    pst_write_batch *batch;
    char *value_text; /* room for any number or date */
    pst_converter *encoder;
    pst_buffer encoded;
    size_t lost_characters; /* in the text last encoded */
} formatter;

/* The result lasts until the next call. */
static pst_string encode(formatter *state, pst_string text)
{
    const pst_code_page *page = state->layout->code_page;
    state->lost_characters = 0;
    if (pst_layout_is_native(state->layout) || text.length == 0 || (page->extends_ascii && pst_is_ascii(text)))
        return text;
    if (!state->encoder)
        state->encoder = pst_converter_open(page);
    state->encoded.length = 0;
    state->lost_characters = pst_converter_encode(state->encoder, text, &state->encoded);
    return (pst_string){state->encoded.bytes, state->encoded.length};
}

/* The most whole characters that fit the field, in the file's bytes. */
static pst_string fit_string(formatter *state, const pst_field_format *field, pst_string text)
{
    const pst_code_page *page = state->layout->code_page;
    if (!page || field->type.kind == PST_BINARY)
        return (pst_string){text.bytes, text.length < field->width ? text.length : field->width};
    text = pst_utf8_cut(text, field->width / page->least_bytes);
    pst_string bytes = encode(state, text);
    while (bytes.length > field->width) {
        /* No character frees more than most_bytes for each of its units, so this never takes too much. */
        size_t excess_units = (bytes.length - field->width) / page->most_bytes;
        text = pst_utf8_cut(text, pst_utf8_units(text) - (excess_units ? excess_units : 1));
        bytes = encode(state, text);
    }
    return bytes;
}

static void repeat(pst_string character, char *place, size_t width)
{
    if (character.length == 1) {
        memset(place, character.bytes[0], width);
        return;
    }
    for (size_t offset = 0; offset + character.length <= width; offset += character.length)
        memcpy(place + offset, character.bytes, character.length);
}

static void reject(const formatter *state, size_t row, size_t column, pst_string text)
{
    pst_write_batch *batch = state->batch;
    if (state->layout->is_confidential)
        text = pst_string_of(PST_WITHHELD);
    const char *message = pst_arena_format(batch->memory, "[%.*s] does not fit the field's %zu bytes", (int)text.length,
                                           text.bytes, state->layout->fields[column].width);
    *PST_APPEND(batch->memory, batch->rejections) =
        (pst_rejection){.row = (pst_row)row, .column = column, .indicator = 'O', .message = message};
}

/* The record is full of spaces already. False when the value does not fit. */
static bool write_field(formatter *state, size_t row, size_t column, char *record)
{
    const pst_file_layout *layout = state->layout;
    const pst_field_format *field = &layout->fields[column];
    pst_vector values = state->batch->columns[column];
    char *place = record + field->offset;
    if (values.nulls[row]) {
        repeat(layout->null_character, place, layout->repeats_null ? field->width : layout->null_character.length);
        return true;
    }
    if (pst_kind_has_bytes(field->type.kind)) {
        if (layout->rejects_cut_text && field->type.kind == PST_STRING &&
            encode(state, values.strings[row]).length > field->width) {
            reject(state, row, column, values.strings[row]);
            return false;
        }
        pst_string bytes = fit_string(state, field, values.strings[row]);
        memcpy(place, bytes.bytes, bytes.length);
        return true;
    }
    pst_string text = {state->value_text, pst_value_text_write(field, values, row, state->value_text)};
    pst_string bytes = encode(state, text);
    if (bytes.length > field->width) {
        reject(state, row, column, text);
        return false;
    }
    memcpy(field->type.kind == PST_DATE ? place : place + field->width - bytes.length, bytes.bytes, bytes.length);
    return true;
}

static bool write_record(formatter *state, size_t row, char *record, size_t *lost_characters)
{
    const pst_file_layout *layout = state->layout;
    repeat(layout->space, record, layout->record_width);
    for (size_t column = 0; column < layout->field_count; column++) {
        state->lost_characters = 0;
        if (layout->fields[column].is_used && !write_field(state, row, column, record))
            return false;
        *lost_characters += state->lost_characters;
    }
    return true;
}

static size_t largest_value_capacity(const pst_file_layout *layout)
{
    size_t largest = 0;
    for (size_t i = 0; i < layout->field_count; i++) {
        size_t capacity = pst_value_text_capacity(&layout->fields[i]);
        largest = capacity > largest ? capacity : largest;
    }
    return largest;
}

pst_row_text pst_fixed_width_text(const pst_file_layout *layout, const char *line_end, pst_write_batch *batch)
{
    pst_arena *memory = batch->memory;
    formatter state = {
        .layout = layout, .batch = batch, .value_text = pst_arena_take(memory, largest_value_capacity(layout))};
    pst_string ending = encode(&state, pst_string_of(line_end));
    ending.bytes = pst_arena_copy(memory, ending.bytes, ending.length);
    size_t size = layout->record_width + ending.length;

    char *bytes = pst_arena_take(memory, size * batch->rows.count);
    pst_row_text text = {.bytes = bytes, .ends = PST_TAKE_ARRAY(memory, size_t, batch->rows.count)};
    pst_row *kept = PST_TAKE_ARRAY(memory, pst_row, batch->rows.count);
    size_t count = 0;
    PST_EACH_ROW (row, batch->rows) {
        char *record = bytes + count * size;
        size_t lost_characters = 0;
        if (!write_record(&state, row, record, &lost_characters))
            continue;
        memcpy(record + layout->record_width, ending.bytes, ending.length);
        if (text.lost_characters == 0)
            text.first_lossy_row = count;
        text.lost_characters += lost_characters;
        text.ends[count] = (count + 1) * size;
        kept[count++] = (pst_row)row;
    }
    batch->rows = (pst_selection){kept, count};
    pst_converter_close(state.encoder);
    pst_buffer_free(&state.encoded);
    return text;
}
