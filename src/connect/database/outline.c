/* The effect of a statement. What is not known to be of a harmless kind is of an unknown one. */
#include "connect/database/outline_internal.h"

/* Words that act beyond the tables that a statement names, some of them even on a read-only connection. */
static const char far_reaching[] =
    " EXEC EXECUTE OPENQUERY OPENROWSET OPENDATASOURCE OUTFILE DUMPFILE NEXTVAL SETVAL SET_CONFIG DBLINK DBLINK_EXEC"
    " DBLINK_SEND_QUERY LO_EXPORT LO_IMPORT LO_UNLINK PG_NOTIFY PG_TERMINATE_BACKEND PG_CANCEL_BACKEND PG_RELOAD_CONF"
    " PG_SWITCH_WAL PG_STAT_RESET PG_ADVISORY_LOCK PG_TRY_ADVISORY_LOCK PG_LOGICAL_SLOT_GET_CHANGES"
    " PG_CREATE_LOGICAL_REPLICATION_SLOT PG_CREATE_PHYSICAL_REPLICATION_SLOT PG_DROP_REPLICATION_SLOT GET_LOCK ";
static const char row_verbs[] = " INSERT UPDATE DELETE MERGE ";
static const char table_verbs[] = " CREATE DROP ALTER TRUNCATE ";

bool pst_token_is_among(pst_sql_token token, const char *words)
{
    for (const char *word = words + 1; token.text.length > 0 && *word; word = strchr(word, ' ') + 1) {
        if (strncasecmp(word, token.text.bytes, token.text.length) == 0 && word[token.text.length] == ' ')
            return true;
    }
    return false;
}

static pst_sql_tokens split(const char *sql, pst_arena *arena)
{
    pst_sql_tokens tokens = {0};
    for (const char *at = sql; !pst_sql_is_empty(at);) {
        const char *last_end = at;
        pst_sql_token token = pst_sql_next(&at);
        const char *start = token.text.bytes;
        pst_sql_token before = pst_token_at(&tokens, tokens.count - 1);
        bool is_subscript = start == last_end && (before.kind == PST_SQL_WORD || pst_sql_is(before, ")")) &&
                            !pst_token_is_among(before, " FROM JOIN INTO TABLE UPDATE ");
        if (*start == '[' && !is_subscript && strchr(start, ']')) {
            at = strchr(start, ']') + 1;
            token.kind = PST_SQL_QUOTED;
        } else if (*start == '#' && !strchr(" \t\r\n>-", start[strspn(start, "#")])) {
            at = start + strspn(start, "#");
            token.kind = pst_sql_next(&at).kind;
        }
        token.text.length = (size_t)(at - start);
        *PST_APPEND(arena, tokens) = token;
    }
    return tokens;
}

static bool has_any(const pst_sql_tokens *tokens, const char *words)
{
    PST_EACH (token, *tokens) {
        if (pst_token_is_among(*token, words))
            return true;
    }
    return false;
}

static pst_sql_effect effect_of_setting(const pst_sql_tokens *tokens)
{
    if (pst_sql_is(tokens->items[0], "PRAGMA"))
        return pst_token_is_among(pst_token_at(tokens, 1),
                                  " FOREIGN_KEYS BUSY_TIMEOUT CACHE_SIZE TEMP_STORE SYNCHRONOUS ")
                   ? PST_EFFECT_SETS_UP
                   : PST_EFFECT_UNKNOWN;
    bool reaches_out = has_any(tokens, " GLOBAL PERSIST PERSIST_ONLY PASSWORD STATEMENT WRITE AUTOCOMMIT SELECT CREATE"
                                       " DROP TRUNCATE INSERT UPDATE DELETE MERGE COMMIT IMPLICIT_TRANSACTIONS ");
    PST_EACH (token, *tokens)
        reaches_out |= strncasecmp(token->text.bytes, "DEFAULT ROLE", strlen("DEFAULT ROLE")) == 0;
    reaches_out |= strcasestr(tokens->items[0].text.bytes, "read_only") != NULL;
    return reaches_out ? PST_EFFECT_UNKNOWN : PST_EFFECT_SETS_UP;
}

static pst_sql_effect effect_of_definition(const pst_sql_tokens *tokens)
{
    size_t position = 1;
    while (pst_token_is_among(pst_token_at(tokens, position),
                              " OR REPLACE LOCAL GLOBAL TEMP TEMPORARY UNLOGGED VOLATILE MULTISET SET UNIQUE BITMAP"
                              " CLUSTERED NONCLUSTERED "))
        position++;
    pst_sql_token object = pst_token_at(tokens, position);
    if (pst_token_is_among(object, " INDEX STATISTICS "))
        return PST_EFFECT_TENDS;
    if (pst_sql_is(object, "SESSION"))
        return effect_of_setting(tokens);
    bool moves_rows = has_any(tokens, " SWITCH EXCHANGE ATTACH DETACH INHERIT INHERITS SCHEMA ");
    return pst_token_is_among(object, " TABLE VIEW ") && !moves_rows ? PST_EFFECT_DEFINES : PST_EFFECT_UNKNOWN;
}

/* A query turns out to write when its names are found. */
static pst_sql_effect effect_of(const pst_sql_tokens *tokens)
{
    pst_sql_token verb = pst_token_at(tokens, 0);
    pst_sql_token next = pst_token_at(tokens, 1);
    if (verb.kind == PST_SQL_END || pst_token_is_among(verb, " SELECT SEL WITH VALUES TABLE SHOW ( "))
        return PST_EFFECT_READS;
    if (pst_token_is_among(verb, " ANALYZE ANALYSE VACUUM REINDEX OPTIMIZE GRANT REVOKE COMMENT COLLECT GENERATE"
                                 " GROOM RUNSTATS ") ||
        (pst_sql_is(verb, "UPDATE") && pst_sql_is(next, "STATISTICS")))
        return PST_EFFECT_TENDS;
    if (pst_token_is_among(verb, row_verbs) || pst_sql_is(verb, "REPLACE"))
        return PST_EFFECT_CHANGES_ROWS;
    if (pst_sql_is(verb, "TRUNCATE"))
        return has_any(tokens, " CASCADE ") ? PST_EFFECT_UNKNOWN : PST_EFFECT_DEFINES;
    if (pst_token_is_among(verb, table_verbs))
        return effect_of_definition(tokens);
    if (pst_token_is_among(verb, " SET USE DATABASE PRAGMA ATTACH DETACH "))
        return effect_of_setting(tokens);
    bool is_bare = next.kind == PST_SQL_END || pst_token_is_among(next, " TRANSACTION TRAN WORK IMMEDIATE TO ");
    bool is_control = (pst_token_is_among(verb, " BEGIN START COMMIT ROLLBACK END ") && is_bare) ||
                      pst_token_is_among(verb, " SAVEPOINT RELEASE ");
    return is_control && !has_any(tokens, row_verbs) && !has_any(tokens, table_verbs) ? PST_EFFECT_CONTROLS
                                                                                      : PST_EFFECT_UNKNOWN;
}

static const char *objection_at(const pst_sql_tokens *tokens, size_t position, pst_arena *arena)
{
    pst_sql_token token = tokens->items[position];
    pst_sql_token next = pst_token_at(tokens, position + 1);
    if (pst_sql_is(token, ";"))
        return "it holds several statements";
    if (pst_token_is_among(token, far_reaching))
        return pst_arena_format(arena, "it has %.*s, which acts beyond the tables that it names",
                                (int)token.text.length, token.text.bytes);
    if (pst_sql_is(token, "NEXT") && pst_sql_is(next, "VALUE"))
        return "it draws from a sequence of the database";
    if (pst_sql_is(token, "FOR") && pst_token_is_among(next, " UPDATE SHARE "))
        return "it locks rows";
    /* SQL Server needs no semicolon between statements. */
    bool is_in_definition = pst_token_is_among(tokens->items[0], table_verbs);
    if (!is_in_definition && pst_token_is_among(token, table_verbs) && !pst_sql_is(next, "("))
        return "it holds several statements";
    return NULL;
}

pst_sql_outline pst_sql_outline_of(const char *sql, pst_arena *arena)
{
    pst_sql_tokens tokens = split(sql, arena);
    pst_sql_outline outline = {.sql = sql, .effect = effect_of(&tokens)};
    outline.truncates = pst_sql_is(pst_token_at(&tokens, 0), "TRUNCATE");
    if (outline.effect == PST_EFFECT_TENDS)
        return outline;
    if (outline.effect == PST_EFFECT_UNKNOWN)
        outline.objection = "its text does not show all that it changes";
    for (size_t i = 0; i < tokens.count && !outline.objection; i++)
        outline.objection = objection_at(&tokens, i, arena);
    pst_outline_find_names(&outline, &tokens, arena);
    PST_EACH (name, outline.names) {
        if (outline.effect == PST_EFFECT_READS && pst_name_is_table(name) && name->role != PST_NAME_READ)
            outline.effect = PST_EFFECT_CHANGES_ROWS;
    }
    if (outline.objection)
        outline.effect = PST_EFFECT_UNKNOWN;
    return outline;
}

bool pst_routine_may_write(const char *body)
{
    pst_sql_token token = pst_sql_next(&body);
    while (token.kind != PST_SQL_END) {
        pst_sql_token next = pst_sql_next(&body);
        bool is_verb = pst_token_is_among(token, row_verbs) || pst_token_is_among(token, table_verbs) ||
                       pst_token_is_among(token, " CALL REPLACE ");
        if (pst_token_is_among(token, far_reaching) || (is_verb && !pst_sql_is(next, "(")))
            return true;
        token = next;
    }
    return false;
}
