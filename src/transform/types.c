#include "transform/types.h"

const pst_transform_type *const pst_standard_transform_types[] = {
    &pst_aggregator_type,    &pst_application_qualifier_type,
    &pst_data_masking_type,  &pst_expression_type,
    &pst_filter_type,        &pst_joiner_type,
    &pst_lookup_type,        &pst_normalizer_type,
    &pst_procedure_type,     &pst_qualifier_type,
    &pst_rank_type,          &pst_router_type,
    &pst_sequence_type,      &pst_sorter_type,
    &pst_sql_type,           &pst_transaction_control_type,
    &pst_union_type,         &pst_update_strategy_type,
    &pst_xml_generator_type, &pst_xml_parser_type,
    &pst_xml_qualifier_type, NULL,
};

const char *pst_hub_call_name(const pst_transformation *transformation)
{
    const char *name = strcasestr(transformation->type, "Java") ? transformation->name : transformation->type;
    return strncasecmp(name, "DX_", strlen("DX_")) == 0 ? name : NULL;
}
