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
    PST_EACH (port, node->ports) {
        if (port->name[0] == name[0] && strcmp(port->name, name) == 0)
            return port;
    }
    PST_EACH (port, node->ports) {
        if (pst_same_name(port->name, name))
            return port;
    }
    return NULL;
}
