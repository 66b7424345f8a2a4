/* The plain kinds of CHECK constraint as rules: a list of values, bounds, and one date after another. */
#include "connect/database/texts.h"
#include "generate/rules/maker.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
    const pst_made_column *column;
    pst_arena *arena;
    pst_settings values;
    const char *bounds[2];
    const char *earlier; /* a column */
    bool is_checked;
} demands;

static size_t quoted_length(const char *text, char end)
{
    size_t length = 1;
    while (text[length] && (text[length] != end || text[length + 1] == end))
        length += 1 + (text[length] == end);
    return length + (text[length] == end);
}

static size_t token_length(const char *text)
{
    static const char word[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.$";
    if (strchr("'\"`", *text))
        return quoted_length(text, *text);
    size_t length = *text == '-' ? 1 + strspn(text + 1, word) : strspn(text, strchr("<>=!", *text) ? "<>=!" : word);
    return length ? length : 1;
}

/* Without brackets, commas and casts. A literal keeps its opening quote, to tell it from a name. */
static pst_text_list tokens_of(const char *sql, pst_arena *arena)
{
    static const char *const fillers[] = {"(",       ")",         "[",    "]",       ",",     " ",
                                          "\n",      "\t",        "\r",   "CHECK",   "ARRAY", "ANY",
                                          "varying", "precision", "with", "without", "time",  "zone"};
    pst_text_list tokens = {0};
    for (size_t length = 0; *sql; sql += length) {
        bool is_cast = strncmp(sql, "::", 2) == 0 && sql[2];
        length = is_cast ? 2 + token_length(sql + 2) : token_length(sql);
        const char *token = pst_arena_text_of_length(arena, sql, length);
        if (is_cast || pst_is_one_of(token, fillers, PST_COUNT_OF(fillers)))
            continue;
        if (strchr("'\"`", *sql) && length > 1)
            token = pst_replace_all(pst_arena_text_of_length(arena, sql + (*sql != '\''), length - 1 - (*sql != '\'')),
                                    "''", "'", arena);
        *PST_APPEND(arena, tokens) = token;
    }
    for (size_t i = 0; i < 4; i++)
        *PST_APPEND(arena, tokens) = "";
    return tokens;
}

/* NULL for a token that is no literal. */
static const char *literal_of(const char *token)
{
    if (*token == '\'')
        return token + 1;
    return isdigit((unsigned char)token[*token == '-']) ? token : NULL;
}

static void add_bound(demands *self, const char *comparison, const char *literal)
{
    bool is_upper = *comparison == '<';
    const pst_schema_column *shape = self->column->shape;
    bool counts_ones = pst_kind_is_integer(shape->type.kind) ||
                       (shape->type.kind == PST_DECIMAL && shape->type.precision > 0 && shape->type.scale == 0);
    double step = counts_ones ? 1 : shape->type.scale == 1 ? 0.1 : 0.01;
    if (comparison[1] != '=' && pst_kind_is_number(shape->type.kind))
        literal = pst_arena_format(self->arena, "%.*f", counts_ones ? 0 : 2,
                                   strtod(literal, NULL) + (is_upper ? -step : step));
    self->bounds[is_upper] = literal;
}

/* tokens[0] is the column. */
static void read_comparison(demands *self, const char *const *tokens)
{
    static const char *const comparisons[] = {">", ">=", "<", "<="};
    bool is_comparison = pst_is_one_of(tokens[1], comparisons, PST_COUNT_OF(comparisons));
    if (pst_same_name(tokens[1], "IN") || strcmp(tokens[1], "=") == 0) {
        for (tokens += 2; literal_of(*tokens); tokens++)
            pst_settings_put(&self->values, pst_arena_format(self->arena, "values.%zu", self->values.count + 1),
                             literal_of(*tokens), self->arena);
    } else if (pst_same_name(tokens[1], "BETWEEN") && literal_of(tokens[2]) && literal_of(tokens[4])) {
        add_bound(self, ">=", literal_of(tokens[2]));
        add_bound(self, "<=", literal_of(tokens[4]));
    } else if (is_comparison && literal_of(tokens[2])) {
        add_bound(self, tokens[1], literal_of(tokens[2]));
    } else if (is_comparison && *tokens[1] == '>' && pst_made_column_named(self->column->table, tokens[2])) {
        self->earlier = tokens[2];
    }
}

static void read_check(demands *self, const char *definition)
{
    const char *name = self->column->shape->name;
    pst_text_list tokens = tokens_of(definition, self->arena);
    if (!pst_schema_lists(&tokens, name))
        return;
    self->is_checked = true;
    for (size_t i = 0; i + 4 < tokens.count; i++) {
        if (pst_same_name(tokens.items[i], name) && (i == 0 || !strcasestr(tokens.items[i - 1], "length")))
            read_comparison(self, &tokens.items[i]);
        else if (*tokens.items[i + 1] == '<' && tokens.items[i + 1][1] != '>' &&
                 pst_same_name(tokens.items[i + 2], name) &&
                 pst_made_column_named(self->column->table, tokens.items[i]))
            self->earlier = tokens.items[i];
    }
}

/* A bound that is missing lies a little way from the other. */
static const char *bound_of(const demands *self, bool is_upper)
{
    const char *other = self->bounds[!is_upper];
    if (self->bounds[is_upper])
        return self->bounds[is_upper];
    if (!pst_kind_is_number(self->column->shape->type.kind))
        return pst_arena_format(self->arena, "%04ld-01-01", strtol(other, NULL, 10) + (is_upper ? 5 : -5));
    pst_type type = self->column->shape->type;
    double reach = type.kind == PST_DECIMAL && type.precision > 0 && type.precision - type.scale < 3 ? 8 : 99;
    double number = strtod(other, NULL);
    return pst_arena_format(self->arena, "%.0f", is_upper ? number + reach : number > 0 ? 0 : number - reach);
}

pst_settings pst_rule_from_checks(const pst_made_column *column, pst_arena *arena)
{
    demands self = {.column = column, .arena = arena};
    PST_EACH (check, column->table->shape->checks)
        read_check(&self, check->definition);
    pst_settings rule = self.values;
    if (rule.count > 0) {
        pst_settings_put(&rule, "rule", "values", arena);
    } else if (self.earlier && pst_made_type(column).kind == PST_DATE) {
        pst_settings_put(&rule, "rule", "after", arena);
        pst_settings_put(&rule, "column", self.earlier, arena);
    } else if (self.bounds[0] || self.bounds[1]) {
        pst_settings_put(&rule, "rule", "random", arena);
        pst_settings_put(&rule, "min", bound_of(&self, false), arena);
        pst_settings_put(&rule, "max", bound_of(&self, true), arena);
    } else if (self.is_checked && !column->shape->is_not_null && !column->is_in_key &&
               pst_made_type(column).kind != PST_DATE) {
        /* NULL passes a CHECK that is not understood. */
        pst_settings_put(&rule, "rule", "null", arena);
    }
    return rule;
}
