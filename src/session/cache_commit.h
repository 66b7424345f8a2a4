/* cache_commit.h - a session's saved caches change in one step with each other and with its variables.
 *
 * A variable often says how far the caches have got, so one that moved on alone would count rows twice, or never. Each
 * new file is first renamed to NAME.*.ready and promised in the store's transaction. After that the store decides: a
 * promised file takes the old one's place and any other is removed, by this session or the next that uses the cache.
 */
#pragma once

#include "session/plan/blueprint.h"

bool pst_has_caches_to_commit(const pst_blueprint *blueprint);
/* Within the store's transaction. */
PST_MUST_USE pst_status pst_promise_caches(pst_blueprint *blueprint, pst_error *error);
/* After it, whether it was committed or rolled back. */
void pst_settle_caches(pst_blueprint *blueprint, bool is_committed);
/* For the binder: finishes what an earlier session left undone. */
PST_MUST_USE pst_status pst_settle_earlier_cache(void *session, const char *path, pst_error *error);
