#include "session/plan/parameters.h"

#include "expr/call.h"
#include "model/limits.h"
#include "session/seeding.h"

#include <stdlib.h>

bool pst_mapping_has_variables(const pst_mapping *mapping)
{
    PST_EACH (declared, mapping->variables) {
        if (!declared->is_parameter)
            return true;
    }
    return false;
}

pst_variable_key pst_key_of_variable(const pst_blueprint *blueprint, const char *name)
{
    const pst_job *job = blueprint->job;
    return (pst_variable_key){
        .folder = pst_folder_name(job->mapping->folder),
        .workflow = pst_job_state_owner(job, blueprint->arena),
        .task = job->name,
        .name = name,
    };
}

static const char *default_text(const pst_variable *declared)
{
    pst_type type = {.kind = PST_STRING};
    pst_type_from_name(declared->datatype, declared->precision, declared->scale, false, &type);
    if (type.kind == PST_DATE)
        return "01/01/1753 00:00:00";
    return pst_kind_is_number(type.kind) ? "0" : "";
}

/* Easily overlooked: a mapplet's parameter takes only a value that was given under the mapplet's name. */
static void warn_of_bare_name(pst_blueprint *blueprint, const char *name)
{
    const char *bare_name = strstr(name, "$$");
    if (!bare_name || bare_name == name || !pst_job_parameter(blueprint->settings, bare_name))
        return;
    *PST_APPEND(blueprint->arena, blueprint->warnings) = pst_arena_format(
        blueprint->arena, "the value given for %s does not reach the mapplet; to set it there, write %s", bare_name,
        name);
}

/* The log says where a value came from but not what it is, since parameters carry passwords too. */
static pst_status find_start_text(pst_blueprint *blueprint, const pst_variable *declared, const char **text,
                                  pst_error *error)
{
    const char *origin = "VAR_27028 Use override value";
    *text = blueprint->job->held ? pst_settings_find(&blueprint->job->held->start_texts, declared->name) : NULL;
    if (*text)
        return PST_OK;
    *text = pst_job_parameter(blueprint->settings, declared->name);
    /* Only a pre-session assignment can be empty, and even then it beats the stored value. */
    if (*text && !**text)
        *text = default_text(declared);
    if (!*text && !declared->is_parameter && blueprint->store) {
        origin = "VAR_27029 Use persisted repository value";
        pst_variable_key key = pst_key_of_variable(blueprint, declared->name);
        PST_TRY(pst_store_get_variable(blueprint->store, key, blueprint->arena, text, error));
        pst_state_value value = pst_value_of_variable(key);
        if (!*text)
            *PST_APPEND(blueprint->arena, blueprint->warnings) = pst_seeding_warning(
                &value, pst_folder_file(blueprint->job->mapping->folder), blueprint->options, blueprint->arena);
    }
    if (!*text) {
        warn_of_bare_name(blueprint, declared->name);
        origin = "VAR_27027 Use default value";
        *text = declared->initial_value[0] ? declared->initial_value : default_text(declared);
    }
    const char *note = pst_arena_format(blueprint->arena, "%s for mapping %s:[%s].", origin,
                                        declared->is_parameter ? "parameter" : "variable", declared->name);
    *PST_APPEND(blueprint->arena, blueprint->notes) = note;
    return PST_OK;
}

static pst_aggregation aggregation_of(const pst_variable *declared)
{
    if (pst_same_name(declared->aggregation, "MIN"))
        return PST_AGGREGATION_MIN;
    return pst_same_name(declared->aggregation, "COUNT") ? PST_AGGREGATION_COUNT : PST_AGGREGATION_MAX;
}

pst_status pst_blueprint_declare_parameters(pst_blueprint *blueprint, pst_error *error)
{
    if (blueprint->uses_state && pst_mapping_has_variables(blueprint->job->mapping))
        PST_TRY(pst_blueprint_open_store(blueprint, error));
    PST_EACH (declared, blueprint->job->mapping->variables) {
        pst_parameter *parameter = PST_NEW(blueprint->arena, pst_parameter);
        parameter->name = declared->name;
        parameter->is_expression = declared->is_expression;
        parameter->is_variable = !declared->is_parameter;
        parameter->aggregation = aggregation_of(declared);
        PST_TRY(find_start_text(blueprint, declared, &parameter->text, error));
        pst_job_define(blueprint->settings, parameter->name, parameter->text);
        *PST_APPEND(blueprint->arena, blueprint->parameters) = parameter;
    }
    return pst_job_check_values(blueprint->settings, error);
}

static pst_status type_parameter(pst_blueprint *blueprint, const pst_variable *declared, pst_parameter *parameter,
                                 pst_error *error)
{
    const pst_rules *rules = &blueprint->rules;
    pst_type *type = &parameter->type;
    if (!pst_type_from_name(declared->datatype, declared->precision, declared->scale, rules->high_precision, type) ||
        type->kind == PST_BINARY)
        return pst_fail(error, PST_INVALID, "it cannot have the type \"%s\"", declared->datatype);
    if (type->precision < 0 || type->precision > PST_LONGEST_STRING || abs(type->scale) > PST_MOST_SCALE)
        return pst_fail(error, PST_INVALID, "precision %d with scale %d is outside the limits of %d and %d",
                        type->precision, type->scale, PST_LONGEST_STRING, PST_MOST_SCALE);
    if (parameter->is_expression && type->kind != PST_STRING)
        return pst_fail(error, PST_INVALID, "an expression variable must be a string");
    PST_TRY(pst_parameter_value_read(parameter->text, *type, rules, blueprint->arena, &parameter->start, error));
    parameter->current = parameter->start;
    if (parameter->is_variable && type->kind == PST_STRING)
        parameter->current_bytes = pst_arena_take(blueprint->arena, 4 * (size_t)type->precision);
    return PST_OK;
}

pst_status pst_blueprint_type_parameters(pst_blueprint *blueprint, pst_error *error)
{
    const pst_variables *declared = &blueprint->job->mapping->variables;
    for (size_t i = 0; i < declared->count; i++) {
        pst_status status = type_parameter(blueprint, &declared->items[i], blueprint->parameters.items[i], error);
        PST_TRY(pst_in_context(status, error, "%s", declared->items[i].name));
    }
    return PST_OK;
}

/* The value of $PM<instance>@TableName, or NULL. */
static const char *table_name(pst_blueprint *blueprint, const char *name)
{
    const char *suffix = strchr(name, '@');
    if (strncasecmp(name, "$PM", 3) != 0 || !suffix || !pst_same_name(suffix, "@TableName"))
        return NULL;
    const char *instance = pst_arena_text_of_length(blueprint->arena, name + 3, (size_t)(suffix - name) - 3);
    const pst_node *node = pst_find_node(&blueprint->binder.nodes, instance);
    return node && node->endpoint.spec.definition ? node->endpoint.spec.definition->name : NULL;
}

pst_parameter *pst_blueprint_find_parameter(pst_blueprint *blueprint, const char *name)
{
    PST_EACH (parameter, blueprint->parameters) {
        if (pst_same_name((*parameter)->name, name))
            return *parameter;
    }
    /* A $$ name means something only where the mapping declares it. */
    if (strncmp(name, "$$", 2) == 0 && name[2] != '$')
        return NULL;
    const char *text = pst_job_parameter(blueprint->settings, name);
    text = text ? text : table_name(blueprint, name);
    if (!text)
        return NULL;
    pst_parameter *built_in = PST_NEW(blueprint->arena, pst_parameter);
    *built_in = (pst_parameter){
        .name = pst_arena_text(blueprint->arena, name),
        .type = {.kind = PST_STRING, .precision = PST_UNLIMITED},
        .start = {.string = pst_string_of(text)},
        .text = text,
    };
    return built_in;
}

pst_value pst_final_value(const pst_rules *rules, const pst_parameter *variable)
{
    if (!variable->is_variable)
        return variable->start;
    if (variable->aggregation == PST_AGGREGATION_COUNT)
        return variable->current;
    int order = pst_rules_compare(rules, variable->type.kind, variable->current, variable->start);
    bool has_moved_on = variable->aggregation == PST_AGGREGATION_MAX ? order > 0 : order < 0;
    return has_moved_on ? variable->current : variable->start;
}

pst_status pst_blueprint_store_variables(pst_blueprint *blueprint, pst_error *error)
{
    PST_EACH (item, blueprint->parameters) {
        const pst_parameter *variable = *item;
        if (!variable->is_variable)
            continue;
        const char *text =
            pst_parameter_value_write(pst_final_value(&blueprint->rules, variable), variable->type, blueprint->arena);
        PST_TRY(pst_store_set_variable(blueprint->store, pst_key_of_variable(blueprint, variable->name), text, error));
    }
    return PST_OK;
}
