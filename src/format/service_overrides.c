#include "format/service_overrides.h"

#include "model/property.h"

static pst_status read_pairs(const pst_yaml *section, pst_arena *arena, pst_settings *pairs, pst_error *error)
{
    if (!section)
        return PST_OK;
    PST_TRY(pst_yaml_check_keys(section, NULL, arena, error));
    PST_EACH (entry, section->children) {
        const char *value = "";
        PST_TRY(pst_yaml_text(entry, &value, error));
        *PST_APPEND(arena, *pairs) = (pst_setting){entry->key, value};
    }
    return PST_OK;
}

static pst_status read_settings(const pst_yaml *section, pst_arena *arena, pst_settings *settings, pst_error *error)
{
    PST_TRY(read_pairs(section, arena, settings, error));
    for (size_t i = 0; i < settings->count; i++) {
        pst_error cause;
        if (pst_property_require(settings->items[i].name, arena, &cause) != PST_OK)
            return pst_yaml_fail(&section->children.items[i], error, "%s", cause.message);
    }
    return PST_OK;
}

static pst_status read_override(const pst_yaml *entry, pst_arena *arena, pst_service_override *override,
                                pst_error *error)
{
    static const char *const keys[] = {"folder", "workflow", "session",  "task",    "mapping", "instance",
                                       "set",    "sql",      "commands", "command", NULL};
    PST_TRY(pst_yaml_check_keys(entry, keys, arena, error));
    const char **names[] = {&override->folder, &override->workflow, &override->task,
                            &override->task,   &override->mapping,  &override->instance};
    for (size_t i = 0; i < PST_COUNT_OF(names); i++)
        PST_TRY(pst_yaml_text(pst_yaml_find(entry, keys[i]), names[i], error));
    PST_TRY(read_settings(pst_yaml_find(entry, "set"), arena, &override->settings, error));
    PST_TRY(read_pairs(pst_yaml_find(entry, "sql"), arena, &override->sql, error));
    PST_TRY(read_pairs(pst_yaml_find(entry, "commands"), arena, &override->commands, error));
    PST_TRY(pst_yaml_text(pst_yaml_find(entry, "command"), &override->command, error));
    if (override->command && !override->task)
        return pst_yaml_fail(entry, error, "'command' runs in place of a session, so name that with 'session'");
    if (!override->command && override->settings.count + override->sql.count + override->commands.count == 0)
        return pst_yaml_fail(entry, error, "the override changes nothing; give it set, sql, commands or command");
    override->place = pst_arena_format(arena, "%s:%zu", entry->path, entry->line);
    override->was_applied = PST_NEW(arena, atomic_bool);
    return PST_OK;
}

pst_status pst_read_service_overrides(const pst_yaml *section, pst_arena *arena, pst_service_overrides *overrides,
                                      pst_error *error)
{
    if (!section || section->kind == PST_YAML_EMPTY)
        return PST_OK;
    if (section->kind != PST_YAML_SEQUENCE)
        return pst_yaml_fail(section, error, "overrides is a list, so each of them starts with a dash");
    PST_EACH (entry, section->children)
        PST_TRY(read_override(entry, arena, PST_APPEND(arena, *overrides), error));
    return PST_OK;
}
