/* Values on their way to Hive: as literals, since the protocol binds none, and as fields of staged lines.
 *
 * Text travels as Base64, so that no byte of it means anything to SQL, to Hive's ${variables} or to a delimited file.
 * Hive turns a value that does not fit its column into NULL, or cuts it, without a word, so the fit is checked here.
 */
#include "connect/database/hive/internal.h"

#include "base/utf8.h"
#include "connect/database/tokens.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <openssl/evp.h>
#include <stdlib.h>

enum {
    DAY_LENGTH = sizeof "YYYY-MM-DD" - 1,
    MOST_EXACT_DIGITS = 28,
};

typedef struct fit fit;

typedef struct {
    const char *name;
    const char *(*add)(const fit *value, pst_buffer *line);
    double limit;
} column_kind;

struct fit {
    pst_string text;
    const column_kind *kind;
    long precision; /* 0 where the type states none */
    long scale;
};

static const char too_large[] = "the number is too large for its column";

static void add_base64(pst_string text, pst_buffer *out)
{
    unsigned char *room = (unsigned char *)pst_buffer_reserve(out, text.length / 3 * 4 + 5);
    out->length += (size_t)EVP_EncodeBlock(room, (const unsigned char *)text.bytes, (int)text.length);
}

static const char *add_binary(const fit *value, pst_buffer *line)
{
    add_base64(value->text, line);
    return NULL;
}

static const char *add_string(const fit *value, pst_buffer *line)
{
    if (!pst_utf8_is_valid(value->text))
        return "the text is not valid UTF-8";
    if (value->precision && pst_utf8_cut(value->text, (size_t)value->precision).length < value->text.length)
        return "the text is too long for its column";
    return add_binary(value, line);
}

static bool scan_number(const fit *value, pst_string *text, pst_numeral *numeral)
{
    *text = pst_string_trim(value->text, " ");
    *numeral = pst_numeral_scan(*text, true);
    return numeral->length > 0 && numeral->length == text->length;
}

static const char *add_integer(const fit *value, pst_buffer *line)
{
    pst_string text;
    pst_numeral numeral;
    int64_t integer;
    if (!scan_number(value, &text, &numeral))
        return "not a number";
    double limit = value->kind->limit;
    if (!pst_numeral_to_integer(&numeral, PST_HALF_AWAY_FROM_ZERO, &integer) ||
        (limit > 0 && ((double)integer < -limit || (double)integer >= limit)))
        return too_large;
    pst_buffer_add_format(line, "%" PRId64, integer);
    return NULL;
}

static const char *add_real(const fit *value, pst_buffer *line)
{
    pst_string text;
    pst_numeral numeral;
    if (!scan_number(value, &text, &numeral))
        return "not a number";
    double number = pst_numeral_to_double(&numeral);
    if (!(fabs(number) <= value->kind->limit))
        return too_large;
    pst_buffer_add_format(line, "%.17g", number);
    return NULL;
}

static const char *add_decimal(const fit *value, pst_buffer *line)
{
    pst_string text;
    pst_numeral numeral;
    pst_decimal fitted;
    if (!scan_number(value, &text, &numeral))
        return "not a number";
    bool fits = value->precision <= MOST_EXACT_DIGITS
                    ? pst_decimal_fit_numeral(&numeral, (int)value->precision, (int)value->scale, &fitted)
                    : fabs(pst_numeral_to_double(&numeral)) < pow(10, (double)(value->precision - value->scale));
    if (!fits)
        return too_large;
    pst_buffer_add(line, text.bytes, text.length);
    return NULL;
}

static const char *add_date(const fit *value, pst_buffer *line)
{
    pst_date date;
    if (!pst_iso_date_read(value->text, &date))
        return "not a date of the form YYYY-MM-DD HH:MM:SS";
    size_t length = pst_iso_date_write(date, pst_buffer_reserve(line, PST_SQL_TEXT_CAPACITY));
    line->length += value->kind->limit > 0 ? DAY_LENGTH : length;
    return NULL;
}

static const char *add_boolean(const fit *value, pst_buffer *line)
{
    static const char *const words[] = {"0", "1", "false", "true"};
    for (size_t i = 0; i < PST_COUNT_OF(words); i++) {
        if (pst_sql_is((pst_sql_token){.text = value->text}, words[i])) {
            pst_buffer_add_text(line, words[i % 2]);
            return NULL;
        }
    }
    return "not one of 0, 1, false and true";
}

static const column_kind kinds[] = {
    {"string", add_string, 0},       {"int", add_integer, 0x1p31},      {"bigint", add_integer, 0},
    {"decimal", add_decimal, 0},     {"double", add_real, DBL_MAX},     {"timestamp", add_date, 0},
    {"date", add_date, DAY_LENGTH},  {"varchar", add_string, 0},        {"char", add_string, 0},
    {"tinyint", add_integer, 0x1p7}, {"smallint", add_integer, 0x1p15}, {"float", add_real, FLT_MAX},
    {"boolean", add_boolean, 0},     {"binary", add_binary, 0},         {"timestamp_ntz", add_date, 0},
};

static const column_kind *kind_of(const pst_hive_column *column)
{
    pst_sql_token name = {.text = {column->type, strcspn(column->type, "(")}};
    for (size_t i = 0; i < PST_COUNT_OF(kinds); i++) {
        if (pst_sql_is(name, kinds[i].name))
            return &kinds[i];
    }
    return NULL;
}

bool pst_hive_can_stage(const pst_hive_column *column)
{
    return kind_of(column) != NULL;
}

const char *pst_hive_add_field(const pst_hive_column *column, pst_type type, pst_value value, const pst_rules *rules,
                               pst_buffer *line)
{
    char digits[PST_SQL_TEXT_CAPACITY];
    fit fitted = {.kind = kind_of(column)};
    fitted.text = pst_kind_has_bytes(type.kind) ? value.string
                                                : (pst_string){digits, pst_sql_text_write(type, value, rules, digits)};
    if (column->is_partition && fitted.text.length == 0)
        return "a partition's value cannot be empty text, which Hive would turn into NULL";
    const char *sizes = strchr(column->type, '(');
    if (sizes) {
        char *end;
        fitted.precision = strtol(sizes + 1, &end, 10);
        fitted.scale = *end == ',' ? strtol(end + 1, NULL, 10) : 0;
    }
    return fitted.kind->add(&fitted, line);
}

void pst_hive_add_decoding(const pst_hive_column *column, size_t field, pst_buffer *sql)
{
    const column_kind *kind = kind_of(column);
    if (!kind)
        pst_buffer_add_text(sql, "NULL");
    else if (kind->add == add_string)
        pst_buffer_add_format(sql, "CAST(unbase64(c%zu) AS STRING)", field);
    else if (kind->add == add_binary)
        pst_buffer_add_format(sql, "unbase64(c%zu)", field);
    else if (kind->add == add_boolean)
        pst_buffer_add_format(sql, "c%zu = '1'", field);
    else
        pst_buffer_add_format(sql, "CAST(c%zu AS %s)", field, column->type);
}

static bool is_harmless(pst_string text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (!isalnum((unsigned char)text.bytes[i]) && !(text.bytes[i] && strchr(" -_.,:/@", text.bytes[i])))
            return false;
    }
    return true;
}

static void add_literal(pst_type type, pst_value value, const pst_rules *rules, pst_buffer *sql)
{
    char digits[PST_SQL_TEXT_CAPACITY];
    if (value.is_null) {
        pst_buffer_add_text(sql, "NULL");
    } else if (!pst_kind_has_bytes(type.kind)) {
        int length = (int)pst_sql_text_write(type, value, rules, digits);
        pst_buffer_add_format(sql, type.kind == PST_DATE ? "CAST('%.*s' AS TIMESTAMP)" : "(%.*s)", length, digits);
    } else if (type.kind == PST_STRING && is_harmless(value.string)) {
        pst_buffer_add_format(sql, "('%.*s')", (int)value.string.length, value.string.bytes);
    } else {
        pst_buffer_add_text(sql, "CAST(unbase64('");
        add_base64(value.string, sql);
        pst_buffer_add_text(sql, type.kind == PST_STRING ? "') AS STRING)" : "') AS BINARY)");
    }
}

pst_status pst_hive_bind(const pst_statement *statement, const pst_vector *columns, size_t row, pst_arena *arena,
                         const char **sql, pst_error *error)
{
    pst_buffer text = {0};
    size_t count = 0;
    const char *copied = statement->sql;
    const char *at = statement->sql;
    for (pst_sql_token token = pst_sql_next(&at); token.kind != PST_SQL_END; token = pst_sql_next(&at)) {
        if (!pst_sql_is(token, "?") || count++ >= statement->count)
            continue;
        pst_type type = statement->types[count - 1];
        pst_value value = columns ? pst_vector_get(columns[count - 1], type.kind, row) : (pst_value){.is_null = true};
        pst_buffer_add_format(&text, "%.*s ", (int)(token.text.bytes - copied), copied);
        add_literal(type, value, statement->database->spec.rules, &text);
        pst_buffer_add_byte(&text, ' ');
        copied = at;
    }
    pst_buffer_add_text(&text, copied);
    *sql = pst_buffer_finish(&text, arena);
    if (statement->count > 0 && count != statement->count)
        return pst_fail(error, PST_INVALID, "the statement has %zu markers for %zu values", count, statement->count);
    return PST_OK;
}
