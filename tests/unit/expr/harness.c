#include "expr/harness.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "value/number_text.h"

#include <stdio.h>
#include <stdlib.h>

/* Not Criterion's assertion, since the fuzzer uses the harness too. */
static void require(bool holds, const char *fault, const char *detail)
{
    if (holds)
        return;
    fprintf(stderr, "%s: %s\n", fault, detail);
    abort();
}

static pst_type read_type(const harness *self, const char *text)
{
    char *rest = strchrnul(text, '(');
    int precision = *rest ? (int)strtol(rest + 1, &rest, 10) : 28;
    int scale = *rest == ',' ? (int)strtol(rest + 1, NULL, 10) : 0;
    char name[32] = {0};
    memcpy(name, text, strcspn(text, "( ") % sizeof name);
    pst_type type;
    require(pst_type_from_name(name, precision, scale, self->rules.high_precision, &type), "no type", text);
    return type;
}

static pst_value read_value(harness *self, pst_type type, const char **text)
{
    const char *start = *text + strspn(*text, " ,");
    bool is_quoted = *start == '\'';
    size_t length = strcspn(start + is_quoted, is_quoted ? "'" : ",");
    *text = start + length + (is_quoted ? 2 : 0);
    const char *content = pst_arena_text_of_length(&self->arena, start + is_quoted, length);
    pst_value value = {.is_null = true};
    pst_error error;
    if (is_quoted || strcmp(content, "NULL") != 0)
        require(pst_parameter_value_read(content, type, &self->rules, &self->arena, &value, &error) == PST_OK,
                "no value", error.message);
    return value;
}

static void make_parameter(harness *self, harness_port *port, pst_value start)
{
    port->parameter = (pst_parameter){
        .name = port->name,
        .type = port->type,
        .start = start,
        .current = start,
        .text = pst_parameter_value_write(start, port->type, &self->arena),
        .is_expression = strncmp(port->name, "$$E_", 4) == 0,
        .is_variable = strncmp(port->name, "$$P_", 4) != 0,
        .current_bytes = pst_arena_take(&self->arena, 4 * (size_t)port->type.precision),
    };
}

static void add_port(harness *self, char *declaration)
{
    require(self->port_count < HARNESS_MOST_PORTS, "too many ports", declaration);
    pst_vector *column = &self->columns[self->port_count];
    harness_port *port = &self->ports[self->port_count++];
    declaration += strspn(declaration, " ");
    port->name = strsep(&declaration, " ");
    port->type = read_type(self, strsep(&declaration, "="));
    *column = pst_vector_new(&self->arena, port->type.kind, strlen(declaration));
    size_t count = 0;
    for (const char *values = declaration; *values;)
        pst_vector_set(*column, port->type.kind, count++, read_value(self, port->type, &values));
    if (port->name[0] == '$')
        make_parameter(self, port, pst_vector_get(*column, port->type.kind, 0));
    else
        self->row_count = count;
    if (strcmp(port->name, "ROW_TYPE") == 0)
        self->row_types = column->integers;
}

static harness_port *port_named(harness *self, const char *name)
{
    for (size_t i = 0; i < self->port_count; i++) {
        if (pst_same_name(self->ports[i].name, name))
            return &self->ports[i];
    }
    return NULL;
}

static pst_status find_port(void *self, const char *name, size_t *column, pst_type *type, pst_error *error)
{
    const harness_port *port = port_named(self, name);
    if (!port)
        return pst_fail(error, PST_INVALID, "no port %s", name);
    *column = (size_t)(port - ((harness *)self)->ports);
    *type = port->type;
    return PST_OK;
}

static pst_parameter *find_parameter(void *self, const char *name)
{
    harness_port *port = port_named(self, name);
    return port ? &port->parameter : NULL;
}

static pst_status find_callable(void *self, const char *qualifier, const char *name, const pst_callable **callable,
                                pst_error *error)
{
    *callable = ((harness *)self)->callable;
    return *callable ? PST_OK : pst_fail(error, PST_INVALID, "no %s %s", qualifier, name);
}

static size_t add_aggregate(void *self, const pst_aggregate_call *call)
{
    ((harness *)self)->aggregate = call;
    ((harness *)self)->aggregate_count++;
    return HARNESS_MOST_PORTS - 1;
}

static void warn(void *data, const char *message)
{
    harness *self = data;
    *PST_APPEND(&self->arena, self->warnings) = pst_arena_text(&self->arena, message);
}

static void apply_settings(harness *self, const char *settings)
{
    pst_rules *rules = &self->rules;
    rules->is_unicode = !strstr(settings, "ascii");
    rules->high_precision = strstr(settings, "exact");
    rules->drops_subseconds = strstr(settings, "pre85");
    rules->aggregates_null_as_zero = strstr(settings, "nulls-zero");
    rules->hash_code_page = strstr(settings, "utf16") ? "UTF-16LE" : NULL;
    if (strstr(settings, "nulls-high"))
        rules->null_comparison = PST_NULL_COMPARES_HIGH;
    if (strstr(settings, "nulls-low"))
        rules->null_comparison = PST_NULL_COMPARES_LOW;
    self->is_link = strstr(settings, "link:");
    self->target = strchr(settings, ':') ? strchr(settings, ':') + 1 : NULL;

    rules->clock.is_pinned =
        pst_date_from_parts(&(pst_date_parts){2024, 3, 10, 14, 30, 45, 123456789}, &rules->clock.pinned);
    rules->session_start.seconds = rules->clock.pinned.seconds - 60;
    rules->workflow_start.seconds = rules->clock.pinned.seconds - 120;
    pst_error error;
    require(pst_rules_set_date_format(rules, PST_DEFAULT_DATE_FORMAT, &self->arena, &error) == PST_OK, "no date format",
            error.message);
}

harness *harness_new(const char *settings, const char *table)
{
    harness *self = pst_allocate_zeroed(1, sizeof *self);
    apply_settings(self, settings);
    self->row_count = 1;
    self->host = (pst_expr_host){
        .rules = &self->rules,
        .functions = pst_standard_functions(),
        .self = self,
        .find_port = find_port,
        .find_parameter = find_parameter,
        .find_callable = find_callable,
        .warn = warn,
        .warn_self = self,
    };
    self->host.argument_host = pst_arena_copy(&self->arena, &self->host, sizeof self->host);
    self->host.add_aggregate = add_aggregate;
    for (char *rest = pst_arena_text(&self->arena, table); rest && *rest;)
        add_port(self, strsep(&rest, ";"));
    return self;
}

void harness_free(harness *self)
{
    pst_arena_free(&self->arena);
    pst_free(self);
}

pst_status harness_compile(harness *self, const char *text, const pst_expr **expr, pst_error *error)
{
    const pst_syntax *syntax;
    PST_TRY(pst_expr_parse(text, &self->host, &self->arena, &syntax, error));
    if (!self->target)
        return pst_expr_compile(syntax, &self->host, &self->arena, expr, error);
    pst_type target = read_type(self, self->target);
    if (!self->is_link)
        return pst_expr_compile_as(syntax, target, &self->host, &self->arena, expr, error);
    PST_TRY(pst_expr_link(0, self->ports[0].type, target, &self->rules, &self->arena, expr, error));
    return *expr ? PST_OK : pst_expr_compile(syntax, &self->host, &self->arena, expr, error);
}

const char *harness_show(harness *self, pst_kind kind, pst_value value)
{
    if (value.is_null)
        return "NULL";
    if (kind == PST_DOUBLE) {
        char digits[PST_NUMBER_TEXT_CAPACITY];
        return pst_arena_text_of_length(&self->arena, digits, pst_double_write(value.number, digits));
    }
    const char *text = pst_parameter_value_write(value, (pst_type){.kind = kind}, &self->arena);
    return kind == PST_STRING ? pst_arena_format(&self->arena, "'%s'", text) : text;
}

static pst_evaluation new_evaluation(harness *self, pst_arena *scratch)
{
    return (pst_evaluation){&self->arena,  scratch, self->row_count, self->columns, self->row_types,
                            &self->errors, self};
}

static pst_selection batch_at(harness *self, size_t first, size_t batch_size)
{
    pst_selection all = pst_select_all(&self->arena, self->row_count);
    return (pst_selection){all.rows + first, batch_size < all.count - first ? batch_size : all.count - first};
}

/* Leaves the group's result in the column that add_aggregate promised. */
static bool aggregate_rows(harness *self, pst_evaluation *evaluation, size_t batch_size)
{
    const pst_aggregate_call *call = self->aggregate;
    /* The offset leaves the state no better aligned than an Aggregator does. */
    pst_aggregate_input input = {.state_offset = 8, .row_types = self->row_types, .memory = &self->arena};
    char *block = pst_arena_take_zeroed(&self->arena, input.state_offset + call->state_size);
    void **states = PST_TAKE_ARRAY(&self->arena, void *, self->row_count);
    for (size_t row = 0; row < self->row_count; row++)
        states[row] = block;
    input.states = states;
    for (size_t first = 0; first < self->row_count; first += batch_size) {
        input.rows = batch_at(self, first, batch_size);
        if (call->filter)
            input.rows = pst_expr_select(call->filter, evaluation, &input.rows);
        if (call->argument)
            input.values = pst_expr_evaluate(call->argument, evaluation, &input.rows);
        if (call->parameter)
            input.parameters = pst_expr_evaluate(call->parameter, evaluation, &input.rows);
        call->update(call, &input);
    }
    /* The rows that failed are no part of the group. */
    self->errors.count = 0;
    pst_value result;
    if (call->finish(call, block + input.state_offset, &result))
        return false;
    self->columns[HARNESS_MOST_PORTS - 1] = pst_vector_new(&self->arena, call->result_type.kind, 1);
    pst_vector_set(self->columns[HARNESS_MOST_PORTS - 1], call->result_type.kind, 0, result);
    self->row_count = 1;
    return true;
}

static const char *show_results(harness *self, const pst_expr *expr, pst_evaluation *evaluation, size_t batch_size)
{
    const char **shown = PST_NEW_ARRAY(&self->arena, const char *, self->row_count);
    pst_kind kind = pst_expr_type(expr).kind;
    for (size_t first = 0; first < self->row_count; first += batch_size) {
        pst_selection rows = batch_at(self, first, batch_size);
        pst_vector results = pst_expr_evaluate(expr, evaluation, &rows);
        PST_EACH_ROW (row, rows)
            shown[row] = harness_show(self, kind, pst_vector_get(results, kind, row));
    }
    PST_EACH (error, self->errors) {
        require(!shown[error->row], "a row has a result and an error, or two errors", error->message);
        shown[error->row] = error->is_abort ? "ABORT" : "ERROR";
    }
    pst_buffer joined = {0};
    for (size_t row = 0; row < self->row_count; row++) {
        pst_buffer_add_format(&joined, "%s%s", row ? ", " : "", shown[row] ? shown[row] : "lost");
        if (shown[row] && strcmp(shown[row], "ABORT") == 0)
            break;
    }
    return pst_buffer_finish(&joined, &self->arena);
}

const char *harness_run(harness *self, const char *text, size_t batch_size)
{
    const pst_expr *expr;
    pst_error error;
    self->errors.count = 0;
    self->aggregate_count = 0;
    if (harness_compile(self, text, &expr, &error) != PST_OK)
        return pst_arena_format(&self->arena, "refused: %s", error.message);
    if (self->aggregate_count > 1)
        return "refused: the harness takes one aggregate";
    pst_arena scratch = {0};
    pst_evaluation evaluation = new_evaluation(self, &scratch);
    const char *results = "ERROR";
    if (!self->aggregate || aggregate_rows(self, &evaluation, batch_size))
        results = show_results(self, expr, &evaluation, batch_size);
    require(!pst_arena_position(&scratch).block, "it kept scratch memory", text);
    pst_arena_free(&scratch);
    return results;
}
