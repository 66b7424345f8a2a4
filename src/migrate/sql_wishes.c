/* The conditions of SQL, as far as neighbouring tokens show them: COLUMN = 'A', COLUMN IN (1, 2), A.X = B.Y. */
#include "base/buffer.h"
#include "connect/database/tokens.h"
#include "migrate/wishes.h"

#include <ctype.h>

pst_text_list pst_sql_of_node(const pst_node *node, pst_arena *arena)
{
    static const char *const settings[] = {
        "Sql Query", "User Defined Join", "Source Filter", "Lookup Sql Override", "Lookup Source Filter", "Pre SQL",
        "Post SQL",  "Update Override",   "SQL_Query"};
    const pst_connector *connector = node->endpoint.connector;
    unsigned owners = (node->type ? node->type->owners : 0) | (connector ? connector->owners : 0);
    owners |= node->instance->kind == PST_INSTANCE_TARGET ? PST_OF_TARGET : 0;
    pst_text_list texts = {0};
    for (size_t i = 0; i < PST_COUNT_OF(settings) && node->properties && !node->is_exchange; i++) {
        if (pst_property_find(settings[i], owners))
            *PST_APPEND(arena, texts) = pst_property_text(node->properties, settings[i]);
    }
    return texts;
}

static pst_sql_token peek(const char *at)
{
    return pst_sql_next(&at);
}

static bool take(const char **at, const char *text)
{
    return pst_sql_is(peek(*at), text) && pst_sql_next(at).kind != PST_SQL_END;
}

static bool is_literal(pst_sql_token token)
{
    return token.kind != PST_SQL_END && (token.text.bytes[0] == '\'' || isdigit((unsigned char)token.text.bytes[0]));
}

static bool is_name(pst_sql_token token)
{
    return (token.kind == PST_SQL_WORD || token.kind == PST_SQL_QUOTED) && !is_literal(token);
}

static void wish_literals(const char *column, const char *at, bool is_list, pst_generator *generator)
{
    while (is_literal(peek(at))) {
        const char *text = pst_sql_unquoted(pst_sql_next(&at), generator->arena);
        pst_wish_for(generator, column, (pst_wish){.text = pst_replace_all(text, "%", "", generator->arena)});
        if (!is_list || !take(&at, ","))
            return;
    }
}

/* Another column, or a function that converts a literal. */
static void wish_operand(const char *column, const char *at, pst_generator *generator)
{
    pst_sql_token other = pst_sql_next(&at);
    while (take(&at, "."))
        other = pst_sql_next(&at);
    if (!take(&at, "("))
        pst_wish_alike(generator, column, pst_sql_unquoted(other, generator->arena));
    else if (!pst_sql_is(other, "TO_DATE"))
        wish_literals(column, at, false, generator);
}

/* at is just after the column's name. */
static void read_condition(const char *column, const char *at, pst_generator *generator)
{
    while (take(&at, ")"))
        continue;
    if (take(&at, "=") || take(&at, "LIKE") || take(&at, "BETWEEN")) {
        wish_literals(column, at, false, generator);
        if (is_name(peek(at)))
            wish_operand(column, at, generator);
    } else if (take(&at, "IN")) {
        if (take(&at, "("))
            wish_literals(column, at, true, generator);
    } else if (take(&at, "IS") && take(&at, "NULL")) {
        pst_wish_for(generator, column, (pst_wish){.kind = PST_WISH_NULL, .text = ""});
    }
}

void pst_gather_sql_wishes(const char *sql, pst_generator *generator)
{
    pst_sql_token before = {.kind = PST_SQL_END};
    for (pst_sql_token token = pst_sql_next(&sql); token.kind != PST_SQL_END; token = pst_sql_next(&sql)) {
        const char *at = sql;
        const char *name = is_name(token) ? pst_sql_unquoted(token, generator->arena) : NULL;
        if (name && pst_sql_is(before, "TO_DATE") && take(&at, ",") && is_literal(peek(at)))
            pst_wish_for(generator, name,
                         (pst_wish){.kind = PST_WISH_DATE, .text = pst_sql_unquoted(peek(at), generator->arena)});
        else if (name)
            read_condition(name, sql, generator);
        before = pst_sql_is(token, "(") ? before : token;
    }
}
