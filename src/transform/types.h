/* types.h - the transformation types. Each has its own file or folder, and one line in the table of types.c. */
#pragma once

#include "transform/node.h"

extern const pst_transform_type pst_aggregator_type;
extern const pst_transform_type pst_application_qualifier_type;
extern const pst_transform_type pst_data_masking_type;
extern const pst_transform_type pst_expression_type;
extern const pst_transform_type pst_filter_type;
extern const pst_transform_type pst_joiner_type;
extern const pst_transform_type pst_lookup_type;
extern const pst_transform_type pst_normalizer_type;
extern const pst_transform_type pst_procedure_type;
extern const pst_transform_type pst_qualifier_type;
extern const pst_transform_type pst_rank_type;
extern const pst_transform_type pst_router_type;
extern const pst_transform_type pst_sequence_type;
extern const pst_transform_type pst_sorter_type;
extern const pst_transform_type pst_sql_type;
extern const pst_transform_type pst_target_type;
extern const pst_transform_type pst_transaction_control_type;
extern const pst_transform_type pst_union_type;
extern const pst_transform_type pst_update_strategy_type;
extern const pst_transform_type pst_xml_generator_type;
extern const pst_transform_type pst_xml_parser_type;
extern const pst_transform_type pst_xml_qualifier_type;

bool pst_is_vsam_normalizer(const pst_node *node);
/* For one of the DX_ transformations of the hub, its type or else its own name; NULL for any other. */
const char *pst_hub_call_name(const pst_transformation *transformation);

/* Ends with NULL. */
extern const pst_transform_type *const pst_standard_transform_types[];
