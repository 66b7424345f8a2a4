#include "testdata/files/storage.h"

#include "base/utf8.h"
#include "connect/hdfs/hdfs.h"
#include "session/connections.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* Makes the path whole. The caller closes the client, so that no session's process inherits its sockets. */
static pst_status reach(const pst_test_plan *plan, const char **path, pst_hdfs **client, pst_error *error)
{
    const pst_connection *connection = NULL;
    PST_TRY(pst_choose_hdfs(&plan->options, path, plan->arena, &connection, error));
    return pst_hdfs_open(connection, client, error);
}

typedef pst_status hdfs_search(pst_hdfs *client, const char *path, pst_arena *arena, pst_hdfs_files *files,
                               pst_error *error);

static pst_status search_hdfs(const pst_test_plan *plan, hdfs_search *search, const char *path, const char *pattern,
                              pst_text_list *paths, pst_error *error)
{
    pst_hdfs *client = NULL;
    pst_hdfs_files files = {0};
    PST_TRY(reach(plan, &path, &client, error));
    pst_status status = search(client, path, plan->arena, &files, error);
    pst_hdfs_close(client);
    PST_EACH (file, files) {
        if (fnmatch(pattern, pst_path_base_name(file->path), 0) == 0)
            *PST_APPEND(plan->arena, *paths) = file->path;
    }
    return status;
}

static pst_status read_file_list(const char *path, pst_arena *arena, pst_text_list *paths, pst_error *error)
{
    pst_string content;
    PST_TRY(pst_file_load(path, arena, &content, error));
    pst_text_list lines = pst_split_text(pst_without_byte_order_mark(content).bytes, '\n', arena);
    PST_EACH (line, lines) {
        if (!pst_text_is_blank(*line))
            *PST_APPEND(arena, *paths) = pst_path_join(arena, pst_path_folder(arena, path), pst_trimmed(*line, arena));
    }
    return PST_OK;
}

pst_status pst_list_source_files(const pst_test_plan *plan, const pst_level *level, const char *path,
                                 pst_text_list *paths, pst_error *error)
{
    bool is_list = !pst_level_is(level, "source_type", "Direct");
    if (pst_path_is_hdfs(path))
        PST_TRY(search_hdfs(plan, is_list ? pst_hdfs_find_listed : pst_hdfs_find, path, "*", paths, error));
    else if (is_list)
        PST_TRY(read_file_list(path, plan->arena, paths, error));
    else
        *PST_APPEND(plan->arena, *paths) = path;
    return paths->count > 0 ? PST_OK : pst_fail(error, PST_INVALID, "%s lists no file", path);
}

pst_status pst_match_stored_files(const pst_test_plan *plan, const char *pattern, pst_text_list *paths,
                                  pst_error *error)
{
    const char *name = pst_path_base_name(pattern);
    if (pst_path_is_hdfs(pattern))
        return search_hdfs(plan, pst_hdfs_list,
                           pst_arena_text_of_length(plan->arena, pattern, (size_t)(name - pattern)), name, paths,
                           error);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        *PST_APPEND(plan->arena, *paths) = pst_arena_text(plan->arena, found.gl_pathv[i]);
    globfree(&found);
    return PST_OK;
}

static pst_status read_remote_start(pst_hdfs *client, const char *path, size_t size, pst_buffer *start,
                                    pst_error *error)
{
    pst_hdfs_file file;
    pst_string bytes;
    PST_TRY(pst_hdfs_look(client, path, &file, error));
    PST_TRY(pst_hdfs_read(client, path, 0, file.size < size ? file.size : size, &bytes, error));
    pst_buffer_add(start, bytes.bytes, bytes.length);
    return PST_OK;
}

pst_status pst_read_stored_start(const pst_test_plan *plan, const char *path, size_t size, pst_buffer *start,
                                 pst_error *error)
{
    if (pst_path_is_hdfs(path)) {
        pst_hdfs *client = NULL;
        PST_TRY(reach(plan, &path, &client, error));
        pst_status status = read_remote_start(client, path, size, start, error);
        pst_hdfs_close(client);
        return status;
    }
    pst_file file = {0};
    size_t got = 0;
    PST_TRY(pst_file_open(&file, path, O_RDONLY, error));
    pst_status status = pst_file_read(&file, 0, pst_buffer_reserve(start, size), size, &got, error);
    start->length += got;
    pst_file_close(&file);
    return status;
}

pst_status pst_identify_stored_file(const pst_test_plan *plan, const char *path, const char **identity,
                                    pst_error *error)
{
    *identity = NULL;
    if (!pst_path_is_hdfs(path)) {
        struct stat facts;
        if (stat(path, &facts) == 0)
            *identity = pst_arena_format(plan->arena, "%ju:%ju", (uintmax_t)facts.st_dev, (uintmax_t)facts.st_ino);
        return PST_OK;
    }
    pst_hdfs *client = NULL;
    pst_hdfs_file file;
    PST_TRY(reach(plan, &path, &client, error));
    pst_status status = pst_hdfs_look(client, path, &file, error);
    pst_hdfs_close(client);
    /* A cluster has many names, and two may give out one number, but hardly in the same millisecond. */
    if (file.exists)
        *identity = pst_arena_format(plan->arena, "%s %" PRId64 " %" PRId64, pst_path_base_name(path), file.identity,
                                     file.modified);
    return status;
}

pst_status pst_rename_stored_file(const pst_test_plan *plan, const char *from, const char *to, pst_error *error)
{
    if (!pst_path_is_hdfs(from))
        return pst_file_rename(from, to, error);
    pst_hdfs *client = NULL;
    PST_TRY(reach(plan, &from, &client, error));
    to = pst_path_join(plan->arena, pst_path_folder(plan->arena, from), pst_path_base_name(to));
    pst_status status = pst_hdfs_publish(client, from, to, false, error);
    pst_hdfs_close(client);
    return status;
}

void pst_remove_stored_file(const pst_test_plan *plan, const char *path)
{
    pst_hdfs *client = NULL;
    pst_error ignored;
    if (!pst_path_is_hdfs(path))
        unlink(path);
    else if (reach(plan, &path, &client, &ignored) == PST_OK)
        pst_hdfs_remove(client, path);
    pst_hdfs_close(client);
}
