/* Rows are built side by side in a tile, one slot each, a column at a time, and then closed up. So each loop handles
 * one type, and no value has to wait until the length of the one before it is known. */
#include "connect/flat_file/row_text.h"

#include "base/utf8.h"
#include "connect/flat_file/value_text.h"
#include "value/digits.h"
#include "value/number_text.h"

enum {
    TILE_ROWS = 64,
    TILE_BYTES = 256 << 10,
    MEASURED_PRECISION = 1024, /* above this, a string's slot is sized by the data */
    CACHE_LINE = 64,
};

typedef enum {
    WRITE_STRING,
    WRITE_QUOTED_STRING,
    WRITE_STANDARD, /* a value of any type, in quotes if it needs them */
    WRITE_INTEGER,
    WRITE_SCALED_DOUBLE,
    WRITE_DATE,
    WRITE_OTHER,
    WRITE_NOTHING,
} write_kind;

typedef struct {
    const pst_field_format *field;
    pst_vector values;
    size_t precision;
    bool counts_characters;
    char quote;
    char delimiter; /* its first byte */
    char row_end;
    uint32_t ending; /* the delimiter or the line end */
    size_t ending_length;
    write_kind kind;
} column_plan;

typedef struct {
    pst_selection rows;
    char *ends[TILE_ROWS];
} tile;

static bool may_hold_delimiter(const pst_file_layout *layout, const pst_field_format *field)
{
    char delimiter = layout->dialect.delimiters.items[0].bytes[0];
    if (field->type.kind == PST_DATE && strchr(field->date_format_text, delimiter))
        return true;
    return delimiter == field->decimal_separator || delimiter == field->thousand_separator || strchr("-.: ", delimiter);
}

static write_kind kind_of_writing(const pst_file_layout *layout, const pst_field_format *field)
{
    pst_kind kind = field->type.kind;
    if (!field->is_used)
        return WRITE_NOTHING;
    if (layout->quotes_where_needed && (pst_kind_has_bytes(kind) || may_hold_delimiter(layout, field)))
        return WRITE_STANDARD;
    if (pst_kind_has_bytes(kind))
        return layout->dialect.quote ? WRITE_QUOTED_STRING : WRITE_STRING;
    if (kind == PST_DATE)
        return WRITE_DATE;
    if (!pst_has_plain_separators(field) || field->is_floating || kind == PST_DECIMAL)
        return WRITE_OTHER;
    return kind == PST_DOUBLE ? WRITE_SCALED_DOUBLE : WRITE_INTEGER;
}

static column_plan plan_column(const pst_file_layout *layout, const char *line_end, const pst_write_batch *batch,
                               size_t index)
{
    const pst_field_format *field = &layout->fields[index];
    pst_string ending = index + 1 < layout->field_count ? layout->dialect.delimiters.items[0] : pst_string_of(line_end);
    column_plan column = {
        .field = field,
        .values = field->is_used ? batch->columns[index] : (pst_vector){.nulls = NULL},
        .precision = (size_t)field->type.precision,
        .counts_characters = layout->code_page && field->type.kind == PST_STRING,
        .quote = layout->dialect.quote,
        .delimiter = layout->dialect.delimiters.items[0].bytes[0],
        .row_end = line_end[0],
        .ending_length = ending.length,
        .kind = kind_of_writing(layout, field),
    };
    memcpy(&column.ending, ending.bytes, ending.length);
    return column;
}

/* The most bytes that one of the column's values touches. */
static size_t value_capacity(const column_plan *column, pst_selection rows)
{
    if (column->kind == WRITE_NOTHING)
        return 0;
    if (!pst_kind_has_bytes(column->field->type.kind))
        return pst_value_text_capacity(column->field);
    if (column->precision <= MEASURED_PRECISION)
        return column->precision * PST_UTF8_MOST_BYTES;
    size_t longest = 0;
    PST_EACH_ROW (row, rows) {
        if (!column->values.nulls[row] && column->values.strings[row].length > longest)
            longest = column->values.strings[row].length;
    }
    return longest;
}

/* Four moves of size bytes, overlapping as needed, cover any length from size to four times that without a branch. */
PST_ALWAYS_INLINE void copy_in_four(char *to, const char *from, size_t length, size_t size)
{
    size_t last = length - size;
    size_t inward = last < size ? last : size;
    memcpy(to, from, size);
    memcpy(to + inward, from + inward, size);
    memcpy(to + last - inward, from + last - inward, size);
    memcpy(to + last, from + last, size);
}

PST_ALWAYS_INLINE char *copy_string(pst_string text, char *end)
{
    if (text.length - 4 <= 12) {
        copy_in_four(end, text.bytes, text.length, 4);
    } else if (text.length - 16 <= 48) {
        copy_in_four(end, text.bytes, text.length, 16);
    } else if (text.length - 1 < 3) {
        end[0] = text.bytes[0];
        end[text.length / 2] = text.bytes[text.length / 2];
        end[text.length - 1] = text.bytes[text.length - 1];
    } else {
        memcpy(end, text.bytes, text.length);
    }
    return end + text.length;
}

PST_ALWAYS_INLINE char *write_string(const column_plan *column, size_t row, char *end)
{
    pst_string text = column->values.strings[row];
    if (__builtin_expect(text.length > column->precision, false))
        text.length = column->counts_characters ? pst_utf8_cut(text, column->precision).length : column->precision;
    return copy_string(text, end);
}

/* Empty text is quoted too, which tells it from NULL. */
static char *write_standard(const column_plan *column, size_t row, char *start)
{
    char *end = pst_kind_has_bytes(column->field->type.kind)
                    ? write_string(column, row, start)
                    : start + pst_value_text_write(column->field, column->values, row, start);
    size_t quotes = 0;
    bool needs_quotes = end == start;
    for (const char *next = start; next < end; next++) {
        quotes += *next == column->quote;
        needs_quotes |= (*next == column->delimiter) | (*next == column->row_end) | (*next == '\n') | (*next == '\r');
    }
    if (!needs_quotes && quotes == 0)
        return end;
    char *last = end + quotes + 1;
    *last = column->quote;
    for (char *to = last; end > start;) {
        *--to = *--end;
        if (*end == column->quote)
            *--to = column->quote;
    }
    *start = column->quote;
    return last + 1;
}

PST_ALWAYS_INLINE char *write_value(const column_plan *column, write_kind kind, size_t row, char *end)
{
    switch (kind) {
    case WRITE_STRING:
        return write_string(column, row, end);
    case WRITE_QUOTED_STRING:
        *end = column->quote;
        end = write_string(column, row, end + 1);
        *end = column->quote;
        return end + 1;
    case WRITE_STANDARD:
        return write_standard(column, row, end);
    case WRITE_INTEGER:
        return pst_digits_write_signed(column->values.integers[row], end);
    case WRITE_SCALED_DOUBLE:
        return end + pst_double_write_scaled(column->values.doubles[row], column->field->scale, end);
    case WRITE_DATE:
        return end + pst_date_write(column->field->date_format, column->values.dates[row], end);
    default:
        return end + pst_value_text_write(column->field, column->values, row, end);
    }
}

/* The plan comes by value, so that the compiler knows that the bytes written do not change it. */
PST_ALWAYS_INLINE void write_values(column_plan column, write_kind kind, tile *work)
{
    char **row_end = work->ends;
    const pst_selection rows = work->rows;
    PST_EACH_ROW (row, rows) {
        char *end = *row_end;
        if (kind != WRITE_NOTHING && !column.values.nulls[row])
            end = write_value(&column, kind, row, end);
        memcpy(end, &column.ending, sizeof column.ending);
        *row_end++ = end + column.ending_length;
    }
}

/* Each case gets a loop of its own. */
PST_OUT_OF_LINE static void write_column(const column_plan *column, tile *work)
{
    switch (column->kind) {
    case WRITE_STRING:
        write_values(*column, WRITE_STRING, work);
        break;
    case WRITE_INTEGER:
        write_values(*column, WRITE_INTEGER, work);
        break;
    case WRITE_SCALED_DOUBLE:
        write_values(*column, WRITE_SCALED_DOUBLE, work);
        break;
    case WRITE_DATE:
        write_values(*column, WRITE_DATE, work);
        break;
    default:
        write_values(*column, column->kind, work);
    }
}

typedef struct {
    pst_arena *memory;
    char *slots;
    size_t slot_size;
    size_t total_rows;
    char *bytes;
    size_t length;
    size_t capacity;
    size_t *ends;
    size_t row_count;
} assembly;

/* Takes the rows to come to be like those so far. */
static void make_room(assembly *text, const tile *work)
{
    size_t needed = text->length + CACHE_LINE;
    for (size_t i = 0; i < work->rows.count; i++)
        needed += (size_t)(work->ends[i] - (text->slots + i * text->slot_size));
    if (needed <= text->capacity)
        return;
    size_t expected = needed * text->total_rows / (text->row_count + work->rows.count);
    text->capacity = expected < needed + TILE_BYTES ? expected + expected / 4 : 2 * (needed + TILE_BYTES);
    char *bytes = pst_arena_take(text->memory, text->capacity);
    text->bytes = text->length ? memcpy(bytes, text->bytes, text->length) : bytes;
}

static void close_up(assembly *text, const tile *work)
{
    make_room(text, work);
    char *bytes = text->bytes;
    size_t *ends = text->ends + text->row_count;
    size_t length = text->length;
    for (size_t i = 0; i < work->rows.count; i++) {
        const char *slot = text->slots + i * text->slot_size;
        size_t size = (size_t)(work->ends[i] - slot);
        for (size_t offset = 0; offset < size; offset += CACHE_LINE)
            memcpy(bytes + length + offset, slot + offset, CACHE_LINE);
        length += size;
        ends[i] = length;
    }
    text->length = length;
    text->row_count += work->rows.count;
}

static assembly assemble(const column_plan *columns, size_t column_count, const pst_write_batch *batch)
{
    size_t row_capacity = 0;
    const size_t quotes = 2;
    for (size_t i = 0; i < column_count; i++) {
        size_t growth = columns[i].kind == WRITE_STANDARD ? 2 : 1; /* every byte may be a quote, and so be doubled */
        row_capacity += value_capacity(&columns[i], batch->rows) * growth + quotes + sizeof columns->ending;
    }
    assembly text = {
        .memory = batch->memory,
        .slot_size = ((row_capacity / CACHE_LINE + 1) | 1) * CACHE_LINE, /* odd, so that slots spread over the cache */
        .total_rows = batch->rows.count,
        .ends = PST_TAKE_ARRAY(batch->memory, size_t, batch->rows.count),
    };
    size_t tile_rows = text.slot_size * TILE_ROWS <= TILE_BYTES ? TILE_ROWS : TILE_BYTES / text.slot_size + 1;
    text.slots = pst_arena_take(batch->memory, tile_rows * text.slot_size);
    while (text.row_count < text.total_rows) {
        size_t rest = text.total_rows - text.row_count;
        tile work;
        work.rows = (pst_selection){batch->rows.rows + text.row_count, rest < tile_rows ? rest : tile_rows};
        for (size_t i = 0; i < work.rows.count; i++)
            work.ends[i] = text.slots + i * text.slot_size;
        for (size_t i = 0; i < column_count; i++)
            write_column(&columns[i], &work);
        close_up(&text, &work);
    }
    return text;
}

/* Rows of ASCII are copied in runs. The others go one by one, so that a shift state ends with its row and a loss can
 * be traced to one. */
static void encode_rows(const pst_code_page *page, pst_row_text *text, size_t row_count, pst_arena *memory)
{
    pst_string rest = {text->bytes, text->ends[row_count - 1]};
    pst_converter *encoder = pst_converter_open(page);
    pst_buffer encoded = {0};
    pst_buffer_reserve(&encoded, rest.length);
    for (size_t row = 0; row < row_count; row++) {
        size_t start = (size_t)(rest.bytes - text->bytes);
        size_t plain_end = start + (page->extends_ascii ? pst_ascii_prefix(rest) : 0);
        for (; row + 1 < row_count && text->ends[row] <= plain_end; row++)
            text->ends[row] = text->ends[row] - start + encoded.length;
        if (text->lost_characters == 0)
            text->first_lossy_row = row;
        size_t length = text->ends[row] - start;
        size_t plain = plain_end - start;
        pst_buffer_add(&encoded, rest.bytes, plain);
        text->lost_characters +=
            pst_converter_encode(encoder, (pst_string){rest.bytes + plain, length - plain}, &encoded);
        text->ends[row] = encoded.length;
        rest = (pst_string){rest.bytes + length, rest.length - length};
    }
    pst_converter_close(encoder);
    text->bytes = pst_buffer_finish(&encoded, memory);
}

pst_row_text pst_delimited_text(const pst_file_layout *layout, const char *line_end, pst_write_batch *batch)
{
    column_plan *columns = PST_TAKE_ARRAY(batch->memory, column_plan, layout->field_count);
    for (size_t i = 0; i < layout->field_count; i++)
        columns[i] = plan_column(layout, line_end, batch, i);
    assembly plain = assemble(columns, layout->field_count, batch);
    pst_row_text text = {.bytes = plain.bytes, .ends = plain.ends};
    if (plain.length == 0 || pst_layout_is_native(layout))
        return text;
    if (!layout->code_page->extends_ascii || !pst_is_ascii((pst_string){plain.bytes, plain.length}))
        encode_rows(layout->code_page, &text, batch->rows.count, batch->memory);
    return text;
}
