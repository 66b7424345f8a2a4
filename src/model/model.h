/* model.h - sources, targets, transformations and mappings, as plain data.
 *
 * The model says what an export says and checks nothing: references are names, and may lead nowhere. Text is UTF-8
 * and never NULL; what an export leaves out is empty. All of it lives in the arena of its repository.
 */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef struct pst_folder pst_folder;
typedef struct pst_mapping pst_mapping;

/* An ATTRIBUTE, a TABLEATTRIBUTE, or an XML attribute of FLATFILE, under its PowerCenter name. An element that the
 * reader does not know becomes a setting called <ELEMENT>, so that it is refused like any other unknown one. */
typedef struct {
    const char *name;
    const char *value;
} pst_setting;

typedef PST_LIST(pst_setting) pst_settings;

/* The value of the last setting of that name, or NULL. */
const char *pst_settings_find(const pst_settings *settings, const char *name);
/* Borrows name and value, and replaces an earlier setting of that name. */
void pst_settings_put(pst_settings *settings, const char *name, const char *value, pst_arena *arena);
/* A list that can be changed on its own. It borrows the names and values. */
pst_settings pst_settings_copy(const pst_settings *settings, pst_arena *arena);

/* A column of a source or a target. */
typedef struct pst_field pst_field;
typedef PST_LIST(pst_field) pst_fields;
struct pst_field {
    const char *name;
    const char *description;
    const char *datatype;
    int precision;
    int scale;
    bool is_not_null;
    bool is_primary_key;
    const char *referenced_table; /* of a foreign key */
    const char *referenced_field;
    int physical_offset; /* sources only: the place in a fixed-width record */
    int physical_length;
    const char *picture; /* a COBOL picture, or a file column's own format */
    const char *heading; /* in a file's header, if that is not its name; may be NULL */
    bool is_file_name;   /* the FileName column of a target */
    const char *group;
    int level;
    int occurs;
    const char *redefines;
    const char *usage;
    const char *usage_flags;
    pst_settings settings;
    pst_fields children;
};

typedef enum {
    PST_GROUP_INPUT,
    PST_GROUP_OUTPUT,
    PST_GROUP_DEFAULT,
} pst_group_kind;

typedef struct {
    const char *name;
    pst_group_kind kind;
    const char *condition;
} pst_group;

typedef PST_LIST(pst_group) pst_groups; /* in their ORDER */

/* A source or a target definition. */
typedef struct {
    const pst_folder *folder;
    const char *name;
    const char *description;
    const char *database_name; /* DBDNAME; sources only */
    const char *database_type;
    const char *owner;
    pst_fields fields; /* in their FIELDNUMBER order */
    pst_groups groups;
    pst_settings settings;
    pst_settings extensions; /* METADATAEXTENSION */
    pst_settings documents;  /* an XML definition's XMLTEXT, by TYPE */
    const char *constraint;  /* these two are text for CREATE TABLE; targets only */
    const char *table_options;
} pst_definition;

/* The reader or writer that serves the definition when a session names none. */
const char *pst_default_connector(const pst_definition *definition, bool is_source);

typedef enum {
    PST_PORT_INPUT = 1 << 0,
    PST_PORT_OUTPUT = 1 << 1,
    PST_PORT_VARIABLE = 1 << 2,
    PST_PORT_MASTER = 1 << 3,
    PST_PORT_LOOKUP = 1 << 4,
    PST_PORT_RETURN = 1 << 5,
    PST_PORT_GENERATED_KEY = 1 << 6,
    PST_PORT_GENERATED_COLUMN_ID = 1 << 7,
    PST_PORT_GROUP_BY = 1 << 8,
    PST_PORT_RANK = 1 << 9,
    PST_PORT_RANK_INDEX = 1 << 10,
    PST_PORT_SORT_KEY = 1 << 11,
    PST_PORT_DESCENDING = 1 << 12,
    PST_PORT_NEW_LOOKUP_ROW = 1 << 13,
} pst_port_flag;

typedef struct {
    const char *name;
    const char *description;
    const char *datatype;
    int precision;
    int scale;
    unsigned flags; /* pst_port_flag */
    const char *expression;
    const char *default_value;
    const char *picture; /* a file Lookup's own column format */
    const char *group;
    const char *referenced_port; /* REF_FIELD */
    pst_settings settings;       /* what only one type of transformation reads */
} pst_port;

/* A type as a definition or a port states it. */
typedef struct {
    const char *datatype; /* empty when none is stated */
    int precision;
    int scale;
} pst_stated_type;

/* A port that says nothing but these. */
pst_port pst_plain_port(const char *name, pst_stated_type type, unsigned flags);

/* A Union's FIELDDEPENDENCY. */
typedef struct {
    const char *input;
    const char *output;
} pst_port_pair;

typedef struct {
    const pst_folder *folder;
    const char *name;
    const char *description;
    const char *type; /* for a Custom Transformation, its TEMPLATENAME */
    bool is_reusable;
    PST_LIST(pst_port) ports;
    pst_groups groups;
    PST_LIST(pst_port_pair) port_pairs;
    pst_fields fields;      /* a Normalizer's own */
    pst_settings documents; /* an XML Parser's or Generator's, as a definition has them */
    pst_settings settings;
    pst_settings extensions; /* METADATAEXTENSION */
} pst_transformation;

typedef enum {
    PST_INSTANCE_SOURCE,
    PST_INSTANCE_TARGET,
    PST_INSTANCE_TRANSFORMATION,
    PST_INSTANCE_MAPPLET,
} pst_instance_kind;

typedef struct {
    const char *name;
    pst_instance_kind kind;
    const char *definition_name; /* TRANSFORMATION_NAME */
    const char *type;            /* TRANSFORMATION_TYPE */
    const char *database_name;
    bool is_reusable;
    int load_order; /* targets only */
    pst_text_list associated_sources;
    pst_settings settings;
    size_t line; /* in a YAML job; otherwise 0 */

    /* Only in the copies that a plan makes. */
    const pst_mapping *mapplet; /* the one that it came out of, or NULL */
    size_t partition;
} pst_instance;

typedef struct {
    const char *from_instance;
    const char *from_port;
    const char *to_instance;
    const char *to_port;
    const char *from_type; /* TRANSFORMATION_TYPE of each end */
    const char *to_type;
} pst_link;

/* A $$ parameter or variable of a mapping, a mapplet, a workflow or a worklet. */
typedef struct {
    const char *name;
    const char *description;
    const char *datatype;
    int precision;
    int scale;
    const char *initial_value;
    const char *aggregation; /* AGGFUNCTION */
    bool is_parameter;
    bool is_expression;
    bool is_persistent;
    bool starts_null;
} pst_variable;

typedef PST_LIST(pst_variable) pst_variables;

/* A mapping or a mapplet. */
struct pst_mapping {
    const pst_folder *folder;
    const char *name;
    const char *description;
    bool is_valid;
    PST_LIST(pst_transformation *) transformations;
    PST_LIST(pst_instance) instances;
    PST_LIST(pst_link) links;
    pst_variables variables;
    pst_settings settings; /* PowerCenter writes none, so any is unknown */
};
