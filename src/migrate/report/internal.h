/* internal.h - the parts of a report. Each adds to the index, which is the JSON that the page starts from.
 *
 * Objects refer to each other by their positions in the index's lists. What a diagram needs is written apart, a piece
 * for each mapping and workflow, and parsed only when the page shows it.
 */
#pragma once

#include "format/json_text.h"
#include "migrate/report/report.h"
#include "workflow/check.h"

typedef struct pst_layouter pst_layouter;

typedef struct {
    const pst_repository *repository;
    const pst_entries *entries;
    const pst_options *options;
    const pst_entry_verdict *verdicts; /* by entry */
    json_t *index;
    json_t *positions; /* by a list's name and the key of an item */
    pst_layouter *layouter;
    PST_LIST(const pst_mapping *) mappings; /* these two as in the index */
    PST_LIST(const pst_workflow *) flows;   /* workflows, and then the worklets that they hold */
    pst_entries *sessions_of_mappings;
    pst_arena arena;
} pst_reporting;

/* index.c */
json_t *pst_report_list(pst_reporting *self, const char *name);
/* -1 when the list has no item with that key. */
json_int_t pst_report_position(const pst_reporting *self, const char *list, const char *key);
json_int_t pst_report_position_of(const pst_reporting *self, const char *list, const void *object);
/* These two take the item, and give its position. */
json_int_t pst_report_add(pst_reporting *self, const char *list, const char *key, json_t *item);
json_int_t pst_report_add_for(pst_reporting *self, const char *list, const void *object, json_t *item);
json_t *pst_report_item(pst_reporting *self, const char *list, json_int_t position);
/* Takes the value, and adds it to the item's array of that name unless it is there. */
void pst_report_note(json_t *item, const char *name, json_t *value);

/* assessment.c: mappings, sessions, flows and blockers. */
void pst_report_assess(pst_reporting *self, pst_report_totals *totals);
/* supplies.c: connections and parameters. */
void pst_report_supplies(pst_reporting *self);
/* timeline.c */
PST_MUST_USE pst_status pst_report_runs(pst_reporting *self, pst_error *error);
/* These two give the piece for a diagram. A mapping adds its files and tables to the index, and a flow its worklets. */
json_t *pst_report_mapping(pst_reporting *self, size_t position);
json_t *pst_report_flow(pst_reporting *self, size_t position);

/* lineage.c. The ports of all instances are numbered through, and each pair of numbers is one way that a value takes.
 */
typedef struct {
    const pst_instance *instance;
    const pst_definition *definition; /* these two may be NULL */
    const pst_transformation *transformation;
    size_t first_port;
} pst_report_node;

typedef PST_LIST(pst_report_node) pst_report_nodes;

/* The fields of a definition that are no groups of others. */
pst_fields pst_report_fields(const pst_definition *definition, pst_arena *arena);
json_t *pst_report_port_pairs(const pst_mapping *mapping, const pst_report_nodes *nodes, pst_arena *arena);

/* layout.c */
PST_MUST_USE pst_status pst_layouter_open(pst_arena *arena, pst_layouter **layouter, pst_error *error);
/* nodes holds objects with a name and a type, and links arrays that start with two positions among them. Gives boxes
 * and curves in pixels, or JSON's null if Graphviz finds no layout. */
json_t *pst_lay_out(pst_layouter *layouter, const json_t *nodes, const json_t *links);
