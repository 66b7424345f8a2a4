#include "base/shadow_paths.h"

#include "base/file.h"
#include "base/leftovers.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char elsewhere[] = "/Elsewhere";

const char *pst_path_resolved(const char *path, pst_arena *arena)
{
    char real[PATH_MAX];
    if (realpath(path, real))
        return pst_arena_text(arena, real);
    const char *above = pst_path_folder(arena, path);
    if (strcmp(above, path) == 0)
        return path;
    const char *folder = pst_path_resolved(above, arena);
    const char *name = pst_path_base_name(path);
    if (!*name || strcmp(name, ".") == 0)
        return folder;
    if (strcmp(name, "..") == 0)
        return pst_path_folder(arena, folder);
    return pst_arena_format(arena, "%s/%s", strcmp(folder, "/") == 0 ? "" : folder, name);
}

bool pst_path_is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strcmp(folder, "/") == 0 || (strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/'));
}

const char *pst_path_to_write(const pst_path_rules *rules, const char *path, pst_arena *arena)
{
    if (pst_path_is_hdfs(path))
        return path;
    if (!rules || !rules->shadow_folder || strcmp(path, "/dev/null") == 0)
        return path;
    const char *real = strncmp(path, "/dev/std", strlen("/dev/std")) == 0 ? path : pst_path_resolved(path, arena);
    if (strcmp(rules->real_root, "/") != 0 && pst_path_is_within(real, rules->real_root))
        return pst_arena_format(arena, "%s%s", rules->shadow_folder, real + strlen(rules->real_root));
    return pst_arena_format(arena, "%s%s%s", rules->shadow_folder, elsewhere, real);
}

const char *pst_path_to_read(const pst_path_rules *rules, const char *path, pst_arena *arena)
{
    const char *own = pst_path_to_write(rules, path, arena);
    if (own == path)
        return path;
    own = pst_path_as_on_disk(rules, own, arena);
    return access(own, F_OK) == 0 ? own : path;
}

const char *pst_path_newest(const pst_path_rules *rules, const char *path, pst_arena *arena)
{
    if (!rules || !rules->shadow_folder || !pst_path_is_within(path, rules->shadow_folder) || access(path, F_OK) == 0)
        return path;
    const char *rest = path + strlen(rules->shadow_folder);
    return pst_path_is_within(rest, elsewhere) ? rest + strlen(elsewhere)
                                               : pst_arena_format(arena, "%s%s", rules->real_root, rest);
}

pst_status pst_path_seed(const pst_path_rules *rules, const char *path, pst_arena *arena, pst_error *error)
{
    const char *real = pst_path_newest(rules, path, arena);
    struct stat facts;
    if (real == path || stat(real, &facts) != 0 || !S_ISREG(facts.st_mode))
        return PST_OK;
    pst_file from;
    pst_file draft = {0};
    unsigned rivals;
    PST_TRY(pst_file_open(&from, real, O_RDONLY, error));
    pst_status status = pst_make_draft(path, arena, &draft, &rivals, error);
    if (status == PST_OK)
        status = pst_file_copy(&from, 0, UINT64_MAX, &draft, error);
    if (status == PST_OK)
        status = pst_file_sync(&draft, error);
    /* Unlike a rename, a link leaves alone what another run has seeded and appended to meanwhile. */
    if (status == PST_OK && link(draft.path, path) != 0 && errno != EEXIST)
        status = pst_fail_system(error, "cannot create %s", path);
    if (draft.is_open)
        unlink(draft.path);
    pst_file_close(&draft);
    pst_file_close(&from);
    return status;
}
