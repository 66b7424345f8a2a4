#include "workflow/variables.h"

#include "session/seeding.h"

enum {
    STRING_PRECISION = 600
};

static const pst_type number_type = {.kind = PST_BIGINT, .precision = 19};
static const pst_type date_type = {.kind = PST_DATE, .precision = 29, .scale = 9};
static const pst_type text_type = {.kind = PST_STRING, .precision = PST_UNLIMITED};

/* The value must be of the variable's type, and last as long as the graph. */
static void set_variable(pst_container *container, pst_workflow_variable *variable, pst_value value)
{
    pst_arena *arena = container->graph->arena;
    pst_parameter *parameter = &variable->parameter;
    parameter->start = value;
    parameter->current = value;
    parameter->text = pst_parameter_value_write(value, parameter->type, arena);
    pst_settings_put(&container->texts, parameter->name, parameter->text, arena);
}

pst_status pst_set_variable_from_text(pst_container *container, pst_workflow_variable *variable, const char *text,
                                      pst_error *error)
{
    pst_graph *graph = container->graph;
    pst_type type = variable->parameter.type;
    pst_value value = pst_value_zero(type.kind);
    value.is_null = !text || (!*text && type.kind != PST_STRING);
    if (!value.is_null)
        PST_TRY(pst_in_context(pst_parameter_value_read(text, type, &graph->rules, graph->arena, &value, error), error,
                               "%s", variable->declared->name));
    set_variable(container, variable, value);
    return PST_OK;
}

static const char *declared_text(const pst_variable *declared, pst_kind kind)
{
    if (declared->starts_null)
        return NULL;
    if (*declared->initial_value || kind == PST_STRING)
        return declared->initial_value;
    return kind == PST_DATE ? "01/01/1753" : "0";
}

pst_status pst_declare_variables(pst_container *container, pst_error *error)
{
    pst_arena *arena = container->graph->arena;
    PST_EACH (declared, container->definition->variables) {
        pst_workflow_variable *variable = PST_NEW(arena, pst_workflow_variable);
        variable->declared = declared;
        variable->parameter.name = declared->name;
        pst_type *type = &variable->parameter.type;
        if (!pst_type_from_name(declared->datatype, STRING_PRECISION, 0, false, type))
            return pst_fail(error, PST_INVALID, "%s has the unknown type '%s'", declared->name, declared->datatype);
        const char *given = pst_job_parameter(container->settings, declared->name);
        PST_TRY(pst_set_variable_from_text(container, variable, given ? given : declared_text(declared, type->kind),
                                           error));
        *PST_APPEND(arena, container->variables) = variable;
    }
    return PST_OK;
}

pst_workflow_variable *pst_find_variable(const pst_container *container, const char *name)
{
    PST_EACH (variable, container->variables) {
        if (pst_same_name((*variable)->declared->name, name))
            return *variable;
    }
    return NULL;
}

/* The instances of a worklet share its stored values. */
pst_variable_key pst_key_of_workflow_variable(const pst_container *container, const pst_workflow_variable *variable)
{
    return (pst_variable_key){
        .folder = container->job.workflow->folder->name,
        .workflow = pst_job_state_owner(&container->job, container->graph->arena),
        .task = container->owner ? container->definition->name : "",
        .name = variable->declared->name,
    };
}

static pst_status find_kept_text(pst_container *container, const pst_workflow_variable *variable, const char **text,
                                 pst_error *error)
{
    pst_graph *graph = container->graph;
    PST_EACH (earlier, graph->completed) {
        if ((*earlier)->definition == container->definition)
            *text = pst_find_variable(*earlier, variable->declared->name)->parameter.text;
    }
    if (*text)
        return PST_OK;
    pst_store *store;
    PST_TRY(pst_store_open(graph->state_path, &store, error));
    pst_status status =
        pst_store_get_variable(store, pst_key_of_workflow_variable(container, variable), graph->arena, text, error);
    pst_store_close(store);
    return status;
}

static void warn_of_seeding(const pst_container *container, const pst_workflow_variable *variable)
{
    pst_graph *graph = container->graph;
    pst_state_value value = pst_value_of_variable(pst_key_of_workflow_variable(container, variable));
    *PST_APPEND(graph->arena, graph->warnings) =
        pst_seeding_warning(&value, container->job.workflow->folder->file, graph->options, graph->arena);
}

pst_status pst_load_variables(pst_container *container, pst_error *error)
{
    PST_EACH (item, container->variables) {
        pst_workflow_variable *variable = *item;
        if (!variable->declared->is_persistent || variable->was_assigned ||
            pst_job_parameter(container->settings, variable->declared->name))
            continue;
        const char *text = NULL;
        PST_TRY(find_kept_text(container, variable, &text, error));
        if (text)
            PST_TRY(pst_set_variable_from_text(container, variable, text, error));
        else
            warn_of_seeding(container, variable);
    }
    return PST_OK;
}

pst_status pst_store_variables(const pst_graph *graph, pst_store *store, pst_error *error)
{
    PST_EACH (container, graph->completed) {
        PST_EACH (variable, (*container)->variables) {
            if ((*variable)->declared->is_persistent)
                PST_TRY(pst_store_set_variable(store, pst_key_of_workflow_variable(*container, *variable),
                                               (*variable)->parameter.text, error));
        }
    }
    return PST_OK;
}

static pst_parameter *new_parameter(pst_arena *arena, const char *name, pst_type type, pst_value value)
{
    pst_parameter *parameter = PST_NEW(arena, pst_parameter);
    *parameter = (pst_parameter){.name = pst_arena_text(arena, name), .type = type, .start = value, .current = value};
    parameter->text = pst_parameter_value_write(value, type, arena);
    return parameter;
}

static pst_value number(uint64_t value)
{
    return (pst_value){.integer = (int64_t)value};
}

static pst_value text_value(const char *text)
{
    return (pst_value){.string = pst_string_of(text ? text : "")};
}

static pst_parameter *task_variable(const pst_activity *activity, const char *name, const char *field)
{
    const pst_session_result *result = &activity->result;
    const char *first_error = result->first_error ? result->first_error : result->failure;
    const char *last_error = result->failure || activity->job.session ? result->failure : first_error;
    bool has_started = activity->status != PST_NOT_STARTED && activity->status != PST_DISABLED;
    bool has_run = has_started && activity->status != PST_STARTED;
    const struct {
        const char *name;
        pst_type type;
        pst_value value;
        bool is_known;
    } variables[] = {
        {"Status", number_type, number(activity->status), true},
        {"PrevTaskStatus", number_type, number(activity->previous_status),
         activity->previous_status != PST_NOT_STARTED},
        {"StartTime", date_type, {.date = activity->start}, has_started},
        {"EndTime", date_type, {.date = activity->end}, has_run},
        {"ErrorCode", number_type, number(pst_error_code_of(result)), has_run},
        {"ErrorMsg", text_type, text_value(last_error), has_run},
        {"FirstErrorCode", number_type, number(first_error != NULL), has_run},
        {"FirstErrorMsg", text_type, text_value(first_error), has_run},
        {"SrcSuccessRows", number_type, number(result->rows_read), has_run},
        {"SrcFailedRows", number_type, number(pst_unread_rows(result)), has_run},
        {"TgtSuccessRows", number_type, number(result->rows_written), has_run},
        {"TgtFailedRows", number_type, number(result->rows_rejected), has_run},
        {"TotalTransErrors", number_type, number(result->transformation_errors), has_run},
        {"Condition", number_type, activity->condition, !activity->condition.is_null},
    };
    for (size_t i = 0; i < PST_COUNT_OF(variables); i++) {
        pst_value value = variables[i].value;
        value.is_null = !variables[i].is_known;
        if (pst_same_name(variables[i].name, field))
            return new_parameter(activity->parent->graph->arena, name, variables[i].type, value);
    }
    return NULL;
}

pst_parameter *pst_find_workflow_parameter(pst_container *container, const char *name)
{
    pst_workflow_variable *variable = pst_find_variable(container, name);
    if (variable || name[0] != '$' || name[1] == '$')
        return variable ? &variable->parameter : NULL;
    PST_EACH (activity, container->activities) {
        size_t length = strlen((*activity)->instance->name);
        if (strncasecmp(name + 1, (*activity)->instance->name, length) == 0 && name[length + 1] == '.')
            return task_variable(*activity, name, name + length + 2);
    }
    const char *text = pst_job_parameter(container->settings, name);
    return text ? new_parameter(container->graph->arena, name, text_type, text_value(text)) : NULL;
}
