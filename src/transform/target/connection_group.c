#include "transform/target/connection_group.h"

#include "connect/database/hive/hive.h"
#include "connect/database/url.h"
#include "connect/database/writer/load.h"
#include "transform/types.h"

static pst_flow input_of(const pst_target *target)
{
    return target->node->inputs[0];
}

static bool has_marked_input(const pst_node *node)
{
    for (size_t i = 0; node->inputs && i < node->input_count; i++) {
        if (node->inputs[i].has_marks)
            return true;
    }
    return false;
}

/* The Transaction Control whose marks reach the node, or NULL. */
static const pst_node *find_control(const pst_node *node)
{
    if (node->type == &pst_transaction_control_type)
        return node;
    PST_EACH (port, node->ports) {
        if (port->upstream && port->upstream->flow.has_marks)
            return find_control(port->upstream->node);
    }
    return NULL;
}

static bool commits_at_end(const pst_target *target)
{
    return !input_of(target).has_marks || pst_property_flag(target->table->spec->session, "Commit On End Of File");
}

static bool rolls_back_on_errors(const pst_target *target)
{
    return pst_property_flag(target->table->spec->session, "Rollback Transactions on Errors");
}

static bool may_roll_back_at_marks(const pst_target *target)
{
    return input_of(target).has_marks &&
           (find_control(target->node) || rolls_back_on_errors(target) || !commits_at_end(target));
}

/* A rollback must not take rows of another transaction with it. */
static bool have_same_transactions(const pst_target *left, const pst_target *right)
{
    if (!may_roll_back_at_marks(left) && !may_roll_back_at_marks(right))
        return true;
    return input_of(left).stream == input_of(right).stream && input_of(left).has_marks == input_of(right).has_marks &&
           find_control(left->node) == find_control(right->node);
}

static bool writes_table(const pst_load *load, const pst_table *table)
{
    PST_EACH (other, load->tables) {
        if (pst_same_name((*other)->name, table->name))
            return true;
    }
    return false;
}

/* Gives NULL when the target needs a load of its own. */
static pst_status find_load(const pst_binder *binder, const pst_target *target, pst_load **found, pst_error *error)
{
    const pst_connection *connection = target->table->spec->connection;
    *found = NULL;
    PST_EACH (item, binder->loads) {
        pst_load *load = *item;
        if (load->group != target->group || !connection || !load->spec->connection)
            continue;
        bool is_one_file = pst_connections_are_one_file(connection, load->spec->connection);
        if (!is_one_file && !pst_connections_are_alike(connection, load->spec->connection))
            continue;
        if (have_same_transactions(target, load->tables.items[0]->target))
            *found = load;
        else if (is_one_file || writes_table(load, target->table))
            return pst_fail(error, PST_UNSUPPORTED,
                            "its transactions and those of %s end at different points, but both write the same %s, "
                            "where one would wait for the other; put them in different target load order groups",
                            load->spec->instance, is_one_file ? "SQLite file" : "table");
    }
    return PST_OK;
}

static bool watch(pst_binder *binder, pst_load *load, const pst_tally *tally)
{
    PST_EACH (watched, load->watched) {
        if (*watched == tally)
            return false;
    }
    *PST_APPEND(binder->arena, load->watched) = tally;
    return true;
}

/* Errors count from the effective transaction generator on: a Transaction Control, a source, or a transformation that
 * keeps all its rows. */
static pst_status watch_upstream(pst_binder *binder, pst_load *load, const pst_node *node, const pst_stream *stream,
                                 pst_error *error)
{
    if (node->type == &pst_transaction_control_type || !node->inputs || node->input_count == 0 ||
        !watch(binder, load, &node->tally))
        return PST_OK;
    PST_EACH (port, node->ports) {
        const pst_stream *from = port->upstream ? port->upstream->flow.stream : NULL;
        if (!from)
            continue;
        if (pst_streams_share_feeder(from, stream))
            PST_TRY(watch_upstream(binder, load, port->upstream->node, stream, error));
        else if (node->input_count == 1 && has_marked_input(node) &&
                 !pst_property_is(node->properties, "Transformation Scope", "All Input"))
            return pst_fail(error, PST_UNSUPPORTED,
                            "Rollback Transactions on Errors is not supported behind %s, whose scope is Transaction",
                            node->name);
    }
    return PST_OK;
}

static uint64_t commit_interval_of(const pst_target *target)
{
    const pst_properties *session = target->table->spec->session;
    if (input_of(target).has_marks || pst_property_is(session, "Commit Type", "User Defined") ||
        pst_property_flag(session, "Commit Only On Success") || pst_connection_is_hive(target->table->spec->connection))
        return 0;
    return (uint64_t)pst_property_integer(session, "Commit Interval");
}

pst_status pst_join_connection_group(pst_binder *binder, pst_target *target, pst_error *error)
{
    pst_load *load = NULL;
    PST_TRY(find_load(binder, target, &load, error));
    if (!load) {
        load = PST_NEW(binder->arena, pst_load);
        load->spec = target->table->spec;
        load->group = target->group;
        load->has_rollback_marks = may_roll_back_at_marks(target);
        load->commits_at_end = commits_at_end(target);
        *PST_APPEND(binder->arena, binder->loads) = load;
    }
    target->table->commit_interval = commit_interval_of(target);
    pst_load_join(load, target->table);
    if (!rolls_back_on_errors(target))
        return PST_OK;
    watch(binder, load, target->table->tally);
    return watch_upstream(binder, load, target->node, input_of(target).stream, error);
}
