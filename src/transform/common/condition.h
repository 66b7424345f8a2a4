/* condition.h - the conditions of Joiners and Lookups: ports compared in pairs, joined by AND. */
#pragma once

#include "transform/common/compute.h"

typedef enum {
    PST_EQUAL,
    PST_NOT_EQUAL,
    PST_LESS,
    PST_LESS_OR_EQUAL,
    PST_GREATER,
    PST_GREATER_OR_EQUAL,
} pst_comparator;

typedef struct {
    pst_node_port *kept; /* of the master or of the lookup source; it stands on the left */
    pst_comparator relation;
    pst_node_port *probe;
    pst_type type; /* in which the two are compared */
} pst_term;

typedef PST_LIST(pst_term) pst_terms;

/* kept_flag tells the two sides apart, whichever way round they were written. Marks the input ports as read. */
PST_MUST_USE pst_status pst_read_condition(pst_binder *binder, pst_node *node, const char *setting,
                                           pst_port_flag kept_flag, pst_terms *terms, pst_error *error);
bool pst_term_converts(const pst_term *term, const pst_node_port *port);
/* Sets *column to the port's inner column, converted to the type in which the term compares. */
PST_MUST_USE pst_status pst_term_operand(pst_compute *compute, const pst_term *term, const pst_node_port *port,
                                         size_t *column, pst_error *error);
