/* survey.h - what discovery has found so far. All of it lives in the arena. */
#pragma once

#include "connect/database/schema/schema.h"
#include "connect/database/texts.h"
#include "testdata/discover/discover.h"

typedef struct pst_found_table pst_found_table;
typedef struct pst_found_column pst_found_column;

struct pst_found_column {
    pst_found_table *table;
    const pst_schema_column *shape;
    const char *words;         /* its name in lower case, with _ between the words */
    size_t value_count;        /* in the sample, without NULL and blank */
    PST_LIST(uint64_t) hashes; /* of its distinct values there, ascending */
    const char *rule;          /* in YAML; NULL unless it is sensitive */
    const char *evidence;      /* for a comment */
    bool is_unique;
    pst_found_column *parent; /* over a declared or a logical key */
    pst_found_column *leader; /* of those that must have one mask */
};

typedef PST_LIST(pst_found_column *) pst_found_columns;

struct pst_found_table {
    const pst_schema_table *shape;
    const char *name; /* as a plan calls it */
    const char *words;
    const char *sql_name;
    pst_found_columns columns;
    size_t sample_count;
    pst_found_columns key; /* declared or logical */
    bool has_logical_key;
    const char *key_remark; /* on a candidate that is only nearly unique; may be NULL */
};

typedef struct {
    pst_found_column *from;
    pst_found_column *to;
    unsigned percent; /* of the values that were looked for */
} pst_found_link;

typedef PST_LIST(pst_found_link) pst_found_links;

typedef struct {
    const pst_discovery_request *request;
    pst_arena *arena;
    pst_database *database;
    pst_schema schema;
    PST_LIST(pst_found_table *) tables;
    pst_found_links relations; /* the logical ones */
    pst_found_links cascades;
} pst_survey;

typedef struct pst_domains pst_domains;

/* They last as long as the arena. */
const pst_domains *pst_domains_new(pst_arena *arena);
/* Sets the rule and the evidence of a column that is sensitive. values are those of the sample. */
void pst_find_domain(const pst_domains *domains, const pst_survey *survey, pst_found_column *column,
                     const pst_text_list *values);

PST_MUST_USE pst_status pst_find_keys(pst_survey *survey, pst_error *error);
/* After the keys. Joins the columns that must have one mask. */
PST_MUST_USE pst_status pst_find_links(pst_survey *survey, pst_error *error);
const char *pst_proposal_text(const pst_survey *survey);

/* The query, for no more rows than a sample has. */
const char *pst_survey_limited(const pst_survey *survey, const char *query);

static inline pst_found_column *pst_found_leader(pst_found_column *column)
{
    while (column->leader != column)
        column = column->leader;
    return column;
}
