/* type.h - the types of ports and fields. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    PST_SMALLINT, /* the three integer kinds are all held as int64_t and differ only in range */
    PST_INTEGER,
    PST_BIGINT,
    PST_DOUBLE,  /* also Real, and Decimal when high precision is off */
    PST_DECIMAL, /* only with high precision on, and at most 28 digits */
    PST_DATE,
    PST_STRING,
    PST_BINARY,
} pst_kind;

/* The precision of a string that no port has limited. */
#define PST_UNLIMITED INT32_MAX

typedef struct {
    pst_kind kind;
    int32_t precision; /* digits, characters or bytes */
    int32_t scale;
} pst_type;

static inline bool pst_kind_is_integer(pst_kind kind)
{
    return kind <= PST_BIGINT;
}

static inline bool pst_kind_is_number(pst_kind kind)
{
    return kind <= PST_DECIMAL;
}

static inline bool pst_integer_fits(pst_kind kind, int64_t value)
{
    return kind == PST_BIGINT || value == (kind == PST_INTEGER ? (int32_t)value : (int16_t)value);
}

/* Whether values of this kind are views of bytes that lie elsewhere. */
static inline bool pst_kind_has_bytes(pst_kind kind)
{
    return kind >= PST_STRING;
}

/* The bytes that one value takes in a vector. */
static inline size_t pst_kind_width(pst_kind kind)
{
    return kind <= PST_DOUBLE ? 8 : 16;
}

/* A type of that kind that holds all its values. */
pst_type pst_widest_type(pst_kind kind);

/* As Designer spells it, for messages. */
const char *pst_kind_name(pst_kind kind);

/* Reads the DATATYPE of a port, a file field or a database column. Returns false for an unknown name. */
bool pst_type_from_name(const char *name, int precision, int scale, bool high_precision, pst_type *type);
