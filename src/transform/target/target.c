#include "transform/target/target.h"

#include "connect/database/writer/table.h"
#include "connect/xml/xml.h"
#include "transform/target/connection_group.h"
#include "transform/target/misfit.h"
#include "transform/types.h"
#include "transform/xml/inputs.h"

#include <stdlib.h>

static pst_status target_open(void *self, pst_run *run, pst_error *error)
{
    pst_target *target = self;
    target->is_open = true;
    target->has_open_writer = !target->table && !run->is_test_load;
    pst_status status =
        target->has_open_writer ? target->writer.methods->open(target->writer.self, run, error) : PST_OK;
    if (status == PST_OK && target->has_open_writer)
        status = pst_indicator_file_open(&target->indicators, error);
    if (status == PST_OK)
        status = pst_reject_file_open(&target->rejects, error);
    return pst_in_context(status, error, "target %s", target->node->name);
}

static void reject_unwanted_rows(const pst_target *target, pst_write_batch *batch)
{
    pst_row *kept = PST_TAKE_ARRAY(batch->memory, pst_row, batch->rows.count);
    size_t count = 0;
    PST_EACH_ROW (row, batch->rows) {
        pst_rejection rejection = {.row = (pst_row)row, .message = "flagged DD_REJECT"};
        if (pst_edge_row_type(&batch->edge, row) == PST_ROW_REJECT ||
            (target->rejects_misfits &&
             pst_find_misfit(&target->node->endpoint.spec, batch->columns, (pst_row)row, &rejection)))
            *PST_APPEND(batch->memory, batch->rejections) = rejection;
        else
            kept[count++] = (pst_row)row;
    }
    batch->rows = (pst_selection){kept, count};
}

static int compare_rejections(const void *left, const void *right)
{
    return ((const pst_rejection *)left)->row < ((const pst_rejection *)right)->row ? -1 : 1;
}

const pst_vector *pst_target_columns(const pst_target *target, pst_frame *frame)
{
    const pst_node *node = target->node;
    pst_vector *columns = PST_NEW_ARRAY(frame->memory, pst_vector, node->ports.count);
    for (size_t i = 0; i < node->ports.count; i++) {
        if (node->ports.items[i].is_read)
            columns[i] = frame->batch.columns[node->ports.items[i].inner_column];
    }
    return columns;
}

static void target_format(void *self, pst_frame *frame)
{
    const pst_target *target = self;
    const pst_node *node = target->node;
    pst_write_batch *batch = PST_NEW(frame->memory, pst_write_batch);
    *batch = (pst_write_batch){.memory = frame->memory, .columns = pst_target_columns(target, frame)};
    batch->edge = frame->batch.edges[target->input_edge];
    batch->rows = batch->edge.rows;
    if (batch->edge.row_types || target->rejects_misfits)
        reject_unwanted_rows(target, batch);
    target->writer.methods->prepare(target->writer.self, batch);
    if (batch->rejections.count > 1)
        qsort(batch->rejections.items, batch->rejections.count, sizeof(pst_rejection), compare_rejections);
    PST_EACH (rejection, batch->rejections) {
        pst_frame_add_error(frame, (pst_row_error){
                                       .row = rejection->row,
                                       .is_intended = pst_edge_row_type(&batch->edge, rejection->row) == PST_ROW_REJECT,
                                       .port = rejection->indicator ? node->ports.items[rejection->column].name : NULL,
                                       .message = rejection->message,
                                   });
    }
    *frame->kept = batch;
}

static pst_status target_write(void *self, pst_frame *frame, pst_error *error)
{
    pst_target *target = self;
    pst_write_batch *batch = *frame->kept;
    while (batch->edge.mark_count > 0 && batch->edge.marks[batch->edge.mark_count - 1].before > frame->row_limit)
        batch->edge.mark_count--;
    size_t row_count = pst_selection_before(batch->rows, frame->row_limit).count;
    if (target->has_open_writer) {
        pst_status status = target->writer.methods->write(target->writer.self, batch, row_count, error);
        if (status == PST_OK)
            status = pst_indicator_file_add(&target->indicators, batch, frame->row_limit, error);
        PST_TRY(pst_in_context(status, error, "target %s", target->node->name));
        target->node->endpoint.tally.rows += row_count;
    }

    /* Exactly the rejections that were counted, which takes in one that reached the error threshold. */
    size_t rejected_count =
        target->node->endpoint.tally.errors + target->node->endpoint.tally.dropped - target->rejects.row_count;
    for (size_t i = 0; i < rejected_count && i < batch->rejections.count; i++) {
        const pst_rejection *rejection = &batch->rejections.items[i];
        pst_reject_file_add(&target->rejects, pst_edge_row_type(&batch->edge, rejection->row), batch->columns,
                            rejection);
    }
    return pst_target_flush_rejects(target, error);
}

pst_status pst_target_flush_rejects(pst_target *target, pst_error *error)
{
    return pst_in_context(pst_reject_file_flush(&target->rejects, error), error, "target %s", target->node->name);
}

pst_status pst_target_finish(pst_target *target, pst_error *error)
{
    if (!target->has_open_writer)
        return pst_target_flush_rejects(target, error);
    pst_status status = target->writer.methods->finish(target->writer.self, error);
    if (status == PST_OK)
        status = pst_indicator_file_finish(&target->indicators, error);
    return pst_in_context(status, error, "target %s", target->node->name);
}

pst_status pst_target_publish(pst_target *target, pst_error *error)
{
    if (!target->has_open_writer)
        return pst_target_flush_rejects(target, error);
    pst_status status = target->writer.methods->publish(target->writer.self, error);
    target->is_published = status == PST_OK;
    if (status == PST_OK)
        status = pst_indicator_file_publish(&target->indicators, error);
    return pst_in_context(status, error, "target %s", target->node->name);
}

void pst_target_close(pst_target *target)
{
    if (!target->is_open)
        return;
    target->is_open = false;
    if (target->has_open_writer)
        target->partial_path = target->writer.methods->close(target->writer.self);
    pst_indicator_file_close(&target->indicators);
    pst_reject_file_close(&target->rejects);
}

/* The reject file needs the values of a row. */
static bool target_pack(void *self, pst_frame *frame, pst_buffer *buffer)
{
    const pst_writer *writer = &((const pst_target *)self)->writer;
    const pst_write_batch *batch = *frame->kept;
    return batch->rejections.count == 0 && writer->methods->pack(writer->self, batch, buffer);
}

static void target_unpack(void *self, pst_frame *frame, pst_packed *packed)
{
    const pst_target *target = self;
    pst_edge edge = frame->batch.edges[target->input_edge];
    pst_write_batch *batch = PST_NEW(frame->memory, pst_write_batch);
    *batch = (pst_write_batch){.memory = frame->memory, .rows = edge.rows, .edge = edge};
    target->writer.methods->unpack(target->writer.self, batch, packed);
    *frame->kept = batch;
}

static pst_spread target_spread(void *self, pst_arena *arena)
{
    const pst_target *target = self;
    if (!target->writer.methods->pack)
        return (pst_spread){0};
    pst_spread spread = {.kind = PST_STAGED, .edge = target->input_edge, .pack = target_pack, .unpack = target_unpack};
    PST_EACH (port, target->node->ports) {
        if (port->is_read)
            pst_layout_include(&spread.columns, port->inner_column, port->type.kind, arena);
    }
    return spread;
}

static const pst_operator writing = {
    .open = target_open, .run = target_format, .deliver = target_write, .spread = target_spread};
/* The rows of a table come from the feed of its stream. */
static const pst_operator opening = {.open = target_open};

static void write_reject(void *target, int row_indicator, const pst_vector *columns, const pst_rejection *rejection)
{
    pst_reject_file_add(&((pst_target *)target)->rejects, row_indicator, columns, rejection);
}

static pst_status bind_table(pst_binder *binder, pst_target *target, pst_error *error)
{
    pst_endpoint *endpoint = &target->node->endpoint;
    PST_TRY(endpoint->connector->bind_table(&endpoint->spec, &target->table, error));
    target->table->tally = &endpoint->tally;
    target->table->target = target;
    target->table->write_reject = write_reject;
    return pst_join_connection_group(binder, target, error);
}

static bool rejects_misfits(const pst_node *node)
{
    return pst_property_flag(node->properties, "Reject Truncated/Overflow Rows");
}

static pst_status target_prepare(pst_binder *binder, pst_node *node, pst_error *error)
{
    (void)binder;
    PST_EACH (port, node->ports)
        port->is_read = port->upstream != NULL;
    if (node->endpoint.connector == &pst_xml_writer_connector)
        PST_TRY(pst_xml_inputs_prepare(node, &node->endpoint.spec.definition->groups, error));
    if (rejects_misfits(node))
        pst_widen_target_ports(node);
    return PST_OK;
}

static pst_status target_bind(pst_binder *binder, pst_node *node, pst_error *error)
{
    pst_endpoint *endpoint = &node->endpoint;
    if (endpoint->connector == &pst_xml_writer_connector)
        pst_xml_inputs_gather(binder, node, &endpoint->spec.definition->groups);
    pst_column *columns = PST_NEW_ARRAY(binder->arena, pst_column, node->ports.count);
    for (size_t i = 0; i < node->ports.count; i++) {
        const pst_node_port *port = &node->ports.items[i];
        columns[i] = (pst_column){
            .field = &endpoint->spec.definition->fields.items[i], .type = port->type, .is_used = port->is_read};
        if (rejects_misfits(node))
            columns[i].type = pst_declared_type(columns[i].field, binder->rules);
    }
    endpoint->spec.columns = columns;
    endpoint->spec.column_count = node->ports.count;
    endpoint->tally = (pst_tally){.name = node->name, .role = PST_ROLE_TARGET};

    pst_target *target = PST_NEW(binder->arena, pst_target);
    *target = (pst_target){.node = node, .group = binder->group, .input_edge = node->inputs[0].edge};
    target->rejects = (pst_reject_file){.path = endpoint->reject_path, .spec = &endpoint->spec};
    target->indicators = pst_indicator_file_of(node);
    target->rejects_misfits = rejects_misfits(node);
    if (endpoint->connector->bind_table)
        PST_TRY(bind_table(binder, target, error));
    else
        PST_TRY(endpoint->connector->bind_writer(&endpoint->spec, &target->writer, error));
    pst_step step = {.methods = target->table ? &opening : &writing, .self = target, .tally = &endpoint->tally};
    pst_stream_add_step(binder->plan, node->inputs[0].stream, step);
    *PST_APPEND(binder->arena, binder->targets) = target;
    return PST_OK;
}

const pst_transform_type pst_target_type = {
    .name = "Target Definition",
    .owners = PST_OF_TARGET,
    .prepare = target_prepare,
    .bind = target_bind,
};
