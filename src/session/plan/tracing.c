#include "session/plan/tracing.h"

#include <inttypes.h>

static const char thread[] = "TRANSF_1_1_1";

typedef struct {
    const pst_row_view *view;
    const pst_rules *rules;
    const char *title;
    uint64_t row_count;
} tracer;

typedef enum {
    TERSE,
    NORMAL,
    VERBOSE_INITIALIZATION,
    VERBOSE_DATA,
} tracing_level;

/* The session's override, else the node's own. */
static tracing_level level_of(const pst_blueprint *blueprint, const pst_node *node)
{
    static const char *const names[] = {
        [TERSE] = "Terse",
        [NORMAL] = "Normal",
        [VERBOSE_INITIALIZATION] = "Verbose Initialization",
        [VERBOSE_DATA] = "Verbose Data",
    };
    if (!node->type || !node->properties)
        return NORMAL;
    const char *name = pst_property_text(blueprint->properties, "Override tracing");
    if (pst_same_name(name, "None") && pst_property_find("Tracing Level", node->type->owners))
        name = pst_property_text(node->properties, "Tracing Level");
    if (blueprint->rules.is_confidential && pst_same_name(name, names[VERBOSE_DATA]))
        return VERBOSE_INITIALIZATION;
    for (size_t i = 0; i < PST_COUNT_OF(names); i++) {
        if (pst_same_name(name, names[i]))
            return (tracing_level)i;
    }
    return NORMAL;
}

static void log_text(pst_run *run, pst_buffer *text)
{
    pst_run_log(run, thread, "%.*s", (int)text->length, text->bytes);
    pst_buffer_free(text);
}

static pst_status log_ports(void *self, pst_run *run, pst_error *error)
{
    (void)error;
    const tracer *step = self;
    pst_buffer text = {0};
    pst_buffer_add_format(&text, "%s has the ports:", step->title);
    PST_EACH (viewed, step->view->ports) {
        const pst_port *port = viewed->port->definition;
        pst_buffer_add_format(&text, " %s %s(%d,%d)", port->name, port->datatype, port->precision, port->scale);
    }
    log_text(run, &text);
    return PST_OK;
}

static void log_row(const tracer *step, const pst_frame *frame, const pst_edge *edge, size_t row)
{
    static const char *const row_types[] = {"insert", "update", "delete", "reject"};
    const pst_vector *columns = frame->batch.columns;
    pst_buffer text = {0};
    pst_buffer_add_format(&text, "%s row %" PRIu64 ", %s:", step->title, step->row_count,
                          row_types[pst_edge_row_type(edge, row)]);
    PST_EACH (viewed, step->view->ports) {
        char indicator = pst_viewed_indicator(viewed, columns, row);
        if (indicator == 'U')
            continue;
        pst_buffer_add_format(&text, " %s=", viewed->port->name);
        if (indicator != 'D') {
            pst_buffer_add_text(&text, indicator == 'N' ? "NULL" : "BINARY");
            continue;
        }
        pst_buffer_add_byte(&text, '[');
        pst_add_viewed_value(viewed, columns, row, step->rules, &text);
        pst_buffer_add_byte(&text, ']');
    }
    log_text(frame->run, &text);
}

/* Its pipeline goes row by row on one thread, so the log follows each row through the mapping. */
static void log_rows(void *self, pst_frame *frame)
{
    tracer *step = self;
    const pst_edge *edge = &frame->batch.edges[step->view->flow.edge];
    PST_EACH_ROW (row, edge->rows) {
        step->row_count++;
        log_row(step, frame, edge, row);
    }
}

static pst_status count_rows(void *self, pst_frame *frame, pst_error *error)
{
    (void)error;
    tracer *step = self;
    step->row_count += pst_selection_before(frame->batch.edges[step->view->flow.edge].rows, frame->row_limit).count;
    return PST_OK;
}

static pst_status log_count(void *self, pst_run *run, pst_error *error)
{
    (void)error;
    const tracer *step = self;
    pst_run_log(run, thread, "%s had [%" PRIu64 "] rows.", step->title, step->row_count);
    return PST_OK;
}

static const pst_operator counting = {.open = log_ports, .deliver = count_rows, .finish = log_count};
static const pst_operator showing = {.open = log_ports, .run = log_rows, .finish = log_count};

static void trace(pst_blueprint *blueprint, const pst_row_view *view, bool shows_data)
{
    pst_arena *arena = blueprint->arena;
    const pst_node *node = view->node;
    tracer *step = PST_NEW(arena, tracer);
    *step = (tracer){.view = view, .rules = &blueprint->rules};
    step->title = pst_arena_format(arena, "[%s] %s", node->name, view->group);
    if (node->partition_count > 1)
        step->title = pst_arena_format(arena, "%s, partition %zu,", step->title, node->partition + 1);
    pst_stream_add_step(&blueprint->plan, view->flow.stream,
                        (pst_step){.methods = shows_data ? &showing : &counting, .self = step});
    if (shows_data)
        pst_stream_require_row_by_row(view->flow.stream);
}

void pst_watch_node(pst_blueprint *blueprint, const pst_node *node, bool is_output)
{
    tracing_level level = level_of(blueprint, node);
    if (level == TERSE && is_output)
        *PST_APPEND(blueprint->arena, blueprint->terse_nodes) = node;
    if (level <= NORMAL && pst_property_is(blueprint->properties, "Error Log Type", "None"))
        return;
    size_t first = blueprint->views.count;
    if (is_output)
        pst_view_outputs(node, blueprint->arena, &blueprint->views);
    else
        pst_view_inputs(node, blueprint->arena, &blueprint->views);
    for (size_t i = first; level > NORMAL && i < blueprint->views.count; i++)
        trace(blueprint, blueprint->views.items[i], level == VERBOSE_DATA);
}
