/* tokens.h - enough of SQL's spelling to tell words and markers from strings, quoted names and comments. */
#pragma once

#include "base/arena.h"
#include "base/text.h"

typedef enum {
    PST_SQL_END,
    PST_SQL_WORD,   /* a keyword, a plain name or a number's digits */
    PST_SQL_QUOTED, /* a string or a quoted name, with its quotes */
    PST_SQL_SIGN,   /* any other character */
} pst_sql_token_kind;

typedef struct {
    pst_sql_token_kind kind;
    pst_string text;
} pst_sql_token;

/* The token at or after *at, which moves past it. Blanks and comments are skipped. */
pst_sql_token pst_sql_next(const char **at);

/* Whether the token is this word, in any case, or this sign. */
static inline bool pst_sql_is(pst_sql_token token, const char *text)
{
    return token.text.length == strlen(text) && strncasecmp(token.text.bytes, text, token.text.length) == 0;
}

/* The token's text, without the quotes around it. */
const char *pst_sql_unquoted(pst_sql_token token, pst_arena *arena);
/* The SQL from its first opening parenthesis on, or else its end. */
const char *pst_sql_from_parenthesis(const char *sql);

/* Whether nothing but semicolons and comments is left. */
bool pst_sql_is_empty(const char *sql);
/* The SQL without a last semicolon, if it is one query that changes nothing; otherwise empty. */
pst_string pst_sql_plain_query(const char *sql);
