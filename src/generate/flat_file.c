/* Delimited and fixed-width files. */
#include "base/compression.h"
#include "connect/flat_file/layout.h"
#include "generate/files.h"

pst_string pst_in_code_page(const pst_code_page *code_page, const char *text, pst_arena *arena)
{
    pst_buffer bytes = {0};
    pst_buffer_add_text(&bytes, text);
    pst_code_page_encode(code_page, &bytes);
    size_t length = bytes.length;
    return (pst_string){pst_buffer_finish(&bytes, arena), length};
}

static void add(pst_buffer *content, pst_string bytes)
{
    pst_buffer_add(content, bytes.bytes, bytes.length);
}

static const char *field_text(const pst_made_up_file *file, const pst_file_layout *layout, size_t position,
                              pst_made_up_row row)
{
    const pst_field_format *format = &layout->fields[position];
    const pst_field *field = file->spec->columns[position].field;
    pst_made_up_column column = {field->name, format->type, field->is_not_null};
    if (field->precision > 0)
        column.type.precision = field->precision;
    column.type.scale = field->scale;
    const char *text = pst_make_up(file->generator, &column, row, format->date_format_text);
    if (text && pst_kind_is_number(format->type.kind) && format->decimal_separator)
        return pst_replace_all(text, ".", (char[]){format->decimal_separator, '\0'}, file->generator->arena);
    return text;
}

static void add_delimited_row(const pst_made_up_file *file, const pst_file_layout *layout, pst_made_up_row row,
                              pst_buffer *content)
{
    const pst_file_dialect *dialect = &layout->dialect;
    const pst_code_page *code_page = layout->decodes_first ? NULL : layout->code_page;
    const char quote[] = {dialect->quote, '\0'};
    for (size_t i = 0, stored = 0; i < layout->field_count; i++) {
        if (layout->fields[i].is_file_name)
            continue;
        if (stored++ > 0)
            add(content, dialect->delimiters.items[0]);
        const char *text = field_text(file, layout, i, row);
        if (!text || !*text) {
            pst_buffer_add_text(content, dialect->merges_delimiters ? "0" : "");
            continue;
        }
        pst_buffer_add_text(content, quote);
        add(content, pst_in_code_page(code_page, text, file->generator->arena));
        pst_buffer_add_text(content, quote);
    }
    pst_buffer_add_byte(content, dialect->row_delimiter);
}

static void add_header(const pst_made_up_file *file, const pst_file_layout *layout, pst_buffer *content)
{
    const pst_code_page *code_page = layout->decodes_first ? NULL : layout->code_page;
    const char quote[] = {layout->dialect.quote, '\0'};
    for (size_t i = 0, stored = 0; i < layout->field_count; i++) {
        const pst_field *field = file->spec->columns[i].field;
        if (layout->fields[i].is_file_name)
            continue;
        if (stored++ > 0)
            add(content, layout->dialect.delimiters.items[0]);
        const char *name = field->heading && *field->heading ? field->heading : field->name;
        const char *text =
            *quote ? pst_replace_all(name, quote, (char[]){*quote, *quote, '\0'}, file->generator->arena) : name;
        pst_buffer_add_text(content, quote);
        add(content, pst_in_code_page(code_page, text, file->generator->arena));
        pst_buffer_add_text(content, quote);
    }
    pst_buffer_add_byte(content, layout->dialect.row_delimiter);
}

static void fill(char *bytes, size_t width, pst_string character)
{
    for (size_t i = 0; i < width; i++)
        bytes[i] = character.bytes[i % character.length];
}

static void add_fixed_row(const pst_made_up_file *file, const pst_file_layout *layout, pst_made_up_row row,
                          pst_buffer *content)
{
    size_t width = layout->record_width + (layout->is_line_sequential ? layout->line_feed.length : layout->pad_bytes);
    char *record = pst_buffer_reserve(content, width);
    content->length += width;
    fill(record, layout->record_width, layout->space);
    fill(record + layout->record_width, width - layout->record_width, layout->line_feed);
    for (size_t i = 0; i < layout->field_count; i++) {
        const pst_field_format *field = &layout->fields[i];
        if (field->is_file_name || field->offset + field->width > layout->record_width)
            continue;
        const char *text = field_text(file, layout, i, row);
        if (!text) {
            fill(record + field->offset, field->width, layout->null_character);
            continue;
        }
        pst_string bytes = pst_in_code_page(layout->code_page, text, file->generator->arena);
        memcpy(record + field->offset, bytes.bytes, bytes.length < field->width ? bytes.length : field->width);
    }
}

static pst_status compress(pst_compression compression, pst_buffer *content, pst_arena *arena, pst_error *error)
{
    pst_file file;
    PST_TRY(pst_file_open_in_memory(&file, error));
    pst_codec *codec = pst_compressor_new(compression);
    pst_string packed = {"", 0};
    pst_status status = pst_codec_write(codec, &file, (pst_string){content->bytes, content->length}, error);
    if (status == PST_OK)
        status = pst_codec_finish(codec, &file, error);
    if (status == PST_OK)
        status = pst_file_read_whole(&file, arena, &packed, error);
    pst_codec_free(&codec);
    pst_file_close(&file);
    content->length = 0;
    pst_buffer_add(content, packed.bytes, packed.length);
    return status;
}

pst_status pst_make_up_flat_file(const pst_made_up_file *file, pst_buffer *content, pst_error *error)
{
    const uint64_t most_headings = 10000;
    const pst_file_layout *layout;
    PST_TRY(pst_file_layout_bind(file->spec, PST_FILE_READ, &layout, error));
    size_t headings = layout->skipped_rows < most_headings ? layout->skipped_rows : most_headings;
    for (size_t i = 0; i < headings + pst_made_up_row_count(file->is_source); i++) {
        pst_made_up_row row = pst_made_up_row_at(file->is_source, i < headings ? 0 : i - headings);
        if (layout->has_header && i == headings)
            add_header(file, layout, content);
        if (layout->is_delimited)
            add_delimited_row(file, layout, row, content);
        else
            add_fixed_row(file, layout, row, content);
    }
    if (layout->decodes_first)
        pst_code_page_encode(layout->code_page, content);
    pst_compression compression = pst_compression_of(file->spec->path);
    if (!layout->may_be_compressed || file->spec->is_file_list || compression == PST_UNCOMPRESSED)
        return PST_OK;
    return compress(compression, content, file->generator->arena, error);
}
