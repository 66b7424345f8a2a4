/* The operations of WebHDFS that Penstock uses. */
#include "connect/hdfs/request.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>

static json_t *parsed_reply(const pst_hdfs *client)
{
    return client->reply.length ? json_loadb(client->reply.bytes, client->reply.length, 0, NULL) : NULL;
}

static pst_status refuse_reply(const char *path, pst_error *error)
{
    return pst_fail(error, PST_FAILED, "the answer about %s is not that of WebHDFS; check the connection's port", path);
}

static bool read_facts(json_t *entry, pst_hdfs_file *file)
{
    const char *type = "";
    const char *permission = "644";
    json_int_t size = -1;
    json_unpack(entry, "{s:s,s:I,s?s}", "type", &type, "length", &size, "permission", &permission);
    file->exists = true;
    file->is_folder = strcmp(type, "DIRECTORY") == 0;
    file->size = (uint64_t)size;
    file->identity = json_integer_value(json_object_get(entry, "fileId"));
    file->modified = json_integer_value(json_object_get(entry, "modificationTime"));
    file->block_size = json_integer_value(json_object_get(entry, "blockSize"));
    file->replication = json_integer_value(json_object_get(entry, "replication"));
    file->permission = (unsigned)strtoul(permission, NULL, 8);
    return size >= 0;
}

pst_status pst_hdfs_look(pst_hdfs *client, const char *path, pst_hdfs_file *file, pst_error *error)
{
    *file = (pst_hdfs_file){.path = path};
    pst_hdfs_request request = {.method = "GET", .path = path, .operation = "GETFILESTATUS", .action = "look up"};
    pst_status status = pst_hdfs_send(client, &request, error);
    if (status != PST_OK)
        return request.is_missing ? PST_OK : status;
    json_t *reply = parsed_reply(client);
    bool is_read = read_facts(json_object_get(reply, "FileStatus"), file);
    json_decref(reply);
    return is_read ? PST_OK : refuse_reply(path, error);
}

static pst_status add_entries(const json_t *entries, const char *folder, pst_arena *arena, pst_hdfs_files *files,
                              pst_error *error)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        const char *name = json_string_value(json_object_get(entry, "pathSuffix"));
        pst_hdfs_file file = {0};
        if (!name || !*name || !read_facts(entry, &file))
            return refuse_reply(folder, error);
        if (*name == '.' || *name == '_')
            continue;
        file.path = pst_path_join(arena, folder, name);
        *PST_APPEND(arena, *files) = file;
    }
    return json_is_array(entries) ? PST_OK : refuse_reply(folder, error);
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(((const pst_hdfs_file *)left)->path, ((const pst_hdfs_file *)right)->path);
}

pst_status pst_hdfs_list(pst_hdfs *client, const char *folder, pst_arena *arena, pst_hdfs_files *files,
                         pst_error *error)
{
    size_t first = files->count;
    pst_hdfs_request request = {.method = "GET", .path = folder, .operation = "LISTSTATUS", .action = "list"};
    PST_TRY(pst_hdfs_send(client, &request, error));
    json_t *reply = parsed_reply(client);
    const json_t *entries = json_object_get(json_object_get(reply, "FileStatuses"), "FileStatus");
    pst_status status = add_entries(entries, folder, arena, files, error);
    json_decref(reply);
    if (files->count > first)
        qsort(files->items + first, files->count - first, sizeof *files->items, compare_paths);
    return status;
}

pst_status pst_hdfs_read(pst_hdfs *client, const char *path, uint64_t offset, size_t size, pst_string *bytes,
                         pst_error *error)
{
    *bytes = pst_string_of("");
    if (size == 0)
        return PST_OK;
    char operation[80];
    snprintf(operation, sizeof operation, "OPEN&offset=%" PRIu64 "&length=%zu", offset, size);
    pst_hdfs_request request = {.method = "GET", .path = path, .operation = operation, .action = "read", .size = size};
    PST_TRY(pst_hdfs_send(client, &request, error));
    *bytes = (pst_string){client->reply.bytes, size};
    return PST_OK;
}

pst_status pst_hdfs_check_writable(pst_hdfs *client, const char *path, pst_error *error)
{
    pst_hdfs_file file;
    PST_TRY(pst_hdfs_look(client, path, &file, error));
    if (file.is_folder)
        return pst_fail(error, PST_FAILED, "%s is a folder, not a file", path);
    pst_hdfs_request request = {.method = "GET",
                                .path = path,
                                .operation = "CHECKACCESS&fsaction=-wx",
                                .action = "write in",
                                .is_missing = true};
    pst_status status = PST_OK;
    while (request.is_missing && strcmp(pst_hdfs_inner_path(request.path), "/") != 0) {
        request.path = pst_path_folder(&client->arena, request.path);
        request.is_missing = false;
        status = pst_hdfs_send(client, &request, error);
    }
    /* Some gateways lack the operation. */
    return request.is_denied ? status : PST_OK;
}

/* An attempt that broke off may be acted on late, so none overwrites: it would replace the whole file of a repeat. */
pst_status pst_hdfs_upload(pst_hdfs *client, const pst_file *from, const char *path, const pst_hdfs_file *like,
                           pst_error *error)
{
    struct stat facts;
    if (fstat(from->descriptor, &facts) != 0)
        return pst_fail_system(error, "cannot read the scratch file for %s", path);
    pst_hdfs_request request = {.method = "PUT",
                                .path = path,
                                .operation = "CREATE&overwrite=false&permission=644",
                                .action = "write",
                                .upload = from,
                                .size = (uint64_t)facts.st_size};
    if (like && like->exists && like->block_size > 0 && like->replication > 0)
        request.operation = pst_arena_format(
            &client->arena, "CREATE&overwrite=false&permission=%o&blocksize=%" PRId64 "&replication=%" PRId64,
            like->permission, like->block_size, like->replication);
    pst_error fault;
    if (pst_hdfs_send(client, &request, &fault) != PST_OK)
        return pst_fail(error, PST_FAILED, "%s%s", fault.message,
                        client->has_broken_upload ? "; the next run removes what has arrived of it" : "");
    pst_hdfs_file written;
    PST_TRY(pst_hdfs_look(client, path, &written, error));
    if (!written.exists || written.size != request.size)
        return pst_fail(error, PST_FAILED, "cannot write %s: HDFS holds %" PRIu64 " of its %" PRIu64 " bytes", path,
                        written.size, request.size);
    return PST_OK;
}

/* Where a reply was lost, the second attempt fails because the first has worked. So the files are asked. */
static pst_status move(pst_hdfs *client, pst_hdfs_request *request, const char *from, const char *to, uint64_t size,
                       pst_error *error)
{
    pst_status status = pst_hdfs_send(client, request, error);
    if (status != PST_OK && !request->was_repeated)
        return status;
    pst_hdfs_file old;
    pst_hdfs_file result;
    pst_error fault;
    if (pst_hdfs_look(client, from, &old, &fault) != PST_OK || pst_hdfs_look(client, to, &result, &fault) != PST_OK)
        return pst_fail(error, PST_FAILED, "%s has either all its new rows or none: %s", to, fault.message);
    if (!old.exists && result.exists && result.size >= size)
        return PST_OK;
    return status != PST_OK ? status : pst_fail(error, PST_FAILED, "the server declined to put %s in place", to);
}

pst_status pst_hdfs_publish(pst_hdfs *client, const char *from, const char *to, bool appends, pst_error *error)
{
    pst_arena *arena = &client->arena;
    pst_hdfs_file added;
    pst_hdfs_file old = {0};
    PST_TRY(pst_hdfs_look(client, from, &added, error));
    if (appends)
        PST_TRY(pst_hdfs_look(client, to, &old, error));
    if (old.size > 0 && added.exists && added.size == 0) {
        pst_hdfs_remove(client, from);
        return PST_OK;
    }
    pst_hdfs_request request = {.method = "PUT", .path = from, .action = "rename"};
    request.operation = pst_arena_format(arena, "RENAME&renameoptions=OVERWRITE&destination=%s",
                                         pst_hdfs_escaped(pst_hdfs_inner_path(to), arena));
    if (old.size > 0) {
        request = (pst_hdfs_request){.method = "POST", .path = to, .action = "append to"};
        request.operation =
            pst_arena_format(arena, "CONCAT&sources=%s", pst_hdfs_escaped(pst_hdfs_inner_path(from), arena));
    }
    return move(client, &request, from, to, old.size + added.size, error);
}

void pst_hdfs_remove(pst_hdfs *client, const char *path)
{
    pst_hdfs_request request = {
        .method = "DELETE", .path = path, .operation = "DELETE&recursive=true", .action = "remove"};
    pst_error ignored;
    (void)!pst_hdfs_send(client, &request, &ignored);
}

const char *pst_hdfs_unique_word(pst_arena *arena)
{
    uint64_t bits = 0;
    if (getentropy(&bits, sizeof bits) != 0)
        abort();
    return pst_arena_format(arena, "%016" PRIx64, bits);
}
