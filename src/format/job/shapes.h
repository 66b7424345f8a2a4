/* shapes.h - the keys that each object of a job file may have. Reading, writing and the JSON Schema all follow these.
 *
 * Settings are not listed here: they have the YAML names of the property table.
 */
#pragma once

#include "model/repository.h"

typedef enum {
    PST_MEMBER_TEXT,
    PST_MEMBER_FLAG,
    PST_MEMBER_NUMBER, /* an int */
    PST_MEMBER_NAMES,  /* a pst_text_list */
    PST_MEMBER_PAIRS,  /* a pst_settings whose names are not checked */
    PST_MEMBER_OTHER,  /* the object's own reader and writer see to it */
} pst_member_kind;

typedef struct {
    const char *key;
    pst_member_kind kind;
    size_t offset;
    const char *usual; /* what an absent text or flag is; NULL for empty and false */
    /* For the schema, with PST_MEMBER_OTHER: text, flag, or a shape's name. * before it is a mapping of such, + a list,
     * and | parts alternatives. */
    const char *form;
} pst_member;

typedef struct {
    const pst_member *members;
    size_t count;
} pst_shape;

/* One YAML mapping may fill several objects, as a step fills an instance and its transformation. */
typedef struct {
    const pst_shape *shape; /* NULL ends a list of parts */
    void *object;
} pst_part;

/* Under it, settings go by their PowerCenter names and are not checked on reading. */
#define PST_RAW_SETTINGS_KEY "powercenter"

extern const pst_shape pst_file_shape;
extern const pst_shape pst_folder_shape;
extern const pst_shape pst_shortcut_shape;
extern const pst_shape pst_definition_shape;
extern const pst_shape pst_field_shape;
extern const pst_shape pst_transformation_shape;
extern const pst_shape pst_port_shape;
extern const pst_shape pst_variable_shape;
extern const pst_shape pst_function_shape;
extern const pst_shape pst_mapping_shape;
extern const pst_shape pst_feed_shape;
extern const pst_shape pst_instance_shape;
extern const pst_shape pst_shared_instance_shape;
extern const pst_shape pst_named_shape;
extern const pst_shape pst_session_shape;
extern const pst_shape pst_layer_shape;
extern const pst_shape pst_changes_shape;
extern const pst_shape pst_partition_shape;
extern const pst_shape pst_key_range_shape;
extern const pst_shape pst_component_shape;
extern const pst_shape pst_task_shape;
extern const pst_shape pst_task_instance_shape;
extern const pst_shape pst_shared_task_shape;
extern const pst_shape pst_worklet_shape;
extern const pst_shape pst_workflow_shape;

/* Of a job that is a list of steps. */
extern const pst_shape pst_short_job_shape;
extern const pst_shape pst_read_shape;
extern const pst_shape pst_filter_shape;
extern const pst_shape pst_compute_shape;
extern const pst_shape pst_lookup_shape;
extern const pst_shape pst_aggregate_shape;
extern const pst_shape pst_sort_shape;
extern const pst_shape pst_select_shape;
extern const pst_shape pst_write_shape;

const pst_member *pst_member_of(const pst_shape *shape, const char *key);
