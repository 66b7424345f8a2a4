/* dictionary.h - tables of replacement values: built in, listed in a rule, or read from a file or a database.
 *
 * A dictionary lives in its arena and is read-only once it is read. Its cells are text; NULL is empty text.
 */
#pragma once

#include "base/text.h"
#include "mask/options.h"
#include "model/connection.h"
#include "value/rules.h"

typedef struct {
    const char *name;
    pst_text_list columns;
    size_t row_count;
    PST_LIST(pst_string) cells; /* row after row */
    bool is_built_in;
} pst_dictionary;

/* What names a dictionary in a rule. */
#define PST_DICTIONARY_OPTIONS                                                                                         \
    {"dictionary", .kind = PST_OPTION_TEXT}, {"file", .kind = PST_OPTION_PATH}, {"encoding", .kind = PST_OPTION_TEXT}, \
        {"table", .kind = PST_OPTION_TEXT}, {"connection", .kind = PST_OPTION_TEXT},                                   \
        {"values", .kind = PST_OPTION_LIST}, {"sort", .kind = PST_OPTION_TEXT},                                        \
    {                                                                                                                  \
        "column", .kind = PST_OPTION_TEXT                                                                              \
    }

typedef struct {
    const pst_rule *rule;
    const char *built_in;             /* for a rule that names none; may be NULL */
    const pst_connection *connection; /* for a table */
    const pst_rules *rules;
    const char *scratch_folder;
} pst_dictionary_source;

/* Fails unless the rule names exactly one. */
PST_MUST_USE pst_status pst_dictionary_check(const pst_dictionary_source *source, pst_error *error);
/* Whether reading it takes a file or a database. */
bool pst_dictionary_is_outside(const pst_rule *rule);
/* The name of the connection for a rule with "table". */
const char *pst_dictionary_connection(const pst_rule *rule);
/* An empty dictionary is an error. Rows come in the order of the sort column, or else of SNO. Without either, those of
 * a table are sorted by their cells, so that a database's own order changes no mask. */
PST_MUST_USE pst_status pst_dictionary_read(const pst_dictionary_source *source, pst_arena *arena,
                                            pst_dictionary *dictionary, pst_error *error);
PST_MUST_USE pst_status pst_dictionary_built_in(const char *name, pst_arena *arena, pst_dictionary *dictionary,
                                                pst_error *error);

/* Without a name it takes the only column beside SNO, or the first of a built-in dictionary; but a state or a country
 * that has room only for its code gets that. length is the room. */
PST_MUST_USE pst_status pst_dictionary_find_column(const pst_dictionary *dictionary, const char *name, int32_t length,
                                                   pst_arena *arena, size_t *column, pst_error *error);

static inline pst_string pst_dictionary_cell(const pst_dictionary *dictionary, size_t row, size_t column)
{
    return dictionary->cells.items[row * dictionary->columns.count + column];
}
