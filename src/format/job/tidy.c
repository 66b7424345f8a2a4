#include "format/job/tidy.h"

#include "base/buffer.h"
#include "base/text.h"

#include <ctype.h>

static void add_tidily(pst_buffer *text, const char *part, size_t length)
{
    for (const char *next = part; next < part + length; next++) {
        while (*next == '\n' && text->length > 0 && strchr(" \r", text->bytes[text->length - 1]))
            text->length--;
        if (*next == '\t')
            pst_buffer_add_text(text, "    ");
        else
            pst_buffer_add_byte(text, *next);
    }
}

const char *pst_tidy_prose(const char *text, pst_arena *arena)
{
    pst_buffer tidy = {0};
    add_tidily(&tidy, text, strlen(text));
    return pst_trimmed(pst_buffer_finish(&tidy, arena), arena);
}

/* Some databases have ways to quote in which the end of a string cannot be found without knowing the database. */
static bool has_unusual_quoting(const char *text)
{
    for (const char *dollar = strchr(text, '$'); dollar; dollar = strchr(dollar + 1, '$')) {
        if (!isalnum((unsigned char)dollar[1]) && dollar[1] != '$' && dollar[1] != '_' && dollar[1] != '\'')
            return true;
    }
    return strstr(text, "\\'") || strcasestr(text, "q'[") || strcasestr(text, "q'{") || strcasestr(text, "q'!");
}

static size_t comment_length(const char *text)
{
    if (strncmp(text, "--", 2) == 0 || strncmp(text, "//", 2) == 0)
        return strcspn(text, "\n");
    const char *end = strncmp(text, "/*", 2) == 0 ? strstr(text + 2, "*/") : NULL;
    return end ? (size_t)(end + 2 - text) : 0;
}

const char *pst_tidy_code(const char *text, pst_arena *arena)
{
    if (has_unusual_quoting(text))
        return pst_trimmed(text, arena);
    pst_buffer tidy = {0};
    for (const char *next = text; *next;) {
        size_t length = comment_length(next) ? comment_length(next) : 1;
        if (*next != '\'' && *next != '"') {
            add_tidily(&tidy, next, length);
        } else if (strchr(next + 1, *next)) {
            length = (size_t)(strchr(next + 1, *next) + 1 - next);
            pst_buffer_add(&tidy, next, length);
        } else {
            pst_buffer_free(&tidy);
            return pst_trimmed(text, arena);
        }
        next += length;
    }
    return pst_trimmed(pst_buffer_finish(&tidy, arena), arena);
}

static bool holds_code(const pst_property *property)
{
    static const char *const parts[] = {"SQL",          "Condition",       "Strategy Expression", "Source Filter",
                                        "Defined Join", "Update Override", "Decision Name"};
    for (size_t i = 0; i < PST_COUNT_OF(parts); i++) {
        if (strcasestr(property->name, parts[i]))
            return property->type == PST_PROPERTY_TEXT || property->type == PST_PROPERTY_EXPRESSION;
    }
    return false;
}

const char *pst_tidy_setting(const pst_property *property, const char *value, pst_arena *arena)
{
    if (!*value && property->type != PST_PROPERTY_TEXT)
        return property->default_value;
    if (holds_code(property))
        return pst_text_is_blank(value) && property->type != PST_PROPERTY_TEXT ? value : pst_tidy_code(value, arena);
    size_t length = strlen(property->default_value);
    bool is_usual_folder = strncmp(property->default_value, "$PM", strlen("$PM")) == 0 &&
                           strncmp(value, property->default_value, length) == 0 &&
                           !value[length + strspn(value + length, "\\/")];
    if (is_usual_folder)
        return property->default_value;
    const char *spelt = value;
    pst_error ignored;
    return pst_property_read(property, arena, &spelt, &ignored) == PST_INVALID ? value : spelt;
}

const char *pst_tidy_expression(const pst_port *port, pst_arena *arena)
{
    bool is_taken = port->flags & (PST_PORT_INPUT | PST_PORT_RANK_INDEX);
    return is_taken && !(port->flags & PST_PORT_LOOKUP) ? "" : pst_tidy_code(port->expression, arena);
}

const char *pst_tidy_default(const pst_port *port, pst_arena *arena)
{
    bool is_usual = pst_same_name(port->default_value, "ERROR('transformation error')");
    return is_usual ? "" : pst_tidy_code(port->default_value, arena);
}

bool pst_is_live_property(const pst_setting *property)
{
    static const char *const idle[] = {"KEYTYPE",     "REFERENCEDDBD", "FIELDPROPERTY", "REF_INSTANCETYPE",
                                       "column_name", "base_rec",      "base_fld"};
    return !pst_is_one_of(property->name, idle, PST_COUNT_OF(idle));
}
