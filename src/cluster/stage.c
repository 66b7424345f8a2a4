#include "cluster/stage.h"

const char *pst_tape_path(const char *folder, const char *stage, size_t task, pst_arena *arena)
{
    return pst_arena_format(arena, "%s/%s.%zu.tape", folder, stage, task);
}

const char *pst_broadcast_path(const char *folder, const pst_plan *plan, const pst_placed_step *keeper)
{
    size_t stream = 0;
    while (plan->streams.items[stream] != keeper->stream)
        stream++;
    return pst_arena_format(plan->arena, "%s/broadcast.%zu.%zu", folder, stream, keeper->position);
}

static const char *orders_path(const char *folder, const char *stage, pst_arena *arena)
{
    return pst_arena_format(arena, "%s/%s.orders", folder, stage);
}

static void put_strings(pst_buffer *note, const pst_parts *strings)
{
    pst_put_number(note, strings->count);
    PST_EACH (string, *strings)
        pst_put_bytes(note, string->bytes, string->length);
}

static pst_parts take_strings(pst_packed *note, pst_arena *arena)
{
    pst_parts strings = {0};
    for (uint64_t left = pst_take_number(note); left > 0; left--)
        *PST_APPEND(arena, strings) = pst_take_bytes(note);
    return strings;
}

static void put_assignment(pst_buffer *note, const pst_assignment *assignment)
{
    pst_put_bytes(note, assignment->part.bytes, assignment->part.length);
    pst_put_number(note, assignment->checksum);
    pst_put_number(note, assignment->first_draw);
    pst_put_number(note, assignment->records.count);
    PST_EACH (record, assignment->records) {
        pst_put_text(note, record->path);
        pst_put_number(note, record->offset);
        pst_put_number(note, record->size);
        pst_put_number(note, record->checksum);
    }
}

static void take_assignment(pst_packed *note, pst_assignment *assignment, pst_arena *arena)
{
    assignment->part = pst_take_bytes(note);
    assignment->checksum = pst_take_number(note);
    assignment->first_draw = pst_take_number(note);
    for (uint64_t left = pst_take_number(note); left > 0; left--) {
        pst_tape_record *record = PST_APPEND(arena, assignment->records);
        record->path = pst_take_text(note);
        record->offset = pst_take_number(note);
        record->size = pst_take_number(note);
        record->checksum = pst_take_number(note);
    }
}

pst_status pst_write_orders(const char *folder, const char *stage, const pst_orders *orders, pst_arena *arena,
                            pst_error *error)
{
    pst_buffer note = {0};
    pst_put_number(&note, orders->fragment);
    pst_put_number(&note, orders->is_survey);
    pst_put_number(&note, orders->input);
    pst_put_number(&note, orders->range_count);
    pst_put_bytes(&note, orders->sequence_start.bytes, orders->sequence_start.length);
    pst_put_number(&note, orders->bounds.count);
    PST_EACH (bounds, orders->bounds)
        put_strings(&note, bounds);
    PST_EACH (assignment, orders->assignments)
        put_assignment(&note, assignment);
    pst_tape_writer writer;
    pst_status status = pst_tape_open(&writer, orders_path(folder, stage, arena), arena, error);
    if (status == PST_OK)
        status = pst_tape_finish(&writer, &note, error);
    pst_tape_close(&writer);
    pst_buffer_free(&note);
    return status;
}

pst_status pst_read_orders(const char *folder, const char *stage, pst_arena *arena, pst_orders *orders,
                           pst_error *error)
{
    pst_packed note;
    pst_status status = pst_tape_list(orders_path(folder, stage, arena), arena, &(pst_tape_records){0}, &note, error);
    PST_TRY(pst_in_context(status, error, "every host must share $PMTempDir, as the driver's user"));
    *orders = (pst_orders){.fragment = pst_take_number(&note)};
    orders->is_survey = pst_take_number(&note);
    orders->input = (pst_fragment_input)pst_take_number(&note);
    orders->range_count = pst_take_number(&note);
    orders->sequence_start = pst_take_bytes(&note);
    for (uint64_t left = pst_take_number(&note); left > 0; left--)
        *PST_APPEND(arena, orders->bounds) = take_strings(&note, arena);
    while (note.length > 0)
        take_assignment(&note, PST_APPEND(arena, orders->assignments), arena);
    return PST_OK;
}

void pst_put_receipt(pst_buffer *note, const pst_receipt *receipt)
{
    pst_put_number(note, receipt->reader_errors);
    pst_put_number(note, receipt->draws);
    pst_put_number(note, receipt->bytes_spilled);
    pst_put_bytes(note, receipt->findings.bytes, receipt->findings.length);
    pst_put_number(note, receipt->shuffles.count);
    PST_EACH (shuffle, receipt->shuffles) {
        pst_put_number(note, shuffle->checksums.count);
        PST_EACH (checksum, shuffle->checksums)
            pst_put_number(note, *checksum);
        put_strings(note, &shuffle->samples);
    }
    PST_EACH (warning, receipt->warnings)
        pst_put_text(note, *warning);
}

pst_receipt pst_take_receipt(pst_packed note, pst_arena *arena)
{
    pst_receipt receipt = {.reader_errors = pst_take_number(&note)};
    receipt.draws = pst_take_number(&note);
    receipt.bytes_spilled = pst_take_number(&note);
    receipt.findings = pst_take_bytes(&note);
    for (uint64_t left = pst_take_number(&note); left > 0; left--) {
        pst_shuffle_receipt *shuffle = PST_APPEND(arena, receipt.shuffles);
        for (uint64_t ranges = pst_take_number(&note); ranges > 0; ranges--)
            *PST_APPEND(arena, shuffle->checksums) = pst_take_number(&note);
        shuffle->samples = take_strings(&note, arena);
    }
    while (note.length > 0)
        *PST_APPEND(arena, receipt.warnings) = pst_take_text(&note);
    return receipt;
}
