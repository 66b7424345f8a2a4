#include "session/plan/exchange.h"

#include "session/plan/graph.h"
#include "transform/partition/share.h"
#include "transform/types.h"

#include <ctype.h>

/* One input group of a node. */
typedef struct {
    pst_blueprint *blueprint;
    const pst_nodes *copies;
    pst_node *node;
    PST_LIST(pst_node_port *) ports; /* the linked ones */
    size_t arriving;                 /* partitions */
    pst_share *share;
} inlet;

static bool is_spelled_like(const char *text, const char *letters)
{
    for (; *text; text++) {
        if (isalpha((unsigned char)*text) && toupper((unsigned char)*text) != *letters++)
            return false;
    }
    return !*letters;
}

static pst_status read_type(const char *text, pst_partition_type *type, pst_error *error)
{
    static const char *const names[] = {
        [PST_PASS_THROUGH] = "PASSTHROUGH",    [PST_ROUND_ROBIN] = "ROUNDROBIN",
        [PST_HASH_AUTO_KEYS] = "HASHAUTOKEYS", [PST_HASH_USER_KEYS] = "HASHUSERKEYS",
        [PST_KEY_RANGE] = "KEYRANGE",          [PST_DATABASE_PARTITIONING] = "DATABASEPARTITIONING",
    };
    for (size_t i = 0; i < PST_COUNT_OF(names); i++) {
        *type = (pst_partition_type)i;
        if (!*text || is_spelled_like(text, names[i]))
            return PST_OK;
    }
    return pst_fail(error, PST_UNSUPPORTED, "the partition type \"%s\" is not supported", text);
}

static pst_status paste_ranges(const inlet *self, const pst_instance_changes *declared, pst_error *error)
{
    pst_arena *arena = self->blueprint->arena;
    pst_partition *pasted = PST_NEW_ARRAY(arena, pst_partition, declared->partitions.count);
    self->share->partitions = pasted;
    PST_EACH (partition, declared->partitions) {
        if (partition->ranges.count == 0)
            return pst_fail(error, PST_INVALID, "it is partitioned by key range, but %s has no KEYRANGE",
                            partition->name);
        PST_EACH (range, partition->ranges) {
            *PST_APPEND(arena, pasted->ranges) =
                (pst_key_range){range->port, range->source, pst_job_paste(self->blueprint->settings, range->start),
                                pst_job_paste(self->blueprint->settings, range->end)};
        }
        pasted++;
    }
    return PST_OK;
}

static pst_status read_share(inlet *self, pst_error *error)
{
    const pst_node_port *first = self->ports.items[0];
    self->share = PST_NEW(self->blueprint->arena, pst_share);
    *self->share = (pst_share){.consumer = self->node, .is_master = pst_port_is(first, PST_PORT_MASTER)};
    const pst_instance_changes *declared = pst_job_partitioning(self->blueprint->settings, self->node->instance);
    if (!declared || declared->partitions.count != self->node->partition_count || declared->partitions.count == 1)
        return PST_OK;
    const char *group = first->definition->group ? first->definition->group : "";
    if (self->node->type == &pst_joiner_type)
        group = self->share->is_master ? "Master" : "Detail";
    const char *type = pst_settings_find(&declared->group_partition_types, group);
    PST_TRY(read_type(type ? type : declared->partition_type, &self->share->type, error));
    self->share->hash_keys = declared->hash_keys;
    return self->share->type == PST_KEY_RANGE ? paste_ranges(self, declared, error) : PST_OK;
}

/* The same port in another partition. What is there only once serves them all. */
static pst_node_port *counterpart(const inlet *self, const pst_node_port *port, size_t partition)
{
    const pst_nodes *copies = &self->copies[port->node->position];
    return copies->items[partition < copies->count ? partition : 0]->ports.items + (port - port->node->ports.items);
}

static void link_in_pairs(const inlet *self)
{
    for (size_t partition = 1; partition < self->node->partition_count; partition++) {
        PST_EACH (port, self->ports)
            counterpart(self, *port, partition)->upstream = counterpart(self, (*port)->upstream, partition);
    }
}

static pst_node *add_helper(const inlet *self, const pst_transform_type *type, size_t partition)
{
    pst_arena *arena = self->blueprint->arena;
    pst_instance *instance = pst_arena_copy(arena, self->node->instance, sizeof *instance);
    instance->kind = PST_INSTANCE_TRANSFORMATION;
    instance->partition = partition;
    pst_node *helper = pst_add_bare_node(self->blueprint, instance);
    helper->type = type;
    helper->is_exchange = true;
    helper->properties = pst_properties_new(type->owners, arena);
    return helper;
}

/* Rows are dealt by the values that the node will see. A target has its own way with values that do not fit. */
static void add_port(const inlet *self, pst_node *helper, const pst_node_port *fed, unsigned flags, const char *group,
                     pst_node_port *upstream)
{
    const pst_node_port *model = self->node->type == &pst_target_type ? fed->upstream : fed;
    pst_port *definition = pst_arena_copy(self->blueprint->arena, model->definition, sizeof *definition);
    definition->name = fed->name;
    definition->flags = flags;
    definition->group = group;
    definition->expression = "";
    definition->default_value = flags == PST_PORT_INPUT ? fed->definition->default_value : "";
    pst_node_port *port = pst_add_node_port(helper, definition, self->blueprint->arena);
    port->type = model->type;
    port->upstream = upstream;
}

/* Its first ports are the outputs, in the order of the inlet's. */
static pst_node *add_gatherer(const inlet *self)
{
    pst_arena *arena = self->blueprint->arena;
    pst_node *gatherer = add_helper(self, &pst_union_type, 0);
    pst_transformation *definition = PST_NEW(arena, pst_transformation);
    definition->folder = self->node->transformation ? self->node->transformation->folder : NULL;
    gatherer->transformation = definition;
    PST_EACH (port, self->ports)
        add_port(self, gatherer, *port, PST_PORT_OUTPUT, "", NULL);
    for (size_t partition = 0; partition < self->arriving; partition++) {
        const char *group = pst_arena_format(arena, "partition %zu", partition + 1);
        *PST_APPEND(arena, definition->groups) = (pst_group){.name = group, .kind = PST_GROUP_INPUT};
        PST_EACH (port, self->ports)
            add_port(self, gatherer, *port, PST_PORT_INPUT, group, counterpart(self, (*port)->upstream, partition));
    }
    return gatherer;
}

static pst_node *add_dealer(const inlet *self, const pst_node *gatherer, size_t partition)
{
    pst_node *dealer = add_helper(self, &pst_dealer_type, partition);
    dealer->partition_count = self->node->partition_count;
    dealer->share = self->share;
    for (size_t i = 0; i < self->ports.count; i++)
        add_port(self, dealer, self->ports.items[i], PST_PORT_INPUT | PST_PORT_OUTPUT, "", &gatherer->ports.items[i]);
    return dealer;
}

static void link_through_exchange(const inlet *self, bool is_dealt)
{
    const pst_node *gatherer = add_gatherer(self);
    /* The first partition last, since its links are the pattern. */
    for (size_t partition = self->node->partition_count; partition-- > 0;) {
        const pst_node *feeder = is_dealt ? add_dealer(self, gatherer, partition) : gatherer;
        for (size_t i = 0; i < self->ports.count; i++)
            counterpart(self, self->ports.items[i], partition)->upstream = &feeder->ports.items[i];
    }
}

static pst_status link_to_sources(const inlet *self, pst_error *error)
{
    pst_partition_type type = self->share->type;
    bool is_table = self->ports.items[0]->upstream->node->endpoint.connector->uses_database;
    bool is_in_sql = is_table && (type == PST_KEY_RANGE || type == PST_DATABASE_PARTITIONING);
    if (type != PST_PASS_THROUGH && !is_in_sql)
        return pst_fail(error, PST_INVALID, "its partition type must be pass-through%s",
                        is_table ? ", key range or database partitioning" : ", since it reads files");
    PST_EACH (copy, self->copies[self->node->position])
        (*copy)->share = is_in_sql ? self->share : NULL;
    link_in_pairs(self);
    return PST_OK;
}

static bool has_transaction_control_before(const pst_node *node, bool *is_seen)
{
    PST_EACH (port, node->ports) {
        const pst_node *upstream = port->upstream ? port->upstream->node : NULL;
        if (!upstream || is_seen[upstream->position])
            continue;
        is_seen[upstream->position] = true;
        if (upstream->type == &pst_transaction_control_type || has_transaction_control_before(upstream, is_seen))
            return true;
    }
    return false;
}

static pst_status check_exchange(const inlet *self, bool is_broadcast, pst_error *error)
{
    const pst_blueprint *blueprint = self->blueprint;
    if (has_transaction_control_before(self->node,
                                       PST_NEW_ARRAY(blueprint->arena, bool, blueprint->binder.nodes.count)))
        return pst_fail(error, PST_INVALID, "after a Transaction Control, every partition point must be pass-through");
    const pst_properties *properties = self->node->properties;
    if (is_broadcast && (pst_property_is(properties, "Join Type", "Detail Outer Join") ||
                         pst_property_is(properties, "Join Type", "Full Outer Join")))
        return pst_fail(error, PST_INVALID,
                        "each of its partitions would keep the unmatched master rows; partition it by hash auto-keys");
    return PST_OK;
}

static pst_status link_inlet(inlet *self, pst_error *error)
{
    PST_TRY(read_share(self, error));
    if (self->ports.items[0]->upstream->node->instance->kind == PST_INSTANCE_SOURCE)
        return link_to_sources(self, error);
    size_t count = self->node->partition_count;
    pst_partition_type type = self->share->type;
    bool keeps_partition = type == PST_PASS_THROUGH || type == PST_DATABASE_PARTITIONING;
    if (keeps_partition && self->arriving == count) {
        link_in_pairs(self);
        return PST_OK;
    }
    bool is_broadcast = count > 1 && self->share->is_master && (keeps_partition || type == PST_ROUND_ROBIN);
    PST_TRY(check_exchange(self, is_broadcast, error));
    link_through_exchange(self, count > 1 && !is_broadcast);
    return PST_OK;
}

static bool are_of_one_group(const pst_node_port *left, const pst_node_port *right)
{
    const char *left_group = left->definition->group;
    const char *right_group = right->definition->group;
    return pst_port_is(left, PST_PORT_MASTER) == pst_port_is(right, PST_PORT_MASTER) &&
           (!left_group || !right_group || pst_same_name(left_group, right_group));
}

pst_status pst_link_partitions(pst_blueprint *blueprint, const pst_nodes *copies, pst_node *node, pst_error *error)
{
    bool *is_done = PST_NEW_ARRAY(blueprint->arena, bool, node->ports.count);
    for (size_t first = 0; first < node->ports.count; first++) {
        if (is_done[first] || !node->ports.items[first].upstream)
            continue;
        inlet self = {.blueprint = blueprint, .copies = copies, .node = node};
        for (size_t i = first; i < node->ports.count; i++) {
            pst_node_port *port = &node->ports.items[i];
            if (is_done[i] || !port->upstream || !are_of_one_group(port, &node->ports.items[first]))
                continue;
            is_done[i] = true;
            *PST_APPEND(blueprint->arena, self.ports) = port;
            if (port->upstream->node->partition_count > self.arriving)
                self.arriving = port->upstream->node->partition_count;
        }
        PST_TRY(link_inlet(&self, error));
    }
    return PST_OK;
}
