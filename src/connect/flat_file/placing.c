#include "connect/flat_file/placing.h"

#include "base/memory.h"
#include "base/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    COMPARED_BYTES = 256 << 10
};

/* What follows the rows in a journal. */
typedef struct {
    char signature[16];
    uint64_t inode;
    int64_t old_size;
} journal_trailer;

static const journal_trailer blank_trailer = {.signature = "Penstock append"};

static const char *journal_path(const char *path, pst_arena *arena)
{
    return pst_arena_format(arena, "%s/.%.238s.penstock-append", pst_path_folder(arena, path),
                            pst_path_base_name(path));
}

static pst_status take_last_step(const pst_last_step *last, pst_error *error)
{
    return last ? last->take(last->context, error) : PST_OK;
}

static pst_status look_at(const pst_file *file, struct stat *facts, pst_error *error)
{
    return fstat(file->descriptor, facts) == 0 ? PST_OK : pst_fail_system(error, "cannot read %s", file->path);
}

/* Whether all that the target has past old_size is the start of the journal. */
static pst_status compare_tail(const pst_file *target, int64_t old_size, const pst_file *journal, bool *is_same,
                               pst_error *error)
{
    char *tail = pst_allocate(2 * (size_t)COMPARED_BYTES);
    char *rows = tail + COMPARED_BYTES;
    pst_status status = PST_OK;
    size_t length = COMPARED_BYTES;
    *is_same = true;
    for (int64_t offset = 0; status == PST_OK && *is_same && length == COMPARED_BYTES; offset += COMPARED_BYTES) {
        size_t got = 0;
        status = pst_file_read(target, old_size + offset, tail, COMPARED_BYTES, &length, error);
        if (status == PST_OK)
            status = pst_file_read(journal, offset, rows, length, &got, error);
        *is_same = got == length && memcmp(tail, rows, length) == 0;
    }
    pst_free(tail);
    return status;
}

/* A target that has been replaced or added to since is left as it is. */
static pst_status cut_off_rows(const pst_file *target, const pst_file *journal, pst_error *error)
{
    struct stat now;
    struct stat kept;
    PST_TRY(look_at(target, &now, error));
    PST_TRY(look_at(journal, &kept, error));
    journal_trailer trailer = {0};
    size_t got = 0;
    if (kept.st_size >= (off_t)sizeof trailer && (kept.st_uid == geteuid() || kept.st_uid == now.st_uid))
        PST_TRY(pst_file_read(journal, kept.st_size - (off_t)sizeof trailer, &trailer, sizeof trailer, &got, error));
    if (memcmp(trailer.signature, blank_trailer.signature, sizeof trailer.signature) != 0 ||
        trailer.inode != now.st_ino || trailer.old_size < 0 || trailer.old_size >= now.st_size)
        return PST_OK;
    pst_file readable;
    bool is_same = false;
    PST_TRY(pst_file_open(&readable, target->path, O_RDONLY, error));
    pst_status status = compare_tail(&readable, trailer.old_size, journal, &is_same, error);
    pst_file_close(&readable);
    if (status == PST_OK && is_same && ftruncate(target->descriptor, trailer.old_size) != 0)
        return pst_fail_system(error, "cannot take a killed run's rows out of %s", target->path);
    return status;
}

/* The lock keeps two runs from mixing their rows. Whoever has it and finds a journal knows that its run is over. */
static pst_status lock_and_mend(pst_file *target, const char *path, const char *journal_name, pst_error *error)
{
    PST_TRY(pst_file_open(target, path, O_WRONLY | O_CREAT, error));
    if (flock(target->descriptor, LOCK_EX) != 0 && errno == EINTR)
        return pst_fail_system(error, "cannot lock %s", path);
    pst_file journal;
    if (pst_file_open(&journal, journal_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, error) != PST_OK)
        return errno == ENOENT ? PST_OK : PST_FAILED;
    pst_status status = cut_off_rows(target, &journal, error);
    pst_file_close(&journal);
    if (status == PST_OK && unlink(journal_name) != 0)
        return pst_fail_system(error, "cannot remove %s", journal_name);
    return status;
}

pst_status pst_mend_target(const char *path, pst_arena *arena, pst_error *error)
{
    const char *journal = journal_path(path, arena);
    if (access(journal, F_OK) != 0)
        return PST_OK;
    if (access(path, F_OK) != 0) {
        unlink(journal);
        return PST_OK;
    }
    pst_file target;
    pst_status status = lock_and_mend(&target, path, journal, error);
    pst_file_close(&target);
    return status;
}

static pst_status write_journal(pst_output *output, const char *journal, const struct stat *old, pst_error *error)
{
    journal_trailer trailer = blank_trailer;
    trailer.inode = old->st_ino;
    trailer.old_size = old->st_size;
    PST_TRY(pst_file_write(&output->lock, (int64_t)output->size, &trailer, sizeof trailer, error));
    PST_TRY(pst_file_rename(output->hidden_path, journal, error));
    output->hidden_path = journal;
    return PST_OK;
}

static pst_status add_rows(pst_output *output, const pst_last_step *last, pst_error *error)
{
    pst_file target;
    PST_TRY(pst_file_open(&target, output->path, O_WRONLY | O_APPEND, error));
    pst_status status = pst_file_copy(&output->lock, 0, output->size, &target, error);
    if (status == PST_OK)
        status = pst_file_finish(&target, error);
    pst_file_close(&target);
    PST_TRY(status);
    PST_TRY(take_last_step(last, error));
    return unlink(output->hidden_path) == 0 ? PST_OK : pst_fail_system(error, "cannot remove %s", output->hidden_path);
}

/* After a failure the target stays locked until the output is closed, since that is when the journal's name is free. */
static pst_status append(pst_output *output, const pst_last_step *last, pst_error *error)
{
    const char *journal = journal_path(output->path, output->arena);
    struct stat old;
    PST_TRY(lock_and_mend(&output->target_lock, output->path, journal, error));
    PST_TRY(look_at(&output->target_lock, &old, error));
    const char *old_size = pst_arena_format(output->arena, "%" PRId64, (int64_t)old.st_size);
    pst_watchdog watchdog;
    pst_watchdog_orders orders = {
        "truncate -c -s \"$1\" -- \"$2\" && rm -f -- \"$3\"", {old_size, output->path, journal}, &output->target_lock};
    PST_TRY(pst_watchdog_start(&watchdog, orders, error));
    pst_status status = write_journal(output, journal, &old, error);
    if (status == PST_OK)
        status = add_rows(output, last, error);
    bool is_spoilt = status != PST_OK && ftruncate(output->target_lock.descriptor, old.st_size) != 0;
    pst_watchdog_dismiss(&watchdog);
    if (is_spoilt && output->hidden_path == journal) {
        output->hidden_path = NULL;
        return pst_in_context(status, error, "only the first %s bytes are the old content", old_size);
    }
    /* Without the trailer, the rows can be kept as the partial file. */
    if (status != PST_OK)
        (void)!ftruncate(output->lock.descriptor, (off_t)output->size);
    return status;
}

/* spare is a second name of the old target, or NULL if there was none. */
static pst_status rename_revocably(pst_output *output, const char *spare, const pst_last_step *last, pst_error *error)
{
    pst_watchdog watchdog;
    pst_watchdog_orders orders = {"rm -f -- \"$1\"", {output->path, spare}, NULL};
    if (spare)
        orders.script = "if [ \"$1\" -ef \"$2\" ]; then rm -f -- \"$2\"; else mv -f -- \"$2\" \"$1\"; fi";
    PST_TRY(pst_watchdog_start(&watchdog, orders, error));
    pst_status status = pst_file_rename(output->hidden_path, output->path, error);
    if (status == PST_OK) {
        output->hidden_path = NULL;
        status = take_last_step(last, error);
    }
    if (status != PST_OK && !output->hidden_path && (spare ? rename(spare, output->path) : unlink(output->path)) != 0)
        status = pst_in_context(status, error, "%s has the new rows all the same", output->path);
    pst_watchdog_dismiss(&watchdog);
    return status;
}

static pst_status replace(pst_output *output, const pst_last_step *last, pst_error *error)
{
    if (!last)
        return pst_file_rename(output->hidden_path, output->path, error);
    const char *spare = pst_arena_format(output->arena, "%s.old", output->hidden_path);
    unlink(spare);
    bool exists = link(output->path, spare) == 0;
    if (!exists && errno != ENOENT)
        return pst_fail_system(error, "cannot keep the old content of %s", output->path);
    pst_status status = rename_revocably(output, exists ? spare : NULL, last, error);
    unlink(spare);
    return status;
}

pst_status pst_place_rows(pst_output *output, const pst_last_step *last, pst_error *error)
{
    if (!output->appends || (last && access(output->path, F_OK) != 0))
        return replace(output, last, error);
    /* Unlike a rename, a link cannot replace a file that another run has just made. */
    if (last || link(output->hidden_path, output->path) != 0)
        return append(output, last, error);
    unlink(output->hidden_path);
    return PST_OK;
}
