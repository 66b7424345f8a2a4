#include "transform/common/saved_cache.h"
#include "base/leftovers.h"
#include "base/shadow_paths.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    MOST_NAME_BYTES = 160
};

pst_settings pst_cache_heading(const pst_binder *binder, const char *kind)
{
    const pst_rules *rules = binder->rules;
    pst_settings heading = {0};
    pst_settings_put(&heading, "kind", kind, binder->arena);
    pst_settings_put(&heading, PST_HEADING_MODE, rules->is_unicode ? "UNICODE" : "ASCII", binder->arena);
    pst_settings_put(&heading, "service code page",
                     rules->service_code_page ? rules->service_code_page->icu_name : "UTF-8", binder->arena);
    pst_settings_put(&heading, "sort order", pst_collation_name(rules->collation), binder->arena);
    pst_settings_put(&heading, "high precision", rules->high_precision ? "on" : "off", binder->arena);
    return heading;
}

const char *pst_cache_fingerprint(const char *text, pst_arena *arena)
{
    return pst_arena_format(arena, "%016" PRIx64, (uint64_t)XXH3_64bits(text, strlen(text)));
}

pst_cache_difference pst_cache_compare(const pst_settings *wanted, const pst_settings *found)
{
    PST_EACH (entry, *wanted) {
        const char *value = pst_settings_find(found, entry->name);
        if (!value || !pst_same_name(value, entry->value))
            return (pst_cache_difference){entry->name, entry->value, value ? value : "absent"};
    }
    return (pst_cache_difference){0};
}

const char *pst_cache_difference_text(pst_cache_difference difference, pst_arena *arena)
{
    return pst_arena_format(arena, "its %s is %s, and this session's is %s", difference.name, difference.found,
                            difference.wanted);
}

/* The readable part may be cut, and loses odd characters, so the fingerprint tells names apart. */
const char *pst_own_cache_name(const pst_binder *binder, const pst_node *node, const char *prefix)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    char *name = pst_arena_format(binder->arena, "%s/%s", binder->session_name, node->name);
    const char *fingerprint = pst_cache_fingerprint(name, binder->arena);
    for (char *odd = name + strspn(name, plain); *odd; odd += strspn(odd, plain))
        *odd = '_';
    return pst_arena_format(binder->arena, "%s_%.*s_%.8s_%zu.dat", prefix, MOST_NAME_BYTES, name, fingerprint,
                            node->partition + 1);
}

static void release(void *self)
{
    pst_saved_cache *cache = self;
    if (cache->temporary_path)
        unlink(cache->temporary_path);
    pst_cache_writer_free(&cache->writer);
    pst_file_close(&cache->file);
    pst_arena_free(&cache->arena);
}

static pst_saved_cache *add_cache(pst_binder *binder, const pst_node *node, const char *path)
{
    pst_saved_cache *cache = PST_NEW(binder->arena, pst_saved_cache);
    cache->path = path;
    cache->instance = node->name;
    *PST_APPEND(binder->arena, binder->saved_caches) = cache;
    pst_arena_defer(binder->arena, release, cache);
    return cache;
}

static pst_status verify(pst_saved_cache *cache, const char *path, pst_arena *arena, pst_error *error)
{
    pst_cache_reader reader;
    PST_TRY(pst_file_open(&cache->file, path, O_RDONLY, error));
    PST_TRY(pst_cache_reader_start(&reader, &cache->file, arena, &cache->heading, error));
    pst_arena scratch = {0};
    pst_cache_records records;
    pst_status status;
    do {
        pst_arena_reset(&scratch);
        status = pst_cache_reader_next(&reader, &scratch, &records, error);
    } while (status == PST_OK && records.count > 0);
    pst_arena_free(&scratch);
    return status;
}

static pst_saved_cache *find_in_session(const pst_binder *binder, const char *path)
{
    pst_saved_cache *newest = NULL;
    PST_EACH (known, binder->saved_caches) {
        if (strcmp((*known)->path, path) == 0)
            newest = *known;
    }
    return newest;
}

/* A failure is kept as that of a cache, which fails the session before its first row. */
static bool settle_earlier(pst_binder *binder, const pst_node *node, const char *path)
{
    pst_error fault;
    pst_status status = binder->settle_cache(binder->session, path, &fault);
    if (status == PST_OK)
        return true;
    pst_saved_cache *cache = add_cache(binder, node, path);
    cache->fault_status = status;
    cache->fault = fault;
    cache->advice = "an earlier run's cache file is yet to be put in place";
    return false;
}

pst_saved_cache *pst_find_saved_cache(pst_binder *binder, const pst_node *node, const char *path, const char *advice)
{
    if (!binder->uses_state)
        return NULL;
    pst_saved_cache *cache = find_in_session(binder, path);
    if (!cache && !settle_earlier(binder, node, path))
        return NULL;
    const char *newest = pst_path_newest(binder->path_rules, path, binder->arena);
    if (!cache && access(newest, F_OK) != 0 && errno == ENOENT)
        return NULL;
    if (!cache) {
        cache = add_cache(binder, node, path);
        cache->fault_status = verify(cache, newest, binder->arena, &cache->fault);
    }
    cache->advice = advice;
    if (cache->fault_status != PST_OK)
        return NULL;
    cache->instance = node->name;
    return cache;
}

void pst_refuse_saved_cache(pst_saved_cache *cache, const char *format, ...)
{
    pst_arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    cache->fault_status = pst_fail(&cache->fault, PST_FAILED, "%s", pst_arena_format_list(&arena, format, arguments));
    va_end(arguments);
    pst_arena_free(&arena);
}

pst_saved_cache *pst_new_saved_cache(pst_binder *binder, const pst_node *node, const char *path, pst_settings heading)
{
    pst_saved_cache *cache = add_cache(binder, node, path);
    cache->heading = heading;
    cache->is_new = true;
    return cache;
}

pst_status pst_saved_cache_start(pst_saved_cache *cache, pst_error *error)
{
    unsigned rivals;
    pst_status status = pst_make_folders(pst_path_folder(&cache->arena, cache->path), error);
    if (status == PST_OK)
        status = pst_make_draft(cache->path, &cache->arena, &cache->file, &rivals, error);
    if (status == PST_OK) {
        cache->temporary_path = cache->file.path;
        status = pst_cache_writer_start(&cache->writer, &cache->file, &cache->heading, error);
    }
    return pst_in_context(status, error, "%s", cache->instance);
}

pst_status pst_saved_cache_finish(pst_saved_cache *cache, pst_error *error)
{
    PST_TRY(pst_cache_writer_finish(&cache->writer, error));
    cache->is_complete = true;
    return PST_OK;
}

pst_status pst_check_saved_caches(const pst_binder *binder, pst_error *error)
{
    PST_EACH (item, binder->saved_caches) {
        const pst_saved_cache *cache = *item;
        if (cache->fault_status != PST_OK)
            return pst_fail(error, cache->fault_status, "%s: %s; %s", cache->instance, cache->fault.message,
                            cache->advice);
    }
    return PST_OK;
}

bool pst_saved_cache_is_final(const pst_binder *binder, const pst_saved_cache *cache)
{
    return cache->is_complete && find_in_session(binder, cache->path) == cache;
}
