#include "model/model.h"

#include "base/text.h"

static pst_setting *find_setting(const pst_settings *settings, const char *name)
{
    for (size_t i = settings->count; i > 0; i--) {
        if (pst_same_name(settings->items[i - 1].name, name))
            return &settings->items[i - 1];
    }
    return NULL;
}

const char *pst_settings_find(const pst_settings *settings, const char *name)
{
    const pst_setting *setting = find_setting(settings, name);
    return setting ? setting->value : NULL;
}

void pst_settings_put(pst_settings *settings, const char *name, const char *value, pst_arena *arena)
{
    pst_setting *setting = find_setting(settings, name);
    if (!setting)
        setting = PST_APPEND(arena, *settings);
    *setting = (pst_setting){name, value};
}

pst_settings pst_settings_copy(const pst_settings *settings, pst_arena *arena)
{
    pst_settings copy = {0};
    PST_EACH (setting, *settings)
        *PST_APPEND(arena, copy) = *setting;
    return copy;
}

pst_port pst_plain_port(const char *name, pst_stated_type type, unsigned flags)
{
    return (pst_port){
        .name = name,
        .description = "",
        .datatype = type.datatype,
        .precision = type.precision,
        .scale = type.scale,
        .flags = flags,
        .expression = "",
        .default_value = "",
        .picture = "",
        .group = "",
        .referenced_port = "",
    };
}

const char *pst_default_connector(const pst_definition *definition, bool is_source)
{
    const char *type = definition->database_type;
    if (pst_same_name(type, "Flat File") || pst_same_name(type, "VSAM"))
        return is_source ? "File Reader" : "File Writer";
    if (pst_same_name(type, "XML"))
        return is_source ? "XML Reader" : "XML Writer";
    if (pst_same_name(type, "PWX_SEQ_NRDB2"))
        return is_source ? "PowerExchange Reader for Sequential files" : "PowerExchange Writer for Sequential files";
    if (strncasecmp(type, "PWX", strlen("PWX")) == 0)
        return is_source ? "PowerExchange Reader" : "PowerExchange Writer";
    return is_source ? "Relational Reader" : "Relational Writer";
}
