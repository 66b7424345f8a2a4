/* A DX_ transformation in a mapping: a passive step that gives each row's ports to its action, one row at a time. */
#include "hub/dx/scene.h"
#include "transform/binder.h"
#include "transform/types.h"

#include <time.h>

typedef struct {
    pst_dx_scene *scene;
    const pst_dx_action *action;
    const pst_node *node;
    size_t edge;
    bool reports_errors; /* else a call that fails ends the session */
} calling;

static const char *plain_name(const pst_node_port *port)
{
    return strncasecmp(port->name, "DX", strlen("DX")) == 0 ? port->name + strlen("DX") : port->name;
}

static bool is_fed(const pst_node_port *port)
{
    return pst_port_is(port, PST_PORT_INPUT) && port->upstream;
}

static bool is_report(const pst_node_port *port)
{
    return pst_same_name(plain_name(port), "ErrorCode") || pst_same_name(plain_name(port), "ErrorMessage");
}

static void read_port(const pst_node_port *port, const pst_frame *frame, pst_dx_row *row)
{
    if (!is_fed(port)) {
        if (port->is_wanted && !is_report(port))
            *PST_APPEND(row->arena, row->asked) = plain_name(port);
        return;
    }
    pst_vector column = frame->batch.columns[port->inner_column];
    if (column.nulls[0] || !pst_kind_has_bytes(port->type.kind) || is_report(port))
        return;
    if (pst_same_name(plain_name(port), "Data"))
        row->data = column.strings[0];
    pst_settings_put(&row->inputs, plain_name(port),
                     pst_arena_text_of_length(row->arena, column.strings[0].bytes, column.strings[0].length),
                     row->arena);
}

/* The batch's date is a date, so that it fits its column whatever the session's format is. */
static pst_value value_of(const char *text, pst_kind kind)
{
    pst_value value = {.is_null = text == NULL};
    if (text && kind == PST_DATE) {
        struct tm time = {0};
        strptime(text, "%Y-%m-%d %H:%M:%S", &time);
        const pst_date_parts parts = {.year = time.tm_year + 1900,
                                      .month = time.tm_mon + 1,
                                      .day = time.tm_mday,
                                      .hour = time.tm_hour,
                                      .minute = time.tm_min,
                                      .second = time.tm_sec};
        value.is_null = !pst_date_from_parts(&parts, &value.date);
    } else if (text) {
        value.string = pst_string_of(text);
    }
    return value;
}

static void write_port(const pst_node_port *port, pst_frame *frame, const pst_dx_row *row)
{
    pst_vector column = pst_vector_new(frame->memory, port->type.kind, 1);
    if (row && is_fed(port) && !is_report(port))
        column = frame->batch.columns[port->inner_column];
    else if (row)
        pst_vector_set(column, port->type.kind, 0,
                       value_of(pst_settings_find(&row->outputs, plain_name(port)), port->type.kind));
    frame->batch.columns[port->column] = column;
}

static void calling_run(void *self, pst_frame *frame)
{
    const calling *step = self;
    bool has_row = frame->batch.edges[step->edge].rows.count > 0;
    pst_dx_row row = {step->scene, step->node->transformation, frame->memory, .data = {"", 0}};
    *frame->kept = NULL;
    if (has_row) {
        PST_EACH (port, step->node->ports)
            read_port(port, frame, &row);
        pst_error error;
        bool has_failed = step->action->act(&row, &error) != PST_OK;
        pst_settings_put(&row.outputs, "ErrorCode", has_failed ? "1" : "0", frame->memory);
        if (has_failed)
            *frame->kept = pst_arena_text(frame->memory, error.message);
        if (has_failed)
            pst_settings_put(&row.outputs, "ErrorMessage", *frame->kept, frame->memory);
    }
    PST_EACH (port, step->node->ports) {
        if (port->is_wanted)
            write_port(port, frame, has_row ? &row : NULL);
    }
}

static pst_status calling_deliver(void *self, pst_frame *frame, pst_error *error)
{
    const calling *step = self;
    if (!*frame->kept || step->reports_errors)
        return PST_OK;
    return pst_fail(error, PST_FAILED, "%s: %s", step->node->name, (const char *)*frame->kept);
}

static const pst_operator calling_hub = {.run = calling_run, .deliver = calling_deliver};

static pst_status calling_accept(const pst_transformation *transformation, pst_error *error)
{
    const char *name = pst_hub_call_name(transformation);
    return pst_dx_find_action(name) ? PST_OK
                                    : pst_fail(error, PST_UNSUPPORTED, "the hub has no transformation %s", name);
}

static pst_status calling_prepare(pst_binder *binder, pst_node *node, pst_error *error)
{
    calling *step = PST_NEW(binder->arena, calling);
    *step = (calling){(pst_dx_scene *)node->type, pst_dx_find_action(pst_hub_call_name(node->transformation)),
                      .node = node};
    node->self = step;
    if (strcmp(step->action->name, "DX_Start_Publication") == 0)
        step->scene->can_start = true;
    PST_EACH (port, node->ports) {
        port->is_read = is_fed(port);
        step->reports_errors |= is_report(port) && port->is_linked_onward;
        if (!is_fed(port) || is_report(port))
            port->type.kind = pst_same_name(plain_name(port), "PublicationInstanceDate") ? PST_DATE : PST_STRING;
        else if (!pst_kind_has_bytes(port->type.kind) &&
                 (plain_name(port) != port->name || !pst_port_is(port, PST_PORT_OUTPUT)))
            return pst_fail(error, PST_UNSUPPORTED, "the port %s must be a string", port->name);
    }
    return PST_OK;
}

static pst_status calling_bind(pst_binder *binder, pst_node *node, pst_error *error)
{
    (void)error;
    calling *step = node->self;
    pst_flow flow = node->inputs[0];
    step->edge = flow.edge;
    PST_EACH (port, node->ports) {
        port->flow = flow;
        port->column = pst_stream_add_column(flow.stream);
    }
    pst_stream_require_row_by_row(flow.stream);
    pst_add_step(binder, node, flow.stream, &calling_hub, step);
    return PST_OK;
}

const pst_transform_type pst_dx_type = {
    .name = "DX",
    .owners = PST_OF_UNION,
    .accept = calling_accept,
    .prepare = calling_prepare,
    .bind = calling_bind,
};
