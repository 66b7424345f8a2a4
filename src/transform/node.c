#include "transform/node.h"

pst_node *pst_find_node(const pst_nodes *nodes, const char *name)
{
    PST_EACH (node, *nodes) {
        if (pst_same_name((*node)->name, name))
            return *node;
    }
    return NULL;
}

/* The columns of a table can differ in case alone, so an exact match comes first. */
pst_node_port *pst_find_port(const pst_node *node, const char *name)
{
    size_t position = pst_name_index_find(&node->port_names, name);
    return position == PST_NO_NAME ? NULL : &node->ports.items[position];
}

pst_node_port *pst_add_node_port(pst_node *node, const pst_port *definition, pst_arena *arena)
{
    pst_name_index_add(&node->port_names, definition->name, arena);
    pst_node_port *port = PST_APPEND(arena, node->ports);
    *port = (pst_node_port){.node = node, .definition = definition, .name = definition->name};
    return port;
}
