/* saved_cache.h - the caches that a session finds on disk, and those that it leaves there.
 *
 * A file that is found is checked from end to end while the plan is built, and stays open, so that another session
 * cannot change what this one reads. A new one is written under a temporary name, where later transformations of the
 * session can read it, and takes the old one's place only when the session has succeeded. All ends with the plan's
 * arena.
 */
#pragma once

#include "engine/rows/cache_file.h"
#include "transform/binder.h"

struct pst_saved_cache {
    const char *path;
    const char *instance;
    const char *advice; /* what to do about a file that cannot be used */
    pst_settings heading;
    pst_file file;
    pst_status fault_status;
    pst_error fault;
    bool is_new;

    /* Of a new one. */
    pst_arena arena;
    const char *temporary_path; /* NULL until it is started, and once it has been renamed */
    pst_cache_writer writer;
    const pst_stream *author; /* complete when this stream has ended */
    bool is_complete;
};

/* A difference between the heading that is wanted and the one that was found. */
typedef struct {
    const char *name; /* NULL when there is none */
    const char *wanted;
    const char *found;
} pst_cache_difference;

#define PST_HEADING_MODE "data movement mode"

/* The session's settings that give the values their meaning. */
pst_settings pst_cache_heading(const pst_binder *binder, const char *kind);
/* Stands for text that is long, or may hold a secret. */
const char *pst_cache_fingerprint(const char *text, pst_arena *arena);
/* The first entry of wanted that found lacks, or has with another value. */
pst_cache_difference pst_cache_compare(const pst_settings *wanted, const pst_settings *found);
const char *pst_cache_difference_text(pst_cache_difference difference, pst_arena *arena);

/* A file name that no other instance, session or partition has. */
const char *pst_own_cache_name(const pst_binder *binder, const pst_node *node, const char *prefix);

/* The newest content under that path. NULL when there is none, when it cannot be used, and while a job is only checked.
 */
pst_saved_cache *pst_find_saved_cache(pst_binder *binder, const pst_node *node, const char *path, const char *advice);
/* Makes the session fail before it reads a row. The message goes on with the advice. */
void pst_refuse_saved_cache(pst_saved_cache *cache, const char *format, ...) PST_PRINTF(2, 3);

/* The caller starts it when its group opens, adds to its writer, and finishes it. */
pst_saved_cache *pst_new_saved_cache(pst_binder *binder, const pst_node *node, const char *path, pst_settings heading);
PST_MUST_USE pst_status pst_saved_cache_start(pst_saved_cache *cache, pst_error *error);
PST_MUST_USE pst_status pst_saved_cache_finish(pst_saved_cache *cache, pst_error *error);

/* For the session, before its first row. */
PST_MUST_USE pst_status pst_check_saved_caches(const pst_binder *binder, pst_error *error);
/* Whether it is new, complete, and the session's last content for its path. */
bool pst_saved_cache_is_final(const pst_binder *binder, const pst_saved_cache *cache);
