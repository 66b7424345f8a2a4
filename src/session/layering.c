#include "session/layering.h"

#include "base/buffer.h"

void pst_layering_put(pst_layering *self, const char *name, const char *value)
{
    const pst_property *property = pst_property_find(name, self->owners);
    pst_settings_put(&self->values, property ? property->name : name, value, self->job->arena);
}

void pst_layering_add(pst_layering *self, const pst_settings *layer)
{
    PST_EACH (setting, *layer)
        pst_layering_put(self, setting->name, setting->value);
}

static void lay_override(pst_layering *self, const pst_override *override)
{
    if (!pst_property_find(override->name, self->owners))
        return;
    pst_layering_put(self, override->name, override->value);
    if (pst_same_name(override->name, "CODEPAGE") && pst_settings_find(&self->values, "Codepage Parameter"))
        pst_layering_put(self, "Codepage Parameter", "");
    if (override->was_applied)
        *override->was_applied = true;
}

static bool holds_sql(const char *name)
{
    static const char *const others[] = {"Source Filter", "Lookup Source Filter", "User Defined Join",
                                         "Update Override"};
    return strcasestr(name, "SQL") || pst_is_one_of(name, others, PST_COUNT_OF(others));
}

static void lay_service_override(pst_layering *self, const pst_service_override *override)
{
    /* A session and its workflow both have a parameter file. */
    if (self->owners == PST_OF_WORKFLOW && (override->task || override->mapping))
        return;
    PST_EACH (setting, override->settings)
        lay_override(self, &(pst_override){NULL, setting->name, setting->value, override->was_applied});
    PST_EACH (replacement, override->sql) {
        PST_EACH (setting, self->values) {
            if (!holds_sql(setting->name) || !strstr(setting->value, replacement->name))
                continue;
            setting->value = pst_replace_all(setting->value, replacement->name, replacement->value, self->job->arena);
            *override->was_applied = true;
        }
    }
}

void pst_layering_add_overrides(pst_layering *self, const char *object)
{
    PST_EACH (override, self->job->overrides) {
        if (!(*override)->instance)
            lay_service_override(self, *override);
    }
    PST_EACH (override, self->job->overrides) {
        if ((*override)->instance && pst_same_name((*override)->instance, object))
            lay_service_override(self, *override);
    }
    PST_EACH (override, self->job->options->overrides) {
        if (!override->instance)
            lay_override(self, override);
    }
    PST_EACH (override, self->job->options->overrides) {
        if (override->instance && pst_same_name(override->instance, object))
            lay_override(self, override);
    }
}

static pst_status resolve_one(const pst_layering *self, pst_setting setting, pst_properties *properties,
                              pst_error *error)
{
    const pst_property *property = pst_property_find(setting.name, self->owners);
    if (!property || property->type == PST_PROPERTY_EXPRESSION)
        return pst_properties_set(properties, setting.name, setting.value, error);
    const char *value = pst_job_paste_within(self->job, self->mapplet, setting.value);
    pst_status status = pst_properties_set(properties, setting.name, value, error);
    const char *parameter = pst_job_unset_parameter(self->job, value);
    if (status != PST_INVALID || !parameter)
        return status;
    if (!self->job->for_run)
        return PST_OK;
    return pst_fail(error, PST_INVALID, "%s in '%s' has no value; give one with --param or --param-file", parameter,
                    setting.name);
}

pst_properties *pst_layering_resolve(const pst_layering *self, pst_findings *findings)
{
    pst_properties *properties = pst_properties_new(self->owners, self->job->arena);
    PST_EACH (setting, self->values) {
        pst_error error;
        pst_findings_add(findings, resolve_one(self, *setting, properties, &error), &error, self->job->arena);
    }
    return properties;
}
