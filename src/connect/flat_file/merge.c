#include "connect/flat_file/merge.h"
#include "base/shadow_paths.h"
#include "connect/flat_file/commands.h"

struct pst_merge {
    const pst_properties *properties;
    pst_arena *arena;
    const char *path;
    bool creates_folder;
    pst_file_commands commands;
    PST_LIST(pst_file_set *) parts; /* by partition */
    size_t finished_count;
    bool is_published;
    pst_output output;
};

pst_merge *pst_merge_new(const pst_connector_spec *first, const char *path, bool creates_folder)
{
    pst_merge *merge = PST_NEW(first->arena, pst_merge);
    *merge = (pst_merge){
        .properties = first->properties, .arena = first->arena, .path = path, .creates_folder = creates_folder};
    merge->commands.rows = first->commands.rows;
    if (!pst_property_is(first->properties, "Merge Type", "File List"))
        merge->commands.footer = first->commands.footer;
    return merge;
}

const char *pst_merge_path(const pst_merge *merge)
{
    return merge->path;
}

static bool has_type(const pst_merge *merge, const char *type)
{
    return pst_property_is(merge->properties, "Merge Type", type);
}

void pst_merge_join(pst_connector_spec *spec, pst_file_set *set)
{
    pst_merge *merge = spec->merge;
    while (merge->parts.count <= spec->partition)
        *PST_APPEND(merge->arena, merge->parts) = NULL;
    merge->parts.items[spec->partition] = set;
    /* What ends the merged rows must not end a part of them. */
    spec->commands.rows = NULL;
    if (merge->commands.footer)
        spec->commands.footer = NULL;
    /* Workflow Manager proposes one name for the first partition's file and the merge file. */
    set->is_temporary =
        has_type(merge, "Concurrent Merge") || merge->commands.rows || strcmp(spec->path, merge->path) == 0;
    if (!set->is_temporary)
        return;
    spec->path = pst_arena_format(merge->arena, "%s.partition%zu", merge->path, spec->partition + 1);
    spec->creates_folder = merge->creates_folder;
    set->is_temporary = !has_type(merge, "File List");
}

/* A file in or below the list's folder is named from there. */
static pst_status add_name(pst_merge *merge, const pst_file_set *part, pst_error *error)
{
    const char *folder = pst_arena_format(merge->arena, "%s/", pst_path_folder(merge->arena, merge->path));
    const char *name = part->spec->path;
    if (strncmp(name, folder, strlen(folder)) == 0)
        name += strlen(folder);
    return pst_output_write(&merge->output, pst_string_of(pst_arena_format(merge->arena, "%s\n", name)), error);
}

static pst_status add_rows(pst_merge *merge, const pst_file_set *part, pst_error *error)
{
    const pst_output *rows = &part->current->output;
    if (!rows->hidden_path)
        return pst_fail(error, PST_FAILED, "%s is no regular file, so its rows cannot be merged", part->spec->path);
    return pst_output_copy(rows, part->spec->partition == 0 ? 0 : part->header.length, &merge->output, error);
}

pst_status pst_merge_finish(pst_file_set *set, pst_error *error)
{
    pst_merge *merge = set->spec->merge;
    PST_TRY(pst_file_set_finish(set, error));
    if (++merge->finished_count < merge->parts.count)
        return PST_OK;
    if (merge->creates_folder)
        PST_TRY(pst_make_folders(pst_path_folder(merge->arena, merge->path), error));
    bool is_list = has_type(merge, "File List");
    bool appends = !is_list && pst_property_flag(merge->properties, "Append if Exists");
    if (appends)
        PST_TRY(pst_path_seed(set->spec->path_rules, merge->path, merge->arena, error));
    PST_TRY(pst_output_open(&merge->output, merge->path, appends, merge->arena, error));
    PST_EACH (part, merge->parts)
        PST_TRY(is_list ? add_name(merge, *part, error) : add_rows(merge, *part, error));
    return pst_finish_with_commands(&merge->output, &merge->commands, set->run, error);
}

pst_status pst_merge_publish(pst_file_set *set, pst_error *error)
{
    pst_merge *merge = set->spec->merge;
    if (!set->is_temporary)
        PST_TRY(pst_file_set_publish(set, error));
    if (--merge->finished_count > 0)
        return PST_OK;
    PST_TRY(pst_publish_with_commands(&merge->output, &merge->commands, set->run, error));
    merge->is_published = true;
    return PST_OK;
}

const char *pst_merge_close(pst_file_set *set)
{
    pst_merge *merge = set->spec->merge;
    pst_output_close(&merge->output, false);
    if (merge->is_published)
        set->current->has_rows = false;
    return pst_file_set_close(set);
}
