#include "testdata/alm/results.h"

#include "base/file.h"
#include "testdata/alm/alm.h"

static pst_text_list files_of(const pst_test_plan *plan, const pst_level *source)
{
    pst_text_list paths = {0};
    PST_EACH (table, plan->tables) {
        for (size_t i = 0; (*table)->level->outer == source && i < (*table)->target_paths.count; i++) {
            if (!pst_schema_lists(&paths, (*table)->target_paths.items[i]))
                *PST_APPEND(plan->arena, paths) = (*table)->target_paths.items[i];
        }
    }
    return paths;
}

pst_status pst_check_attachments(const pst_test_plan *plan, bool is_for_run, pst_error *error)
{
    const pst_yaml *section = NULL;
    pst_text_list names = {0};
    PST_EACH (source, plan->file->level.inner) {
        const pst_alm_destination *to = NULL;
        PST_TRY(pst_alm_read(*source, is_for_run, plan->arena, &to, error));
        pst_text_list paths = to ? files_of(plan, *source) : (pst_text_list){0};
        section = to ? to->node : section;
        PST_EACH (path, paths) {
            const char *name = pst_arena_format(plan->arena, "%s/%s/%s/%s/%s/%s", to->url, to->domain, to->project,
                                                to->collection, to->entity_id, pst_path_base_name(*path));
            if (pst_path_is_hdfs(*path))
                return pst_yaml_fail(section, error, "a file on HDFS cannot be attached");
            if (pst_schema_lists(&names, name))
                return pst_yaml_fail(section, error, "two files would be attached as %s", pst_path_base_name(*path));
            *PST_APPEND(plan->arena, names) = name;
        }
    }
    if (section && names.count == 0)
        return pst_yaml_fail(section, error, "only files can be attached, and the target is a database");
    return PST_OK;
}

pst_status pst_attach_results(const pst_test_plan *plan, pst_error *error)
{
    PST_EACH (source, plan->file->level.inner) {
        const pst_alm_destination *to = NULL;
        pst_text_list paths = files_of(plan, *source);
        PST_TRY(pst_alm_read(*source, true, plan->arena, &to, error));
        if (to && paths.count > 0)
            PST_TRY(pst_alm_attach(to, &paths, error));
    }
    return PST_OK;
}
