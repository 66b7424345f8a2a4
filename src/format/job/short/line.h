/* line.h - a job that is a list of steps, while it becomes a mapping and a session. Private to this folder.
 *
 * The line knows the columns that the rows have after the latest step, and the port from which each comes. The rules of
 * reader.h hold here too.
 */
#pragma once

#include "format/job/reader.h"

typedef struct {
    const char *name;
    const char *instance;
    const char *port;
    pst_stated_type type;
    const char *heading; /* in the file that it came from; may be NULL */
} pst_line_column;

/* A list that pst_line_append alone adds to. */
typedef struct {
    pst_line_column *items;
    size_t count;
    size_t capacity;
    pst_name_index names;
} pst_line_columns;

typedef struct {
    pst_job_reader *reader;
    const pst_yaml *top;
    pst_mapping *mapping;
    pst_session *session;
    pst_line_columns columns;
    pst_name_index step_names;
    pst_name_index wanted_names; /* once for each call of pst_line_name */
} pst_line;

/* The name that the step gives itself, or else this one; with a number if the mapping has it already. */
const char *pst_line_name(pst_line *line, const pst_yaml *step, const char *name);
/* Adds it, with its instance. The name must be free. */
pst_transformation *pst_line_add(pst_line *line, const pst_yaml *step, const char *name, const char *type);
void pst_line_add_instance(pst_line *line, const pst_yaml *step, const char *name, pst_instance_kind kind,
                           const char *type);
void pst_line_link(pst_line *line, const pst_line_column *from, const char *instance, const char *port);
/* Gives the transformation a port for the column. If that is an output too, the column comes from there afterwards. */
void pst_line_take(pst_line *line, pst_transformation *transformation, pst_line_column *column, const char *port,
                   unsigned flags);
void pst_line_pass_all(pst_line *line, pst_transformation *transformation);

void pst_line_append(pst_line *line, pst_line_columns *columns, pst_line_column column);
/* These two give NULL for an unknown name, which for the second is a fault. */
pst_line_column *pst_line_find(const pst_line_columns *columns, const char *name);
pst_line_column *pst_line_require(pst_line *line, const pst_yaml *place, const char *name);

/* typing.c: compiles the expression over the columns, and gives its type. */
pst_stated_type pst_line_type_of(pst_line *line, const pst_yaml *place, const char *expression, bool aggregates);

/* The steps: ends.c has those that name a file or a table, and steps.c the others. */
void pst_line_read(pst_line *line, const pst_yaml *step);
void pst_line_lookup(pst_line *line, const pst_yaml *step);
void pst_line_write(pst_line *line, const pst_yaml *step);
void pst_line_filter(pst_line *line, const pst_yaml *step);
void pst_line_compute(pst_line *line, const pst_yaml *step);
void pst_line_aggregate(pst_line *line, const pst_yaml *step);
void pst_line_sort(pst_line *line, const pst_yaml *step);
void pst_line_select(pst_line *line, const pst_yaml *step);
