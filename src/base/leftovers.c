#include "base/leftovers.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    MOST_ATTEMPTS = 1000,
    REMEMBERED_FOLDERS = 4096,
};

/* It may have been taken for abandoned, and removed, just before it was locked. */
static bool still_has_name(const pst_file *file, struct stat *facts)
{
    struct stat named;
    return fstat(file->descriptor, facts) == 0 && lstat(file->path, &named) == 0 && facts->st_ino == named.st_ino;
}

/* Closes a file that was lost. Where the file system has no locks, nobody else can take one either. */
static bool keep_new_file(pst_file *file)
{
    while (flock(file->descriptor, LOCK_EX) != 0 && errno == EINTR)
        continue;
    struct stat facts;
    if (!still_has_name(file, &facts))
        pst_file_close(file);
    return file->is_open;
}

static bool remove_if_abandoned(const char *path, pst_note_action *action, void *context, pst_arena *arena)
{
    pst_file file;
    pst_error ignored;
    if (pst_file_open(&file, path, O_RDWR | O_NOFOLLOW | O_NONBLOCK, &ignored) != PST_OK)
        return false;
    struct stat facts;
    bool is_abandoned =
        flock(file.descriptor, LOCK_EX | LOCK_NB) == 0 && still_has_name(&file, &facts) && S_ISREG(facts.st_mode);
    bool may_go = is_abandoned && (!action || (facts.st_uid == geteuid() && action(context, &file, arena)));
    bool is_removed = may_go && unlink(path) == 0;
    pst_file_close(&file);
    return is_removed;
}

static void remove_abandoned(const char *folder, const char *pattern, pst_note_action *action, void *context)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    pst_arena arena = {0};
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        if (fnmatch(pattern, entry->d_name, FNM_EXTMATCH) == 0)
            remove_if_abandoned(pst_path_join(&arena, folder, entry->d_name), action, context, &arena);
    }
    pst_arena_free(&arena);
    closedir(listing);
}

/* A target with a file for each transaction has thousands of drafts in one folder. */
void pst_clear_drafts(const char *folder)
{
    static _Atomic uint64_t cleared[REMEMBERED_FOLDERS];
    uint64_t hash = XXH3_64bits_withSeed(folder, strlen(folder), (uint64_t)getpid());
    if (atomic_exchange(&cleared[hash % REMEMBERED_FOLDERS], hash) != hash)
        remove_abandoned(folder, ".*.penstock-+([0-9])", NULL, NULL);
}

pst_status pst_make_draft(const char *path, pst_arena *arena, pst_file *draft, unsigned *rivals, pst_error *error)
{
    const char *folder = pst_path_folder(arena, path);
    pst_clear_drafts(folder);
    *rivals = 0;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        const char *name = pst_arena_format(arena, "%s/.%.200s.penstock-%u", folder, pst_path_base_name(path), *rivals);
        if (pst_file_open(draft, name, O_RDWR | O_CREAT | O_EXCL, error) == PST_OK) {
            if (keep_new_file(draft))
                return PST_OK;
        } else if (errno != EEXIST) {
            return pst_fail_system(error, "cannot create %s", path);
        } else if (!remove_if_abandoned(name, NULL, NULL, arena)) {
            ++*rivals;
        }
    }
    return pst_fail(error, PST_FAILED, "cannot create %s: too many others are writing it", path);
}

pst_status pst_make_note(const char *folder, const char *prefix, const char *ending, pst_arena *arena, pst_file *note,
                         pst_error *error)
{
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        char *name = pst_arena_format(arena, "%s/%s-XXXXXX.%s", folder, prefix, ending);
        *note = (pst_file){.path = name, .descriptor = mkostemps(name, (int)strlen(ending) + 1, O_CLOEXEC)};
        note->is_open = note->descriptor >= 0;
        if (!note->is_open || keep_new_file(note))
            break;
    }
    return note->is_open ? PST_OK : pst_fail_system(error, "cannot make a scratch file in %s", folder);
}

void pst_clear_notes(const char *folder, const char *ending, pst_note_action *action, void *context)
{
    char pattern[NAME_MAX];
    snprintf(pattern, sizeof pattern, "*-??????.%s", ending);
    remove_abandoned(folder, pattern, action, context);
}

/* A folder's note is beside it and not in it, so that it can come first and go last. */
static const char *folder_of_note(const pst_file *note, pst_arena *arena)
{
    return pst_arena_text_of_length(arena, note->path, strlen(note->path) - strlen("." PST_SCRATCH_ENDING));
}

static bool remove_noted_folder(void *context, const pst_file *note, pst_arena *arena)
{
    (void)context;
    const char *folder = folder_of_note(note, arena);
    struct stat facts;
    if (lstat(folder, &facts) != 0 || facts.st_uid != geteuid())
        return true;
    pst_remove_folder(folder);
    return lstat(folder, &facts) != 0;
}

void pst_clear_scratch(const char *place)
{
    pst_clear_notes(place, PST_SCRATCH_ENDING, remove_noted_folder, NULL);
}

static void release_scratch_folder(void *own_note)
{
    pst_file *note = own_note;
    pst_arena arena = {0};
    if (remove_noted_folder(NULL, note, &arena))
        unlink(note->path);
    pst_file_close(note);
    pst_arena_free(&arena);
}

pst_status pst_make_scratch_folder(const char *place, const char *prefix, pst_arena *arena, const char **folder,
                                   pst_error *error)
{
    place = place ? place : getenv("TMPDIR");
    place = pst_path_whole(arena, place && *place ? place : P_tmpdir);
    pst_clear_scratch(place);
    pst_file *note = PST_NEW(arena, pst_file);
    PST_TRY(pst_make_note(place, prefix, PST_SCRATCH_ENDING, arena, note, error));
    const char *name = folder_of_note(note, arena);
    if (mkdir(name, S_IRWXU) != 0) {
        pst_status status = pst_fail_system(error, "cannot make a scratch folder in %s", place);
        unlink(note->path);
        pst_file_close(note);
        return status;
    }
    pst_arena_defer(arena, release_scratch_folder, note);
    *folder = name;
    return PST_OK;
}
