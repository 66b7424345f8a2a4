/* Which port's value goes into which. It reads the model and no plan, so that a blocked mapping has its lineage too. */
#include "expr/lexer.h"
#include "migrate/report/internal.h"
#include "model/mapplets.h"

typedef struct {
    const pst_report_nodes *nodes;
    pst_fields *fields; /* by node */
    pst_arena *arena;
    json_t *pairs;
} tracing;

static void add_leaves(const pst_fields *fields, pst_arena *arena, pst_fields *leaves)
{
    PST_EACH (field, *fields) {
        if (field->children.count > 0)
            add_leaves(&field->children, arena, leaves);
        else
            *PST_APPEND(arena, *leaves) = *field;
    }
}

pst_fields pst_report_fields(const pst_definition *definition, pst_arena *arena)
{
    pst_fields leaves = {0};
    if (definition)
        add_leaves(&definition->fields, arena, &leaves);
    return leaves;
}

static bool has_name(const char *name, pst_string wanted)
{
    return strncasecmp(name, wanted.bytes, wanted.length) == 0 && name[wanted.length] == '\0';
}

/* -1 when there is none. */
static json_int_t find_port(const tracing *self, const pst_report_node *node, pst_string name)
{
    const pst_fields *fields = &self->fields[node - self->nodes->items];
    PST_EACH (field, *fields) {
        if (has_name(field->name, name))
            return (json_int_t)node->first_port + (field - fields->items);
    }
    for (size_t i = 0; node->transformation && i < node->transformation->ports.count; i++) {
        if (has_name(node->transformation->ports.items[i].name, name))
            return (json_int_t)node->first_port + (json_int_t)i;
    }
    return -1;
}

/* A source and a target may have the same name. */
static json_int_t find_end(const tracing *self, const char *instance, const char *port, pst_instance_kind impossible)
{
    PST_EACH (node, *self->nodes) {
        json_int_t found = node->instance->kind != impossible && pst_same_name(node->instance->name, instance)
                               ? find_port(self, node, pst_string_of(port))
                               : -1;
        if (found >= 0)
            return found;
    }
    return -1;
}

static void add_pair(const tracing *self, json_int_t from, json_int_t to)
{
    if (from < 0 || to < 0 || from == to)
        return;
    json_array_append_new(self->pairs, json_integer(from));
    json_array_append_new(self->pairs, json_integer(to));
}

static void add_ports_with(const tracing *self, const pst_report_node *node, unsigned flag, json_int_t to)
{
    for (size_t i = 0; node->transformation && i < node->transformation->ports.count; i++) {
        if (node->transformation->ports.items[i].flags & flag)
            add_pair(self, (json_int_t)node->first_port + (json_int_t)i, to);
    }
}

static void follow_call(const tracing *self, const pst_report_node *caller, pst_string name, json_int_t to)
{
    const char *called = pst_neighbour_name(
        caller->instance, pst_arena_text_of_length(self->arena, name.bytes, name.length), self->arena);
    PST_EACH (node, *self->nodes) {
        if (node->transformation && pst_same_name(node->instance->name, called))
            add_ports_with(
                self, node,
                pst_same_name(node->transformation->type, "Stored Procedure") ? PST_PORT_OUTPUT : PST_PORT_RETURN, to);
    }
}

static bool is_sign(const pst_token *token, char sign)
{
    return token->kind == PST_TOKEN_SYMBOL && token->text.bytes[0] == sign;
}

static void follow_expression(const tracing *self, const pst_report_node *node, const char *expression, json_int_t to)
{
    const pst_token *tokens;
    pst_error ignored;
    if (pst_tokenize(expression, self->arena, &tokens, &ignored) != PST_OK)
        return;
    for (const pst_token *token = tokens; token->kind != PST_TOKEN_END; token++) {
        if (token->kind != PST_TOKEN_NAME || is_sign(token + 1, '.'))
            continue;
        if (token > tokens && is_sign(token - 1, '.'))
            follow_call(self, node, token->text, to);
        else if (!is_sign(token + 1, '('))
            add_pair(self, find_port(self, node, token->text), to);
    }
}

/* A Normalizer's inputs are NAME_in, NAME_in1 and so on; a SQL transformation passes NAME on as NAME_output. */
static bool follow_namesakes(const tracing *self, const pst_report_node *node, const pst_port *output, json_int_t to)
{
    size_t before = json_array_size(self->pairs);
    const char *stem = pst_arena_format(self->arena, "%s_in", output->name);
    PST_EACH (input, node->transformation->ports) {
        bool is_occurrence = strncasecmp(input->name, stem, strlen(stem)) == 0 &&
                             !input->name[strlen(stem) + strspn(input->name + strlen(stem), "0123456789")];
        bool is_passed = pst_same_name(pst_arena_format(self->arena, "%s_output", input->name), output->name);
        if ((input->flags & PST_PORT_INPUT) && (is_occurrence || is_passed))
            add_pair(self, (json_int_t)node->first_port + (input - node->transformation->ports.items), to);
    }
    return json_array_size(self->pairs) > before;
}

static void follow_inside(const tracing *self, const pst_report_node *node)
{
    const unsigned starts_here = PST_PORT_INPUT | PST_PORT_LOOKUP | PST_PORT_GENERATED_KEY |
                                 PST_PORT_GENERATED_COLUMN_ID | PST_PORT_NEW_LOOKUP_ROW;
    const pst_transformation *transformation = node->transformation;
    PST_EACH (pair, transformation->port_pairs)
        add_pair(self, find_port(self, node, pst_string_of(pair->input)),
                 find_port(self, node, pst_string_of(pair->output)));
    PST_EACH (port, transformation->ports) {
        json_int_t own = (json_int_t)node->first_port + (port - transformation->ports.items);
        if ((port->flags & starts_here) || transformation->port_pairs.count > 0)
            continue;
        if (port->flags & PST_PORT_RANK_INDEX)
            add_ports_with(self, node, PST_PORT_RANK, own);
        else if (!pst_text_is_blank(port->expression))
            follow_expression(self, node, port->expression, own);
        else if (*port->referenced_port)
            add_pair(self, find_port(self, node, pst_string_of(port->referenced_port)), own);
        else if (!follow_namesakes(self, node, port, own))
            add_ports_with(self, node, PST_PORT_INPUT, own); /* of a black box, any input may count */
    }
}

json_t *pst_report_port_pairs(const pst_mapping *mapping, const pst_report_nodes *nodes, pst_arena *arena)
{
    tracing self = {nodes, PST_NEW_ARRAY(arena, pst_fields, nodes->count + 1), arena, json_array()};
    PST_EACH (node, *nodes)
        self.fields[node - nodes->items] = pst_report_fields(node->definition, arena);
    PST_EACH (link, mapping->links)
        add_pair(&self, find_end(&self, link->from_instance, link->from_port, PST_INSTANCE_TARGET),
                 find_end(&self, link->to_instance, link->to_port, PST_INSTANCE_SOURCE));
    PST_EACH (node, *nodes) {
        if (node->transformation)
            follow_inside(&self, node);
    }
    return self.pairs;
}
