#include "format/yaml_tree.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/spelling.h"

#include <ctype.h>
#include <stdlib.h>
#include <yaml.h>

enum {
    MOST_MEGABYTES = 256,
    MOST_REPEATED_NODES = 1000000, /* these three bound what aliases can blow a small file up to */
    MOST_REPEATED_MEGABYTES = 64,
    MOST_DEPTH = 64,
    MOST_ANCHORS = 10000, /* libyaml compares each with all before it */
    MOST_KEYS_UNINDEXED = 16,
};

typedef struct {
    yaml_document_t document;
    pst_arena *arena;
    size_t node_count;
    size_t most_text_bytes;
    size_t text_bytes;
} conversion;

typedef struct {
    const yaml_parser_t *parser;
    const char *start;
    pst_string rest;
    bool has_too_many_anchors;
} feed;

pst_status pst_yaml_fail(const pst_yaml *node, pst_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return pst_in_context(PST_INVALID, error, "%s, line %zu", node->path, node->line);
}

static const char *scalar_text(conversion *self, const yaml_node_t *node)
{
    self->text_bytes += node->data.scalar.length;
    return pst_arena_text_of_length(self->arena, (const char *)node->data.scalar.value, node->data.scalar.length);
}

static pst_status convert(conversion *self, const yaml_node_t *from, size_t depth, pst_yaml *node, pst_error *error);

static bool ends_with_loose_bracket(const char *text)
{
    return strchr(text, ')') && !strchr(text, '(');
}

static pst_status convert_entry(conversion *self, const yaml_node_pair_t *pair, size_t depth, pst_yaml *mapping,
                                pst_error *error)
{
    const yaml_node_t *key = yaml_document_get_node(&self->document, pair->key);
    pst_yaml entry = {.path = mapping->path, .line = key->start_mark.line + 1};
    if (key->type != YAML_SCALAR_NODE)
        return pst_yaml_fail(&entry, error, "a key must be a name");
    entry.key = scalar_text(self, key);
    const pst_yaml *earlier = pst_yaml_find(mapping, entry.key);
    if (earlier)
        return pst_yaml_fail(&entry, error, "'%s' is on line %zu already", entry.key, earlier->line);
    PST_TRY(convert(self, yaml_document_get_node(&self->document, pair->value), depth + 1, &entry, error));
    if (entry.kind == PST_YAML_EMPTY && mapping->children.count > 0 && ends_with_loose_bracket(entry.key))
        return pst_yaml_fail(&entry, error,
                             "a comma ends a value between { and }, so put one such as decimal(10,2) in quotes");
    *PST_APPEND(self->arena, mapping->children) = entry;
    return PST_OK;
}

static pst_status convert_item(conversion *self, yaml_node_item_t index, size_t depth, pst_yaml *sequence,
                               pst_error *error)
{
    const yaml_node_t *from = yaml_document_get_node(&self->document, index);
    pst_yaml *item = PST_APPEND(self->arena, sequence->children);
    *item = (pst_yaml){.path = sequence->path, .line = from->start_mark.line + 1};
    return convert(self, from, depth + 1, item, error);
}

static pst_status convert_mapping(conversion *self, const yaml_node_t *from, size_t depth, pst_yaml *node,
                                  pst_error *error)
{
    const yaml_node_pair_t *pair = from->data.mapping.pairs.start;
    const yaml_node_pair_t *end = from->data.mapping.pairs.top;
    pst_name_index *keys = end - pair > MOST_KEYS_UNINDEXED ? PST_NEW(self->arena, pst_name_index) : NULL;
    node->kind = PST_YAML_MAPPING;
    node->keys = keys;
    for (; pair < end; pair++) {
        PST_TRY(convert_entry(self, pair, depth, node, error));
        if (keys)
            pst_name_index_add(keys, node->children.items[node->children.count - 1].key, self->arena);
    }
    return PST_OK;
}

static pst_status fail_too_deep(const pst_yaml *node, pst_error *error)
{
    return pst_yaml_fail(node, error, "lists and mappings are nested past the limit of %d levels", MOST_DEPTH);
}

static pst_status convert(conversion *self, const yaml_node_t *from, size_t depth, pst_yaml *node, pst_error *error)
{
    if (depth > MOST_DEPTH)
        return fail_too_deep(node, error);
    if (++self->node_count > MOST_REPEATED_NODES + (size_t)(self->document.nodes.top - self->document.nodes.start) ||
        self->text_bytes > self->most_text_bytes)
        return pst_yaml_fail(node, error, "aliases repeat more than the limit of %d values or %d MB of text",
                             MOST_REPEATED_NODES, MOST_REPEATED_MEGABYTES);
    if (from->type == YAML_MAPPING_NODE) {
        PST_TRY(convert_mapping(self, from, depth, node, error));
    } else if (from->type == YAML_SEQUENCE_NODE) {
        node->kind = PST_YAML_SEQUENCE;
        const yaml_node_item_t *end = from->data.sequence.items.top;
        for (const yaml_node_item_t *item = from->data.sequence.items.start; item < end; item++)
            PST_TRY(convert_item(self, *item, depth, node, error));
    } else if (from->data.scalar.length > 0 || from->data.scalar.style != YAML_PLAIN_SCALAR_STYLE) {
        node->kind = PST_YAML_TEXT;
        node->text = scalar_text(self, from);
    }
    return PST_OK;
}

/* A fault in the encoding has only an offset. */
static size_t problem_line(const yaml_parser_t *parser)
{
    size_t line = parser->problem_mark.line + 1;
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
        line += ((const feed *)parser->read_handler_data)->start[i] == '\n';
    return line;
}

static const char *advice_for(const yaml_parser_t *parser)
{
    const char *problem = parser->problem ? parser->problem : "";
    if (parser->error == YAML_READER_ERROR)
        return "; save the file as UTF-8";
    if (parser->context && strstr(parser->context, "alias"))
        return "; a name that starts with * needs quotes";
    if (strstr(problem, "cannot start any token") || strstr(problem, "tab"))
        return "; indent with blanks, not tabs, and put a value that starts with a sign in quotes";
    if (strstr(problem, "mapping values") || strstr(problem, "expected key"))
        return "; check the indentation, and put a value in double quotes if it starts with ' or holds ': '";
    return "";
}

static bool is_too_deep(const yaml_parser_t *parser)
{
    return parser->flow_level > MOST_DEPTH || parser->indents.top - parser->indents.start > MOST_DEPTH + 1;
}

/* For each token libyaml looks at every open bracket, so a file of brackets is cut off before its end. */
static int give_bytes(void *self, unsigned char *bytes, size_t room, size_t *length)
{
    const size_t most_at_once = 1024;
    feed *input = self;
    room = room < most_at_once ? room : most_at_once;
    *length = input->rest.length < room ? input->rest.length : room;
    memcpy(bytes, input->rest.bytes, *length);
    input->rest = (pst_string){input->rest.bytes + *length, input->rest.length - *length};
    input->has_too_many_anchors = input->parser->aliases.top - input->parser->aliases.start > MOST_ANCHORS;
    return !is_too_deep(input->parser) && !input->has_too_many_anchors;
}

static pst_status read_document(yaml_parser_t *parser, pst_arena *arena, pst_yaml *top, pst_error *error)
{
    const feed *input = parser->read_handler_data;
    size_t size = (size_t)(input->rest.bytes - input->start) + input->rest.length;
    conversion self = {.arena = arena, .most_text_bytes = size + ((size_t)MOST_REPEATED_MEGABYTES << 20)};
    if (!yaml_parser_load(parser, &self.document)) {
        top->line = parser->mark.line + 1;
        if (is_too_deep(parser))
            return fail_too_deep(top, error);
        if (input->has_too_many_anchors)
            return pst_yaml_fail(top, error, "the file passes the limit of %d anchors", MOST_ANCHORS);
        top->line = problem_line(parser);
        return pst_yaml_fail(top, error, "this is not YAML: %s%s", parser->problem ? parser->problem : "out of memory",
                             advice_for(parser));
    }
    const yaml_node_t *root = yaml_document_get_root_node(&self.document);
    pst_status status = PST_OK;
    if (root) {
        top->line = root->start_mark.line + 1;
        status = convert(&self, root, 0, top, error);
    }
    yaml_document_delete(&self.document);
    return status;
}

pst_status pst_yaml_load(const char *path, pst_arena *arena, pst_yaml *top, pst_error *error)
{
    *top = (pst_yaml){.path = path, .line = 1};
    pst_string content;
    PST_TRY(pst_file_load_within(path, MOST_MEGABYTES, "a YAML file", arena, &content, error));
    return pst_yaml_read(path, content, arena, top, error);
}

pst_status pst_yaml_read(const char *path, pst_string content, pst_arena *arena, pst_yaml *top, pst_error *error)
{
    *top = (pst_yaml){.path = path, .line = 1};
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return pst_fail(error, PST_FAILED, "%s: out of memory", path);
    feed input = {&parser, content.bytes, content, false};
    yaml_parser_set_input(&parser, give_bytes, &input);
    pst_yaml next = *top;
    pst_status status = read_document(&parser, arena, top, error);
    if (status == PST_OK)
        status = read_document(&parser, arena, &next, error);
    if (status == PST_OK && next.kind != PST_YAML_EMPTY)
        status = pst_yaml_fail(&next, error, "a second document starts here; remove the --- before it");
    yaml_parser_delete(&parser);
    return status;
}

const pst_yaml *pst_yaml_find(const pst_yaml *node, const char *key)
{
    if (node->keys) {
        size_t position = pst_name_index_find(node->keys, key);
        return position == PST_NO_NAME ? NULL : &node->children.items[position];
    }
    PST_EACH (child, node->children) {
        if (child->key && pst_same_name(child->key, key))
            return child;
    }
    return NULL;
}

static bool is_listed(const pst_text_list *names, const char *name)
{
    PST_EACH (listed, *names) {
        if (pst_same_name(*listed, name))
            return true;
    }
    return false;
}

pst_status pst_yaml_check_keys(const pst_yaml *node, const char *const *keys, pst_arena *arena, pst_error *error)
{
    if (node->kind != PST_YAML_EMPTY && node->kind != PST_YAML_MAPPING)
        return pst_yaml_fail(node, error, "%s must hold lines of the form 'name: value'",
                             node->key ? node->key : "the file");
    pst_text_list known = {0};
    for (const char *const *key = keys; key && *key; key++)
        *PST_APPEND(arena, known) = *key;
    PST_EACH (child, node->children) {
        if (keys && !is_listed(&known, child->key))
            return pst_yaml_fail(child, error, "the key '%s' is unknown%s", child->key,
                                 pst_suggestion(child->key, &known, arena));
    }
    return PST_OK;
}

pst_status pst_yaml_text(const pst_yaml *node, const char **text, pst_error *error)
{
    if (!node || node->kind == PST_YAML_EMPTY)
        return PST_OK;
    if (node->kind != PST_YAML_TEXT)
        return pst_yaml_fail(node, error, "%s must be one piece of text", node->key ? node->key : "this");
    *text = node->text;
    return PST_OK;
}

const char *pst_yaml_quote(const char *text, pst_arena *arena)
{
    bool is_plain = *text != '\0';
    pst_buffer quoted = {0};
    pst_buffer_add_byte(&quoted, '"');
    for (const char *next = text; *next; next++) {
        unsigned char byte = (unsigned char)*next;
        is_plain = is_plain && (isalnum(byte) || byte == '_' || byte == '$');
        if (iscntrl(byte) || byte == '"' || byte == '\\')
            pst_buffer_add_format(&quoted, "\\x%02x", byte);
        else
            pst_buffer_add_byte(&quoted, *next);
    }
    pst_buffer_add_byte(&quoted, '"');
    const char *result = pst_buffer_finish(&quoted, arena);
    return is_plain ? text : result;
}

pst_status pst_yaml_flag(const pst_yaml *node, bool *flag, pst_error *error)
{
    const char *text = *flag ? "true" : "false";
    PST_TRY(pst_yaml_text(node, &text, error));
    *flag = pst_same_name(text, "true") || pst_same_name(text, "yes");
    if (!*flag && !pst_same_name(text, "false") && !pst_same_name(text, "no"))
        return pst_yaml_fail(node, error, "%s must be true or false", node->key);
    return PST_OK;
}

pst_status pst_yaml_count(const pst_yaml *node, size_t *count, pst_error *error)
{
    const size_t most_digits = 9;
    const char *text = NULL;
    PST_TRY(pst_yaml_text(node, &text, error));
    if (!text)
        return PST_OK;
    if (!pst_is_all_digits(text) || strlen(text) > most_digits)
        return pst_yaml_fail(node, error, "%s must be a whole number", node->key);
    *count = strtoul(text, NULL, 10);
    return PST_OK;
}
