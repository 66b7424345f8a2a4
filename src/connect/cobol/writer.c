/* The writer of mainframe records. Each starts as a copy of an empty one, in which text is blank and numbers are 0. */
#include "base/shadow_paths.h"
#include "base/utf8.h"
#include "connect/cobol/cobol.h"
#include "connect/cobol/record.h"
#include "connect/flat_file/output.h"
#include "value/numeral_value.h"

typedef struct {
    pst_connector_spec spec;
    pst_record_layout layout;
    pst_string empty; /* after room for a descriptor word, if it has one */
    size_t data_offset;

    pst_output output;
    bool has_rows;
} record_writer;

typedef struct {
    const pst_record_layout *layout;
    pst_converter *converter;
    pst_buffer widened;
    pst_buffer encoded;
    char *number; /* room for any number as text */
} encoding;

typedef struct {
    char *bytes;
    size_t *starts; /* of each record, and then the end of the last */
} records;

static pst_string widen_latin1(pst_string text, pst_buffer *buffer)
{
    buffer->length = 0;
    for (size_t i = 0; i < text.length; i++)
        buffer->length += pst_utf8_encode((uint8_t)text.bytes[i], pst_buffer_reserve(buffer, PST_UTF8_MOST_BYTES));
    return (pst_string){buffer->bytes, buffer->length};
}

/* These return why the value cannot be written, or NULL. */
static const char *encode_text(encoding *work, const pst_record_field *field, pst_string text, char *bytes)
{
    const pst_record_layout *layout = work->layout;
    if (layout->framing == PST_RECORDS_IN_LINES && memchr(text.bytes, '\n', text.length))
        return "The text holds a line break, which would end the record";
    bool is_ascii = pst_is_ascii(text);
    if (text.length > 0 && pst_record_converts_text(layout) && !(is_ascii && layout->code_page->extends_ascii)) {
        if (!work->converter)
            work->converter = pst_converter_open(layout->code_page);
        text = layout->is_unicode || is_ascii ? text : widen_latin1(text, &work->widened);
        work->encoded.length = 0;
        if (pst_converter_encode(work->converter, text, &work->encoded) > 0)
            return "The text has a character that is not in the file's code page";
        text = (pst_string){work->encoded.bytes, work->encoded.length};
    }
    while (text.length > field->form.width && text.bytes[text.length - 1] == layout->space)
        text.length--;
    if (text.length > field->form.width)
        return "The text takes more bytes than the field has";
    memcpy(bytes, text.bytes, text.length);
    memset(bytes + text.length, layout->space, field->form.width - text.length);
    return NULL;
}

static const char *encode_number(encoding *work, const pst_record_field *field, pst_value value, char *bytes)
{
    static const char too_large[] = "The number is too large for the field";
    pst_kind kind = field->type.kind;
    if (field->form.usage == PST_USAGE_FLOAT)
        return kind == PST_DOUBLE && pst_cobol_float_write(&field->form, value.number, bytes) ? NULL : too_large;
    char *text = work->number;
    size_t length = pst_number_write_scaled(kind, value, field->form.scale, text);
    bool is_negative = text[0] == '-';
    size_t count = 0;
    for (size_t i = is_negative; i < length; i++) {
        if (text[i] != '.' && (text[i] < '0' || text[i] > '9'))
            return too_large;
        if (text[i] != '.' && (count > 0 || text[i] != '0'))
            text[count++] = text[i];
    }
    if (is_negative && count > 0 && !field->form.is_signed)
        return "The number is negative, but the field has no sign";
    return pst_cobol_number_write(&field->form, (pst_string){text, count}, is_negative, bytes) ? NULL : too_large;
}

static bool encode_row(encoding *work, pst_write_batch *batch, pst_row row, char *record)
{
    for (size_t column = 0; column < work->layout->field_count; column++) {
        const pst_record_field *field = &work->layout->fields[column];
        if (!field->is_used || batch->columns[column].nulls[row])
            continue;
        pst_value value = pst_vector_get(batch->columns[column], field->type.kind, row);
        if (field->is_record) {
            memcpy(record, value.string.bytes,
                   value.string.length < field->form.width ? value.string.length : field->form.width);
            continue;
        }
        bool is_text = field->form.usage == PST_USAGE_TEXT;
        const char *cause = is_text ? encode_text(work, field, value.string, record + field->offset)
                                    : encode_number(work, field, value, record + field->offset);
        if (cause) {
            *PST_APPEND(batch->memory, batch->rejections) = (pst_rejection){row, column, is_text ? 'T' : 'O', cause};
            return false;
        }
    }
    return true;
}

/* With a field for the whole record, that gives the length, unless a value lies beyond it. */
static size_t length_of(const pst_record_layout *layout, const pst_write_batch *batch, size_t row)
{
    if (!layout->fields[0].is_record || !layout->fields[0].is_used || layout->framing == PST_RECORDS_FIXED)
        return layout->width;
    size_t length = batch->columns[0].nulls[row] ? 0 : batch->columns[0].strings[row].length;
    for (size_t column = 1; column < layout->field_count; column++) {
        const pst_record_field *field = &layout->fields[column];
        if (field->is_used && !batch->columns[column].nulls[row] && field->offset + field->form.width > length)
            length = field->offset + field->form.width;
    }
    return length < layout->width ? length : layout->width;
}

static size_t start_record(const record_writer *writer, size_t length, char *record)
{
    pst_string ending = writer->layout.ending;
    size_t size = writer->data_offset + length + ending.length;
    memcpy(record, writer->empty.bytes, size - ending.length);
    if (ending.length > 0)
        memcpy(record + size - ending.length, ending.bytes, ending.length);
    if (writer->data_offset) {
        record[0] = (char)(size >> 8);
        record[1] = (char)(size & 0xFF);
    }
    return size;
}

static void prepare_rows(void *self, pst_write_batch *batch)
{
    const record_writer *writer = self;
    const pst_record_layout *layout = &writer->layout;
    encoding work = {.layout = layout, .number = pst_arena_take(batch->memory, PST_SCALED_TEXT_CAPACITY + UINT8_MAX)};
    size_t capacity = 0;
    PST_EACH_ROW (row, batch->rows)
        capacity += writer->data_offset + length_of(layout, batch, row) + layout->ending.length;
    records *made = PST_NEW(batch->memory, records);
    *made =
        (records){pst_arena_take(batch->memory, capacity), PST_NEW_ARRAY(batch->memory, size_t, batch->rows.count + 1)};
    pst_row *kept = PST_TAKE_ARRAY(batch->memory, pst_row, batch->rows.count);
    size_t count = 0;
    PST_EACH_ROW (row, batch->rows) {
        char *record = made->bytes + made->starts[count];
        made->starts[count + 1] = made->starts[count] + start_record(writer, length_of(layout, batch, row), record);
        if (encode_row(&work, batch, (pst_row)row, record + writer->data_offset))
            kept[count++] = (pst_row)row;
    }
    batch->rows = (pst_selection){kept, count};
    batch->prepared = made;
    pst_converter_close(work.converter);
    pst_buffer_free(&work.widened);
    pst_buffer_free(&work.encoded);
}

static pst_status open_writer(void *self, pst_run *run, pst_error *error)
{
    record_writer *writer = self;
    const pst_connector_spec *spec = &writer->spec;
    bool appends = pst_property_is(spec->properties, "Disp", "MOD");
    if (spec->creates_folder)
        PST_TRY(pst_make_folders(pst_path_folder(spec->arena, spec->path), error));
    if (appends)
        PST_TRY(pst_path_seed(spec->path_rules, spec->path, spec->arena, error));
    PST_TRY(pst_output_open(&writer->output, spec->path, appends, spec->arena, error));
    if (writer->output.rivals && !appends)
        pst_run_warn(run, "%s: %s is also being written by another target or run, whose rows may be replaced",
                     spec->instance, spec->path);
    return PST_OK;
}

static pst_status write_rows(void *self, const pst_write_batch *batch, size_t row_count, pst_error *error)
{
    record_writer *writer = self;
    writer->has_rows = writer->has_rows || row_count > 0;
    const records *made = batch->prepared;
    return pst_output_write(&writer->output, (pst_string){made->bytes, made->starts[row_count]}, error);
}

static pst_status finish_writer(void *self, pst_error *error)
{
    return pst_output_finish(&((record_writer *)self)->output, error);
}

static pst_status publish_rows(void *self, pst_error *error)
{
    return pst_output_publish(&((record_writer *)self)->output, error);
}

static const char *close_writer(void *self)
{
    record_writer *writer = self;
    return pst_output_close(&writer->output, writer->has_rows);
}

static void make_empty_record(record_writer *writer)
{
    const pst_record_layout *layout = &writer->layout;
    writer->data_offset = layout->framing == PST_RECORDS_DESCRIBED ? PST_DESCRIPTOR_BYTES : 0;
    size_t size = writer->data_offset + layout->width;
    char *bytes = pst_arena_take_zeroed(writer->spec.arena, size);
    char *data = memset(bytes + writer->data_offset, layout->space, layout->width);
    for (const pst_record_field *field = layout->fields;
         field < layout->fields + layout->field_count && !layout->fields[0].is_record; field++) {
        if (field->form.usage == PST_USAGE_FLOAT)
            memset(data + field->offset, 0, field->form.width);
        else if (field->form.usage != PST_USAGE_TEXT && (field->is_used || !field->is_overlaid))
            pst_cobol_number_write(&field->form, pst_string_of(""), false, data + field->offset);
    }
    writer->empty = (pst_string){bytes, size};
}

static pst_status bind_writer(const pst_connector_spec *spec, pst_writer *bound, pst_error *error)
{
    static const pst_writer_methods methods = {
        .open = open_writer,
        .prepare = prepare_rows,
        .write = write_rows,
        .finish = finish_writer,
        .publish = publish_rows,
        .close = close_writer,
    };
    record_writer *writer = PST_NEW(spec->arena, record_writer);
    writer->spec = *spec;
    PST_TRY(pst_layout_from_data_map(spec, true, &writer->layout, error));
    make_empty_record(writer);
    *bound = (pst_writer){&methods, writer};
    return PST_OK;
}

const pst_connector pst_sequential_writer_connector = {
    .name = "PowerExchange Writer for Sequential files",
    .owners = PST_OF_SEQUENTIAL_FILE,
    .bind_writer = bind_writer,
};
