/* test_plan.h - a plan with its places, tables, columns and relations resolved.
 *
 * run.h has the order of the steps that fill it. All of it lives in the arena, which also closes the databases when it
 * is freed. No message holds a URL or a value of the data.
 */
#pragma once

#include "connect/database/schema/schema.h"
#include "connect/database/texts.h"
#include "session/settings.h"
#include "testdata/plan_file.h"

typedef struct pst_test_table pst_test_table;
typedef struct pst_test_column pst_test_column;
typedef struct pst_row_set pst_row_set;

typedef PST_LIST(pst_test_table *) pst_test_tables;
typedef PST_LIST(pst_test_column *) pst_test_columns;

/* A database, or a folder of files. */
typedef struct {
    pst_connection connection; /* as the job's sessions use it; the URL is NULL for a folder */
    pst_connection own;        /* as the plan uses it, for the catalog and for DDL */
    const char *written;       /* its URL or folder, by which it is known */
    const char *folder;
    bool is_csv;
    bool is_target;
    const char *hidden_path; /* of a SQLite target that is not there yet: where it is built */
    const pst_dialect *dialect;
    pst_database *database; /* NULL while it is closed */
    PST_LIST(pst_schema *) schemas;
} pst_place;

typedef enum {
    PST_FORM_TABLE,
    PST_FORM_FLAT,
    PST_FORM_RECORDS,
    PST_FORM_XML,
} pst_data_form;

struct pst_test_column {
    pst_test_table *table;
    const pst_schema_column *shape;
    const pst_schema_column *target; /* NULL when it is not written */
    const char *port;
    pst_field field; /* its place in a record or a document */

    const pst_yaml *rule_node; /* NULL when it has no rule */
    pst_settings rule;         /* empty for a mapplet's output */
    const char *rule_text;
    const char *rule_origin;
    bool is_by_policy;
    bool is_masked;
    bool is_structure; /* it numbers the rows of a file, and holds none of its data */
    bool is_read_by_rule;
    bool is_unique;
    const pst_schema_column *typed_like; /* whose type its mask works on */
    pst_test_column *leader;             /* of the columns that must have one mask */
};

typedef struct {
    const pst_mapping *mapplet;
    pst_settings inputs; /* for each of the mapplet's ports, a column's name */
    pst_settings outputs;
} pst_mapplet_use;

struct pst_test_table {
    const char *name;  /* as the plan calls it */
    const char *label; /* a plain name that no other table has */
    pst_level *level;
    pst_data_form form;
    pst_schema_table *shape;
    pst_test_columns columns;
    PST_LIST(pst_mapplet_use) mapplets;

    pst_place *from;
    const pst_schema *catalog; /* NULL for a file */
    const char *sql_name;      /* for a FROM clause; of a file, that of its copy in the scratch database */
    const char *source_path;
    pst_test_table *holder;  /* the first of the tables that share its file; otherwise itself */
    pst_test_tables members; /* of a holder, with itself */
    pst_test_table *outer;   /* the segment or the element that its rows belong to, or NULL */
    const char *element;     /* the name of its view in a document */
    pst_settings documents;  /* of an XML holder */

    pst_row_set *rows; /* NULL when all are taken */
    uint64_t rows_generated;
    uint64_t rows_written;

    pst_place *to;            /* NULL in place, when it has no mask */
    pst_schema_table *target; /* NULL for a file */
    bool is_new;
    pst_schema_tables new_partitions;
    const pst_schema_table *written; /* what the job writes: the target, or its work table */
    bool is_updated_in_batches;
    pst_text_list row_id; /* the pseudo-columns by which a batch finds its rows; empty for the primary key */
    pst_text_list target_paths;
};

typedef enum {
    PST_MAJOR,
    PST_MINOR,
    PST_NOT_FOLLOWED,
} pst_severity;

typedef struct {
    pst_test_table *child;
    pst_test_table *parent;
    pst_text_list columns;
    pst_text_list parent_columns;
    pst_severity severity;
    bool is_declared;
    bool is_nesting; /* in a file, by the columns below */
} pst_relation;

/* The columns that number a file's rows from 1, and give the number of the row that each belongs to. */
#define PST_ROW_NUMBER "penstock_row"
#define PST_OUTER_ROW_NUMBER "penstock_outer_row"

typedef struct {
    pst_arena *arena;
    pst_plan_file *file;
    pst_options options;
    pst_repository *repository; /* the job, and the exports of mapplets */
    pst_job_settings *parameters;
    pst_rules rules;
    const char *scratch_folder;
    PST_LIST(pst_place *) places;
    pst_place *scratch; /* NULL until it is needed */
    pst_test_tables tables;
    PST_LIST(pst_relation) relations;
    pst_text_list warnings;
} pst_test_plan;

/* Borrows its arguments. It reads the file and the parameters, and opens no database. */
PST_MUST_USE pst_status pst_test_plan_new(const char *path, const pst_options *options, pst_repository *repository,
                                          pst_test_plan **plan, pst_error *error);
void pst_test_plan_warn(pst_test_plan *plan, const char *format, ...) PST_PRINTF(2, 3);
/* Puts the file, and the line of the setting if it has one, before the message. Yields PST_INVALID. */
PST_MUST_USE pst_status pst_refuse_setting(const pst_test_plan *plan, const pst_level *level, const char *key,
                                           pst_error *error, const char *format, ...) PST_PRINTF(5, 6);
/* Replaces the parameters in the text of a node, and fails for one that has no value. */
PST_MUST_USE pst_status pst_test_plan_paste(const pst_test_plan *plan, const pst_yaml *node, const char **text,
                                            pst_error *error);
/* The same for a setting. */
PST_MUST_USE pst_status pst_pasted_setting(const pst_test_plan *plan, const pst_level *level, const char *key,
                                           const char **text, pst_error *error);
/* The statements of a setting such as pre_sql. Each script counts once, however many of the tables it is set for. */
PST_MUST_USE pst_status pst_gather_scripts(const pst_test_plan *plan, const pst_test_tables *tables, const char *key,
                                           pst_text_list *statements, pst_error *error);

/* The column's type while a rule works on it. */
pst_type pst_masking_type(const pst_test_column *column);
bool pst_table_is_in_place(const pst_test_table *table);
/* Whether the dates of a flat file in this place are ISO text, and not of the Datetime Format String. */
bool pst_has_iso_dates(const pst_test_table *table, const pst_place *place);

static inline bool pst_place_is(const pst_place *place, pst_vendor vendor)
{
    return place->dialect && place->dialect->vendor == vendor;
}
