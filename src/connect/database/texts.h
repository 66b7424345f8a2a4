/* texts.h - small results as text, and exact names and literals for SQL that Penstock writes. All live in the arena. */
#pragma once

#include "connect/database/database.h"

/* Each row is an array of its values. NULL becomes empty text. */
typedef PST_LIST(const char **) pst_text_rows;

PST_MUST_USE pst_status pst_database_texts(pst_database *database, const char *sql, size_t column_count,
                                           pst_arena *arena, pst_text_rows *rows, pst_error *error);
/* For a query of aggregates, which always gives one. */
PST_MUST_USE pst_status pst_database_first_row(pst_database *database, const char *sql, size_t column_count,
                                               pst_arena *arena, const char ***row, pst_error *error);
/* The same with a text for each marker. values ends in NULL. */
PST_MUST_USE pst_status pst_database_ask(pst_database *database, const char *sql, const char *const *values,
                                         size_t column_count, pst_arena *arena, pst_text_rows *rows, pst_error *error);
/* The same for a cursor on pst_text_types, which it closes. */
PST_MUST_USE pst_status pst_cursor_texts(pst_cursor *cursor, size_t column_count, pst_arena *arena, pst_text_rows *rows,
                                         pst_error *error);
const pst_type *pst_text_types(size_t count, pst_arena *arena);
/* The first value of a query as a count; 0 without a row. */
PST_MUST_USE pst_status pst_database_count(pst_database *database, const char *sql, uint64_t *count, pst_error *error);
/* For a query of a least and a greatest number: adds the whole numbers at which all but the first of count even ranges
 * start. */
PST_MUST_USE pst_status pst_database_even_bounds(pst_database *database, const char *sql, size_t count,
                                                 pst_arena *arena, pst_text_list *bounds, pst_error *error);
PST_MUST_USE pst_status pst_database_execute_all(pst_database *database, const pst_text_list *statements,
                                                 pst_error *error);

/* A name as the catalog has it, in quotes if it would otherwise mean something else. */
const char *pst_sql_name(const pst_dialect *dialect, const char *name, pst_arena *arena);
/* schema may be empty. */
const char *pst_sql_table_name(const pst_dialect *dialect, const char *schema, const char *name, pst_arena *arena);
/* Between commas, each after the prefix. */
const char *pst_sql_names(const pst_dialect *dialect, const char *prefix, const pst_text_list *names, pst_arena *arena);
const char *pst_sql_literal(const pst_dialect *dialect, const char *text, pst_arena *arena);
/* Whether the SQL has this name as a word or in quotes. */
bool pst_sql_mentions(const char *sql, const char *name);

const char *pst_join_texts(const pst_text_list *texts, const char *separator, pst_arena *arena);
/* Empty text gives an empty list. */
pst_text_list pst_split_text(const char *text, char separator, pst_arena *arena);
