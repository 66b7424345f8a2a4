#include "connect/database/dialect.h"

#include "connect/database/url.h"
#include "value/date_format.h"

#include <assert.h>
#include <ctype.h>

enum {
    LONGEST_PORTABLE_STRING = 4000,
    SQLITE_EXACT_DIGITS = 15,
};

static const char reserved_everywhere[] =
    " ALL ALTER AND ANY AS ASC BETWEEN BY CASE CHECK COLUMN CONSTRAINT CREATE CROSS CURRENT_DATE CURRENT_TIME"
    " CURRENT_TIMESTAMP CURRENT_USER DEFAULT DELETE DESC DISTINCT DROP ELSE END EXCEPT EXISTS FETCH FOR FOREIGN FROM"
    " FULL GRANT GROUP HAVING IN INNER INSERT INTERSECT INTO IS JOIN LEFT LIKE NOT NULL ON OR ORDER OUTER PRIMARY"
    " REFERENCES RIGHT SELECT SET TABLE THEN TO UNION UNIQUE UPDATE VALUES WHEN WHERE WITH ";

static bool shows_sign(const char *name, const char *signs)
{
    while (*signs) {
        size_t length = strcspn(signs, "|");
        for (const char *at = name; *at; at++) {
            if (strncasecmp(at, signs, length) == 0)
                return true;
        }
        signs += length + (signs[length] == '|');
    }
    return false;
}

const pst_dialect *pst_dialect_named(const char *name)
{
    /* Sybase's server calls itself ASE, which is too short to look for inside other names. */
    if (pst_same_name(name, "ASE"))
        return pst_dialect_of(PST_VENDOR_SYBASE);
    pst_vendor vendor = 0;
    while (vendor < PST_VENDOR_OTHER && !shows_sign(name, pst_dialect_of(vendor)->signs))
        vendor++;
    return pst_dialect_of(vendor);
}

const pst_dialect *pst_dialect_guess(const char *url)
{
    pst_scheme scheme = pst_url_scheme(url);
    if (scheme == PST_SCHEME_SQLITE)
        return pst_dialect_of(PST_VENDOR_SQLITE);
    if (scheme == PST_SCHEME_POSTGRESQL)
        return pst_dialect_of(PST_VENDOR_POSTGRESQL);
    if (scheme == PST_SCHEME_HIVE)
        return pst_dialect_of(PST_VENDOR_HIVE);
    const pst_dialect *dialect = pst_dialect_of(PST_VENDOR_OTHER);
    if (scheme != PST_SCHEME_ODBC)
        return dialect;
    pst_arena arena = {0};
    pst_odbc_attributes attributes = pst_url_attributes(url, &arena);
    PST_EACH (attribute, attributes) {
        if (pst_same_name(attribute->key, "Driver"))
            dialect = pst_dialect_named(attribute->value);
    }
    pst_arena_free(&arena);
    return dialect;
}

static bool is_listed(const char *words, pst_string name)
{
    for (const char *word = words + 1; *word; word = strchr(word, ' ') + 1) {
        if (word[0] == toupper((unsigned char)name.bytes[0]) && strncasecmp(word, name.bytes, name.length) == 0 &&
            word[name.length] == ' ')
            return true;
    }
    return false;
}

static bool is_plain(const pst_dialect *dialect, pst_string name)
{
    for (size_t i = 0; i < name.length; i++) {
        unsigned char byte = (unsigned char)name.bytes[i];
        bool may_start = isalpha(byte) || byte >= 0x80 ||
                         (byte == '_' && dialect->fold != toupper && dialect->vendor != PST_VENDOR_HIVE);
        if (!may_start && (i == 0 || !(isdigit(byte) || byte == '_' || strchr(dialect->name_marks, byte))))
            return false;
    }
    return true;
}

/* The length of the quoted name that text starts with, or 0. */
static size_t quoted_length(const char *text)
{
    if (!*text || !strchr("\"[`", *text))
        return 0;
    char closing = *text == '[' ? ']' : *text;
    const char *end = strchr(text + 1, closing);
    while (end && end[1] == closing)
        end = strchr(end + 2, closing);
    return end ? (size_t)(end + 1 - text) : 0;
}

static void add_name(const pst_dialect *dialect, pst_string name, pst_buffer *sql)
{
    bool plain = is_plain(dialect, name);
    bool is_reserved = plain && (is_listed(reserved_everywhere, name) || is_listed(dialect->reserved, name));
    if (quoted_length(name.bytes) == name.length || (plain && !is_reserved)) {
        pst_buffer_add(sql, name.bytes, name.length);
        return;
    }
    /* A reserved word is folded, so that it names the column that it would name if it needed no quotes. */
    pst_buffer_add_byte(sql, dialect->quotes[0]);
    for (size_t i = 0; i < name.length; i++) {
        char byte = name.bytes[i];
        if (byte == dialect->quotes[1])
            pst_buffer_add_byte(sql, byte);
        pst_buffer_add_byte(sql, is_reserved && dialect->fold ? (char)dialect->fold(byte) : byte);
    }
    pst_buffer_add_byte(sql, dialect->quotes[1]);
}

void pst_dialect_add_name(const pst_dialect *dialect, const char *name, pst_buffer *sql)
{
    add_name(dialect, pst_string_of(name), sql);
}

void pst_dialect_add_dotted_name(const pst_dialect *dialect, const char *name, pst_buffer *sql)
{
    for (;;) {
        size_t length = quoted_length(name);
        length += strcspn(name + length, ".");
        add_name(dialect, (pst_string){name, length}, sql);
        if (!name[length])
            return;
        pst_buffer_add_byte(sql, '.');
        name += length + 1;
    }
}

void pst_dialect_add_truncate(const pst_dialect *dialect, const char *table, pst_buffer *sql)
{
    pst_buffer_add_format(sql, "%s%s%s", dialect->truncate[0], table, dialect->truncate[1]);
}

static void add_formatted_date(const char *format_text, pst_date date, pst_buffer *sql)
{
    pst_arena arena = {0};
    pst_error error;
    const pst_date_format *format;
    pst_status status = pst_date_format_compile(pst_string_of(format_text), PST_DATE_WRITE, 0, &arena, &format, &error);
    assert(status == PST_OK);
    char *text = pst_buffer_reserve(sql, pst_date_format_capacity(format));
    sql->length += pst_date_write(format, date, text);
    pst_arena_free(&arena);
}

void pst_dialect_add_session_start(const pst_dialect *dialect, pst_date start, pst_buffer *sql)
{
    add_formatted_date(dialect->session_start_format, start, sql);
}

void pst_dialect_add_date(const pst_dialect *dialect, pst_date date, pst_buffer *sql)
{
    pst_buffer_add_text(sql, dialect->date_literal[0]);
    add_formatted_date("YYYY-MM-DD HH24:MI:SS", date, sql);
    pst_buffer_add_text(sql, dialect->date_literal[1]);
}

void pst_dialect_add_type(const pst_dialect *dialect, pst_type type, pst_buffer *sql)
{
    if (dialect->vendor == PST_VENDOR_SQLITE && type.kind == PST_DECIMAL && type.precision > SQLITE_EXACT_DIGITS) {
        pst_buffer_add_text(sql, "TEXT");
        return;
    }
    const char *name = dialect->type_names[type.kind];
    pst_buffer_add_text(sql, name);
    if (name[strlen(name) - 1] != '(')
        return;
    if (type.kind == PST_DECIMAL)
        pst_buffer_add_format(sql, "%d,%d)", type.precision, type.scale);
    else
        pst_buffer_add_format(sql, "%d)", type.precision == PST_UNLIMITED ? LONGEST_PORTABLE_STRING : type.precision);
}

static bool is_in_ranges(const int *ranges, int code)
{
    for (; ranges && *ranges; ranges += 2) {
        if (code >= ranges[0] && code <= ranges[1])
            return true;
    }
    return false;
}

static bool starts_with_any(const char *sqlstate, const char *const *starts)
{
    while (*starts && strncmp(sqlstate, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts != NULL;
}

pst_database_fault pst_dialect_fault(const pst_dialect *dialect, const char *sqlstate, int native_code)
{
    static const char *const deadlock_states[] = {"40001", "40P01", NULL};
    /* Bad data, a constraint, a trigger, a view's check option, a routine's own exception, a key too large to index. */
    static const char *const row_states[] = {"22", "23", "09", "27", "44", "45", "P0", "54000", NULL};
    /* A lack of resources, a fault of the system, damaged data, ODBC's faults of memory, and a failure for which
     * the driver has only the state of success. */
    static const char *const system_states[] = {"53", "58", "XX001", "XX002", "HY001", "HY013", "00000", NULL};
    if (starts_with_any(sqlstate, system_states))
        return PST_FAULT_SYSTEM;
    if (starts_with_any(sqlstate, deadlock_states) || is_in_ranges(dialect->deadlock_codes, native_code))
        return PST_FAULT_DEADLOCK;
    if (starts_with_any(sqlstate, row_states) || is_in_ranges(dialect->row_codes, native_code))
        return PST_FAULT_ROW;
    return PST_FAULT_FATAL;
}
