#include "format/service_shadow.h"

#include "base/text.h"

static pst_status read_commands(const pst_yaml *list, pst_arena *arena, pst_service_shadow *shadow, pst_error *error)
{
    if (list->kind != PST_YAML_SEQUENCE && list->kind != PST_YAML_EMPTY)
        return pst_yaml_fail(list, error, "expected a list of the commands that a shadow run may run");
    PST_EACH (entry, list->children) {
        const char *pattern = "";
        PST_TRY(pst_yaml_text(entry, &pattern, error));
        *PST_APPEND(arena, shadow->commands) = pattern;
    }
    return PST_OK;
}

static pst_status read_procedures(const pst_yaml *section, pst_arena *arena, pst_service_shadow *shadow,
                                  pst_error *error)
{
    PST_TRY(pst_yaml_check_keys(section, NULL, arena, error));
    PST_EACH (entry, section->children) {
        const char *treatment = "";
        PST_TRY(pst_yaml_text(entry, &treatment, error));
        if (!pst_same_name(treatment, "skip") && !pst_same_name(treatment, "read"))
            return pst_yaml_fail(entry, error, "a procedure is marked either skip or read");
        pst_settings_put(&shadow->procedures, entry->key, treatment, arena);
    }
    return PST_OK;
}

static pst_status read_stores(const pst_yaml *section, pst_arena *arena, pst_service_shadow *shadow, pst_error *error)
{
    PST_TRY(pst_yaml_check_keys(section, NULL, arena, error));
    PST_EACH (entry, section->children) {
        pst_connection store = {.name = entry->key, .url = "", .connection_sql = "", .transaction_sql = ""};
        PST_TRY(pst_yaml_text(entry, &store.url, error));
        if (!*store.url)
            return pst_yaml_fail(entry, error, "expected the URL or the name of the connection that takes the copies");
        *PST_APPEND(arena, shadow->stores) = store;
    }
    return PST_OK;
}

pst_status pst_read_service_shadow(const pst_yaml *section, pst_arena *arena, pst_service_shadow *shadow,
                                   pst_error *error)
{
    static const char *const keys[] = {"commands", "procedures", "connections", NULL};
    static pst_status (*const readers[])(const pst_yaml *, pst_arena *, pst_service_shadow *,
                                         pst_error *) = {read_commands, read_procedures, read_stores};
    PST_TRY(pst_yaml_check_keys(section, keys, arena, error));
    for (size_t i = 0; keys[i]; i++) {
        const pst_yaml *part = pst_yaml_find(section, keys[i]);
        if (part)
            PST_TRY(readers[i](part, arena, shadow, error));
    }
    return PST_OK;
}
