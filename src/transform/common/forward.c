#include "transform/common/forward.h"

typedef struct {
    size_t edge;
    pst_row_layout layout;
    pst_stream *output;
} forwarder;

static void forward(void *self, pst_frame *frame)
{
    const forwarder *step = self;
    pst_selection rows = frame->batch.edges[step->edge].rows;
    if (rows.count == 0)
        return;
    pst_frame *child = pst_frame_new_child(frame, step->edge, step->output, rows.rows, rows.count);
    pst_carry_columns(&step->layout, frame, rows.rows, child);
    pst_frame_emit(child, true);
}

static const pst_operator forwarding = {.emit = forward, .spread = pst_spread_anywhere};

void pst_forward_rows(pst_binder *binder, pst_node *node, pst_flow from, pst_row_layout layout, pst_stream *to)
{
    forwarder *step = PST_NEW(binder->arena, forwarder);
    *step = (forwarder){.edge = from.edge, .layout = layout, .output = to};
    pst_add_step(binder, node, from.stream, &forwarding, step);
    pst_stream_feed(binder->plan, from.stream, to);
}
