#include "transform/common/condition.h"

static const char white_space[] = " \t\r\n";

/* The longer signs come first. */
static const struct {
    const char *sign;
    pst_comparator relation;
} signs[] = {
    {"<=", PST_LESS_OR_EQUAL}, {">=", PST_GREATER_OR_EQUAL}, {"!=", PST_NOT_EQUAL},
    {"<>", PST_NOT_EQUAL},     {"^=", PST_NOT_EQUAL},        {"=", PST_EQUAL},
    {"<", PST_LESS},           {">", PST_GREATER},
};

static const pst_comparator mirrored[] = {
    [PST_EQUAL] = PST_EQUAL,  [PST_NOT_EQUAL] = PST_NOT_EQUAL,
    [PST_LESS] = PST_GREATER, [PST_LESS_OR_EQUAL] = PST_GREATER_OR_EQUAL,
    [PST_GREATER] = PST_LESS, [PST_GREATER_OR_EQUAL] = PST_LESS_OR_EQUAL,
};

static const char *take_word(const char **text, pst_arena *arena)
{
    *text += strspn(*text, white_space);
    size_t length = strcspn(*text, " \t\r\n<>=!^");
    const char *word = pst_arena_text_of_length(arena, *text, length);
    *text += length;
    return word;
}

static pst_status take_port(const char **text, pst_binder *binder, const pst_node *node, pst_node_port **port,
                            pst_error *error)
{
    const char *name = take_word(text, binder->arena);
    *port = pst_find_port(node, name);
    return *port ? PST_OK : pst_fail(error, PST_INVALID, "unknown port \"%s\"", name);
}

static pst_status take_relation(const char **text, pst_comparator *relation, pst_error *error)
{
    *text += strspn(*text, white_space);
    for (size_t i = 0; i < PST_COUNT_OF(signs); i++) {
        if (strncmp(*text, signs[i].sign, strlen(signs[i].sign)) == 0) {
            *text += strlen(signs[i].sign);
            *relation = signs[i].relation;
            return PST_OK;
        }
    }
    return pst_fail(error, PST_INVALID, "expected a comparison at \"%s\"", *text);
}

static pst_status choose_type(pst_term *term, pst_error *error)
{
    pst_type left = term->kept->type;
    pst_type right = term->probe->type;
    bool are_numbers = pst_kind_is_number(left.kind) && pst_kind_is_number(right.kind);
    if (left.kind != right.kind && !are_numbers)
        return pst_fail(error, PST_INVALID, "%s is a %s, which cannot be compared with the %s %s", term->kept->name,
                        pst_kind_name(left.kind), pst_kind_name(right.kind), term->probe->name);
    if (left.kind == PST_DOUBLE || right.kind == PST_DOUBLE)
        term->type = (pst_type){.kind = PST_DOUBLE, .precision = 15};
    else if (left.kind == PST_DECIMAL || right.kind == PST_DECIMAL)
        term->type = (pst_type){.kind = PST_DECIMAL, .precision = PST_DECIMAL_DIGITS};
    else
        term->type = left;
    return PST_OK;
}

static pst_status take_term(const char **text, pst_binder *binder, const pst_node *node, pst_port_flag kept_flag,
                            pst_term *term, pst_error *error)
{
    PST_TRY(take_port(text, binder, node, &term->kept, error));
    PST_TRY(take_relation(text, &term->relation, error));
    PST_TRY(take_port(text, binder, node, &term->probe, error));
    if (pst_port_is(term->kept, kept_flag) == pst_port_is(term->probe, kept_flag))
        return pst_fail(error, PST_INVALID, "%s and %s are on the same side", term->kept->name, term->probe->name);
    if (pst_port_is(term->probe, kept_flag))
        *term = (pst_term){.kept = term->probe, .relation = mirrored[term->relation], .probe = term->kept};
    if (!pst_port_is(term->probe, PST_PORT_INPUT))
        return pst_fail(error, PST_INVALID, "%s is not an input port", term->probe->name);
    term->kept->is_read = pst_port_is(term->kept, PST_PORT_INPUT);
    term->probe->is_read = true;
    return choose_type(term, error);
}

static pst_status take_terms(const char *text, pst_binder *binder, const pst_node *node, pst_port_flag kept_flag,
                             pst_terms *terms, pst_error *error)
{
    for (;;) {
        PST_TRY(take_term(&text, binder, node, kept_flag, PST_APPEND(binder->arena, *terms), error));
        if (pst_text_is_blank(text))
            return PST_OK;
        const char *rest = text + strspn(text, white_space);
        if (!pst_same_name(take_word(&text, binder->arena), "AND"))
            return pst_fail(error, PST_INVALID, "expected AND at \"%s\"", rest);
    }
}

pst_status pst_read_condition(pst_binder *binder, pst_node *node, const char *setting, pst_port_flag kept_flag,
                              pst_terms *terms, pst_error *error)
{
    const char *text = pst_property_text(node->properties, setting);
    if (pst_text_is_blank(text))
        return pst_fail(error, PST_INVALID, "%s is empty", setting);
    return pst_in_context(take_terms(text, binder, node, kept_flag, terms, error), error, "%s \"%s\"", setting, text);
}

/* Keys depend on neither precision nor the size of an integer. */
bool pst_term_converts(const pst_term *term, const pst_node_port *port)
{
    return port->type.kind != term->type.kind && !pst_kind_is_integer(term->type.kind);
}

pst_status pst_term_operand(pst_compute *compute, const pst_term *term, const pst_node_port *port, size_t *column,
                            pst_error *error)
{
    *column = port->inner_column;
    if (!pst_term_converts(term, port))
        return PST_OK;
    return pst_compute_convert(compute, port, port->type, term->type, column, error);
}
