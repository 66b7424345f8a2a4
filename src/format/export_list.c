/* Finding the exports and jobs in a folder that also holds data, logs and notes. */
#include "format/export.h"

#include "base/file.h"
#include "format/job/job.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>

enum {
    HEAD_BYTES = 16384 /* room for the comments that some tools put before the first element */
};

/* Only printable ASCII is looked at, so that byte-order marks and the NULs of UTF-16 make no difference. */
static bool starts_like(bool is_job, char *head, size_t length)
{
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        if ((head[i] > ' ' && head[i] <= '~') || (is_job && head[i] && strchr(" \r\n", head[i])))
            head[kept++] = head[i];
    }
    head[kept] = '\0';
    return is_job ? pst_job_is_recognised(head) : head[0] == '<' && strstr(head, "<POWERMART") != NULL;
}

static pst_status add_if_export(const char *path, pst_arena *arena, pst_text_list *files, pst_error *error)
{
    pst_file file;
    PST_TRY(pst_file_open(&file, path, O_RDONLY, error));
    char head[HEAD_BYTES + 1];
    size_t length;
    pst_status status = pst_file_read(&file, 0, head, HEAD_BYTES, &length, error);
    pst_file_close(&file);
    if (status == PST_OK && starts_like(pst_job_has_extension(path), head, length))
        *PST_APPEND(arena, *files) = pst_arena_text(arena, path);
    return status;
}

static int compare_names(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static pst_status visit(FTS *walk, FTSENT *entry, pst_arena *arena, pst_text_list *files, pst_error *error)
{
    if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.') {
        fts_set(walk, entry, FTS_SKIP);
        return PST_OK;
    }
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR) {
        errno = entry->fts_errno;
        return pst_fail_system(error, "cannot read %s", entry->fts_path);
    }
    return entry->fts_info == FTS_F ? add_if_export(entry->fts_path, arena, files, error) : PST_OK;
}

static pst_status list_folder(const char *folder, pst_arena *arena, pst_text_list *files, pst_error *error)
{
    char *roots[] = {pst_arena_text(arena, folder), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
    if (!walk)
        return pst_fail_system(error, "cannot read %s", folder);
    pst_status status = PST_OK;
    for (FTSENT *entry = fts_read(walk); entry && status == PST_OK; entry = fts_read(walk))
        status = visit(walk, entry, arena, files, error);
    fts_close(walk);
    return status;
}

pst_status pst_export_list(const char *path, pst_arena *arena, pst_text_list *files, pst_error *error)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return pst_fail_system(error, "cannot open %s", path);
    if (!S_ISDIR(facts.st_mode)) {
        *PST_APPEND(arena, *files) = path;
        return PST_OK;
    }
    size_t earlier_files = files->count;
    PST_TRY(list_folder(path, arena, files, error));
    if (files->count == earlier_files)
        return pst_fail(error, PST_INVALID, "%s: the folder holds no PowerCenter export and no YAML job", path);
    return PST_OK;
}
