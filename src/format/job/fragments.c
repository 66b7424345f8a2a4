/* Parts of a job's form that stand in other files. */
#include "format/job/job.h"
#include "format/job/reader.h"

static pst_status outcome_of(const pst_job_reader *reader, pst_error *error)
{
    if (reader->status != PST_OK)
        *error = reader->error;
    return reader->status;
}

pst_status pst_job_read_columns(const pst_yaml *node, pst_arena *arena, pst_fields *fields, pst_error *error)
{
    pst_job_reader reader = {.arena = arena, .has_own_defaults = true};
    *fields = pst_job_read_fields(&reader, node, false);
    return outcome_of(&reader, error);
}

pst_status pst_job_read_settings(const pst_yaml *node, const char *const *keys, unsigned owners, pst_arena *arena,
                                 pst_settings *settings, pst_error *error)
{
    PST_LIST(pst_member) members = {0};
    for (; *keys; keys++)
        *PST_APPEND(arena, members) = (pst_member){.key = *keys, .kind = PST_MEMBER_OTHER};
    const pst_shape shape = {members.items, members.count};
    pst_job_reader reader = {.arena = arena, .has_own_defaults = true};
    pst_job_fill(&reader, node, PST_PARTS({&shape, settings}), owners, settings);
    return outcome_of(&reader, error);
}
