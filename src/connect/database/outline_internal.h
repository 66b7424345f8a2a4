/* outline_internal.h - what the files behind outline.h share. */
#pragma once

#include "connect/database/outline.h"
#include "connect/database/tokens.h"

/* With [a name] and #a_name as one token each, and without a last semicolon. */
typedef PST_LIST(pst_sql_token) pst_sql_tokens;

/* Beyond either end there are empty tokens. */
static inline pst_sql_token pst_token_at(const pst_sql_tokens *tokens, size_t position)
{
    return position < tokens->count ? tokens->items[position] : (pst_sql_token){PST_SQL_END, {"", 0}};
}

/* Each of the words stands between spaces. */
bool pst_token_is_among(pst_sql_token token, const char *words);
void pst_outline_find_names(pst_sql_outline *outline, const pst_sql_tokens *tokens, pst_arena *arena);
