/* Procedures that run once, before or after the load. Their Call Text is a name and constants: refresh(7, "New York").
 */
#include "base/buffer.h"
#include "transform/procedure/procedure.h"

#include <stdlib.h>

static const char white_space[] = " \t\r\n";

/* *value is NULL for the word NULL. Leaves *text at the comma or the parenthesis that follows. */
static pst_status take_constant(const char **text, pst_arena *arena, const char **value, pst_error *error)
{
    const char *start = *text + strspn(*text, white_space);
    const char *closing = *start == '"' || *start == '\'' ? strchr(start + 1, *start) : NULL;
    if (closing) {
        *value = pst_arena_text_of_length(arena, start + 1, (size_t)(closing - start) - 1);
        *text = closing + 1 + strspn(closing + 1, white_space);
    } else {
        *text = start + strcspn(start, ",)\"'(");
        *value = pst_trimmed_of_length(start, (size_t)(*text - start), arena);
        *value = pst_same_name(*value, "NULL") ? NULL : *value;
    }
    if (**text != ',' && **text != ')')
        return pst_fail(error, PST_INVALID, "expected a constant and then ',' or ')' at \"%s\"", start);
    return PST_OK;
}

/* Constants go to the input ports in order, and have their types. Any beyond those are strings. */
static pst_argument *next_input(pst_binder *binder, pst_procedure *procedure, size_t *position)
{
    for (; *position < procedure->arguments.count; ++*position) {
        pst_argument_mode mode = procedure->arguments.items[*position].mode;
        if (mode == PST_ARGUMENT_IN || mode == PST_ARGUMENT_IN_OUT)
            return &procedure->arguments.items[(*position)++];
    }
    ++*position;
    pst_argument *added = PST_APPEND(binder->arena, procedure->arguments);
    *added = (pst_argument){PST_ARGUMENT_IN, {.kind = PST_STRING, .precision = PST_UNLIMITED}, {.is_null = true}};
    return added;
}

static pst_status read_constants(pst_binder *binder, pst_procedure *procedure, const char *text, pst_error *error)
{
    size_t position = 0;
    const char *rest = text + 1 + strspn(text + 1, white_space);
    for (text = *rest == ')' ? rest : text; *text != ')';) {
        const char *value = NULL;
        text++;
        PST_TRY(take_constant(&text, binder->arena, &value, error));
        pst_argument *argument = next_input(binder, procedure, &position);
        if (value)
            PST_TRY(
                pst_parameter_value_read(value, argument->type, binder->rules, binder->arena, &argument->value, error));
    }
    text += 1 + strspn(text + 1, "; \t\r\n");
    return *text ? pst_fail(error, PST_INVALID, "unexpected \"%s\" after the call", text) : PST_OK;
}

pst_status pst_read_call_text(pst_binder *binder, pst_procedure *procedure, pst_error *error)
{
    const char *text = pst_property_text(procedure->node->properties, "Call Text");
    text += strspn(text, white_space);
    size_t name_length = strcspn(text, "(;");
    if (name_length > 0)
        procedure->name = pst_trimmed_of_length(text, name_length, binder->arena);
    return text[name_length] == '(' ? read_constants(binder, procedure, text + name_length, error) : PST_OK;
}

static pst_status call_once(pst_procedure *procedure, pst_run *run, pst_error *error)
{
    pst_run_log(run, "DIRECTOR", "Calling the stored procedure [%s] of [%s].", procedure->name, procedure->node->name);
    PST_TRY(pst_own_database_open(&procedure->own, run, error));
    pst_arena results = {0};
    pst_status status = pst_database_call(procedure->own.database, procedure->name, procedure->arguments.items,
                                          procedure->arguments.count, &results, error);
    pst_arena_free(&results);
    pst_own_database_close(&procedure->own);
    return pst_in_context(status, error, "%s", procedure->node->name);
}

static int compare_order(const void *left_item, const void *right_item)
{
    const pst_node *left = (*(pst_procedure *const *)left_item)->node;
    const pst_node *right = (*(pst_procedure *const *)right_item)->node;
    int64_t left_order = pst_property_integer(left->properties, "Execution Order");
    int64_t right_order = pst_property_integer(right->properties, "Execution Order");
    if (left_order != right_order)
        return left_order < right_order ? -1 : 1;
    return left->instance < right->instance ? -1 : 1;
}

pst_status pst_call_load_procedures(const pst_binder *binder, pst_procedure_moment moment, bool continues, pst_run *run,
                                    pst_error *error)
{
    if (binder->load_procedures.count > 1)
        qsort(binder->load_procedures.items, binder->load_procedures.count, sizeof(pst_procedure *), compare_order);
    PST_EACH (procedure, binder->load_procedures) {
        if ((*procedure)->moment != moment || call_once(*procedure, run, error) == PST_OK)
            continue;
        if (!continues)
            return PST_FAILED;
        pst_run_warn(run, "%s", error->message);
    }
    return PST_OK;
}
