#include "session/files.h"

#include "base/file.h"
#include "base/shadow_paths.h"
#include "connect/hdfs/hdfs.h"
#include "transform/common/saved_cache.h"
#include "transform/target/target.h"

#include <sys/stat.h>
#include <unistd.h>

static bool are_one_file(const char *left, const char *right, pst_arena *arena)
{
    if (strcmp(pst_path_base_name(left), pst_path_base_name(right)) != 0)
        return false;
    /* A folder that is still to be made can only be known by its name. */
    const char *folders[] = {pst_path_folder(arena, left), pst_path_folder(arena, right)};
    return strcmp(folders[0], folders[1]) == 0 || pst_is_same_file(folders[0], folders[1]);
}

static bool appends(const pst_target *target)
{
    if (target->node->endpoint.connector->owners & PST_OF_SEQUENTIAL_FILE)
        return pst_property_is(target->node->properties, "Disp", "MOD");
    return pst_property_flag(target->node->properties, "Append if Exists");
}

bool pst_target_is_replaced_whole(const pst_target *target)
{
    const pst_connector_spec *spec = &target->node->endpoint.spec;
    struct stat found;
    bool is_special = spec->path && stat(spec->path, &found) == 0 && S_ISFIFO(found.st_mode);
    return !appends(target) && !spec->commands.rows && !is_special;
}

static bool would_clash(const pst_target *left, const pst_target *right, pst_arena *arena)
{
    const char *path = left->node->endpoint.spec.path;
    if (!path || !right->node->endpoint.spec.path || left->group != right->group || (appends(left) && appends(right)))
        return false;
    struct stat found;
    bool is_device = stat(path, &found) == 0 && S_ISCHR(found.st_mode);
    return !is_device && are_one_file(path, right->node->endpoint.spec.path, arena);
}

static void check_cache_path(pst_blueprint *blueprint, const pst_saved_cache *cache)
{
    PST_EACH (node, blueprint->binder.nodes) {
        const char *path = (*node)->endpoint.spec.path;
        if (!path || !are_one_file(path, cache->path, blueprint->arena))
            continue;
        pst_error error;
        pst_error_set(&error, "its cache file %s is also the data file of %s; give it another Cache File Name Prefix",
                      cache->path, (*node)->name);
        pst_blueprint_accept(blueprint, cache->instance, PST_INVALID, &error);
    }
}

void pst_check_target_paths(pst_blueprint *blueprint)
{
    PST_EACH (cache, blueprint->binder.saved_caches)
        check_cache_path(blueprint, *cache);
    PST_EACH (target, blueprint->binder.targets) {
        for (pst_target *const *other = blueprint->binder.targets.items; other < target; other++) {
            if (!would_clash(*other, *target, blueprint->arena))
                continue;
            pst_error error;
            pst_error_set(&error, "it writes %s at the same time as %s; give one of them another Output filename",
                          (*target)->node->endpoint.spec.path, (*other)->node->name);
            pst_blueprint_accept(blueprint, (*target)->node->name, PST_INVALID, &error);
        }
    }
}

static bool is_written(const pst_blueprint *blueprint, const char *path)
{
    path = pst_path_to_write(blueprint->binder.path_rules, path, blueprint->arena);
    PST_EACH (target, blueprint->binder.targets) {
        const char *written = (*target)->node->endpoint.spec.path;
        if (written && are_one_file(written, path, blueprint->arena))
            return true;
    }
    return false;
}

static pst_status refuse_commands(const pst_blueprint *blueprint, pst_error *error)
{
    PST_EACH (node, blueprint->binder.nodes) {
        const pst_file_commands *commands = &(*node)->endpoint.spec.commands;
        const pst_command *command = commands->rows ? commands->rows : commands->header;
        command = command ? command : commands->footer;
        if (command)
            return pst_fail(error, PST_FAILED,
                            "%s needs the command [%s], which --no-commands forbids; override its settings with --set",
                            (*node)->name, pst_command_shown(command, blueprint->arena));
    }
    return PST_OK;
}

static pst_status check_hdfs_input(const pst_connector_spec *spec, pst_error *error)
{
    pst_hdfs *client;
    pst_hdfs_files files = {0};
    PST_TRY(pst_hdfs_open(spec->hdfs, &client, error));
    pst_status status = pst_hdfs_find(client, spec->path, spec->arena, &files, error);
    pst_hdfs_close(client);
    return pst_in_context(status, error, "%s", spec->instance);
}

/* A folder on HDFS may be made by a target. */
static bool is_filled(const pst_blueprint *blueprint, const char *folder)
{
    PST_EACH (target, blueprint->binder.targets) {
        const char *written = (*target)->node->endpoint.spec.path;
        if (written && strncmp(written, folder, strlen(folder)) == 0)
            return true;
    }
    return false;
}

pst_status pst_check_input_files(const pst_blueprint *blueprint, pst_error *error)
{
    if (blueprint->options->no_commands)
        PST_TRY(refuse_commands(blueprint, error));
    PST_EACH (reader, blueprint->binder.readers) {
        const char *path = (*reader)->endpoint.spec.path;
        if ((*reader)->endpoint.spec.hdfs) {
            if (!is_filled(blueprint, path))
                PST_TRY(check_hdfs_input(&(*reader)->endpoint.spec, error));
            continue;
        }
        if (path && !(*reader)->endpoint.spec.commands.rows && !is_written(blueprint, path) &&
            access(pst_path_to_read(blueprint->binder.path_rules, path, blueprint->arena), R_OK) != 0)
            return pst_fail_system(error, "%s: cannot open %s", (*reader)->name, path);
    }
    return PST_OK;
}
