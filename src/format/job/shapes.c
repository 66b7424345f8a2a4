#include "format/job/shapes.h"

#include "base/text.h"

/* clang-format off */
#define TEXT(key, type, field) {(key), PST_MEMBER_TEXT, offsetof(type, field), NULL, NULL}
#define TEXT_OR(key, type, field, usual) {(key), PST_MEMBER_TEXT, offsetof(type, field), (usual), NULL}
#define FLAG(key, type, field) {(key), PST_MEMBER_FLAG, offsetof(type, field), NULL, NULL}
#define FLAG_ON(key, type, field) {(key), PST_MEMBER_FLAG, offsetof(type, field), "true", NULL}
#define NUMBER(key, type, field) {(key), PST_MEMBER_NUMBER, offsetof(type, field), NULL, NULL}
#define NAMES(key, type, field) {(key), PST_MEMBER_NAMES, offsetof(type, field), NULL, NULL}
#define PAIRS(key, type, field) {(key), PST_MEMBER_PAIRS, offsetof(type, field), NULL, NULL}
#define OTHER(key, form) {(key), PST_MEMBER_OTHER, 0, NULL, (form)}
#define SHAPE(variable, ...) \
    static const pst_member variable##_members[] = {__VA_ARGS__}; \
    const pst_shape variable = {variable##_members, PST_COUNT_OF(variable##_members)}

/* It replaces the key, where two objects have one name. */
#define NAME OTHER("name", "text")
#define COLUMNS OTHER("columns", "*text|*column")
#define VARIABLES OTHER("parameters", "*text|*variable"), OTHER("variables", "*text|*variable")
#define VALUE_PAIRS(key) OTHER((key), "text|+text|*text|+*text")

SHAPE(pst_file_shape,
      OTHER("version", "text"),
      OTHER("defaults", "text"),
      OTHER("folders", "*folder"));

SHAPE(pst_folder_shape,
      OTHER("folder", "text"),
      TEXT("repository", pst_folder, repository_name),
      TEXT("repository_code_page", pst_folder, code_page),
      OTHER("sources", "*source|*shortcut"),
      OTHER("targets", "*target|*shortcut"),
      OTHER("transformations", "*transformation|*shortcut"),
      OTHER("functions", "*function"),
      OTHER("mapplets", "*mapping|*shortcut"),
      OTHER("mappings", "*mapping|*shortcut"),
      OTHER("configurations", "*configuration"),
      OTHER("schedulers", "*schedule"),
      OTHER("tasks", "*task"),
      OTHER("sessions", "*session"),
      OTHER("worklets", "*workflow"),
      OTHER("workflows", "*workflow"));

SHAPE(pst_shortcut_shape,
      NAME,
      TEXT("shortcut", pst_shortcut, target.name),
      TEXT("folder", pst_shortcut, folder_name),
      TEXT("folder_database", pst_shortcut, target.database_name),
      OTHER("database", "text"));

SHAPE(pst_definition_shape,
      NAME,
      TEXT("description", pst_definition, description),
      TEXT_OR("type", pst_definition, database_type, "Flat File"),
      TEXT("database", pst_definition, database_name),
      TEXT("schema", pst_definition, owner),
      TEXT("constraint", pst_definition, constraint),
      TEXT("table_options", pst_definition, table_options),
      PAIRS("extensions", pst_definition, extensions),
      PAIRS("documents", pst_definition, documents),
      OTHER("groups", "*text"),
      COLUMNS);

SHAPE(pst_field_shape,
      NAME,
      OTHER("type", "text"),
      OTHER("datatype", "text"),
      TEXT("description", pst_field, description),
      TEXT("format", pst_field, picture),
      TEXT("heading", pst_field, heading),
      TEXT("references", pst_field, referenced_table),
      TEXT("referenced_column", pst_field, referenced_field),
      OTHER("offset", "text"),
      OTHER("length", "text"),
      TEXT("group", pst_field, group),
      NUMBER("level", pst_field, level),
      NUMBER("occurs", pst_field, occurs),
      TEXT("redefines", pst_field, redefines),
      TEXT("usage", pst_field, usage),
      TEXT("usage_flags", pst_field, usage_flags),
      PAIRS("properties", pst_field, settings),
      COLUMNS);

SHAPE(pst_transformation_shape,
      NAME,
      OTHER("type", "text"),
      OTHER("powercenter_type", "text"),
      TEXT("description", pst_transformation, description),
      PAIRS("extensions", pst_transformation, extensions),
      PAIRS("documents", pst_transformation, documents),
      OTHER("groups", "*text|*feed"),
      OTHER("ports", "*text|*port"),
      OTHER("with", "*text|*port"),
      OTHER("pairs", "*text"),
      COLUMNS);

SHAPE(pst_port_shape,
      NAME,
      OTHER("type", "text"),
      OTHER("datatype", "text"),
      TEXT("expression", pst_port, expression),
      TEXT("description", pst_port, description),
      TEXT("default", pst_port, default_value),
      TEXT("format", pst_port, picture),
      TEXT("group", pst_port, group),
      TEXT("refers_to", pst_port, referenced_port),
      PAIRS("properties", pst_port, settings));

SHAPE(pst_variable_shape,
      NAME,
      OTHER("type", "text"),
      OTHER("datatype", "text"),
      TEXT("value", pst_variable, initial_value),
      TEXT("description", pst_variable, description));

SHAPE(pst_function_shape,
      TEXT("description", pst_user_function, description),
      NAMES("arguments", pst_user_function, arguments),
      TEXT("expression", pst_user_function, body),
      FLAG("private", pst_user_function, is_private));

SHAPE(pst_mapping_shape,
      TEXT("description", pst_mapping, description),
      FLAG_ON("valid", pst_mapping, is_valid),
      VARIABLES,
      OTHER("steps", "*step"),
      OTHER("tie_order", "+text"));

SHAPE(pst_feed_shape,
      OTHER("from", "text|+text"),
      OTHER("links", "*text"));

SHAPE(pst_instance_shape,
      OTHER("also_reads", "text|+text"));

SHAPE(pst_shared_instance_shape,
      OTHER("source", "text"),
      OTHER("target", "text"),
      OTHER("transformation", "text"),
      OTHER("mapplet", "text"),
      OTHER("type", "text"),
      OTHER("powercenter_type", "text"),
      TEXT("database", pst_instance, database_name),
      OTHER("load_order", "text"));

SHAPE(pst_named_shape, NAME);

SHAPE(pst_session_shape,
      TEXT("description", pst_session, description),
      TEXT("mapping", pst_session, mapping_name),
      FLAG_ON("valid", pst_session, is_valid));

SHAPE(pst_layer_shape,
      OTHER("configuration", "text"),
      OTHER("steps", "*changes"),
      VALUE_PAIRS("pre_assignments"),
      VALUE_PAIRS("success_assignments"),
      VALUE_PAIRS("failure_assignments"),
      OTHER("pre_command", "text|component"),
      OTHER("success_command", "text|component"),
      OTHER("failure_command", "text|component"),
      OTHER("success_mail", "text|component"),
      OTHER("failure_mail", "text|component"));

SHAPE(pst_changes_shape,
      NAME,
      OTHER("type", "text"),
      OTHER("powercenter_type", "text"),
      OTHER("reader", "text"),
      OTHER("writer", "text"),
      OTHER("qualifier", "text"),
      OTHER("connection", "text"),
      OTHER("vendor", "text"),
      OTHER("layout", "layout"),
      TEXT("partition_type", pst_instance_changes, partition_type),
      PAIRS("group_partition_types", pst_instance_changes, group_partition_types),
      NAMES("hash_keys", pst_instance_changes, hash_keys),
      OTHER("partitions", "*partition"));

SHAPE(pst_partition_shape,
      OTHER("declared", "flag"),
      OTHER("connection", "text"),
      OTHER("ranges", "+range"));

SHAPE(pst_key_range_shape,
      TEXT("port", pst_key_range, port),
      TEXT("source", pst_key_range, source),
      TEXT("start", pst_key_range, start),
      TEXT("end", pst_key_range, end));

SHAPE(pst_component_shape,
      OTHER("task", "text"),
      NAME,
      OTHER("description", "text"),
      VALUE_PAIRS("commands"));

SHAPE(pst_task_shape,
      OTHER("type", "text"),
      OTHER("powercenter_type", "text"),
      TEXT("description", pst_task, description),
      VALUE_PAIRS("commands"),
      VALUE_PAIRS("assignments"),
      OTHER("timer", "schedule"));

SHAPE(pst_task_instance_shape,
      OTHER("after", "text|+text|*text|+*text"),
      OTHER("own_name", "text"),
      TEXT("note", pst_task_instance, description),
      FLAG_ON("enabled", pst_task_instance, is_enabled),
      FLAG_ON("needs_all_links", pst_task_instance, needs_all_links),
      FLAG("fails_parent", pst_task_instance, fails_parent_on_failure),
      FLAG("fails_parent_if_not_run", pst_task_instance, fails_parent_when_not_run),
      VALUE_PAIRS("pass_in"),
      VALUE_PAIRS("pass_out"),
      OTHER("changes", "session"));

SHAPE(pst_shared_task_shape,
      OTHER("session", "text"),
      OTHER("worklet", "text"),
      OTHER("task", "text"),
      OTHER("type", "text"),
      OTHER("powercenter_type", "text"));

SHAPE(pst_worklet_shape,
      TEXT("description", pst_workflow, description),
      FLAG_ON("valid", pst_workflow, is_valid),
      NAMES("events", pst_workflow, events),
      PAIRS("extensions", pst_workflow, extensions),
      VARIABLES,
      OTHER("tasks", "*workflow_task"));

SHAPE(pst_workflow_shape,
      TEXT("service", pst_workflow, service_name),
      FLAG_ON("enabled", pst_workflow, is_enabled),
      FLAG("suspend_on_error", pst_workflow, suspends_on_error),
      PAIRS("run_instances", pst_workflow, run_instances),
      OTHER("schedule", "text|schedule"));

SHAPE(pst_short_job_shape,
      OTHER("version", "text"),
      OTHER("folder", "text"),
      NAME,
      OTHER("description", "text"),
      VARIABLES,
      OTHER("steps", "+read|+filter|+compute|+lookup|+aggregate|+sort|+select|+write"));

#define STEP(verb, form) OTHER((verb), (form)), NAME, OTHER("description", "text")

SHAPE(pst_read_shape, STEP("read", "text"), OTHER("connection", "text"), COLUMNS);
SHAPE(pst_filter_shape, STEP("filter", "text"));
SHAPE(pst_compute_shape, STEP("compute", "*text"));
SHAPE(pst_lookup_shape, STEP("lookup", "text"), OTHER("connection", "text"), OTHER("match", "text|+text|*text"), COLUMNS);
SHAPE(pst_aggregate_shape, STEP("aggregate", "*text"), OTHER("by", "text|+text"));
SHAPE(pst_sort_shape, STEP("sort", "text|+text"));
SHAPE(pst_select_shape, STEP("select", "text|+text|*text"));
SHAPE(pst_write_shape, STEP("write", "text"), OTHER("connection", "text"), OTHER("mode", "text"), OTHER("key", "text|+text"),
      OTHER("columns", "+text|*text|*column"));
/* clang-format on */

const pst_member *pst_member_of(const pst_shape *shape, const char *key)
{
    for (size_t i = 0; i < shape->count; i++) {
        if (pst_same_name(shape->members[i].key, key))
            return &shape->members[i];
    }
    return NULL;
}
