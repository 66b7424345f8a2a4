#include "model/limits.h"

pst_status pst_check_port_count(size_t count, pst_error *error)
{
    if (count > PST_MOST_PORTS)
        return pst_fail(error, PST_UNSUPPORTED, "%zu ports or columns are more than the limit of %d", count,
                        PST_MOST_PORTS);
    return PST_OK;
}

pst_status pst_check_mapping_size(size_t instances, size_t ports, pst_error *error)
{
    if (instances > PST_MOST_INSTANCES)
        return pst_fail(error, PST_UNSUPPORTED,
                        "the mapping passes the limit of %d sources, transformations and targets", PST_MOST_INSTANCES);
    if (ports > PST_MOST_MAPPING_PORTS)
        return pst_fail(error, PST_UNSUPPORTED, "the mapping passes the limit of %d ports in all",
                        PST_MOST_MAPPING_PORTS);
    return PST_OK;
}
