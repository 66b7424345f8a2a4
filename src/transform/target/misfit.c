#include "transform/target/misfit.h"

#include "base/utf8.h"

#include <math.h>

void pst_widen_target_ports(pst_node *node)
{
    PST_EACH (port, node->ports) {
        pst_type *type = &port->type;
        if (!port->upstream)
            continue;
        /* A double is written to suit the width of the string that takes it. */
        if (pst_kind_has_bytes(type->kind) && port->upstream->type.kind != PST_DOUBLE)
            type->precision = PST_UNLIMITED;
        else if (pst_kind_is_integer(type->kind))
            type->kind = PST_BIGINT;
        else if (type->kind == PST_DECIMAL && type->precision != PST_ANY_DIGITS)
            type->precision = PST_DECIMAL_DIGITS;
    }
}

pst_type pst_declared_type(const pst_field *field, const pst_rules *rules)
{
    pst_type type = {0};
    pst_type_from_name(field->datatype, field->precision, field->scale, rules->high_precision, &type);
    return type;
}

/* With high precision off a decimal column holds doubles too, but only it has a limit. */
static bool double_fits(const pst_field *field, double number)
{
    pst_type exact = {0};
    pst_type_from_name(field->datatype, 1, 0, true, &exact);
    return exact.kind != PST_DECIMAL || field->precision == PST_ANY_DIGITS ||
           fabs(pst_double_round(number, field->scale, PST_HALF_AWAY_FROM_ZERO)) <
               pow(10, field->precision - field->scale);
}

static bool fits(const pst_column *column, pst_value value, bool is_unicode)
{
    pst_type type = column->type;
    switch (type.kind) {
    case PST_SMALLINT:
        return value.integer >= INT16_MIN && value.integer <= INT16_MAX;
    case PST_INTEGER:
        return value.integer >= INT32_MIN && value.integer <= INT32_MAX;
    case PST_DOUBLE:
        return double_fits(column->field, value.number);
    case PST_DECIMAL:
        return pst_decimal_fit(value.decimal, type.precision, type.scale, &value.decimal);
    case PST_STRING:
        return (is_unicode ? pst_utf8_units(value.string) : value.string.length) <= (size_t)type.precision;
    case PST_BINARY:
        return value.string.length <= (size_t)type.precision;
    default:
        return true;
    }
}

bool pst_find_misfit(const pst_connector_spec *spec, const pst_vector *columns, pst_row row, pst_rejection *misfit)
{
    for (size_t i = 0; i < spec->column_count; i++) {
        const pst_column *column = &spec->columns[i];
        if (!column->is_used || columns[i].nulls[row] ||
            fits(column, pst_vector_get(columns[i], column->type.kind, row), spec->rules->is_unicode))
            continue;
        if (pst_kind_has_bytes(column->type.kind))
            *misfit = (pst_rejection){row, i, 'T', "the value is longer than the column"};
        else
            *misfit = (pst_rejection){row, i, 'O', "the number is too large for the column"};
        return true;
    }
    return false;
}
