/* The files that a source's path stands for: itself, those of a folder, or those of a file list. */
#include "base/utf8.h"
#include "connect/hdfs/hdfs.h"

enum {
    LONGEST_LIST = 64 << 20
};

pst_status pst_hdfs_find(pst_hdfs *client, const char *path, pst_arena *arena, pst_hdfs_files *files, pst_error *error)
{
    pst_hdfs_file file;
    PST_TRY(pst_hdfs_look(client, path, &file, error));
    if (!file.exists)
        return pst_fail(error, PST_FAILED, "cannot open %s: No such file or directory", path);
    if (!file.is_folder) {
        *PST_APPEND(arena, *files) = file;
        return PST_OK;
    }
    size_t first = files->count;
    PST_TRY(pst_hdfs_list(client, path, arena, files, error));
    for (size_t i = first; i < files->count; i++) {
        if (files->items[i].is_folder)
            return pst_fail(error, PST_FAILED,
                            "%s holds the folder %s; name one folder of files, or list them in a file list", path,
                            pst_path_base_name(files->items[i].path));
    }
    return PST_OK;
}

pst_status pst_hdfs_find_listed(pst_hdfs *client, const char *path, pst_arena *arena, pst_hdfs_files *files,
                                pst_error *error)
{
    pst_hdfs_file file;
    pst_string list;
    PST_TRY(pst_hdfs_look(client, path, &file, error));
    if (!file.exists || file.is_folder || file.size > LONGEST_LIST)
        return pst_fail(error, PST_FAILED, "the file list %s is missing, a folder, or too long for one", path);
    PST_TRY(pst_hdfs_read(client, path, 0, file.size, &list, error));
    if (memchr(list.bytes, '\0', list.length))
        return pst_fail(error, PST_FAILED, "the file list %s holds NUL bytes; save it as plain text", path);
    list = pst_without_byte_order_mark(list);
    const char *cluster = pst_arena_text_of_length(arena, path, (size_t)(pst_hdfs_inner_path(path) - path) + 1);
    char *rest = pst_arena_text_of_length(arena, list.bytes, list.length);
    for (size_t line = 1; rest; line++) {
        const char *name = pst_trimmed(strsep(&rest, "\n"), arena);
        if (!*name)
            continue;
        if (!strstr(name, "://"))
            name =
                pst_path_join(arena, *name == '/' ? cluster : pst_path_folder(arena, path), name + strspn(name, "/"));
        pst_status status = strncmp(name, cluster, strlen(cluster)) == 0
                                ? pst_hdfs_find(client, name, arena, files, error)
                                : pst_fail(error, PST_FAILED, "the file is not under %s", cluster);
        PST_TRY(pst_in_context(status, error, "file list %s, line %zu", path, line));
    }
    return PST_OK;
}
