/* The File Writer: rows are formatted on any thread, and written in order. */
#include "connect/flat_file/flat_file.h"

#include "connect/flat_file/merge.h"
#include "connect/flat_file/row_text.h"
#include "model/custom_property.h"

#include <inttypes.h>

typedef struct {
    pst_connector_spec spec; /* without the FileName column, which is no data */
    size_t name_column;      /* its place among the target's columns; beyond them when there is none */
    bool takes_names;        /* it is linked */
    const pst_file_layout *layout;
    const char *line_end;

    pst_file_set files;
    uint64_t rows;
    uint64_t lost_characters;
    uint64_t first_lossy_row;
} file_writer;

static pst_row_text format_rows(const pst_file_layout *layout, const char *line_end, pst_write_batch *batch)
{
    return layout->is_delimited ? pst_delimited_text(layout, line_end, batch)
                                : pst_fixed_width_text(layout, line_end, batch);
}

static pst_status open_writer(void *self, pst_run *run, pst_error *error)
{
    file_writer *writer = self;
    writer->files.run = run;
    return writer->takes_names ? PST_OK : pst_file_set_start(&writer->files, error);
}

static void prepare_rows(void *self, pst_write_batch *batch)
{
    const file_writer *writer = self;
    const pst_vector *all_columns = batch->columns;
    pst_vector *data_columns = PST_TAKE_ARRAY(batch->memory, pst_vector, writer->spec.column_count);
    for (size_t i = 0; i < writer->spec.column_count; i++)
        data_columns[i] = all_columns[i + (i >= writer->name_column)];
    size_t first_rejection = batch->rejections.count;

    pst_row_text *text = PST_NEW(batch->memory, pst_row_text);
    batch->columns = data_columns;
    *text = format_rows(writer->layout, writer->line_end, batch);
    batch->columns = all_columns;
    batch->prepared = text;
    for (size_t i = first_rejection; i < batch->rejections.count; i++)
        batch->rejections.items[i].column += batch->rejections.items[i].column >= writer->name_column;
}

/* Writes the rows from first up to end, which are all in one transaction. */
static pst_status write_run(file_writer *writer, const pst_write_batch *batch, size_t first, size_t end,
                            pst_error *error)
{
    if (first == end)
        return PST_OK;
    if (!writer->files.current) {
        pst_value name = pst_vector_get(batch->columns[writer->name_column], PST_STRING, batch->rows.rows[first]);
        PST_TRY(pst_file_set_start_named(&writer->files, name, error));
    }
    const pst_row_text *text = batch->prepared;
    size_t start = first > 0 ? text->ends[first - 1] : 0;
    return pst_file_set_write(&writer->files, (pst_string){text->bytes + start, text->ends[end - 1] - start}, error);
}

static pst_status write_rows(void *self, const pst_write_batch *batch, size_t row_count, pst_error *error)
{
    file_writer *writer = self;
    const pst_row_text *text = batch->prepared;
    if (writer->lost_characters == 0)
        writer->first_lossy_row = writer->rows + text->first_lossy_row + 1;
    writer->lost_characters += text->lost_characters;
    writer->rows += row_count;

    size_t first = 0;
    for (size_t i = 0; writer->takes_names && i < batch->edge.mark_count; i++) {
        size_t end = first;
        while (end < row_count && batch->rows.rows[end] < batch->edge.marks[i].before)
            end++;
        PST_TRY(write_run(writer, batch, first, end, error));
        writer->files.current = NULL;
        first = end;
    }
    return write_run(writer, batch, first, row_count, error);
}

static pst_status finish_writer(void *self, pst_error *error)
{
    file_writer *writer = self;
    if (writer->lost_characters)
        pst_run_warn(writer->files.run,
                     "%s: %" PRIu64 " %s not in the code page %s and became its substitute character, from row %" PRIu64
                     " of %s; CODEPAGE=UTF-8 holds every character",
                     writer->spec.instance, writer->lost_characters,
                     writer->lost_characters == 1 ? "character is" : "characters are", writer->layout->code_page->name,
                     writer->first_lossy_row, writer->takes_names ? "the target" : writer->spec.path);
    return writer->spec.merge ? pst_merge_finish(&writer->files, error) : pst_file_set_finish(&writer->files, error);
}

static pst_status publish_rows(void *self, pst_error *error)
{
    file_writer *writer = self;
    return writer->spec.merge ? pst_merge_publish(&writer->files, error) : pst_file_set_publish(&writer->files, error);
}

static const char *close_writer(void *self)
{
    file_writer *writer = self;
    return writer->spec.merge ? pst_merge_close(&writer->files) : pst_file_set_close(&writer->files);
}

static bool pack_text(void *self, const pst_write_batch *batch, pst_buffer *buffer)
{
    if (((const file_writer *)self)->takes_names)
        return false;
    const pst_row_text *text = batch->prepared;
    size_t count = batch->rows.count;
    pst_put_bytes(buffer, text->bytes, count > 0 ? text->ends[count - 1] : 0);
    pst_put_bytes(buffer, text->ends, count * sizeof *text->ends);
    pst_put_number(buffer, text->lost_characters);
    pst_put_number(buffer, text->first_lossy_row);
    return true;
}

static void unpack_text(void *self, pst_write_batch *batch, pst_packed *packed)
{
    (void)self;
    pst_row_text *text = PST_NEW(batch->memory, pst_row_text);
    text->bytes = pst_take_bytes(packed).bytes;
    text->ends = pst_take_copy(packed, batch->memory);
    text->lost_characters = pst_take_number(packed);
    text->first_lossy_row = pst_take_number(packed);
    batch->prepared = text;
}

static const pst_writer_methods writer_methods = {
    .open = open_writer,
    .prepare = prepare_rows,
    .write = write_rows,
    .finish = finish_writer,
    .publish = publish_rows,
    .close = close_writer,
    .pack = pack_text,
    .unpack = unpack_text,
};

/* The header is a row like any other, of unquoted strings that hold the names. */
static pst_status bind_header(file_writer *writer, const pst_connector_spec *spec, pst_error *error)
{
    pst_arena *arena = spec->arena;
    pst_file_layout layout = *writer->layout;
    pst_field_format *fields = pst_arena_copy(arena, layout.fields, layout.field_count * sizeof *fields);
    layout.fields = fields;
    if (!layout.quotes_where_needed)
        layout.dialect.quote = '\0';
    pst_vector *names = PST_NEW_ARRAY(arena, pst_vector, layout.field_count);
    pst_write_batch batch = {.memory = arena, .columns = names, .rows = pst_select_all(arena, 1)};
    bool is_plain = layout.has_header || pst_custom_property_is_on(spec->session, "RemoveOutputHeaderHash", arena);
    const char *prefix = is_plain ? "" : "#";
    for (size_t i = 0; i < layout.field_count; i++) {
        fields[i].type = (pst_type){.kind = PST_STRING, .precision = PST_UNLIMITED};
        fields[i].is_used |= layout.is_delimited;
        names[i] = pst_vector_new(arena, PST_STRING, 1);
        pst_string name = pst_string_of(pst_arena_format(arena, "%s%s", prefix, fields[i].heading));
        pst_vector_set(names[i], PST_STRING, 0, (pst_value){.string = name});
        if (fields[i].is_used)
            prefix = "";
    }
    pst_row_text text = format_rows(&layout, writer->line_end, &batch);
    writer->files.header = (pst_string){text.bytes, text.ends[0]};
    if (text.lost_characters)
        return pst_fail(error, PST_INVALID, "the field names for the header are not all in the code page %s",
                        layout.code_page->name);
    return PST_OK;
}

static pst_status bind_byte_order_mark(file_writer *writer, pst_error *error)
{
    const pst_connector_spec *spec = &writer->spec;
    if (!writer->layout->code_page || !writer->layout->code_page->is_marked)
        return PST_OK;
    if (pst_property_flag(spec->properties, "Append if Exists"))
        return pst_fail(error, PST_INVALID,
                        "Append if Exists needs a code page with one byte order: UTF-16LE or UTF-16BE");
    pst_buffer start = {0};
    pst_buffer_add_text(&start, "\xFF\xFE");
    pst_string *header = &writer->files.header;
    if (header->length)
        pst_buffer_add(&start, header->bytes, header->length);
    header->length = start.length;
    header->bytes = pst_buffer_finish(&start, spec->arena);
    return PST_OK;
}

static pst_status set_name_column_aside(file_writer *writer, const pst_connector_spec *spec, pst_error *error)
{
    pst_column *columns = PST_NEW_ARRAY(spec->arena, pst_column, spec->column_count);
    writer->spec = *spec;
    writer->spec.columns = columns;
    writer->spec.column_count = 0;
    writer->name_column = spec->column_count;
    for (size_t i = 0; i < spec->column_count; i++) {
        const pst_column *column = &spec->columns[i];
        if (!column->field->is_file_name) {
            columns[writer->spec.column_count++] = *column;
            continue;
        }
        if (writer->name_column < i || column->type.kind != PST_STRING || spec->column_count == 1)
            return pst_fail(error, PST_INVALID, "a target can have one FileName column, a string, beside its data");
        writer->name_column = i;
        writer->takes_names = column->is_used;
    }
    return PST_OK;
}

static pst_status bind_writer(const pst_connector_spec *target, pst_writer *bound, pst_error *error)
{
    file_writer *writer = PST_NEW(target->arena, file_writer);
    PST_TRY(set_name_column_aside(writer, target, error));
    const pst_connector_spec *spec = &writer->spec;
    writer->files.spec = spec;
    if ((spec->merge || spec->commands.rows) && writer->takes_names)
        return pst_fail(error, PST_INVALID, "a target with a FileName column cannot have a Merge Type or a Command");
    if (spec->merge)
        pst_merge_join(&writer->spec, &writer->files);
    writer->line_end = pst_property_is(spec->properties, "Line Endings", "Windows") ? "\r\n" : "\n";
    int64_t separator = pst_property_integer(spec->properties, "Row Separator");
    if (separator > INT8_MAX)
        return pst_fail(error, PST_INVALID, "Row Separator must be the code of an ASCII character");
    if (separator > 0)
        writer->line_end = pst_arena_format(spec->arena, "%c", (int)separator);
    PST_TRY(pst_file_layout_bind(spec, PST_FILE_WRITE, &writer->layout, error));
    writer->files.has_one_header = writer->layout->has_header;
    writer->files.may_be_compressed = writer->layout->may_be_compressed && !spec->commands.rows;
    if (spec->merge && writer->files.may_be_compressed &&
        (pst_compression_of(target->path) || pst_compression_of(pst_merge_path(spec->merge))))
        return pst_fail(error, PST_UNSUPPORTED, "a compressed file cannot have a Merge Type");
    if (writer->layout->has_header || pst_property_is(spec->properties, "Header Options", "Output Field Names") ||
        pst_custom_property_is_on(spec->session, "OutputMetaDataForFF", spec->arena))
        PST_TRY(bind_header(writer, spec, error));
    PST_TRY(bind_byte_order_mark(writer, error));
    *bound = (pst_writer){&writer_methods, writer};
    return PST_OK;
}

const pst_connector pst_file_writer_connector = {
    .name = "File Writer",
    .owners = PST_OF_FLAT_FILE | PST_OF_FILE_WRITER,
    .bind_writer = bind_writer,
};
