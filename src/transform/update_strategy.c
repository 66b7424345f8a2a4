/* The Update Strategy transformation: sets what each row asks of its target. */
#include "transform/common/row_code.h"
#include "transform/types.h"

typedef struct {
    pst_row_code code;
    bool is_obeyed; /* only a data-driven session takes its row types from the mapping */
    bool forwards_rejects;
} update_strategy;

static pst_row_type row_type_of(pst_vector codes, size_t row)
{
    for (int type = PST_ROW_UPDATE; type <= PST_ROW_REJECT && !codes.nulls[row]; type++) {
        if (codes.doubles[row] == type)
            return (pst_row_type)type;
    }
    return PST_ROW_INSERT;
}

static void flag_rows(const update_strategy *step, pst_frame *frame, pst_vector codes, pst_edge *edge)
{
    int64_t *types = PST_TAKE_ARRAY(frame->memory, int64_t, frame->batch.row_count);
    pst_row *kept = PST_TAKE_ARRAY(frame->memory, pst_row, edge->rows.count);
    size_t count = 0;
    PST_EACH_ROW (row, edge->rows) {
        types[row] = row_type_of(codes, row);
        if (types[row] != PST_ROW_REJECT || step->forwards_rejects) {
            kept[count++] = (pst_row)row;
            continue;
        }
        const char *message = "flagged DD_REJECT, and Forward Rejected Rows is off";
        pst_frame_add_error(frame, (pst_row_error){.row = (pst_row)row, .is_intended = true, .message = message});
    }
    edge->rows = (pst_selection){kept, count};
    edge->row_types = types;
}

static void update_strategy_run(void *self, pst_frame *frame)
{
    const update_strategy *step = self;
    pst_edge edge;
    pst_vector codes = pst_evaluate_row_code(&step->code, frame, &edge);
    if (step->is_obeyed)
        flag_rows(step, frame, codes, &edge);
    frame->batch.edges[step->code.output_edge] = edge;
}

static pst_spread update_strategy_spread(void *self, pst_arena *arena)
{
    (void)arena;
    return pst_spread_unless_ordered(pst_expr_is_ordered(((const update_strategy *)self)->code.expr));
}

static const pst_operator flagging = {.run = update_strategy_run, .spread = update_strategy_spread};

static pst_status update_strategy_prepare(pst_binder *binder, pst_node *node, pst_error *error)
{
    update_strategy *step = PST_NEW(binder->arena, update_strategy);
    node->self = step;
    step->is_obeyed = binder->is_data_driven;
    step->forwards_rejects = pst_property_flag(node->properties, "Forward Rejected Rows");
    return pst_prepare_row_code(binder, node, "Update Strategy Expression", &step->code, error);
}

static pst_status update_strategy_bind(pst_binder *binder, pst_node *node, pst_error *error)
{
    update_strategy *step = node->self;
    pst_flow output = {0};
    PST_TRY(pst_bind_row_code(binder, node, &step->code, &output, error));
    if (!step->is_obeyed)
        binder->warn(binder->session, "its flags are ignored, because Treat source rows as is not Data driven");
    output.has_row_types = step->is_obeyed;
    pst_add_step(binder, node, output.stream, &flagging, step);
    pst_pass_through(node, output);
    return PST_OK;
}

const pst_transform_type pst_update_strategy_type = {
    .name = "Update Strategy",
    .owners = PST_OF_UPDATE_STRATEGY,
    .prepare = update_strategy_prepare,
    .bind = update_strategy_bind,
};
