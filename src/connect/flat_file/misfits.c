#include "connect/flat_file/misfits.h"

#include "connect/flat_file/scan.h"
#include "engine/batch.h"

#include <inttypes.h>

static bool is_delimiter(const pst_file_dialect *dialect, char byte)
{
    PST_EACH (delimiter, dialect->delimiters) {
        if (pst_string_equals(*delimiter, (pst_string){&byte, 1}))
            return true;
    }
    return false;
}

const char *pst_likely_delimiter(const pst_file_dialect *dialect, pst_string line, size_t field_count)
{
    static const char candidates[] = ",;\t|~^";
    static const char *const spellings[] = {",", ";", "\\011", "|", "~", "^"};
    const char *best = NULL;
    for (size_t i = 0; i < PST_COUNT_OF(spellings); i++) {
        size_t fields = pst_count_byte(line, candidates[i]) + 1;
        if (fields > field_count && !is_delimiter(dialect, candidates[i])) {
            field_count = fields;
            best = spellings[i];
        }
    }
    return best;
}

static void note(pst_misfit *misfit, const pst_file_layout *layout, const pst_file_frame *frame,
                 const pst_file_record *record)
{
    if (misfit->count++)
        return;
    pst_string line = pst_record_text(&frame->chunk, record);
    misfit->file = frame->piece->file;
    misfit->line = frame->first_line + record->line;
    misfit->size = layout->is_delimited ? record->field_count : record->length;
    misfit->likely_delimiter = pst_likely_delimiter(&layout->dialect, line, record->field_count);
    misfit->has_quote = memchr(line.bytes, '"', line.length) != NULL;
}

static bool has_other_shape(const pst_file_layout *layout, const pst_chunk *chunk, const pst_file_record *record)
{
    if (layout->is_delimited)
        return record->field_count != layout->stored_field_count && record->length <= layout->longest_row;
    if (layout->is_line_sequential)
        return record->length > layout->record_width;
    return record->length < layout->record_width ||
           (layout->line_feed.length == 1 &&
            memchr(chunk->bytes + record->start, layout->line_feed.bytes[0], record->length));
}

static bool is_file_of_lone_returns(const pst_file_layout *layout, const pst_file_frame *frame)
{
    if (layout->dialect.row_delimiter != '\n' || !frame->piece->is_last || frame->records_before > 0 ||
        frame->chunk.record_count != 1)
        return false;
    pst_string line = pst_record_text(&frame->chunk, frame->chunk.records);
    return frame->chunk.line_count == 1 &&
           memchr(line.bytes, '\r', line.length < layout->longest_row ? line.length : layout->longest_row);
}

static void merge(pst_misfits *misfits, pst_misfit *total, const pst_misfit *part)
{
    pthread_mutex_lock(&misfits->lock);
    uint64_t count = total->count + part->count;
    if (total->count == 0 || pst_origin(part->file->number, part->line) < pst_origin(total->file->number, total->line))
        *total = *part;
    total->count = count;
    pthread_mutex_unlock(&misfits->lock);
}

void pst_misfits_count(pst_misfits *misfits, const pst_file_layout *layout, const pst_file_frame *frame, size_t first)
{
    const pst_chunk *chunk = &frame->chunk;
    pst_misfit found[PST_MISFIT_KINDS] = {0};
    for (size_t i = first; i < chunk->record_count; i++) {
        const pst_file_record *record = &chunk->records[i];
        if (has_other_shape(layout, chunk, record))
            note(&found[record->length ? PST_MISFIT_SHAPE : PST_MISFIT_EMPTY_LINE], layout, frame, record);
        if (record->has_open_quote && record->length <= layout->longest_row)
            note(&found[PST_MISFIT_OPEN_QUOTE], layout, frame, record);
    }
    if (is_file_of_lone_returns(layout, frame))
        note(&found[PST_MISFIT_LONE_RETURN], layout, frame, chunk->records);
    misfits->rows += chunk->record_count - first;
    for (size_t kind = 0; kind < PST_MISFIT_KINDS; kind++) {
        if (found[kind].count)
            merge(misfits, &misfits->kinds[kind], &found[kind]);
    }
}

void pst_misfits_add(pst_misfits *misfits, pst_misfit_kind kind, const pst_file_frame *frame,
                     const pst_file_record *record)
{
    merge(misfits, &misfits->kinds[kind],
          &(pst_misfit){.count = 1, .file = frame->piece->file, .line = frame->first_line + record->line});
}

void pst_misfits_pack(const pst_misfits *misfits, pst_buffer *buffer)
{
    pst_put_number(buffer, misfits->rows);
    for (const pst_misfit *misfit = misfits->kinds; misfit < misfits->kinds + PST_MISFIT_KINDS; misfit++) {
        pst_put_number(buffer, misfit->count);
        if (misfit->count == 0)
            continue;
        pst_put_text(buffer, misfit->file->path);
        pst_put_number(buffer, misfit->file->number);
        pst_put_number(buffer, misfit->line);
        pst_put_number(buffer, misfit->size);
        pst_put_text(buffer, misfit->likely_delimiter);
        pst_put_number(buffer, misfit->has_quote);
    }
}

void pst_misfits_merge(pst_misfits *misfits, pst_packed packed, pst_arena *arena)
{
    packed.bytes = pst_arena_copy(arena, packed.bytes, packed.length);
    misfits->rows += pst_take_number(&packed);
    for (size_t kind = 0; kind < PST_MISFIT_KINDS; kind++) {
        pst_misfit part = {.count = pst_take_number(&packed)};
        if (part.count == 0)
            continue;
        pst_input_file *file = PST_NEW(arena, pst_input_file);
        file->path = pst_take_text(&packed);
        file->number = (uint32_t)pst_take_number(&packed);
        part.file = file;
        part.line = pst_take_number(&packed);
        part.size = pst_take_number(&packed);
        part.likely_delimiter = pst_take_text(&packed);
        part.has_quote = pst_take_number(&packed);
        merge(misfits, &misfits->kinds[kind], &part);
    }
}

static const char *likely_cause(const pst_misfit *misfit, const pst_file_layout *layout, pst_arena *arena)
{
    if (misfit->size < layout->stored_field_count && misfit->likely_delimiter)
        return pst_arena_format(arena, "; the file seems to need DELIMITERS='%s'", misfit->likely_delimiter);
    if (misfit->size > layout->stored_field_count && misfit->has_quote && layout->dialect.quote != '"')
        return "; the file seems to need QUOTE_CHARACTER=DOUBLE";
    return "; the file seems to have other columns than the definition";
}

static void warn(const pst_misfit *misfit, const char *instance, const char *what, const char *advice, pst_run *run)
{
    if (misfit->count)
        pst_run_warn(run, "%s: %" PRIu64 " %s %s, first in %s, line %" PRIu64 "%s", instance, misfit->count,
                     misfit->count == 1 ? "row has" : "rows have", what, misfit->file->path, misfit->line, advice);
}

static void report_shape(const pst_misfits *misfits, const pst_file_layout *layout, const char *instance, pst_run *run)
{
    const pst_misfit *misfit = &misfits->kinds[PST_MISFIT_SHAPE];
    pst_arena arena = {0};
    const char *what;
    const char *advice;
    if (layout->is_delimited) {
        what = pst_arena_format(&arena, "more or fewer fields than the %zu defined", layout->stored_field_count);
        advice = pst_arena_format(&arena, ", which has %zu%s", misfit->size,
                                  misfit->count * 2 > misfits->rows ? likely_cause(misfit, layout, &arena) : "");
    } else if (layout->is_line_sequential) {
        what = pst_arena_format(&arena, "more than the %zu bytes defined", layout->record_width);
        advice = "; the rest was ignored";
    } else {
        what =
            pst_arena_format(&arena, "a line end within the %zu bytes defined, or fewer bytes", layout->record_width);
        advice = "; fields may be out of place, so check the widths, PADBYTES and LINESEQUENTIAL";
    }
    warn(misfit, instance, what, advice, run);
    pst_arena_free(&arena);
}

void pst_misfits_report(const pst_misfits *misfits, const pst_file_layout *layout, const char *instance, pst_run *run)
{
    report_shape(misfits, layout, instance, run);
    warn(&misfits->kinds[PST_MISFIT_EMPTY_LINE], instance, "nothing but NULLs because the line is empty", "", run);
    warn(&misfits->kinds[PST_MISFIT_OPEN_QUOTE], instance, "a quote that is not closed",
         "; if fields hold line breaks, add MatchQuotesPastEndOfLine=Yes to the session's Custom Properties", run);
    warn(&misfits->kinds[PST_MISFIT_LEFT_OUT], instance, "been left out for having only empty fields", "", run);
    const pst_misfit *returns = &misfits->kinds[PST_MISFIT_LONE_RETURN];
    if (returns->count)
        pst_run_warn(run, "%s: %s was read as one row; its lines seem to end in CR alone, which needs ROWDELIMITER=13",
                     instance, returns->file->path);
}
