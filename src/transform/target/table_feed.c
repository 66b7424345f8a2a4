#include "transform/target/table_feed.h"

#include "connect/database/writer/load.h"
#include "transform/target/misfit.h"

typedef struct {
    PST_LIST(pst_target *) targets;
    pst_load_list loads;
} table_feed;

/* How far a target has got in a batch. */
typedef struct {
    const pst_target *target;
    const pst_vector *columns;
    pst_edge edge;
    size_t rows_taken;
    size_t marks_taken;
    bool passes_marks; /* of a load's targets that have the same marks, only one does */
} reading;

/* Not left to the first call of feed_rows, which may come from a child batch, whose end takes its memory away. */
static void start_readings(void *self, pst_frame *frame)
{
    const table_feed *feed = self;
    reading *readings = PST_NEW_ARRAY(frame->memory, reading, feed->targets.count);
    for (size_t i = 0; i < feed->targets.count; i++) {
        const pst_target *target = feed->targets.items[i];
        readings[i] = (reading){
            .target = target,
            .columns = pst_target_columns(target, frame),
            .edge = frame->batch.edges[target->input_edge],
            .passes_marks = true,
        };
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (readings[earlier].target->table->load == target->table->load && readings[earlier].edge.mark_count > 0)
                readings[i].passes_marks = false;
        }
    }
    *frame->kept = readings;
}

static size_t next_row(const reading *self)
{
    return self->rows_taken < self->edge.rows.count ? self->edge.rows.rows[self->rows_taken] : SIZE_MAX;
}

static size_t next_mark(const reading *self)
{
    bool has_mark = self->passes_marks && self->marks_taken < self->edge.mark_count;
    return has_mark ? self->edge.marks[self->marks_taken].before : SIZE_MAX;
}

static size_t next_position(const reading *readings, size_t count)
{
    size_t position = SIZE_MAX;
    for (const reading *each = readings; each < readings + count; each++) {
        position = next_row(each) < position ? next_row(each) : position;
        position = next_mark(each) < position ? next_mark(each) : position;
    }
    return position;
}

static pst_status take_marks(reading *readings, size_t count, size_t position, pst_error *error)
{
    for (reading *each = readings; each < readings + count; each++) {
        while (next_mark(each) == position)
            PST_TRY(
                pst_load_end_transaction(each->target->table->load, each->edge.marks[each->marks_taken++].kind, error));
    }
    return PST_OK;
}

static void offer_row(reading *self, const pst_frame *frame, pst_row row)
{
    const pst_target *target = self->target;
    pst_offered_row offered = {
        .columns = self->columns,
        .row = row,
        .type = pst_edge_row_type(&self->edge, row),
        .origin = frame->batch.columns[PST_ORIGIN_COLUMN].integers[row],
    };
    pst_rejection misfit;
    if (target->rejects_misfits && pst_find_misfit(target->table->spec, self->columns, row, &misfit))
        offered.misfit = &misfit;
    pst_load_add(target->table, &offered);
    self->rows_taken++;
}

static pst_status take_row(const table_feed *feed, reading *readings, const pst_frame *frame, size_t row,
                           pst_error *error)
{
    for (reading *each = readings; each < readings + feed->targets.count; each++) {
        if (next_row(each) == row)
            offer_row(each, frame, (pst_row)row);
    }
    PST_EACH (load, feed->loads)
        PST_TRY(pst_load_end_row(*load, error));
    return PST_OK;
}

static pst_status feed_rows(void *self, pst_frame *frame, size_t end, pst_error *error)
{
    const table_feed *feed = self;
    reading *readings = *frame->kept;
    size_t count = feed->targets.count;
    for (size_t row = next_position(readings, count); row <= end; row = next_position(readings, count)) {
        if (take_marks(readings, count, row, error) != PST_OK) {
            frame->row_limit = row > 0 ? row - 1 : 0;
            return PST_FAILED;
        }
        if (row == end)
            break;
        if (take_row(feed, readings, frame, row, error) != PST_OK) {
            frame->row_limit = row;
            return PST_FAILED;
        }
    }
    PST_EACH (target, feed->targets)
        PST_TRY(pst_target_flush_rejects(*target, error));
    return PST_OK;
}

static const pst_operator feeding = {.run = start_readings, .apply = feed_rows};

static pst_stream *stream_of(const pst_target *target)
{
    return target->node->inputs[0].stream;
}

static void add_targets(pst_binder *binder, table_feed *feed, pst_load *load, const pst_stream *stream)
{
    size_t count_before = feed->targets.count;
    PST_EACH (table, load->tables) {
        pst_target *target = (*table)->target;
        if (stream_of(target) == stream)
            *PST_APPEND(binder->arena, feed->targets) = target;
    }
    if (feed->targets.count > count_before)
        *PST_APPEND(binder->arena, feed->loads) = load;
}

/* Streams take their turns batch by batch, so where two of one pipeline share a load, a batch must be one row. */
static void keep_source_order(const pst_load *load)
{
    PST_EACH (table, load->tables) {
        const pst_stream *stream = stream_of((*table)->target);
        PST_EACH (other, load->tables) {
            const pst_stream *other_stream = stream_of((*other)->target);
            if (stream != other_stream && pst_streams_share_feeder(stream, other_stream))
                pst_stream_require_row_by_row(stream);
        }
    }
}

void pst_bind_table_feeds(pst_binder *binder)
{
    PST_EACH (load, binder->loads) {
        pst_load_arrange(*load);
        keep_source_order(*load);
    }
    PST_EACH (stream, binder->plan->streams) {
        table_feed *feed = PST_NEW(binder->arena, table_feed);
        PST_EACH (load, binder->loads)
            add_targets(binder, feed, *load, *stream);
        if (feed->targets.count > 0)
            pst_add_step(binder, feed->targets.items[0]->node, *stream, &feeding, feed);
    }
}
