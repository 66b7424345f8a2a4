#include "format/job/reader.h"

#include "base/spelling.h"
#include "base/text.h"
#include "model/limits.h"

#include <stdlib.h>

static const pst_yaml nothing = {.kind = PST_YAML_EMPTY};

void pst_job_fault(pst_job_reader *reader, const pst_yaml *node, const char *format, ...)
{
    if (reader->status != PST_OK)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *cause = pst_arena_format_list(reader->arena, format, arguments);
    va_end(arguments);
    reader->status = pst_yaml_fail(node, &reader->error, "%s", cause);
}

void pst_job_refuse_name(pst_job_reader *reader, const pst_yaml *node, const char *what, const char *name,
                         const pst_text_list *known)
{
    if (reader->status == PST_OK)
        pst_job_fault(reader, node, "%s '%s' is unknown%s", what, name, pst_suggestion(name, known, reader->arena));
}

void pst_job_check_ports(pst_job_reader *reader, const pst_yaml *node, size_t count)
{
    pst_error error;
    if (pst_check_port_count(count, &error) != PST_OK)
        pst_job_fault(reader, node, "%s", error.message);
}

void pst_job_check_size(pst_job_reader *reader, const pst_yaml *node, size_t instances, size_t ports)
{
    pst_error error;
    if (pst_check_mapping_size(instances, ports, &error) != PST_OK)
        pst_job_fault(reader, node, "%s", error.message);
}

const char *pst_job_text(pst_job_reader *reader, const pst_yaml *node, const char *usual)
{
    if (node && node->kind == PST_YAML_TEXT)
        return node->text;
    if (node && node->kind != PST_YAML_EMPTY)
        pst_job_fault(reader, node,
                      "%s must be one piece of text; put it in quotes if it starts with { or [, or has ': '",
                      node->key ? node->key : "this");
    return usual;
}

const char *pst_job_text_at(pst_job_reader *reader, const pst_yaml *node, const char *key, const char *usual)
{
    return pst_job_text(reader, node ? pst_yaml_find(node, key) : NULL, usual);
}

int pst_job_number_at(pst_job_reader *reader, const pst_yaml *node, const char *key, int usual)
{
    const char *text = pst_job_text_at(reader, node, key, NULL);
    if (!text)
        return usual;
    char *end;
    long number = strtol(text, &end, 10);
    if (end > text && !*end && number > INT32_MIN && number <= INT32_MAX)
        return (int)number;
    pst_job_fault(reader, pst_yaml_find(node, key), "%s must be a whole number", key);
    return usual;
}

bool pst_job_flag(pst_job_reader *reader, const pst_yaml *node, bool usual)
{
    if (reader->status == PST_OK)
        reader->status = pst_yaml_flag(node, &usual, &reader->error);
    return usual;
}

const pst_yaml *pst_job_entries(pst_job_reader *reader, const pst_yaml *node)
{
    if (node && node->kind == PST_YAML_MAPPING)
        return node;
    if (node && node->kind != PST_YAML_EMPTY)
        pst_job_fault(reader, node, "%s must hold lines of the form 'name: value', with a blank after the colon",
                      node->key ? node->key : "this");
    return &nothing;
}

const pst_yaml *pst_job_items(pst_job_reader *reader, const pst_yaml *node)
{
    if (!node || node->kind == PST_YAML_EMPTY)
        return &nothing;
    if (node->kind == PST_YAML_SEQUENCE)
        return node;
    pst_yaml *list = PST_NEW(reader->arena, pst_yaml);
    *PST_APPEND(reader->arena, list->children) = *node;
    return list;
}

pst_text_list pst_job_names(pst_job_reader *reader, const pst_yaml *node)
{
    pst_text_list names = {0};
    const pst_yaml *items = pst_job_items(reader, node);
    PST_EACH (item, items->children)
        *PST_APPEND(reader->arena, names) = pst_job_text(reader, item, "");
    return names;
}

const char *pst_job_name(pst_job_reader *reader, const pst_yaml *entry)
{
    return pst_job_text_at(reader, entry, "name", entry->key);
}

const char *pst_job_type(pst_job_reader *reader, const pst_yaml *node, const pst_word *words)
{
    const char *text = pst_job_text_at(reader, node, "type", NULL);
    if (!text)
        return pst_job_text_at(reader, node, "powercenter_type", NULL);
    const pst_word *word = pst_word_find(words, text);
    word = word ? word : pst_word_for(words, text);
    if (word)
        return word->powercenter;
    pst_text_list known = {0};
    for (; words->word; words++)
        *PST_APPEND(reader->arena, known) = words->word;
    pst_job_refuse_name(reader, pst_yaml_find(node, "type"), "the type", text, &known);
    return NULL;
}

static void add_pairs(pst_job_reader *reader, const pst_yaml *node, pst_settings *pairs)
{
    const pst_yaml *entries = pst_job_entries(reader, node);
    PST_EACH (entry, entries->children)
        *PST_APPEND(reader->arena, *pairs) = (pst_setting){entry->key, pst_job_text(reader, entry, "")};
}

static void fill_member(pst_job_reader *reader, const pst_yaml *node, const pst_member *member, void *object)
{
    if (member->kind == PST_MEMBER_OTHER)
        return;
    const pst_yaml *entry = pst_yaml_find(node, member->key);
    void *field = (char *)object + member->offset;
    if (member->kind == PST_MEMBER_TEXT)
        *(const char **)field = pst_job_text(reader, entry, member->usual ? member->usual : "");
    else if (member->kind == PST_MEMBER_FLAG)
        *(bool *)field = pst_job_flag(reader, entry, member->usual != NULL);
    else if (member->kind == PST_MEMBER_NUMBER)
        *(int *)field = pst_job_number_at(reader, node, member->key, 0);
    else if (member->kind == PST_MEMBER_NAMES)
        *(pst_text_list *)field = pst_job_names(reader, entry);
    else
        add_pairs(reader, entry, field);
}

/* What is refused, or hangs on a parameter, is left for the check of the job, as it is in an export. */
static const char *read_setting(pst_job_reader *reader, const pst_yaml *entry, const pst_property *property)
{
    const char *text = pst_job_text(reader, entry, "");
    if (strcmp(property->name, "DELIMITERS") == 0 && pst_means_tab(text))
        return "\t";
    const char *value = text;
    pst_error error;
    if (!*text || pst_property_read(property, reader->arena, &value, &error) != PST_INVALID || strchr(text, '$'))
        return value;
    const char *cause = strstr(error.message, "must be");
    pst_job_fault(reader, entry, "%s %s", entry->key,
                  property->type == PST_PROPERTY_FLAG ? "must be true or false" : (cause ? cause : error.message));
    return text;
}

static void refuse_key(pst_job_reader *reader, const pst_yaml *entry, const pst_part *parts, unsigned owners)
{
    pst_text_list known = {0};
    for (const pst_part *part = parts; part->shape; part++) {
        for (size_t i = 0; i < part->shape->count; i++)
            *PST_APPEND(reader->arena, known) = part->shape->members[i].key;
    }
    pst_property_list properties = pst_properties_with_keys(owners, reader->arena);
    PST_EACH (property, properties)
        *PST_APPEND(reader->arena, known) = (*property)->yaml_name;
    const pst_property *named = pst_property_find(entry->key, owners);
    if (named && named->yaml_name)
        pst_job_fault(reader, entry, "the key '%s' is unknown; did you mean '%s'?", entry->key, named->yaml_name);
    pst_job_refuse_name(reader, entry, "the key", entry->key, &known);
}

static bool is_member(const pst_part *parts, const char *key)
{
    while (parts->shape && !pst_member_of(parts->shape, key))
        parts++;
    return parts->shape != NULL;
}

void pst_job_fill(pst_job_reader *reader, const pst_yaml *node, const pst_part *parts, unsigned owners,
                  pst_settings *settings)
{
    node = pst_job_entries(reader, node);
    PST_EACH (entry, node->children) {
        if (is_member(parts, entry->key))
            continue;
        const pst_property *property = pst_property_of_key(entry->key, owners);
        if (property)
            *PST_APPEND(reader->arena, *settings) =
                (pst_setting){property->name, read_setting(reader, entry, property)};
        else if (settings && pst_same_name(entry->key, PST_RAW_SETTINGS_KEY))
            add_pairs(reader, entry, settings);
        else
            refuse_key(reader, entry, parts, owners);
    }
    for (const pst_part *part = parts; part->shape; part++) {
        for (size_t i = 0; i < part->shape->count; i++)
            fill_member(reader, node, &part->shape->members[i], part->object);
    }
}
