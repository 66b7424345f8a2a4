/* Precedence climbing. A run of ||, AND or OR becomes one node, so its length does not count as nesting. */
#include "base/spelling.h"
#include "expr/lexer.h"
#include "expr/syntax.h"

#include <ctype.h>

enum {
    MOST_LEVELS = 2000,   /* every walk of the tree recurses, and must fit in a thread's stack */
    MOST_NODES = 1000000, /* functions that each call the next twice would otherwise never end */
    LOOSEST = 1,
    TIGHTEST = 8,
};

typedef struct {
    const char *text;
    int strength;
    bool takes_many;
} infix_operator;

static const infix_operator infix_operators[] = {
    {"OR", 1, true}, {"AND", 2, true}, {"=", 3, false}, {"<>", 3, false}, {"!=", 3, false}, {"^=", 3, false},
    {"<", 4, false}, {"<=", 4, false}, {">", 4, false}, {">=", 4, false}, {"||", 5, true},  {"+", 6, false},
    {"-", 6, false}, {"*", 7, false},  {"/", 7, false}, {"%", 7, false},
};

typedef struct parser parser;
struct parser {
    const char *source;
    const pst_token *next;
    size_t level;
    size_t *node_count; /* of the whole expression, with the arguments that its functions drop */
    const pst_expr_host *host;
    pst_arena *arena;
    pst_error *error;

    /* Set in the body of a user-defined function. */
    const pst_user_function *function;
    const pst_syntax *call;
    const parser *caller;
};

#define fail_at(parser, place, ...)                                                                                    \
    (pst_error_set((parser)->error, __VA_ARGS__), pst_point_at((parser)->source, (place), (parser)->error), PST_INVALID)

static pst_status parse_expression(parser *self, int least_strength, pst_syntax **syntax);
static pst_status parse_text(parser *self, const char *text, pst_syntax **syntax);

static bool token_is(const pst_token *token, const char *text)
{
    return token->text.length == strlen(text) && strncasecmp(token->text.bytes, text, token->text.length) == 0;
}

static bool take(parser *self, const char *text)
{
    bool matches = token_is(self->next, text);
    self->next += matches;
    return matches;
}

static void say_expected(parser *self, const char *wanted)
{
    const pst_token *found = self->next;
    if (found->kind == PST_TOKEN_END)
        pst_error_set(self->error, "expected %s, but the expression ends", wanted);
    else if (found->kind == PST_TOKEN_STRING && found[-1].kind == PST_TOKEN_STRING &&
             found[-1].text.bytes + found[-1].text.length == found->text.bytes)
        pst_error_set(self->error, "a quote cannot be doubled inside a string; write CHR(39)");
    else
        pst_error_set(self->error, "expected %s", wanted);
    pst_point_at(self->source, found->text.bytes, self->error);
}

static pst_status fail_expecting(parser *self, const char *wanted)
{
    say_expected(self, wanted);
    return PST_INVALID;
}

static pst_status fail_too_deep(parser *self, const char *place)
{
    (void)fail_at(self, place, "operators and calls nest more than %d deep; move a part to a variable port",
                  MOST_LEVELS);
    return PST_UNSUPPORTED;
}

static pst_status fail_too_large(parser *self, const char *place)
{
    return fail_at(self, place, "with its user-defined functions written out, this has more than %d parts", MOST_NODES);
}

/* Takes the next token as a node. */
static pst_syntax *take_node(parser *self, pst_syntax_kind kind)
{
    pst_string text = self->next++->text;
    ++*self->node_count;
    pst_syntax *node = PST_NEW(self->arena, pst_syntax);
    *node = (pst_syntax){.kind = kind, .source = self->source, .place = text.bytes};
    node->text = pst_arena_text_of_length(self->arena, text.bytes, text.length);
    return node;
}

static pst_status add_argument(parser *self, pst_syntax *call, const pst_syntax *argument)
{
    *PST_APPEND(self->arena, call->arguments) = argument;
    if (call->depth <= argument->depth)
        call->depth = argument->depth + 1;
    call->size += argument->size + 1;
    if (call->size > MOST_NODES)
        return fail_too_large(self, call->place);
    return call->depth > MOST_LEVELS ? fail_too_deep(self, call->place) : PST_OK;
}

static pst_status parse_argument(parser *self, int least_strength, pst_syntax *call)
{
    pst_syntax *argument;
    PST_TRY(parse_expression(self, least_strength, &argument));
    return add_argument(self, call, argument);
}

/* The opening parenthesis has been taken. */
static pst_status parse_arguments(parser *self, pst_syntax *call)
{
    if (take(self, ")"))
        return PST_OK;
    do {
        PST_TRY(parse_argument(self, LOOSEST, call));
    } while (take(self, ","));
    return take(self, ")") ? PST_OK : fail_expecting(self, "an operator, ',' or ')'");
}

static const char *suggest_function(const parser *self, const char *name)
{
    pst_text_list known = {0};
    for (const pst_function_table *table = self->host->functions; table; table = table->base) {
        for (const pst_function *const *family = table->families; *family; family++) {
            for (const pst_function *function = *family; function->name; function++) {
                if (function->signature)
                    *PST_APPEND(self->arena, known) = function->name;
            }
        }
    }
    return pst_suggestion(name, &known, self->arena);
}

static pst_status parse_call(parser *self, pst_syntax *call)
{
    call->kind = PST_SYNTAX_CALL;
    call->function = pst_find_function(self->host->functions, call->text);
    if (!call->function || !call->function->signature)
        return fail_at(self, call->place, "there is no function named %s%s", call->text,
                       suggest_function(self, call->text));
    if (!pst_same_name(call->text, "COUNT"))
        return parse_arguments(self, call);
    if (!take(self, "*"))
        return token_is(self->next, ")") ? fail_expecting(self, "a value or *") : parse_arguments(self, call);
    call->function = pst_find_function(self->host->functions, "COUNT(*)");
    if (take(self, ","))
        PST_TRY(parse_argument(self, LOOSEST, call));
    return take(self, ")") ? PST_OK : fail_expecting(self, "')'");
}

static pst_status parse_name(parser *self, pst_syntax *node)
{
    if (take(self, "("))
        return parse_call(self, node);
    for (size_t i = 0; self->function && i < self->function->arguments.count; i++) {
        if (pst_same_name(self->function->arguments.items[i], node->text)) {
            *node = *self->call->arguments.items[i];
            return PST_OK;
        }
    }
    const pst_function *word = pst_find_function(self->host->functions, node->text);
    if (word && !word->signature) {
        node->kind = PST_SYNTAX_CALL;
        node->function = word;
        return PST_OK;
    }
    node->parameter = pst_find_parameter(self->host, pst_string_of(node->text), self->arena);
    if (node->parameter)
        node->kind = PST_SYNTAX_PARAMETER;
    else if (strncmp(node->text, "$$", 2) == 0 || strncasecmp(node->text, "$PM", 3) == 0)
        return fail_at(self, node->place, "there is no parameter or variable named %s", node->text);
    else if (self->function)
        return fail_at(self, node->place, "there is no argument named %s", node->text);
    return PST_OK;
}

static pst_status take_name(parser *self, char **name)
{
    if (self->next->kind != PST_TOKEN_NAME)
        return fail_expecting(self, "a name, as in :LKP.name(...)");
    pst_string text = self->next++->text;
    *name = pst_arena_text_of_length(self->arena, text.bytes, text.length);
    return PST_OK;
}

static pst_status find_user_function(parser *self, const pst_syntax *call, const pst_user_function **function)
{
    const pst_expr_host *host = self->host;
    if (!host->find_user_function)
        return fail_at(self, call->place, "there is no :UDF.%s to call here", call->text);
    PST_TRY(host->find_user_function(host->self, self->function, call->text, function, self->error));
    if ((*function)->is_private && !self->function)
        return fail_at(self, call->place, ":UDF.%s is private, so only other functions can call it", call->text);
    if ((*function)->arguments.count != call->arguments.count)
        return fail_at(self, call->place, ":UDF.%s takes %zu arguments, but is given %zu", call->text,
                       (*function)->arguments.count, call->arguments.count);
    for (const parser *outer = self; outer; outer = outer->caller) {
        if (outer->function == *function)
            return fail_at(self, call->place, ":UDF.%s leads back to itself", call->text);
    }
    return PST_OK;
}

static pst_status expand_user_function(parser *self, pst_syntax *call)
{
    if (*self->node_count > MOST_NODES)
        return fail_too_large(self, call->place);
    parser inner = *self;
    inner.call = call;
    inner.caller = self;
    PST_TRY(find_user_function(self, call, &inner.function));
    pst_syntax *body = call;
    pst_status status = parse_text(&inner, inner.function->body, &body);
    /* The names of a long chain of functions must not push the cause out of the message. */
    if (status != PST_OK && strlen(self->error->message) > PST_ERROR_CAPACITY / 2)
        return status;
    PST_TRY(pst_in_context(status, self->error, ":UDF.%s", call->text));
    *call = *body;
    return PST_OK;
}

static pst_status parse_reference(parser *self, pst_syntax *node)
{
    char *name;
    PST_TRY(take_name(self, &name));
    for (char *letter = name; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    node->qualifier = name;
    if (!take(self, "."))
        return fail_expecting(self, "'.', as in :LKP.name(...)");
    PST_TRY(take_name(self, &name));
    node->text = name;
    while (take(self, ".")) {
        PST_TRY(take_name(self, &name));
        node->text = pst_arena_format(self->arena, "%s.%s", node->text, name);
    }
    if (take(self, "("))
        PST_TRY(parse_arguments(self, node));
    return pst_same_name(node->qualifier, "UDF") ? expand_user_function(self, node) : PST_OK;
}

static const infix_operator *find_infix(const pst_token *token)
{
    for (size_t i = 0; i < PST_COUNT_OF(infix_operators); i++) {
        if (token_is(token, infix_operators[i].text))
            return &infix_operators[i];
    }
    return NULL;
}

static const char *prefix_function(const pst_token *token)
{
    if (token_is(token, "NOT"))
        return "NOT";
    if (token_is(token, "-"))
        return "unary -";
    return token_is(token, "+") ? "unary +" : NULL;
}

static pst_status parse_operand(parser *self, pst_syntax **syntax)
{
    const pst_token *token = self->next;
    if (prefix_function(token)) {
        *syntax = take_node(self, PST_SYNTAX_CALL);
        (*syntax)->function = pst_find_function(self->host->functions, prefix_function(token));
        return parse_argument(self, TIGHTEST, *syntax);
    }
    if (take(self, "(")) {
        PST_TRY(parse_expression(self, LOOSEST, syntax));
        return take(self, ")") ? PST_OK : fail_expecting(self, "an operator or ')'");
    }
    if (token_is(token, ":")) {
        *syntax = take_node(self, PST_SYNTAX_REFERENCE);
        return parse_reference(self, *syntax);
    }
    if (token->kind == PST_TOKEN_NAME && !find_infix(token)) {
        *syntax = take_node(self, PST_SYNTAX_PORT);
        return parse_name(self, *syntax);
    }
    if (token->kind == PST_TOKEN_NUMBER) {
        *syntax = take_node(self, PST_SYNTAX_NUMBER);
        return PST_OK;
    }
    if (token->kind != PST_TOKEN_STRING)
        return fail_expecting(self, "a value");
    *syntax = take_node(self, PST_SYNTAX_STRING);
    pst_string content = {token->text.bytes + 1, token->text.length - 2};
    (*syntax)->text = pst_paste_into_literal(content, self->host, self->arena);
    return PST_OK;
}

static pst_status parse_infix(parser *self, const infix_operator *infix, pst_syntax **left)
{
    pst_syntax *call = take_node(self, PST_SYNTAX_CALL);
    call->function = pst_find_function(self->host->functions, infix->text);
    PST_TRY(add_argument(self, call, *left));
    *left = call;
    do
        PST_TRY(parse_argument(self, infix->strength + 1, call));
    while (infix->takes_many && take(self, infix->text));
    return PST_OK;
}

static pst_status parse_expression(parser *self, int least_strength, pst_syntax **syntax)
{
    if (self->level++ > MOST_LEVELS)
        return fail_too_deep(self, self->next->text.bytes);
    PST_TRY(parse_operand(self, syntax));
    for (const infix_operator *infix; (infix = find_infix(self->next)) && infix->strength >= least_strength;)
        PST_TRY(parse_infix(self, infix, syntax));
    self->level--;
    return PST_OK;
}

static pst_status parse_text(parser *self, const char *text, pst_syntax **syntax)
{
    self->source = pst_arena_text(self->arena, text);
    PST_TRY(pst_paste_expressions(&self->source, self->host, self->arena, self->error));
    PST_TRY(pst_tokenize(self->source, self->arena, &self->next, self->error));
    PST_TRY(parse_expression(self, LOOSEST, syntax));
    return self->next->kind == PST_TOKEN_END ? PST_OK
                                             : fail_expecting(self, "an operator or the end of the expression");
}

pst_status pst_expr_parse(const char *text, const pst_expr_host *host, pst_arena *arena, const pst_syntax **syntax,
                          pst_error *error)
{
    pst_syntax *root;
    PST_TRY(
        parse_text(&(parser){.node_count = &(size_t){0}, .host = host, .arena = arena, .error = error}, text, &root));
    *syntax = root;
    return PST_OK;
}
