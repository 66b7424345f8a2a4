#include "value/type.h"

#include "base/error.h"
#include "base/text.h"
#include "value/decimal.h"
#include "value/number_text.h"

#include <ctype.h>

static const char *const kind_names[] = {
    [PST_SMALLINT] = "small integer", [PST_INTEGER] = "integer", [PST_BIGINT] = "bigint", [PST_DOUBLE] = "double",
    [PST_DECIMAL] = "decimal",        [PST_DATE] = "date/time",  [PST_STRING] = "string", [PST_BINARY] = "binary",
};

/* Each name stands between bars, so that a search finds whole names only. */
static const char *const type_names[] = {
    [PST_SMALLINT] = "|small integer|smallint|tinyint|byteint|short|byte|",
    [PST_INTEGER] = "|integer|int|",
    [PST_BIGINT] = "|bigint|long integer|num8|num8u|num16|num16u|num32|num32u|num64|num64u|",
    [PST_DOUBLE] = "|double|real|float|double precision|binary_double|binary_float|",
    [PST_DECIMAL] = "|decimal|number|number(p,s)|numeric|money|smallmoney|zoned|uzoned|packed|upacked|",
    [PST_DATE] = "|date/time|datetime|datetime2|smalldatetime|date|time|timestamp|",
    [PST_STRING] = ("|string|nstring|text|ntext|char|nchar|varchar|varchar2|nvarchar|nvarchar2|clob|nclob|long|"
                    "longvarchar|long varchar|graphic|vargraphic|bit|uniqueidentifier|sysname|"),
    [PST_BINARY] = "|binary|varbinary|longvarbinary|image|raw|long raw|blob|varbyte|variant|",
};

pst_type pst_widest_type(pst_kind kind)
{
    static const pst_type types[] = {
        [PST_SMALLINT] = {PST_SMALLINT, 5, 0},
        [PST_INTEGER] = {PST_INTEGER, 10, 0},
        [PST_BIGINT] = {PST_BIGINT, 19, 0},
        [PST_DOUBLE] = {PST_DOUBLE, PST_DOUBLE_DIGITS, 0},
        [PST_DECIMAL] = {PST_DECIMAL, PST_DECIMAL_DIGITS, 0},
        [PST_DATE] = {PST_DATE, 29, 9},
        [PST_STRING] = {PST_STRING, PST_UNLIMITED, 0},
        [PST_BINARY] = {PST_BINARY, PST_UNLIMITED, 0},
    };
    return types[kind];
}

const char *pst_kind_name(pst_kind kind)
{
    return kind_names[kind];
}

bool pst_type_from_name(const char *name, int precision, int scale, bool high_precision, pst_type *type)
{
    char wanted[32] = "|";
    size_t length = strlen(name);
    if (length + sizeof "||" > sizeof wanted || strchr(name, '|'))
        return false;
    for (size_t i = 0; i < length; i++)
        wanted[i + 1] = (char)tolower((unsigned char)name[i]);
    wanted[length + 1] = '|';
    for (size_t kind = 0; kind < PST_COUNT_OF(type_names); kind++) {
        if (!strstr(type_names[kind], wanted))
            continue;
        *type = (pst_type){.kind = (pst_kind)kind, .precision = precision, .scale = scale};
        if (kind == PST_DECIMAL && (!high_precision || precision > PST_DECIMAL_DIGITS))
            type->kind = PST_DOUBLE;
        return true;
    }
    return false;
}
