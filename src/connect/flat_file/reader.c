/* The File Reader: from pieces of delimited or fixed-width files to batches. */
#include "connect/flat_file/flat_file.h"

#include "base/utf8.h"
#include "connect/flat_file/delimited.h"
#include "connect/flat_file/fixed_width.h"
#include "connect/flat_file/header.h"
#include "connect/flat_file/misfits.h"
#include "connect/flat_file/parts.h"
#include "connect/flat_file/strict.h"
#include "connect/flat_file/values.h"

enum {
    SMALLEST_PIECE = 256,
    LARGEST_PIECE = 256 << 10, /* with its columns and its output, about what a core's own cache holds */
    GUESSED_FIELD_BYTES = 6,
};

typedef struct {
    const char *instance;
    const pst_file_layout *layout;
    pst_connector_spec spec;
    pst_turn framing;

    pst_run *run;
    pst_input input;
    pst_framer framer;
    pst_header_search search;
    pst_misfits misfits;
    atomic_size_t bytes_in_16_rows; /* lately; it decides only how the work is divided */
} file_reader;

static void begin_reading(file_reader *reader, pst_run *run)
{
    reader->run = run;
    reader->misfits = PST_NO_MISFITS;
    reader->bytes_in_16_rows = 16 * GUESSED_FIELD_BYTES * reader->layout->stored_field_count;
    reader->input.may_be_compressed = reader->layout->may_be_compressed;
}

static pst_status open_reader(void *self, pst_run *run, pst_error *error)
{
    file_reader *reader = self;
    begin_reading(reader, run);
    return pst_input_open(&reader->input, &reader->spec, run, error);
}

static bool claim_piece(void *self, pst_morsel *morsel)
{
    file_reader *reader = self;
    size_t size = (morsel->batch_rows - morsel->batch_rows / 16) * reader->bytes_in_16_rows / 16;
    if (size > LARGEST_PIECE)
        size = LARGEST_PIECE;
    morsel->claimed = pst_input_claim(&reader->input, size < SMALLEST_PIECE ? SMALLEST_PIECE : size, morsel->memory);
    return morsel->claimed != NULL;
}

static void fill_file_name(const pst_file_layout *layout, const pst_file_frame *frame, size_t column, pst_batch *batch)
{
    pst_string name = pst_string_of(frame->piece->file->path);
    size_t precision = (size_t)layout->fields[column].type.precision;
    if (layout->code_page)
        name = pst_utf8_cut((pst_string){name.bytes, pst_utf8_valid_prefix(name)}, precision);
    else if (name.length > precision)
        name.length = precision;
    pst_vector_fill(batch->columns[PST_FIRST_DATA_COLUMN + column], PST_STRING, batch->edges[0].rows,
                    (pst_value){.string = name});
}

static void fill_origins(const pst_file_frame *frame, const pst_file_record *records, pst_batch *batch)
{
    pst_vector origins = batch->columns[PST_ORIGIN_COLUMN];
    int64_t first = pst_origin(frame->piece->file->number, frame->first_line);
    for (size_t row = 0, count = batch->row_count; row < count; row++)
        origins.integers[row] = first + records[row].line;
    memset(origins.nulls, false, batch->row_count);
}

static void drop_long_rows(pst_conversion *conversion, const pst_chunk *chunk, const pst_file_record *records)
{
    size_t longest = conversion->layout->longest_row;
    for (size_t row = 0; row < conversion->row_count; row++) {
        if (records[row].length <= longest)
            continue;
        const char *cause = pst_arena_format(
            conversion->memory, "Row longer than the %zu bytes that Line Sequential buffer length allows", longest);
        pst_conversion_fail(conversion, row, SIZE_MAX, cause, pst_record_text(chunk, &records[row]));
    }
}

static void fill_columns(pst_conversion *conversion, const pst_file_frame *frame, const pst_file_record *records,
                         pst_batch *batch)
{
    const pst_file_layout *layout = conversion->layout;
    size_t count = batch->row_count;
    /* Where half a character can look like a whole one, a split shows only in the field that it starts in. */
    bool checks_all = !layout->is_delimited && !pst_layout_extends_ascii(layout) && layout->code_page->most_bytes > 1;
    pst_vector spare = pst_vector_new(conversion->memory, PST_STRING, count);
    for (size_t column = 0, stored = 0; column < layout->field_count; column++) {
        const pst_field_format *field = &layout->fields[column];
        pst_vector *values = &batch->columns[PST_FIRST_DATA_COLUMN + column];
        if (field->is_used)
            *values = pst_vector_new(conversion->memory, field->type.kind, count);
        if (field->is_file_name) {
            if (field->is_used)
                fill_file_name(layout, frame, column, batch);
            continue;
        }
        size_t place = frame->header ? frame->header->places[column] : stored++;
        if (!field->is_used && !checks_all)
            continue;
        pst_string *texts = field->is_used && pst_kind_has_bytes(field->type.kind) ? values->strings : spare.strings;
        bool *nulls = field->is_used ? values->nulls : spare.nulls;
        if (layout->is_delimited)
            pst_delimited_gather(&layout->dialect, &frame->chunk, records, count, place, texts, nulls);
        else
            pst_fixed_width_gather(layout, &frame->chunk, records, count, field, texts, nulls);
        if (layout->trims || layout->null_text.length)
            pst_conversion_clean(conversion, texts, nulls);
        if (field->is_used)
            pst_conversion_fill(conversion, column, texts, *values);
        else
            pst_conversion_decode(conversion, column, texts, nulls);
    }
}

static void fill_batch(const pst_file_layout *layout, const pst_file_frame *frame, const pst_file_record *records,
                       pst_batch *batch)
{
    const pst_file_record *last = &records[batch->row_count - 1];
    pst_string text = {frame->chunk.bytes + records->start, last->start + last->length - records->start};
    pst_conversion conversion = {
        .layout = layout,
        .memory = frame->chunk.memory,
        .row_count = batch->row_count,
        .is_decoded = pst_text_is_decoded(layout, text),
        .has_nul = memchr(text.bytes, '\0', text.length) != NULL,
    };
    fill_origins(frame, records, batch);
    if (layout->is_delimited)
        drop_long_rows(&conversion, &frame->chunk, records);
    if (layout->is_strict)
        pst_refuse_misshapen_rows(&conversion, frame, records);
    fill_columns(&conversion, frame, records, batch);
    pst_conversion_finish(&conversion, &batch->errors);
}

static void emit_records(file_reader *reader, pst_morsel *morsel, pst_file_frame *frame, bool ends_morsel)
{
    const pst_chunk *chunk = &frame->chunk;
    size_t next = pst_frame_first_row(frame, reader->layout);
    if (reader->layout->is_strict)
        pst_drop_empty_rows(&reader->misfits, reader->layout, frame, next);
    else if (!reader->layout->has_header)
        pst_misfits_count(&reader->misfits, reader->layout, frame, next);
    while (next < chunk->record_count) {
        size_t rest = chunk->record_count - next;
        pst_batch *batch = pst_morsel_new_batch(morsel, rest < morsel->batch_rows ? rest : morsel->batch_rows);
        fill_batch(reader->layout, frame, chunk->records + next, batch);
        next += batch->row_count;
        if (!pst_morsel_emit(morsel, batch, ends_morsel && next == chunk->record_count))
            return;
    }
}

static pst_status read_piece(void *self, pst_morsel *morsel, pst_error *error)
{
    file_reader *reader = self;
    pst_file_frame frame;
    PST_TRY(pst_frame_begin(&frame, morsel->claimed, morsel->memory, error));
    if (!pst_turn_enter(morsel, reader->framing))
        return PST_OK;
    pst_status status = pst_framer_advance(&reader->framer, &frame, error);
    if (reader->layout->has_header)
        status = pst_header_follow(&reader->search, &frame, status, error);
    if (status == PST_OK)
        pst_turn_leave(morsel, reader->framing);

    pst_frame_finish(&frame, reader->layout);
    size_t size = frame.piece->size;
    pst_run_add_bytes(reader->run, size);
    if (size && !frame.piece->is_last)
        reader->bytes_in_16_rows = size * 16 / (frame.chunk.record_count ? frame.chunk.record_count : 1);
    emit_records(reader, morsel, &frame, status == PST_OK);
    return status;
}

static void finish_reader(void *self, pst_run *run)
{
    file_reader *reader = self;
    if (reader->framer.first_utf8_file)
        pst_run_warn(run,
                     "%s: %s starts with the byte-order mark of UTF-8, but was read as %s; "
                     "set CODEPAGE=UTF-8 if it has more than ASCII",
                     reader->instance, reader->framer.first_utf8_file, reader->layout->code_page->name);
    pst_header_report(&reader->search, reader->instance, run);
    pst_misfits_report(&reader->misfits, reader->layout, reader->instance, run);
}

static void close_reader(void *self)
{
    file_reader *reader = self;
    pst_framer_close(&reader->framer);
    pst_input_close(&reader->input);
    pst_header_search_close(&reader->search);
}

static bool split_reader(void *self, size_t count, pst_arena *arena, pst_parts *parts)
{
    file_reader *reader = self;
    return pst_split_files(&reader->input, &reader->framer, &reader->search, count, arena, parts);
}

static pst_status open_part(void *self, pst_string part, pst_run *run, pst_error *error)
{
    file_reader *reader = self;
    begin_reading(reader, run);
    return pst_open_file_part(part, &reader->input, &reader->framer, &reader->search, error);
}

static void pack_findings(void *self, pst_buffer *findings)
{
    pst_misfits_pack(&((file_reader *)self)->misfits, findings);
}

static void merge_findings(void *self, pst_string findings)
{
    file_reader *reader = self;
    pst_misfits_merge(&reader->misfits, findings, &reader->input.arena);
}

static const pst_splitter splitter = {
    .manner = "file and byte range",
    .split = split_reader,
    .open_part = open_part,
    .pack_findings = pack_findings,
    .merge_findings = merge_findings,
};

static const pst_source_methods reader_methods = {
    .open = open_reader,
    .claim = claim_piece,
    .read = read_piece,
    .finish = finish_reader,
    .close = close_reader,
    .splitter = &splitter,
};

static pst_status bind_reader(const pst_connector_spec *spec, pst_source *source, pst_error *error)
{
    file_reader *reader = PST_NEW(spec->arena, file_reader);
    PST_TRY(pst_file_layout_bind(spec, PST_FILE_READ, &reader->layout, error));
    reader->instance = spec->instance;
    reader->spec = *spec;
    reader->framing = pst_plan_add_turn(spec->plan);
    reader->framer.layout = reader->layout;
    reader->search.layout = reader->layout;
    *source = (pst_source){&reader_methods, reader};
    return PST_OK;
}

const pst_connector pst_file_reader_connector = {
    .name = "File Reader",
    .owners = PST_OF_FLAT_FILE | PST_OF_FILE_READER,
    .bind_reader = bind_reader,
};
