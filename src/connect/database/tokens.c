#include "connect/database/tokens.h"

#include "base/buffer.h"
#include "connect/database/database.h"

#include <ctype.h>

static const char *past(const char *text, const char *closing, size_t length)
{
    const char *end = memmem(text, strlen(text), closing, length);
    return end ? end + length : text + strlen(text);
}

static const char *skip_blanks(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n\f");
        if (at[0] == '-' && at[1] == '-')
            at += strcspn(at, "\r\n");
        else if (at[0] == '/' && at[1] == '*')
            at = past(at + 2, "*/", 2);
        else
            return at;
    }
}

static bool is_in_word(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (byte & 0x80);
}

static const char *past_quotes(const char *at, bool has_backslashes)
{
    char quote = *at++;
    while (*at && (*at != quote || at[1] == quote))
        at += 1 + (*at == quote || (has_backslashes && *at == '\\' && at[1]));
    return at + (*at != '\0');
}

/* The length of the $tag$ that opens one of PostgreSQL's strings, or 0. */
static size_t dollar_tag_length(const char *at)
{
    if (at[0] != '$' || isdigit((unsigned char)at[1]))
        return 0;
    size_t length = 1;
    while (is_in_word(at[length]))
        length++;
    return at[length] == '$' ? length + 1 : 0;
}

pst_sql_token pst_sql_next(const char **at)
{
    const char *start = skip_blanks(*at);
    const char *end = start;
    size_t tag_length = dollar_tag_length(start);
    pst_sql_token_kind kind = PST_SQL_QUOTED;
    if (!*start) {
        kind = PST_SQL_END;
    } else if (strchr("'\"`", *start)) {
        end = past_quotes(start, false);
    } else if (toupper((unsigned char)start[0]) == 'E' && start[1] == '\'') {
        end = past_quotes(start + 1, true);
    } else if (tag_length > 0) {
        end = past(start + tag_length, start, tag_length);
    } else if (is_in_word(*start)) {
        kind = PST_SQL_WORD;
        while (is_in_word(*end) || *end == '$')
            end++;
    } else {
        kind = PST_SQL_SIGN;
        end++;
    }
    *at = end;
    return (pst_sql_token){kind, {start, (size_t)(end - start)}};
}

bool pst_sql_is_empty(const char *sql)
{
    pst_sql_token token = pst_sql_next(&sql);
    while (pst_sql_is(token, ";"))
        token = pst_sql_next(&sql);
    return token.kind == PST_SQL_END;
}

pst_string pst_sql_plain_query(const char *sql)
{
    const pst_string none = {sql, 0};
    const char *at = sql;
    pst_sql_token token = pst_sql_next(&at);
    if (!pst_sql_is(token, "SELECT") && !pst_sql_is(token, "WITH") && !pst_sql_is(token, "("))
        return none;
    for (; token.kind != PST_SQL_END && !pst_sql_is(token, ";"); token = pst_sql_next(&at)) {
        if (pst_sql_is(token, "INTO") || pst_sql_is(token, "UPDATE") || pst_sql_is(token, "DELETE"))
            return none;
    }
    return pst_sql_is_empty(at) ? (pst_string){sql, (size_t)(token.text.bytes - sql)} : none;
}

static void end_statement(pst_buffer *statement, pst_arena *arena, pst_text_list *statements)
{
    while (statement->length > 0 && isspace((unsigned char)statement->bytes[statement->length - 1]))
        statement->length--;
    const char *text = pst_buffer_finish(statement, arena);
    if (!pst_sql_is_empty(text))
        *PST_APPEND(arena, *statements) = text + strspn(text, " \t\r\n");
}

/* PowerCenter's splitter knows block comments and \; but not quotes. */
pst_text_list pst_split_sql(const char *script, pst_arena *arena)
{
    pst_text_list statements = {0};
    pst_buffer statement = {0};
    for (const char *at = script; *at;) {
        if (*at == ';') {
            end_statement(&statement, arena, &statements);
            at++;
            continue;
        }
        at += at[0] == '\\' && at[1] == ';';
        const char *end = at[0] == '/' && at[1] == '*' ? past(at + 2, "*/", 2) : at + 1;
        pst_buffer_add(&statement, at, (size_t)(end - at));
        at = end;
    }
    end_statement(&statement, arena, &statements);
    return statements;
}

const char *pst_sql_unquoted(pst_sql_token token, pst_arena *arena)
{
    size_t quote = token.kind == PST_SQL_QUOTED && token.text.length > 1;
    return pst_arena_text_of_length(arena, token.text.bytes + quote, token.text.length - 2 * quote);
}

const char *pst_sql_from_parenthesis(const char *sql)
{
    pst_sql_token token = pst_sql_next(&sql);
    while (token.kind != PST_SQL_END && !pst_sql_is(token, "("))
        token = pst_sql_next(&sql);
    return token.text.bytes;
}
