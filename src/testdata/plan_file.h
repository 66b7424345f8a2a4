/* plan_file.h - a test-data plan as its file has it, and its settings at three levels.
 *
 * Reading checks the keys and the settings' values, and touches no database. The sections stay YAML nodes, which the
 * parts that know the tables read. Everything lives in the arena. No message repeats a URL.
 */
#pragma once

#include "format/yaml_tree.h"
#include "model/property.h"

typedef enum {
    PST_AT_PLAN = 1 << 0,
    PST_AT_SOURCE = 1 << 1,
    PST_AT_TABLE = 1 << 2,
} pst_level_kind;

/* What a setting is about, and so whether it matters to a table. */
typedef enum {
    PST_ABOUT_ANY,
    PST_ABOUT_SOURCE_DATABASE,
    PST_ABOUT_TARGET_DATABASE,
    PST_ABOUT_SOURCE_FILE,
    PST_ABOUT_TARGET_FILE,
    PST_ABOUT_FLAT_FILE,
    PST_ABOUT_RECORDS,
    PST_ABOUT_XML,
    PST_ABOUT_IN_PLACE,
} pst_setting_subject;

typedef struct {
    const char *key;
    const char *title; /* in Test Data Management, and also accepted as the key; empty for Penstock's own */
    unsigned levels;
    pst_setting_subject subject;
    const char *property; /* of the property table, which gives the type and the default; or NULL */
    pst_property_type type;
    const char *default_value;
    const char *choices;
    const char *alias; /* may be NULL */
    bool is_connection;
} pst_plan_setting;

/* The last has no key. */
extern const pst_plan_setting pst_plan_settings[];

typedef struct {
    const pst_plan_setting *setting;
    const char *text;     /* a flag is YES or NO, and a choice has the table's spelling */
    const pst_yaml *node; /* NULL for a default */
    const char *origin;   /* such as "table Customer", or "default" */
} pst_plan_value;

typedef struct pst_level pst_level;
struct pst_level {
    const pst_level *outer;
    pst_level_kind kind;
    const char *name;
    const pst_yaml *node;
    PST_LIST(pst_plan_value) values;
    PST_LIST(pst_level *) inner; /* a plan has at least one source; a source has the tables that the file names */
};

typedef struct {
    const char *path;
    const char *folder; /* absolute; relative paths start here */
    const char *name;
    pst_level level;
    /* Each is NULL when the file lacks it. */
    const pst_yaml *subset;
    const pst_yaml *relations;
    const pst_yaml *mask;
    const pst_yaml *rules;
    const pst_yaml *policies;
    const pst_yaml *cascade;
    const pst_yaml *generate;
    const pst_yaml *parameters;
} pst_plan_file;

/* Borrows path. */
PST_MUST_USE pst_status pst_plan_file_read(const char *path, pst_arena *arena, pst_plan_file **plan, pst_error *error);

/* From the narrowest level that has it. key must be in the table. */
pst_plan_value pst_level_value(const pst_level *level, const char *key);
const char *pst_level_text(const pst_level *level, const char *key);
bool pst_level_flag(const pst_level *level, const char *key);
size_t pst_level_count(const pst_level *level, const char *key);
bool pst_level_is(const pst_level *level, const char *key, const char *choice);
/* A section such as alm, from the narrowest level that has it; or NULL. */
const pst_yaml *pst_level_section(const pst_level *level, const char *key);
/* For a default that depends on the table. It does nothing where a level has the setting. */
void pst_level_imply(pst_level *level, const char *key, const char *text, const char *origin, pst_arena *arena);

/* One text, or a list of them. */
PST_MUST_USE pst_status pst_plan_texts(const pst_yaml *node, pst_arena *arena, pst_text_list *texts, pst_error *error);
