/* The JSON Schema of a job file, from the shapes and the property table. */
#include "base/buffer.h"
#include "base/text.h"
#include "format/job/job.h"
#include "format/job/shapes.h"
#include "format/job/words.h"

#include <jansson.h>
#include <stdlib.h>

#define FILE_SOURCE (PST_OF_SOURCE | PST_OF_FLAT_FILE | PST_OF_FILE_READER)
#define FILE_TARGET (PST_OF_TARGET | PST_OF_FLAT_FILE | PST_OF_FILE_WRITER)
#define STEPS (PST_OF_ANYTHING & ~(PST_OF_SESSION | PST_OF_WORKFLOW | PST_OF_TASK))

typedef struct {
    const char *name;
    unsigned owners;
    const pst_word *types; /* the values of its type, or NULL for any */
    const pst_shape *shapes[8];
} definition;

/* clang-format off */
static const definition definitions[] = {
    {"full_job", 0, NULL, {&pst_file_shape, &pst_folder_shape}},
    {"short_job", PST_OF_SESSION, NULL, {&pst_short_job_shape}},
    {"folder", 0, NULL, {&pst_folder_shape}},
    {"shortcut", 0, NULL, {&pst_shortcut_shape}},
    {"source", FILE_SOURCE | PST_OF_XML_READER | PST_OF_SEQUENTIAL_FILE, NULL, {&pst_definition_shape}},
    {"target", FILE_TARGET | PST_OF_XML_WRITER | PST_OF_SEQUENTIAL_FILE | PST_OF_RELATIONAL_WRITER, NULL, {&pst_definition_shape}},
    {"column", 0, NULL, {&pst_field_shape}},
    {"transformation", STEPS, pst_step_words, {&pst_transformation_shape}},
    {"port", 0, NULL, {&pst_port_shape}},
    {"variable", 0, NULL, {&pst_variable_shape}},
    {"function", 0, NULL, {&pst_function_shape}},
    {"mapping", 0, NULL, {&pst_mapping_shape}},
    {"feed", 0, NULL, {&pst_feed_shape}},
    {"step", STEPS, pst_step_words, {&pst_transformation_shape, &pst_shared_instance_shape, &pst_instance_shape, &pst_feed_shape}},
    {"configuration", PST_OF_SESSION, NULL, {NULL}},
    {"session", PST_OF_SESSION, NULL, {&pst_session_shape, &pst_layer_shape}},
    {"changes", STEPS, pst_step_words, {&pst_changes_shape}},
    {"layout", PST_OF_FLAT_FILE, NULL, {NULL}},
    {"partition", STEPS, NULL, {&pst_partition_shape}},
    {"range", 0, NULL, {&pst_key_range_shape}},
    {"component", PST_OF_TASK, NULL, {&pst_component_shape}},
    {"task", PST_OF_TASK, pst_task_words, {&pst_task_shape}},
    {"workflow", PST_OF_WORKFLOW, NULL, {&pst_worklet_shape, &pst_workflow_shape}},
    {"workflow_task", PST_OF_TASK | PST_OF_SESSION | PST_OF_WORKFLOW, pst_task_words,
     {&pst_task_instance_shape, &pst_shared_task_shape, &pst_task_shape, &pst_session_shape, &pst_layer_shape, &pst_worklet_shape}},
    {"read", FILE_SOURCE | PST_OF_QUALIFIER, NULL, {&pst_read_shape}},
    {"filter", PST_OF_FILTER, NULL, {&pst_filter_shape}},
    {"compute", 0, NULL, {&pst_compute_shape}},
    {"lookup", PST_OF_LOOKUP | PST_OF_FILE_LOOKUP | PST_OF_FLAT_FILE, NULL, {&pst_lookup_shape}},
    {"aggregate", PST_OF_AGGREGATOR, NULL, {&pst_aggregate_shape}},
    {"sort", PST_OF_SORTER, NULL, {&pst_sort_shape}},
    {"select", 0, NULL, {&pst_select_shape}},
    {"write", FILE_TARGET | PST_OF_RELATIONAL_WRITER, NULL, {&pst_write_shape}},
};
/* clang-format on */

static json_t *reference_to(const char *name)
{
    return json_pack("{s:s+}", "$ref", "#/definitions/", name);
}

static json_t *one_or_any(json_t *choices)
{
    json_t *schema =
        json_array_size(choices) == 1 ? json_incref(json_array_get(choices, 0)) : json_pack("{s:O}", "anyOf", choices);
    json_decref(choices);
    return schema;
}

/* The alternatives that are mappings become one mapping, so that each of its entries may have any of the forms. So do
 * the lists. */
static json_t *form_schema(const char *form, pst_arena *arena)
{
    json_t *choices = json_array();
    pst_buffer entries = {0};
    pst_buffer items = {0};
    char *rest = NULL;
    for (char *part = strtok_r(pst_arena_text(arena, form), "|", &rest); part; part = strtok_r(NULL, "|", &rest)) {
        if (*part == '*' || *part == '+')
            pst_buffer_add_format(*part == '*' ? &entries : &items, "%s|", part + 1);
        else
            json_array_append_new(choices, reference_to(part));
    }
    if (entries.length)
        json_array_append_new(choices, json_pack("{s:[s,s], s:o}", "type", "object", "null", "additionalProperties",
                                                 form_schema(pst_buffer_finish(&entries, arena), arena)));
    if (items.length)
        json_array_append_new(choices, json_pack("{s:s, s:o}", "type", "array", "items",
                                                 form_schema(pst_buffer_finish(&items, arena), arena)));
    return one_or_any(choices);
}

static json_t *member_schema(const pst_member *member, pst_arena *arena)
{
    static const char *const forms[] = {[PST_MEMBER_TEXT] = "text",
                                        [PST_MEMBER_FLAG] = "flag",
                                        [PST_MEMBER_NUMBER] = "text",
                                        [PST_MEMBER_NAMES] = "text|+text",
                                        [PST_MEMBER_PAIRS] = "*text"};
    return form_schema(member->kind == PST_MEMBER_OTHER ? member->form : forms[member->kind], arena);
}

/* Any text is allowed, since a value may be a parameter. */
static json_t *setting_schema(const pst_property *property, pst_arena *arena)
{
    json_t *schema = json_pack("{s:o, s:s}", "allOf", json_pack("[o]", reference_to("text")), "description",
                               pst_arena_format(arena, "%s: %s", property->name, property->note));
    json_t *examples = property->type == PST_PROPERTY_FLAG ? json_pack("[b,b]", true, false) : json_array();
    char *rest = NULL;
    char *choices = pst_arena_text(arena, property->choices ? property->choices : "");
    for (char *choice = strtok_r(choices, "|", &rest); choice; choice = strtok_r(NULL, "|", &rest))
        json_array_append_new(examples, json_string(choice));
    if (json_array_size(examples) > 0)
        json_object_set(schema, "examples", examples);
    json_decref(examples);
    return schema;
}

static json_t *object_schema(json_t *keys)
{
    return json_pack("{s:[s,s], s:o, s:b}", "type", "object", "null", "properties", keys, "additionalProperties",
                     false);
}

static json_t *definition_schema(const definition *self, pst_arena *arena)
{
    json_t *keys = json_object();
    pst_property_list properties = pst_properties_with_keys(self->owners, arena);
    for (size_t i = properties.count; i-- > 0;)
        json_object_set_new(keys, properties.items[i]->yaml_name, setting_schema(properties.items[i], arena));
    if (self->owners || strcmp(self->name, "mapping") == 0)
        json_object_set_new(keys, PST_RAW_SETTINGS_KEY, form_schema("*text", arena));
    for (const pst_shape *const *shape = self->shapes; *shape; shape++) {
        for (size_t i = 0; i < (*shape)->count; i++)
            json_object_set_new(keys, (*shape)->members[i].key, member_schema(&(*shape)->members[i], arena));
    }
    json_t *types = json_array();
    for (const pst_word *word = self->types; word && word->word; word++)
        json_array_append_new(types, json_string(word->word));
    if (self->types)
        json_object_set_new(keys, "type", json_pack("{s:O}", "enum", types));
    json_decref(types);
    return object_schema(keys);
}

static json_t *schedule_schema(pst_arena *arena)
{
    json_t *keys = json_object();
    for (const pst_word *word = pst_schedule_words; word->word; word++)
        json_object_set_new(keys, word->word, form_schema("text|+text", arena));
    json_t *schema = object_schema(keys);
    json_object_set_new(schema, "patternProperties", json_pack("{s:o}", "[.]", form_schema("text|+text", arena)));
    return schema;
}

const char *pst_job_schema(pst_arena *arena)
{
    json_t *all = json_pack("{s:{s:[s,s,s,s]}, s:{s:s}, s:o}", "text", "type", "string", "number", "boolean", "null",
                            "flag", "type", "boolean", "schedule", schedule_schema(arena));
    for (size_t i = 0; i < PST_COUNT_OF(definitions); i++)
        json_object_set_new(all, definitions[i].name, definition_schema(&definitions[i], arena));
    json_t *schema =
        json_pack("{s:s, s:s, s:{s:[s]}, s:o, s:o, s:o}", "$schema", "http://json-schema.org/draft-07/schema#", "title",
                  "Penstock job", "if", "required", "steps", "then", reference_to("short_job"), "else",
                  reference_to("full_job"), "definitions", all);
    char *dumped = json_dumps(schema, JSON_INDENT(1));
    const char *text = pst_arena_format(arena, "%s\n", dumped ? dumped : "");
    free(dumped);
    json_decref(schema);
    return text;
}
