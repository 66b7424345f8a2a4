/* words.h - what a job file calls the things that PowerCenter has long names for, and whose settings they have. */
#pragma once

#include "model/property.h"
#include "model/repository.h"

typedef struct {
    const char *word; /* NULL ends a table */
    const char *powercenter;
    unsigned owners;
} pst_word;

extern const pst_word pst_step_words[];
extern const pst_word pst_task_words[];
extern const pst_word pst_component_words[];
extern const pst_word pst_schedule_words[]; /* also of timers */

#define PST_USUAL_CONFIGURATION "default_session_config"
#define PST_USUAL_START "Start"

/* Both give NULL for what the table lacks. */
const pst_word *pst_word_find(const pst_word *table, const char *word);
const pst_word *pst_word_for(const pst_word *table, const char *powercenter);

/* The key of a folder under which its objects of that kind stand. */
const char *pst_section_key(pst_object_kind kind);

/* Whose settings a transformation of this PowerCenter type has. */
unsigned pst_step_owners(const char *type);
/* Whose settings a source or a target has when this reader or writer serves it. */
unsigned pst_connector_owners(const char *connector, bool is_source);
/* Whose settings a session can change in a step of this type. connector counts for a source and a target. */
unsigned pst_changes_owners(const char *type, const char *connector);
/* Whether a session keeps the setting with the reader or writer, and so loses it when that is replaced. */
bool pst_belongs_to_connector(const pst_property *property);
/* NULL when the owners have no setting of that YAML name. */
const pst_property *pst_property_of_key(const char *key, unsigned owners);
/* Every setting of the owners that has a YAML name. */
typedef PST_LIST(const pst_property *) pst_property_list;
pst_property_list pst_properties_with_keys(unsigned owners, pst_arena *arena);

/* Adds the defaults in which a job written by hand differs from PowerCenter, unless the settings have them. */
void pst_add_own_defaults(pst_settings *settings, unsigned owners, pst_arena *arena);
/* Whether a delimiter is typed as people type a tab. */
bool pst_means_tab(const char *text);
