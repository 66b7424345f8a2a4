#include "session/cache_commit.h"

#include "base/leftovers.h"
#include "transform/common/saved_cache.h"

#include <errno.h>
#include <unistd.h>

/* Roots may share a folder of caches, and one's store knows nothing of another's promises. */
static pst_status find_ready_path(const pst_blueprint *blueprint, const char *path, const char **ready,
                                  pst_error *error)
{
    pst_arena *arena = blueprint->arena;
    const char *state;
    PST_TRY(pst_state_path(blueprint->options, arena, &state, error));
    const char *folder = pst_path_whole(arena, pst_path_folder(arena, path));
    *ready = pst_arena_format(arena, "%s/%s.%.8s.ready", folder, pst_path_base_name(path),
                              pst_cache_fingerprint(pst_path_whole(arena, state), arena));
    return PST_OK;
}

static bool is_missing(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

/* The caller's transaction keeps out a session that is between its promises and its commit. */
static pst_status settle(pst_store *store, const char *ready, const char *path, pst_error *error)
{
    if (is_missing(ready))
        return PST_OK;
    uint64_t checksum = 0;
    bool is_promised = false;
    PST_TRY(pst_cache_file_checksum(ready, &checksum, error));
    PST_TRY(pst_store_is_promised(store, ready, checksum, &is_promised, error));
    if (!is_promised)
        return unlink(ready) == 0 ? PST_OK : pst_fail_system(error, "cannot remove %s", ready);
    PST_TRY(pst_file_rename(ready, path, error));
    /* One that stays does no harm, since it holds for that content only. */
    pst_error ignored;
    (void)!pst_store_forget_promise(store, ready, &ignored);
    return PST_OK;
}

static pst_status settle_alone(pst_blueprint *blueprint, const char *path, pst_error *error)
{
    const char *ready;
    PST_TRY(find_ready_path(blueprint, path, &ready, error));
    if (is_missing(ready))
        return PST_OK;
    PST_TRY(pst_blueprint_open_store(blueprint, error));
    PST_TRY(pst_store_begin(blueprint->store, error));
    pst_status status = settle(blueprint->store, ready, path, error);
    pst_error ignored;
    if (pst_store_commit(blueprint->store, &ignored) != PST_OK)
        pst_store_roll_back(blueprint->store);
    return status;
}

pst_status pst_settle_earlier_cache(void *session, const char *path, pst_error *error)
{
    pst_blueprint *blueprint = session;
    if (!blueprint->uses_state)
        return PST_OK;
    pst_clear_drafts(pst_path_folder(blueprint->arena, path));
    return settle_alone(blueprint, path, error);
}

static bool is_to_be_saved(const pst_blueprint *blueprint, const pst_saved_cache *cache)
{
    return !blueprint->run->is_test_load && pst_saved_cache_is_final(&blueprint->binder, cache);
}

bool pst_has_caches_to_commit(const pst_blueprint *blueprint)
{
    PST_EACH (cache, blueprint->binder.saved_caches) {
        if (is_to_be_saved(blueprint, *cache))
            return true;
    }
    return false;
}

pst_status pst_promise_caches(pst_blueprint *blueprint, pst_error *error)
{
    PST_EACH (item, blueprint->binder.saved_caches) {
        pst_saved_cache *cache = *item;
        if (!is_to_be_saved(blueprint, cache))
            continue;
        const char *ready;
        PST_TRY(find_ready_path(blueprint, cache->path, &ready, error));
        PST_TRY(settle(blueprint->store, ready, cache->path, error));
        PST_TRY(pst_store_promise_file(blueprint->store, ready, cache->writer.checksum, error));
        PST_TRY(pst_file_rename(cache->temporary_path, ready, error));
        cache->temporary_path = NULL;
    }
    return PST_OK;
}

void pst_settle_caches(pst_blueprint *blueprint, bool is_committed)
{
    PST_EACH (item, blueprint->binder.saved_caches) {
        const pst_saved_cache *cache = *item;
        if (!is_to_be_saved(blueprint, cache))
            continue;
        pst_error fault;
        if (settle_alone(blueprint, cache->path, &fault) != PST_OK)
            pst_run_warn(blueprint->run, "the next run will see to the cache file %s: %s", cache->path, fault.message);
        else if (is_committed)
            pst_run_log(blueprint->run, "MAPPING", "Saved the cache file [%s]", cache->path);
    }
}
