#include "format/job/writer.h"

#include "base/text.h"

static pst_yaml pairs_node(pst_job_writer *writer, const pst_member *member, const pst_settings *pairs)
{
    pst_yaml node = PST_YAML_NEW_MAPPING;
    node.is_inline = true;
    pst_settings distinct = {0};
    PST_EACH (pair, *pairs)
        pst_settings_put(&distinct, pair->name, pair->value, writer->arena);
    PST_EACH (pair, distinct) {
        if (pst_is_live_property(pair) && (*pair->value || strcmp(member->key, "extensions") != 0))
            pst_yaml_add(&node, pair->name, pst_yaml_scalar(pair->value), writer->arena);
    }
    return node;
}

static void put_member(pst_job_writer *writer, pst_yaml *node, const pst_member *member, const void *field)
{
    if (member->kind == PST_MEMBER_TEXT) {
        const char *text = *(const char *const *)field ? *(const char *const *)field : "";
        if (strcmp(member->key, "description") == 0 || strcmp(member->key, "note") == 0)
            text = pst_tidy_prose(text, writer->arena);
        if (strcmp(text, member->usual ? member->usual : "") != 0)
            pst_yaml_add(node, member->key, pst_yaml_scalar(text), writer->arena);
    } else if (member->kind == PST_MEMBER_FLAG && *(const bool *)field != (member->usual != NULL)) {
        pst_yaml_add_text(node, member->key, *(const bool *)field ? "true" : "false", writer->arena);
    } else if (member->kind == PST_MEMBER_NUMBER && *(const int *)field != 0) {
        pst_yaml_add_text(node, member->key, pst_arena_format(writer->arena, "%d", *(const int *)field), writer->arena);
    } else if (member->kind == PST_MEMBER_NAMES) {
        pst_job_put_names(writer, node, member->key, field);
    } else if (member->kind == PST_MEMBER_PAIRS) {
        pst_yaml_add_filled(node, member->key, pairs_node(writer, member, field), writer->arena);
    }
}

void pst_job_put_members(pst_job_writer *writer, pst_yaml *node, const pst_shape *shape, const void *object)
{
    for (size_t i = 0; i < shape->count; i++)
        put_member(writer, node, &shape->members[i], (const char *)object + shape->members[i].offset);
}

void pst_job_put_type(pst_job_writer *writer, pst_yaml *node, const pst_word *words, const char *type)
{
    const pst_word *word = pst_word_for(words, type);
    pst_yaml_add_text(node, word ? "type" : "powercenter_type", word ? word->word : type, writer->arena);
}

void pst_job_put_names(pst_job_writer *writer, pst_yaml *node, const char *key, const pst_text_list *names)
{
    pst_yaml list = PST_YAML_NEW_LIST;
    list.is_inline = true;
    PST_EACH (name, *names)
        pst_yaml_add(&list, NULL, pst_yaml_scalar(*name), writer->arena);
    pst_yaml_add_filled(node, key, list.children.count == 1 ? list.children.items[0] : list, writer->arena);
}

void pst_job_put_named(pst_job_writer *writer, pst_yaml *parent, const char *name, pst_yaml entry)
{
    const char *key = name;
    for (int number = 2; pst_yaml_find(parent, key); number++)
        key = pst_arena_format(writer->arena, "%s (%d)", name, number);
    if (key != name && entry.kind == PST_YAML_TEXT) {
        const char *line = entry.text;
        entry = PST_YAML_NEW_MAPPING;
        pst_yaml_add_text(&entry, "type", line, writer->arena);
    }
    if (key != name)
        pst_yaml_add_text(&entry, "name", name, writer->arena);
    pst_yaml_add(parent, key, entry, writer->arena);
}

void pst_job_lay(pst_job_writer *writer, pst_settings *merged, const pst_settings *layer, unsigned owners)
{
    PST_EACH (setting, *layer) {
        const pst_property *property = pst_property_find(setting->name, owners);
        pst_settings_put(merged, property ? property->name : setting->name, setting->value, writer->arena);
    }
}

pst_settings *pst_job_definition_settings(pst_job_writer *writer, const pst_mapping *mapping,
                                          const pst_instance *instance, unsigned owners)
{
    const pst_definition *definition = pst_find_definition(writer->repository, mapping, instance);
    const pst_transformation *transformation = pst_find_transformation(writer->repository, mapping, instance);
    if (!definition && !transformation)
        return NULL;
    pst_settings *merged = PST_NEW(writer->arena, pst_settings);
    pst_job_lay(writer, merged, definition ? &definition->settings : &transformation->settings, owners);
    if (transformation && (owners & PST_OF_SQL))
        pst_job_lay(writer, merged, &transformation->extensions, owners);
    return merged;
}

/* For these, the engine tells the default from a value that equals it. */
static bool counts_when_set(const pst_property *property, const char *value, const pst_settings *settings)
{
    static const pst_setting names[] = {
        {"Source filename", "Source file directory"},
        {"Output filename", "Output file directory"},
        {"Lookup source filename", "Lookup source file directory"},
        {"Merge File Name", "Merge File Directory"},
        {"Reject filename", "Reject file directory"},
    };
    for (size_t i = 0; i < PST_COUNT_OF(names); i++) {
        const char *directory =
            strcmp(property->name, names[i].name) == 0 ? pst_settings_find(settings, names[i].value) : NULL;
        if (directory)
            return *directory && !strchr("/\\", directory[strlen(directory) - 1]);
    }
    return *value &&
           (strcmp(property->name, "CODEPAGE") == 0 || strncmp(property->name, "Data Map", strlen("Data Map")) == 0);
}

static bool has_effect(pst_job_writer *writer, const pst_property *property, const char *value,
                       const pst_settings *settings, const pst_settings *beneath)
{
    if (!property || property->support == PST_WITHOUT_EFFECT)
        return !property && !pst_text_is_blank(value);
    if (!beneath)
        return true;
    const char *under = pst_settings_find(beneath, property->name);
    if (under && strcmp(under, PST_ANOTHER_VALUE) == 0)
        return *value != '\0';
    if (!under && counts_when_set(property, value, settings))
        return true;
    const char *old = pst_tidy_setting(property, under ? under : property->default_value, writer->arena);
    return strcmp(pst_tidy_setting(property, value, writer->arena), old) != 0;
}

static bool can_have_key(pst_job_writer *writer, const pst_property *property, const char *value,
                         const pst_settings_place *place)
{
    if (!property || pst_property_of_key(property->yaml_name, place->owners) != property)
        return false;
    for (size_t i = 0; i < PST_COUNT_OF(place->shapes) && place->shapes[i]; i++) {
        if (pst_member_of(place->shapes[i], property->yaml_name))
            return false;
    }
    if (strcmp(property->name, "DELIMITERS") == 0)
        return !pst_means_tab(value);
    pst_error ignored;
    return !*value || strchr(value, '$') || pst_property_read(property, writer->arena, &value, &ignored) != PST_INVALID;
}

static const char *shown_value(pst_job_writer *writer, const pst_property *property, const char *value)
{
    if (!*value)
        return value;
    value = pst_tidy_setting(property, value, writer->arena);
    if (property->type != PST_PROPERTY_FLAG || strchr(value, '$'))
        return value;
    return strcmp(value, "YES") == 0 ? "true" : "false";
}

void pst_job_put_settings(pst_job_writer *writer, pst_yaml *node, const pst_settings *settings,
                          pst_settings_place place)
{
    pst_settings merged = {0};
    pst_job_lay(writer, &merged, settings, place.owners);
    pst_yaml raw = PST_YAML_NEW_MAPPING;
    PST_EACH (setting, merged) {
        const pst_property *property = pst_property_find(setting->name, place.owners);
        bool is_first =
            !place.beneath && place.is_first_for_connector && property && pst_belongs_to_connector(property);
        if (!has_effect(writer, property, setting->value, &merged, is_first ? &(pst_settings){0} : place.beneath))
            continue;
        if (can_have_key(writer, property, setting->value, &place))
            pst_yaml_add(node, property->yaml_name, pst_yaml_scalar(shown_value(writer, property, setting->value)),
                         writer->arena);
        else
            pst_yaml_add(&raw, setting->name, pst_yaml_scalar(setting->value), writer->arena);
    }
    pst_yaml_add_filled(node, PST_RAW_SETTINGS_KEY, raw, writer->arena);
}

typedef struct {
    size_t count;
    const bool *leads;
    bool *is_seen;
    size_t *order;
    size_t placed;
} ordering;

static void place_after_its_leaders(ordering *self, size_t position)
{
    if (self->is_seen[position])
        return;
    self->is_seen[position] = true;
    for (size_t from = 0; from < self->count; from++) {
        if (PST_LEADS(self->leads, self->count, from, position))
            place_after_its_leaders(self, from);
    }
    self->order[self->placed++] = position;
}

size_t *pst_job_flow_order(pst_job_writer *writer, size_t count, const bool *leads)
{
    ordering self = {count, leads, PST_NEW_ARRAY(writer->arena, bool, count),
                     PST_NEW_ARRAY(writer->arena, size_t, count), 0};
    for (size_t position = 0; position < count; position++)
        place_after_its_leaders(&self, position);
    return self.order;
}
