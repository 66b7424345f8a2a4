/* rule.h - a masking rule as plain named settings, and what a plan must know of it before a row moves.
 *
 * A rule is the settings of an input/output port of a Data Masking transformation: "rule" names the technique, and the
 * others are its options. Those of a nested rule have a prefix, as in "steps.2.rule". The secret is never among them.
 * Read each assignment, fit it to its column, try each table, and give the fitted settings to the ports.
 * All results live in the arena. No message holds a value of the data.
 */
#pragma once

#include "format/yaml_tree.h"
#include "model/connection.h"
#include "model/model.h"
#include "value/type.h"

#define PST_DATA_MASKING "Data Masking"
#define PST_MASK_SECRET_VARIABLE "PENSTOCK_MASK_KEY"

/* The connections that a rule uses unless it names another. */
#define PST_DICTIONARY_CONNECTION "Dictionary"
#define PST_EMAIL_DICTIONARY_CONNECTION "Email_Dictionary"
#define PST_STORAGE_CONNECTION "Storage"

/* Fails with PST_INVALID, and says how to set it, when the environment has no secret. */
PST_MUST_USE pst_status pst_mask_require_secret(pst_error *error);

/* node is a name, or a mapping with "rule". Paths become absolute, starting at the folder of the node's file. */
PST_MUST_USE pst_status pst_mask_rule_read(const pst_yaml *node, pst_arena *arena, pst_settings *rule,
                                           pst_error *error);
/* In one line, as a plan would have it. Two rules that mean the same give the same text. */
const char *pst_mask_rule_text(const pst_settings *rule, pst_arena *arena);

typedef struct {
    bool is_repeatable;      /* a value has one mask in every table, so the rule can cascade */
    bool can_be_unique;      /* on a unique column, distinct values get distinct masks */
    bool keeps_values;       /* "keep": the column is declared safe */
    bool needs_whole_column; /* all rows must pass through one transformation, in one session and one partition */
    pst_text_list columns;   /* the names, besides its own value, that it reads */
    pst_text_list connections;
} pst_mask_traits;

/* For a rule that was read without error. */
pst_mask_traits pst_mask_rule_traits(const pst_settings *rule, pst_arena *arena);

/* What a string port really holds. */
typedef enum {
    PST_HOLDS_ITS_TYPE,
    PST_HOLDS_NUMBER_TEXT, /* a number too wide for a decimal, or of no fixed scale */
    PST_HOLDS_DATE_TEXT,   /* YYYY-MM-DD, perhaps with a time and a zone */
    PST_HOLDS_UUID,
    PST_HOLDS_OPAQUE_TEXT, /* an enum, a boolean, an array, JSON: made-up text would not load */
} pst_mask_content;

typedef struct {
    const char *name;
    pst_type type; /* of the port; a string's precision is the most characters that the target takes */
    pst_mask_content content;
    bool is_not_null;
    bool is_unique;     /* alone or with others, or it refers to such a column */
    bool is_row_key;    /* part of the primary key */
    bool is_by_mapplet; /* so it arrives masked, without its real value */
    uint64_t row_count; /* 0 when it is not known */
    pst_settings rule;  /* empty for a column that passes as it is */
} pst_mask_column;

/* Fails with PST_INVALID when the rule's output cannot fit the column. Otherwise it replaces column->rule with a copy
 * that also has what the transformation must know of the column. Columns that must agree need the same settings: fit
 * once, to the narrowest type and the strictest constraints among them, and give the result to all. */
PST_MUST_USE pst_status pst_mask_fit(pst_mask_column *column, pst_arena *arena, pst_error *error);

/* For all the columns of one table, after each rule has been fitted. Compiles the expressions and reads the
 * dictionaries, as the transformation will, and fails where that would; the message starts with "column NAME". It also
 * tells rules that are not repeatable which columns identify a row. */
PST_MUST_USE pst_status pst_mask_try_table(pst_mask_column *columns, size_t count, const pst_connections *connections,
                                           pst_arena *arena, pst_error *error);
