/* From the directory and file name of a setting, often written for Windows, to a path on this machine. */
#include "base/buffer.h"
#include "base/file.h"
#include "base/shadow_paths.h"
#include "connect/hdfs/hdfs.h"
#include "session/connections.h"
#include "session/settings_internal.h"

/* The part after the root, or the whole of a path that lies elsewhere. The root is the user's own text, so a
 * backslash or a dollar sign in it means nothing. */
static const char *after_root(const pst_job_settings *settings, const char *path)
{
    size_t length = strlen(settings->root);
    bool is_below = strncmp(path, settings->root, length) == 0 && strchr("/\\", path[length]);
    return is_below ? path + length : path;
}

static const char *paste_after_root(const pst_job_settings *settings, const char *path)
{
    const char *rest = after_root(settings, path);
    return pst_arena_format(settings->arena, "%.*s%s", (int)(rest - path), path, pst_job_paste(settings, rest));
}

static const char *with_slashes(const pst_job_settings *settings, const char *path)
{
    char *result = pst_arena_text(settings->arena, path);
    char *start = result + (after_root(settings, path) - path);
    char *end = start;
    for (const char *next = start; *next; next++) {
        bool is_separator = *next == '/' || *next == '\\';
        if (!is_separator)
            *end++ = *next;
        else if (end == start || end[-1] != '/')
            *end++ = '/';
    }
    *end = '\0';
    return result;
}

/* PowerCenter puts the two side by side, so "$PMTargetFileDir" and "/a.out" make one path. A name with a whole path
 * of its own could only fail there, and here it is taken as it is meant. */
static const char *join(const pst_job_settings *settings, const char *directory, const char *name)
{
    name = paste_after_root(settings, name);
    bool is_whole = pst_is_windows_path(name) || pst_path_is_hdfs(name) || (name[0] == '/' && strpbrk(name + 1, "/\\"));
    if (is_whole || pst_text_is_blank(directory))
        return name;
    return pst_arena_format(settings->arena, "%s%s%s", paste_after_root(settings, directory), *name ? "/" : "", name);
}

static pst_status check_usable(const pst_job_settings *settings, const char *path, pst_path_use use, pst_error *error)
{
    static const char *const remedies[] = {
        [PST_PATH_INPUT] = "name the files' folder with --source-dir",
        [PST_PATH_OUTPUT] = "name a folder for the files with --target-dir",
        [PST_PATH_OTHER] = "replace it with --set",
        [PST_PATH_OTHER_INPUT] = "replace it with --set",
    };
    if (pst_path_is_hdfs(path) && use != PST_PATH_INPUT && use != PST_PATH_OUTPUT)
        return pst_fail(error, PST_UNSUPPORTED, "only sources, lookups and targets can be on HDFS");
    if (!settings->for_run)
        return PST_OK;
    const char *parameter = pst_job_unset_parameter(settings, after_root(settings, path));
    if (parameter)
        return pst_fail(error, PST_INVALID, "%s in the path %s has no value; give one with --param or --param-file",
                        parameter, path);
    if (pst_is_windows_path(path))
        return pst_fail(error, PST_INVALID, "%s is a Windows path; %s, or say under paths in %s where it lies here",
                        path, remedies[use], PST_SERVICE_FILE_NAME);
    return PST_OK;
}

static const char *redirection(const pst_options *options, pst_path_use use)
{
    if (use == PST_PATH_OTHER || use == PST_PATH_OTHER_INPUT)
        return NULL;
    return use == PST_PATH_INPUT ? options->source_dir : options->target_dir;
}

/* The whole path is kept below the root, so that files of one name in two folders stay apart. */
static const char *confined(const pst_job_settings *settings, const char *path)
{
    const char *rest = after_root(settings, path);
    const char *inside = pst_arena_format(settings->arena, "%s/%s", rest == path ? "/Elsewhere" : "", rest);
    inside = pst_replace_all(inside, "..", "__", settings->arena);
    return with_slashes(settings, pst_arena_format(settings->arena, "%s%s", settings->root, inside));
}

static pst_status find_real_path(const pst_job_settings *settings, const char *directory, const char *name,
                                 pst_path_use use, const char *fallback_directory, pst_path *path, pst_error *error)
{
    const pst_path_rules *rules = &settings->options->service.path_rules;
    const char *whole = pst_path_moved(rules, join(settings, directory, name), settings->arena);
    if (pst_path_is_hdfs(whole))
        PST_TRY(pst_check_hdfs_path(whole, error));
    if (settings->options->is_confined) {
        *path = (pst_path){confined(settings, whole), true, true};
        return PST_OK;
    }
    const char *base_name = pst_path_base_name(with_slashes(settings, whole));
    const char *folder = redirection(settings->options, use);
    if (folder) {
        *path = (pst_path){
            pst_path_as_on_disk(rules, pst_path_join(settings->arena, folder, base_name), settings->arena), true, true};
        return check_usable(settings, base_name, use, error);
    }
    if (use == PST_PATH_OTHER && fallback_directory && check_usable(settings, whole, use, error) != PST_OK)
        whole = join(settings, fallback_directory, base_name);
    if (pst_path_is_hdfs(whole)) {
        const char *inner = pst_hdfs_inner_path(whole);
        int length = (int)(strchr(whole, '/') + 2 - whole);
        length += (int)strcspn(whole + length, "/");
        *path = (pst_path){
            .path = pst_arena_format(settings->arena, "%.*s%s", length, whole, with_slashes(settings, inner))};
        return check_usable(settings, whole, use, error);
    }
    const char *local = pst_path_join(settings->arena, settings->root, with_slashes(settings, whole));
    bool is_below_root = after_root(settings, local) != local && !strstr(after_root(settings, local), "/../");
    *path = (pst_path){.path = pst_path_as_on_disk(rules, local, settings->arena), .is_in_own_folder = is_below_root};
    return check_usable(settings, whole, use, error);
}

pst_status pst_job_path(const pst_job_settings *settings, const char *directory, const char *name, pst_path_use use,
                        const char *fallback_directory, pst_path *path, pst_error *error)
{
    const pst_path_rules *rules = &settings->options->service.path_rules;
    PST_TRY(find_real_path(settings, directory, name, use, fallback_directory, path, error));
    if (!rules->shadow_folder || pst_path_is_hdfs(path->path) || use == PST_PATH_INPUT || use == PST_PATH_OTHER_INPUT)
        return PST_OK;
    const char *real = path->path;
    path->path = pst_path_to_write(rules, real, settings->arena);
    path->is_in_own_folder = true;
    if (path->path == real)
        return PST_OK;
    if (pst_path_is_within(pst_path_resolved(real, settings->arena), rules->shadow_folder))
        return pst_fail(error, PST_INVALID, "the real file %s lies in the shadow folder; choose another folder", real);
    if (!pst_path_is_within(pst_path_resolved(path->path, settings->arena), rules->shadow_folder))
        return pst_fail(error, PST_INVALID, "a link leads %s out of the shadow folder", path->path);
    return PST_OK;
}

const char *pst_job_path_from_row(const pst_job_settings *settings, const char *name, pst_arena *arena)
{
    pst_job_settings own = *settings;
    own.arena = arena;
    const char *path = pst_path_join(arena, settings->root, name);
    return settings->options->is_confined ? confined(&own, path)
                                          : pst_path_to_read(&settings->options->service.path_rules, path, arena);
}

pst_status pst_service_path(const pst_options *options, const char *directory, const char *name, pst_arena *arena,
                            const char **path, pst_error *error)
{
    pst_options service = *options;
    service.parameter_file = NULL;
    pst_job job = {.name = ""};
    pst_job_settings *settings;
    pst_path found = {0};
    PST_TRY(pst_job_settings_new(&job, &service, true, arena, &settings, error));
    PST_TRY(pst_job_path(settings, directory, name, PST_PATH_OTHER, NULL, &found, error));
    *path = found.path;
    return PST_OK;
}

pst_status pst_state_path(const pst_options *options, pst_arena *arena, const char **path, pst_error *error)
{
    /* The usual place, so that the shadow folder can serve as the root of penstock runs and penstock state. */
    if (options->service.path_rules.shadow_folder) {
        *path = pst_path_join(arena, options->service.path_rules.shadow_folder, "Storage/penstock.db");
        return PST_OK;
    }
    return pst_service_path(options, "$PMStorageDir", "penstock.db", arena, path, error);
}
