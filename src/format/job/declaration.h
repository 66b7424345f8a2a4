/* declaration.h - a column, a port or a variable on one line, such as `decimal(10,2) var = PRICE * 2`.
 *
 * Before the first equals sign stand a type and words, in any order and each optional.
 */
#pragma once

#include "model/model.h"
#include "value/type.h"

typedef struct {
    const char *word; /* NULL ends a table */
    unsigned bits;
} pst_trait;

/* The bits of ports are those of pst_port_flag, and these. */
enum {
    PST_PORT_DIRECTIONS = PST_PORT_INPUT | PST_PORT_OUTPUT | PST_PORT_VARIABLE,
    PST_PORT_HIDDEN = 1 << 20, /* it has no direction */
};

enum {
    PST_FIELD_KEY = 1 << 0,
    PST_FIELD_NOT_NULL = 1 << 1,
    PST_FIELD_FILE_NAME = 1 << 2,
};

enum {
    PST_VARIABLE_MAX = 1 << 0,
    PST_VARIABLE_MIN = 1 << 1,
    PST_VARIABLE_COUNT = 1 << 2,
    PST_VARIABLE_EXPRESSION = 1 << 3,
    PST_VARIABLE_PERSISTENT = 1 << 4,
    PST_VARIABLE_NULL = 1 << 5,
};

extern const pst_trait pst_port_traits[];
extern const pst_trait pst_field_traits[];
extern const pst_trait pst_variable_traits[];

#define PST_STATED_TYPE(holder) ((pst_stated_type){(holder)->datatype, (holder)->precision, (holder)->scale})
#define PST_STATE_TYPE(holder, type)                                                                                   \
    ((holder)->datatype = (type).datatype, (holder)->precision = (type).precision, (holder)->scale = (type).scale)

typedef struct {
    pst_stated_type type;
    unsigned traits;
    const char *value; /* what follows the equals sign, or NULL */
} pst_declaration;

/* own_datatype, unless it is NULL, takes the place of the type's name, and need not be known. */
PST_MUST_USE pst_status pst_declaration_read(const char *text, const pst_trait *traits, const char *own_datatype,
                                             pst_arena *arena, pst_declaration *declaration, pst_error *error);
/* Leaves out the name of a datatype that is not known. */
const char *pst_declaration_text(const pst_declaration *declaration, const pst_trait *traits, pst_arena *arena);

bool pst_datatype_is_known(const char *datatype);
bool pst_stated_types_match(pst_stated_type left, pst_stated_type right);
/* With high precision on. */
pst_type pst_exact_type_of(pst_stated_type stated);
/* Elsewhere than in Oracle, number and number(p,s) are one type. */
bool pst_is_floating_number(const char *datatype, const char *database_type);
/* What Designer makes of a column's type in a qualifier. */
pst_stated_type pst_port_type_of(pst_stated_type column, const char *database_type);
/* The type of that name with nothing in brackets after it. */
pst_stated_type pst_usual_type(const char *datatype);
