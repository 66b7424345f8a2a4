#include "transform/sequence.h"

#include "transform/types.h"

#include <inttypes.h>

typedef struct {
    pst_node *node;
    size_t input_group;
    size_t input_edge;
    size_t output_edge;
    size_t next_column;
    size_t current_column; /* 0 unless CURRVAL is linked */
    bool draws;            /* false when only CURRVAL is linked */
    int64_t largest;       /* what its ports can hold */
} consumer;

/* All the draws from one sequence at one place in a stream. */
typedef struct {
    pst_sequence *sequence;
    pst_stream *stream;
    pst_turn turn;
    PST_LIST(consumer) consumers;
} draw;

/* How many values lie between first and the End Value. */
static unsigned __int128 values_from(const pst_sequence *sequence, int64_t first)
{
    if (first > sequence->end_value)
        return 0;
    return (unsigned __int128)(((uint64_t)sequence->end_value - (uint64_t)first) / (uint64_t)sequence->increment) + 1;
}

static unsigned __int128 values_before_end(const pst_sequence *sequence)
{
    return sequence->start.is_exhausted ? 0 : values_from(sequence, sequence->start.next);
}

/* The value of the draw with this number. False when the sequence has ended. */
static inline bool value_at(const pst_sequence *sequence, unsigned __int128 before_end, uint64_t number, int64_t *value)
{
    int64_t first = sequence->start.next;
    if (number >= before_end) {
        first = sequence->restart_value;
        unsigned __int128 cycle_length = sequence->cycles ? values_from(sequence, first) : 0;
        if (cycle_length == 0)
            return false;
        number = (uint64_t)((number - before_end) % cycle_length);
    }
    *value = (int64_t)((uint64_t)first + number * (uint64_t)sequence->increment);
    return true;
}

pst_sequence_position pst_sequence_next_position(const pst_sequence *sequence, uint64_t used)
{
    if (sequence->block_size > 0)
        used = (used + sequence->block_size - 1) / sequence->block_size * sequence->block_size;
    pst_sequence_position position = sequence->start;
    if (used == 0 || value_at(sequence, values_before_end(sequence), used, &position.next))
        return (pst_sequence_position){.next = position.next, .is_exhausted = used == 0 && position.is_exhausted};
    /* One past the end is stored where it fits, so that raising the End Value lets the sequence go on. */
    __int128 past = sequence->start.next + (__int128)values_before_end(sequence) * sequence->increment;
    position.is_exhausted = position.is_exhausted || past > INT64_MAX;
    position.next = past > INT64_MAX ? INT64_MAX : (int64_t)past;
    return position;
}

static uint64_t count_draws(const draw *step, const pst_frame *frame)
{
    uint64_t count = 0;
    PST_EACH (taker, step->consumers) {
        if (taker->draws)
            count += pst_selection_before(frame->batch.edges[taker->input_edge].rows, frame->row_limit).count;
    }
    return count;
}

/* For each row, the number of the first draw that falls to it. */
static uint64_t *number_draws(const draw *step, pst_frame *frame, uint64_t first)
{
    uint64_t *numbers = PST_NEW_ARRAY(frame->memory, uint64_t, frame->batch.row_count);
    PST_EACH (taker, step->consumers) {
        PST_EACH_ROW (row, frame->batch.edges[taker->input_edge].rows)
            numbers[row] += taker->draws;
    }
    for (size_t row = 0; row < frame->batch.row_count; row++) {
        uint64_t count = numbers[row];
        numbers[row] = first;
        first += count;
    }
    return numbers;
}

static void fail_draw(const draw *step, pst_frame *frame, size_t row, const consumer *taker, bool has_ended)
{
    const char *message =
        has_ended
            ? pst_arena_format(frame->memory, "the sequence has reached its End Value, %" PRId64 ", without Cycle",
                               step->sequence->end_value)
            : pst_arena_format(frame->memory, "the next value is too large for its port in %s", taker->node->name);
    pst_frame_add_error(frame, (pst_row_error){.row = (pst_row)row, .is_abort = true, .message = message});
}

static void put_current_values(const draw *step, const consumer *taker, pst_frame *frame, pst_selection rows)
{
    pst_vector next = frame->batch.columns[taker->next_column];
    pst_vector current = pst_vector_new(frame->memory, PST_BIGINT, frame->batch.row_count);
    int64_t ahead = taker->draws ? step->sequence->increment : 0;
    PST_EACH_ROW (row, rows)
        current.nulls[row] = __builtin_add_overflow(next.integers[row], ahead, &current.integers[row]);
    frame->batch.columns[taker->current_column] = current;
}

static void hand_out(const draw *step, const consumer *taker, pst_frame *frame, uint64_t *numbers)
{
    unsigned __int128 before_end = values_before_end(step->sequence);
    pst_edge edge = frame->batch.edges[taker->input_edge];
    pst_vector values = pst_vector_new(frame->memory, PST_BIGINT, frame->batch.row_count);
    PST_EACH_ROW (row, edge.rows) {
        bool has_value = value_at(step->sequence, before_end, numbers[row], &values.integers[row]);
        if (!has_value || values.integers[row] > taker->largest) {
            fail_draw(step, frame, row, taker, !has_value);
            edge.rows = pst_selection_before(edge.rows, row);
            break;
        }
        values.nulls[row] = false;
        numbers[row] += taker->draws;
    }
    frame->batch.columns[taker->next_column] = values;
    frame->batch.edges[taker->output_edge] = edge;
    if (taker->current_column)
        put_current_values(step, taker, frame, edge.rows);
}

static void draw_run(void *self, pst_frame *frame)
{
    const draw *step = self;
    uint64_t count = count_draws(step, frame);
    if (!pst_frame_enter_turn(frame, step->turn))
        return;
    uint64_t first = step->sequence->drawn_count;
    step->sequence->drawn_count += count;
    pst_frame_leave_turn(frame, step->turn);

    uint64_t *numbers = number_draws(step, frame, first);
    PST_EACH (taker, step->consumers)
        hand_out(step, taker, frame, numbers);
}

static pst_status draw_deliver(void *self, pst_frame *frame, pst_error *error)
{
    (void)error;
    const draw *step = self;
    /* Counted up to the last draw that may have left, even where a row before it failed. */
    pst_frame reached = *frame;
    reached.row_limit += 1;
    step->sequence->delivered_count += count_draws(step, &reached);
    return PST_OK;
}

static pst_spread draw_spread(void *self, pst_arena *arena)
{
    const draw *step = self;
    pst_sequence *sequence = step->sequence;
    pst_spread spread = {.kind = PST_COUNTED,
                         .count = &sequence->drawn_count,
                         .start = &sequence->start,
                         .start_size = sizeof sequence->start};
    PST_EACH (taker, step->consumers)
        *PST_APPEND(arena, spread.edges) = taker->input_edge;
    return spread;
}

static const pst_operator drawing = {.run = draw_run, .deliver = draw_deliver, .spread = draw_spread};

bool pst_port_is_fed_by_sequence(const pst_node_port *port)
{
    return port->upstream && port->upstream->node->type == &pst_sequence_type;
}

void pst_sequence_add_stream(pst_binder *binder, pst_sequence *sequence, const pst_stream *stream)
{
    /* Draws at two places of one pipeline can only alternate properly if rows pass one at a time. */
    PST_EACH (earlier, sequence->streams) {
        if (pst_streams_share_feeder(*earlier, stream))
            pst_stream_require_row_by_row(stream);
    }
    *PST_APPEND(binder->arena, sequence->streams) = stream;
}

typedef PST_LIST(draw *) draw_list;

static draw *find_draw(pst_binder *binder, draw_list *draws, pst_sequence *sequence, pst_stream *stream)
{
    PST_EACH (step, *draws) {
        if ((*step)->sequence == sequence && (*step)->stream == stream)
            return *step;
    }
    pst_sequence_add_stream(binder, sequence, stream);
    draw *step = PST_NEW(binder->arena, draw);
    *step = (draw){.sequence = sequence, .stream = stream, .turn = pst_plan_add_turn(binder->plan)};
    *PST_APPEND(binder->arena, *draws) = step;
    return step;
}

static consumer *find_consumer(pst_binder *binder, draw *step, const pst_node_port *port)
{
    PST_EACH (taker, step->consumers) {
        if (taker->node == port->node && taker->input_group == port->input_group)
            return taker;
    }
    pst_flow *flow = &port->node->inputs[port->input_group];
    consumer *taker = PST_APPEND(binder->arena, step->consumers);
    *taker = (consumer){
        .node = port->node,
        .input_group = port->input_group,
        .input_edge = flow->edge,
        .output_edge = pst_stream_add_edge(flow->stream),
        .next_column = pst_stream_add_column(flow->stream),
        .largest = INT64_MAX,
    };
    flow->edge = taker->output_edge;
    return taker;
}

static void link_port(consumer *taker, pst_node_port *port, pst_stream *stream)
{
    if (pst_same_name(port->upstream->name, "CURRVAL")) {
        taker->current_column = taker->current_column ? taker->current_column : pst_stream_add_column(stream);
        port->inner_column = taker->current_column;
        return;
    }
    taker->draws = true;
    port->inner_column = taker->next_column;
    int64_t largest = port->type.kind == PST_SMALLINT ? INT16_MAX : INT32_MAX;
    if (port->is_read && port->type.kind < PST_BIGINT && largest < taker->largest)
        taker->largest = largest;
}

static void bind_sequence_draws(pst_binder *binder, pst_sequence *sequence, const pst_nodes *consumers)
{
    draw_list draws = {0};
    PST_EACH (node, *consumers) {
        PST_EACH (port, (*node)->ports) {
            if (!pst_port_is_fed_by_sequence(port) || port->upstream->node->self != sequence)
                continue;
            pst_stream *stream = (*node)->inputs[port->input_group].stream;
            link_port(find_consumer(binder, find_draw(binder, &draws, sequence, stream), port), port, stream);
        }
    }
    PST_EACH (step, draws)
        pst_add_step(binder, sequence->node, (*step)->stream, &drawing, *step);
}

void pst_bind_draws(pst_binder *binder, const pst_nodes *consumers)
{
    PST_EACH (sequence, binder->sequences)
        bind_sequence_draws(binder, *sequence, consumers);
}

static pst_status read_settings(pst_node *node, pst_sequence *sequence, pst_error *error)
{
    const pst_properties *properties = node->properties;
    int64_t block_size = pst_property_integer(properties, "Number of Cached Values");
    *sequence = (pst_sequence){
        .node = node,
        .start = {.next = pst_property_integer(properties, "Current Value")},
        .is_stored = !pst_property_flag(properties, "Reset"),
        .increment = pst_property_integer(properties, "Increment By"),
        .restart_value = pst_property_integer(properties, "Start Value"),
        .end_value = pst_property_integer(properties, "End Value"),
        .cycles = pst_property_flag(properties, "Cycle"),
        .block_size = block_size > 0 ? (uint64_t)block_size : 0,
    };
    if (sequence->increment < 1)
        return pst_fail(error, PST_INVALID, "Increment By must be at least 1");
    if (sequence->cycles && sequence->restart_value > sequence->end_value)
        return pst_fail(error, PST_INVALID, "with Cycle, Start Value must not be above End Value");
    return PST_OK;
}

static pst_status sequence_prepare(pst_binder *binder, pst_node *node, pst_error *error)
{
    node->input_count = 0;
    PST_EACH (port, node->ports)
        port->type = (pst_type){.kind = PST_BIGINT, .precision = 19};
    PST_EACH (sequence, binder->sequences) {
        if ((*sequence)->node->transformation == node->transformation) {
            node->self = *sequence;
            return PST_OK;
        }
    }
    pst_sequence *sequence = PST_NEW(binder->arena, pst_sequence);
    node->self = sequence;
    *PST_APPEND(binder->arena, binder->sequences) = sequence;
    return read_settings(node, sequence, error);
}

const pst_transform_type pst_sequence_type = {
    .name = "Sequence",
    .owners = PST_OF_SEQUENCE,
    .prepare = sequence_prepare,
};
