/* The type of a computed column is that of its expression, so it is compiled here once before the plan does it. */
#include "base/spelling.h"
#include "expr/aggregate.h"
#include "format/job/short/line.h"

typedef struct {
    const pst_line *line;
    pst_arena *arena;
} scope;

static pst_status find_port(void *data, const char *name, size_t *position, pst_type *type, pst_error *error)
{
    const scope *self = data;
    const pst_line_column *found = pst_line_find(&self->line->columns, name);
    if (found) {
        *position = (size_t)(found - self->line->columns.items);
        *type = pst_exact_type_of(found->type);
        return PST_OK;
    }
    const char *suggestion = pst_suggestion(name, &self->line->columns.names.names, self->arena);
    return pst_fail(error, PST_INVALID, "the column '%s' is unknown%s", name,
                    *suggestion
                        ? suggestion
                        : "; text needs single quotes, and the whole value double quotes if it starts with one");
}

/* Its value is not known before the run, so here it is NULL. What the job does not declare is text. */
static pst_parameter *find_parameter(void *data, const char *name)
{
    const scope *self = data;
    pst_parameter *parameter = PST_NEW(self->arena, pst_parameter);
    *parameter = (pst_parameter){.name = name, .type = pst_exact_type_of(pst_usual_type("string")), .text = ""};
    parameter->start.is_null = true;
    PST_EACH (declared, self->line->mapping->variables) {
        if (!pst_same_name(declared->name, name))
            continue;
        parameter->type = pst_exact_type_of(PST_STATED_TYPE(declared));
        parameter->text = declared->initial_value;
        parameter->is_expression = declared->is_expression;
        parameter->is_variable = !declared->is_parameter;
        return parameter;
    }
    return strncmp(name, "$$", 2) == 0 && name[2] != '$' ? NULL : parameter;
}

static size_t add_aggregate(void *data, const pst_aggregate_call *call)
{
    (void)call;
    return ((const scope *)data)->line->columns.count;
}

static void ignore_warning(void *data, const char *message)
{
    (void)data;
    (void)message;
}

static pst_status compile(scope *self, const char *text, bool aggregates, pst_type *type, pst_error *error)
{
    pst_rules rules = {.is_unicode = true, .high_precision = true};
    PST_TRY(pst_rules_set_date_format(&rules, PST_ISO_DATE_FORMAT, self->arena, error));
    pst_expr_host rows = {
        .rules = &rules,
        .functions = pst_standard_functions(),
        .self = self,
        .find_port = find_port,
        .find_parameter = find_parameter,
        .warn = ignore_warning,
    };
    pst_expr_host groups = rows;
    groups.argument_host = &rows;
    groups.add_aggregate = add_aggregate;
    const pst_syntax *syntax;
    const pst_expr *compiled;
    PST_TRY(pst_expr_parse(text, &rows, self->arena, &syntax, error));
    PST_TRY(pst_expr_compile(syntax, aggregates ? &groups : &rows, self->arena, &compiled, error));
    *type = pst_expr_type(compiled);
    return PST_OK;
}

pst_stated_type pst_line_type_of(pst_line *line, const pst_yaml *place, const char *expression, bool aggregates)
{
    const pst_line_column *repeated = pst_line_find(&line->columns, expression);
    if (repeated)
        return repeated->type;
    pst_arena scratch = {0};
    pst_type type = {.kind = PST_STRING};
    pst_error error;
    if (compile(&(scope){line, &scratch}, expression, aggregates, &type, &error) != PST_OK)
        pst_job_fault(line->reader, place, "%s", error.message);
    pst_arena_free(&scratch);
    return pst_usual_type(pst_kind_is_integer(type.kind) ? "bigint" : pst_kind_name(type.kind));
}
