/* Finds the tables and the functions of a statement by the words before them. */
#include "connect/database/outline_internal.h"

static const char clause_words[] = " WHERE GROUP ORDER HAVING UNION INTERSECT EXCEPT MINUS SET SELECT SEL RETURNING"
                                   " LIMIT OFFSET FETCH WINDOW QUALIFY VALUES CONNECT START OUTPUT ";
static const char joining_words[] = " JOIN STRAIGHT_JOIN INNER LEFT RIGHT FULL OUTER CROSS NATURAL ON USING FROM FOR"
                                    " WITH WHEN DEFAULT PARTITION TABLESAMPLE ";
/* What may stand between a verb and its table. */
static const char fillers[] = " ONLY LATERAL TABLE IF NOT EXISTS OR IGNORE REPLACE ABORT LOW_PRIORITY ALL { OJ ";

/* The text inside one pair of parentheses, or outside all. */
typedef struct level {
    struct level *outer;
    bool has_verb; /* so that FROM is not that of EXTRACT or TRIM */
    bool is_in_list;
    pst_name_role list_role;
} level;

typedef struct {
    pst_sql_outline *outline;
    const pst_sql_tokens *tokens;
    pst_arena *arena;
    size_t position;
    level *level;
    bool expects_table;
    pst_name_role role; /* of the table that is expected */
    bool has_row_verb;
} scan;

/* A negative distance wraps round to a position that does not exist. */
static pst_sql_token ahead(const scan *self, ptrdiff_t distance)
{
    return pst_token_at(self->tokens, self->position + (size_t)distance);
}

static bool is_name(pst_sql_token token)
{
    return token.kind == PST_SQL_WORD || (token.kind == PST_SQL_QUOTED && strchr("\"[`", token.text.bytes[0]));
}

/* Stops at the last part. DATABASE..TABLE has an empty owner. */
static pst_outlined_name read_name(scan *self)
{
    pst_sql_token part = ahead(self, 0);
    pst_outlined_name name = {.text = part.text,
                              .last_two = part.text,
                              .catalog = "",
                              .owner = "",
                              .name = pst_sql_unquoted(part, self->arena)};
    while (pst_sql_is(ahead(self, 1), ".")) {
        bool skips_owner = pst_sql_is(ahead(self, 2), ".");
        if (!is_name(ahead(self, 2 + skips_owner)))
            break;
        self->position += 2U + skips_owner;
        name.last_two.bytes = part.text.bytes;
        part = ahead(self, 0);
        name.catalog = skips_owner ? name.name : name.owner;
        name.owner = skips_owner ? "" : name.name;
        name.name = pst_sql_unquoted(part, self->arena);
    }
    name.text.length = (size_t)(part.text.bytes + part.text.length - name.text.bytes);
    name.last_two.length = (size_t)(part.text.bytes + part.text.length - name.last_two.bytes);
    return name;
}

static void take_name(scan *self)
{
    pst_outlined_name name = read_name(self);
    pst_sql_token next = ahead(self, 1);
    bool is_call =
        pst_sql_is(next, "(") && !(self->expects_table && (self->role != PST_NAME_READ || !self->level->is_in_list));
    bool is_table = self->expects_table && !is_call;
    self->expects_table = false;
    if (!is_table && !is_call && !*name.catalog)
        return;
    name.role = is_call ? PST_NAME_CALLED : PST_NAME_COLUMN;
    if (is_table) {
        name.role = self->role == PST_NAME_CREATED && name.name[0] == '#' ? PST_NAME_TEMPORARY : self->role;
        name.is_in_from = self->role == PST_NAME_READ && self->level->is_in_list;
        self->outline->has_database_link |= pst_sql_is(next, "@");
        pst_sql_token alias = pst_sql_is(next, "AS") ? ahead(self, 2) : next;
        if (is_name(alias) && !pst_token_is_among(alias, clause_words) && !pst_token_is_among(alias, joining_words))
            name.alias = pst_sql_unquoted(alias, self->arena);
    }
    *PST_APPEND(self->arena, self->outline->names) = name;
}

static void expect(scan *self, pst_name_role role, bool starts_list)
{
    self->expects_table = true;
    self->role = role;
    self->level->is_in_list = starts_list;
    self->level->list_role = role;
}

static bool take_sign(scan *self, pst_sql_token token)
{
    if (pst_sql_is(token, "(")) {
        bool is_join = self->expects_table && self->role == PST_NAME_READ;
        level *inner = PST_NEW(self->arena, level);
        *inner = (level){.outer = self->level, .has_verb = is_join, .is_in_list = is_join};
        self->level = inner;
        self->expects_table = is_join;
    } else if (pst_sql_is(token, ")") && self->level->outer) {
        self->level = self->level->outer;
        self->expects_table = false;
    } else if (pst_sql_is(token, ",") && self->level->is_in_list) {
        expect(self, self->level->list_role, true);
    } else if (!is_name(token)) {
        self->expects_table = false;
    }
    return !is_name(token);
}

/* The same words are functions, the branches of MERGE and of an upsert, and the actions of a foreign key. */
static bool take_row_verb(scan *self, pst_sql_token token)
{
    bool is_verb = pst_token_is_among(token, " INSERT UPDATE DELETE MERGE ") ||
                   (pst_sql_is(token, "REPLACE") && self->position == 0);
    if (!is_verb || pst_sql_is(ahead(self, 1), "(") || pst_token_is_among(ahead(self, -1), " THEN DO KEY ON FOR "))
        return false;
    self->has_row_verb = true;
    self->level->has_verb = true;
    self->position += pst_sql_is(ahead(self, 1), "FROM");
    expect(self, PST_NAME_CHANGED, pst_token_is_among(token, " UPDATE DELETE "));
    return true;
}

static pst_name_role role_of_created(const scan *self)
{
    for (ptrdiff_t i = -2; i <= 1; i++) {
        if (pst_token_is_among(ahead(self, i), " TEMP TEMPORARY VOLATILE ") && (i < 0 || is_name(ahead(self, 2))) &&
            (i < 0 || !pst_token_is_among(ahead(self, 2), " AS FROM ")))
            return PST_NAME_TEMPORARY;
    }
    return PST_NAME_CREATED;
}

static bool take_definition_word(scan *self, pst_sql_token token)
{
    pst_sql_token verb = pst_token_at(self->tokens, 0);
    bool is_first_object = pst_token_is_among(token, " TABLE VIEW ") && self->outline->names.count == 0;
    if (pst_sql_is(token, "TRUNCATE") && self->position == 0)
        expect(self, PST_NAME_EMPTIED, true);
    else if (is_first_object && pst_sql_is(verb, "CREATE"))
        expect(self, role_of_created(self), false);
    else if (is_first_object && pst_token_is_among(verb, " DROP ALTER "))
        expect(self, pst_sql_is(verb, "DROP") ? PST_NAME_EMPTIED : PST_NAME_CHANGED, pst_sql_is(verb, "DROP"));
    else if (pst_sql_is(token, "TO") && pst_sql_is(ahead(self, -1), "RENAME"))
        expect(self, PST_NAME_CREATED, false);
    else if (pst_token_is_among(token, " TABLE REFERENCES ") || (pst_sql_is(token, "LIKE") && !self->level->has_verb &&
                                                                 pst_sql_is(verb, "CREATE") && is_name(ahead(self, 1))))
        expect(self, PST_NAME_READ, false);
    else
        return false;
    return true;
}

static bool take_query_word(scan *self, pst_sql_token token)
{
    level *here = self->level;
    bool starts_from = (pst_sql_is(token, "FROM") && !pst_sql_is(ahead(self, -1), "DISTINCT")) ||
                       (pst_sql_is(token, "USING") && !pst_sql_is(ahead(self, 1), "("));
    if (starts_from && here->has_verb) {
        expect(self, PST_NAME_READ, true);
    } else if (pst_token_is_among(token, " JOIN STRAIGHT_JOIN ")) {
        /* MySQL's UPDATE may change any table before its SET. */
        expect(self, here->is_in_list ? here->list_role : PST_NAME_READ, true);
    } else if (pst_sql_is(token, "INTO")) {
        pst_name_role role = self->has_row_verb ? PST_NAME_CHANGED : role_of_created(self);
        self->position += role == PST_NAME_TEMPORARY;
        expect(self, role, false);
    } else if (pst_token_is_among(token, clause_words) || (pst_sql_is(token, "WITH") && self->expects_table)) {
        here->has_verb |= pst_token_is_among(token, " SELECT SEL ");
        here->is_in_list = false;
        self->expects_table = false;
    } else {
        return false;
    }
    return true;
}

/* SQL Server and MySQL name the table to change by its alias. */
static void follow_aliases(pst_sql_outline *outline)
{
    PST_EACH (changed, outline->names) {
        PST_EACH (table, outline->names) {
            if (changed->role != PST_NAME_CHANGED || *changed->owner || table->role != PST_NAME_READ || !table->alias ||
                !pst_same_name(table->alias, changed->name) || pst_same_name(table->name, changed->name))
                continue;
            table->role = PST_NAME_CHANGED;
            changed->role = PST_NAME_COLUMN;
        }
    }
}

static void notice_whole_deletion(pst_sql_outline *outline, const pst_sql_tokens *tokens)
{
    pst_outlined_name *table = outline->names.items;
    if (pst_sql_is(pst_token_at(tokens, 0), "DELETE") && outline->names.count == 1 &&
        pst_sql_is_empty(table->text.bytes + table->text.length))
        table->role = PST_NAME_EMPTIED;
}

void pst_outline_find_names(pst_sql_outline *outline, const pst_sql_tokens *tokens, pst_arena *arena)
{
    level top = {0};
    scan self = {.outline = outline, .tokens = tokens, .arena = arena, .level = &top};
    for (; self.position < tokens->count; self.position++) {
        pst_sql_token token = ahead(&self, 0);
        /* An owner may have any name. */
        bool is_owner = is_name(token) && pst_sql_is(ahead(&self, 1), ".");
        if (!is_owner && self.expects_table && pst_token_is_among(token, fillers))
            continue;
        if (is_owner || (!take_sign(&self, token) && !take_row_verb(&self, token) &&
                         !take_definition_word(&self, token) && !take_query_word(&self, token)))
            take_name(&self);
    }
    if (pst_token_is_among(pst_token_at(tokens, 0), " UPDATE DELETE "))
        follow_aliases(outline);
    notice_whole_deletion(outline, tokens);
}
