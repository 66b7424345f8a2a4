#include "testdata/test_plan.h"

#include "base/file.h"

static pst_status read_parameters(pst_test_plan *plan, pst_error *error)
{
    pst_arena *arena = plan->arena;
    pst_options *options = &plan->options;
    const char *file = pst_level_text(&plan->file->level, "parameter_file");
    if (*file && !options->parameter_file)
        options->parameter_file = pst_path_join(arena, plan->file->folder, file);
    const pst_yaml *given = plan->file->parameters;
    if (given)
        PST_TRY(pst_yaml_check_keys(given, NULL, arena, error));
    /* As service variables they yield to --param and to the parameter file. */
    for (size_t i = 0; given && i < given->children.count; i++) {
        const pst_yaml *node = &given->children.items[i];
        const char *value = "";
        PST_TRY(pst_yaml_text(node, &value, error));
        const char *name = *node->key == '$' ? node->key : pst_arena_format(arena, "$$%s", node->key);
        pst_settings_put(&options->service.variables, name, value, arena);
    }
    pst_job *job = PST_NEW(arena, pst_job);
    job->name = "";
    return pst_job_settings_new(job, options, true, arena, &plan->parameters, error);
}

pst_status pst_test_plan_new(const char *path, const pst_options *options, pst_repository *repository,
                             pst_test_plan **plan, pst_error *error)
{
    pst_arena *arena = &repository->arena;
    pst_test_plan *self = PST_NEW(arena, pst_test_plan);
    *self = (pst_test_plan){
        .arena = arena,
        .options = *options,
        .repository = repository,
        .rules = {.is_unicode = options->is_unicode,
                  .high_precision = true,
                  .is_confidential = true,
                  .clock = options->clock},
    };
    *plan = self;
    self->rules.session_start = pst_clock_now(&options->clock);
    PST_TRY(pst_rules_set_date_format(&self->rules, PST_DEFAULT_DATE_FORMAT, arena, error));
    PST_TRY(pst_plan_file_read(path, arena, &self->file, error));
    const char *scratch = NULL;
    PST_TRY(pst_service_path(options, "$PMTempDir", "scratch", arena, &scratch, error));
    self->scratch_folder = pst_path_folder(arena, scratch);
    return read_parameters(self, error);
}

void pst_test_plan_warn(pst_test_plan *plan, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *warning = pst_arena_format_list(plan->arena, format, arguments);
    va_end(arguments);
    if (!pst_schema_lists(&plan->warnings, warning))
        *PST_APPEND(plan->arena, plan->warnings) = warning;
}

pst_status pst_refuse_setting(const pst_test_plan *plan, const pst_level *level, const char *key, pst_error *error,
                              const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = pst_arena_format_list(plan->arena, format, arguments);
    va_end(arguments);
    const pst_yaml *node = pst_level_value(level, key).node;
    if (node)
        return pst_yaml_fail(node, error, "%s", message);
    return pst_fail(error, PST_INVALID, "%s: %s", plan->file->path, message);
}

pst_status pst_test_plan_paste(const pst_test_plan *plan, const pst_yaml *node, const char **text, pst_error *error)
{
    *text = pst_job_paste(plan->parameters, *text);
    const char *unset = pst_job_unset_parameter(plan->parameters, *text);
    if (unset && node)
        return pst_yaml_fail(
            node, error, "%s has no value; give one with --param, in the parameter file or under parameters", unset);
    return PST_OK;
}

pst_status pst_pasted_setting(const pst_test_plan *plan, const pst_level *level, const char *key, const char **text,
                              pst_error *error)
{
    pst_plan_value value = pst_level_value(level, key);
    *text = value.text;
    return pst_test_plan_paste(plan, value.node, text, error);
}

pst_status pst_gather_scripts(const pst_test_plan *plan, const pst_test_tables *tables, const char *key,
                              pst_text_list *statements, pst_error *error)
{
    for (size_t i = 0; i < tables->count; i++) {
        const pst_level *level = tables->items[i]->level;
        const pst_yaml *node = pst_level_value(level, key).node;
        for (size_t earlier = 0; node && earlier < i; earlier++)
            node = pst_level_value(tables->items[earlier]->level, key).node == node ? NULL : node;
        const char *script = "";
        if (node)
            PST_TRY(pst_pasted_setting(plan, level, key, &script, error));
        pst_text_list own = pst_split_sql(script, plan->arena);
        PST_EACH (statement, own)
            *PST_APPEND(plan->arena, *statements) = *statement;
    }
    return PST_OK;
}

bool pst_has_iso_dates(const pst_test_table *table, const pst_place *place)
{
    return place->is_csv && !pst_level_value(table->level, "datetime_format").node;
}

pst_type pst_masking_type(const pst_test_column *column)
{
    const pst_type text = {PST_STRING, PST_UNLIMITED, 0};
    const pst_schema_column *shape = column->typed_like;
    const pst_test_table *table = column->table;
    pst_type type = shape->type;
    if (shape->family == PST_FAMILY_BOOLEAN)
        return text;
    if (type.kind == PST_DECIMAL &&
        (type.precision == 0 || type.precision > PST_DECIMAL_DIGITS || type.scale < 0 || type.scale > type.precision))
        return text;
    if (type.kind == PST_DATE && table->form == PST_FORM_FLAT && pst_has_iso_dates(table, table->from))
        return text;
    /* A document keeps the spelling of its numbers and days. */
    if (table->form == PST_FORM_XML && type.kind != PST_STRING && shape->family != PST_FAMILY_TIMESTAMP)
        return text;
    return type;
}

bool pst_table_is_in_place(const pst_test_table *table)
{
    return table->to == table->from;
}
