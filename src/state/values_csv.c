/* Values as CSV. The header names the columns, in any order, and shows the delimiter. */
#include "base/csv.h"
#include "state/values.h"

enum {
    KIND,
    FOLDER,
    MAPPING,
    WORKFLOW,
    TASK,
    NAME,
    VALUE,
    COLUMN_COUNT,
};

static const char *const column_names[COLUMN_COUNT] = {"kind", "folder", "mapping", "workflow",
                                                       "task", "name",   "value"};

static bool needs_apostrophe(const char *text)
{
    bool is_negative_number = text[0] == '-' && text[1 + strspn(text + 1, "0123456789.")] == '\0';
    return *text && strchr("=+-@'\t\r", *text) && !is_negative_number;
}

static void add_cell(const char *text, pst_buffer *csv)
{
    bool is_quoted = strpbrk(text, ",;\"\r\n\t ") != NULL;
    pst_buffer_add_text(csv, is_quoted ? "\"" : "");
    pst_buffer_add_text(csv, needs_apostrophe(text) ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            pst_buffer_add_byte(csv, '"');
        pst_buffer_add_byte(csv, *text);
    }
    pst_buffer_add_text(csv, is_quoted ? "\"" : "");
}

static void add_line(const char *const *cells, pst_buffer *csv)
{
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        add_cell(cells[i], csv);
        pst_buffer_add_byte(csv, i + 1 < COLUMN_COUNT ? ',' : '\n');
    }
}

void pst_values_write_csv(const pst_state_values *values, pst_buffer *csv)
{
    add_line(column_names, csv);
    PST_EACH (value, *values) {
        const char *cells[COLUMN_COUNT] = {value->is_variable ? "variable" : "sequence",
                                           value->folder,
                                           value->mapping,
                                           value->workflow,
                                           value->task,
                                           value->name,
                                           value->value};
        add_line(cells, csv);
    }
}

typedef struct {
    pst_csv csv;
    size_t places[COLUMN_COUNT]; /* SIZE_MAX for a column that is left out */
    size_t width;
} reader;

static pst_status read_header(reader *self, const pst_text_list *cells, pst_error *error)
{
    self->width = cells->count;
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        self->places[column] = SIZE_MAX;
        for (size_t i = 0; i < cells->count; i++) {
            if (pst_same_name(cells->items[i], column_names[column]) && self->places[column] != SIZE_MAX)
                return pst_fail(error, PST_INVALID, "the header has the column %s twice", column_names[column]);
            if (pst_same_name(cells->items[i], column_names[column]))
                self->places[column] = i;
        }
        if (self->places[column] == SIZE_MAX && (column < MAPPING || column > TASK))
            return pst_fail(error, PST_INVALID,
                            "it is neither an export, a session log, nor CSV that starts with the header "
                            "kind,folder,mapping,workflow,task,name,value: there is no column %s",
                            column_names[column]);
    }
    return PST_OK;
}

static pst_status read_value(const reader *self, const pst_text_list *cells, pst_state_value *value, pst_error *error)
{
    bool has_surplus = false;
    for (size_t i = self->width; i < cells->count; i++)
        has_surplus |= *cells->items[i] != '\0';
    if (has_surplus || cells->count <= self->places[VALUE])
        return pst_fail(error, PST_INVALID, "it has %zu cells, and the header has %zu", cells->count, self->width);
    const char *texts[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        texts[i] = self->places[i] < cells->count ? cells->items[self->places[i]] : "";
    *value = (pst_state_value){pst_same_name(texts[KIND], "variable"),
                               texts[FOLDER],
                               texts[MAPPING],
                               texts[WORKFLOW],
                               texts[TASK],
                               texts[NAME],
                               .value = texts[VALUE]};
    if (!value->is_variable && !pst_same_name(texts[KIND], "sequence"))
        return pst_fail(error, PST_INVALID, "the kind '%s' is neither sequence nor variable", texts[KIND]);
    if (!*value->folder || !*value->name)
        return pst_fail(error, PST_INVALID, "it needs a folder and a name");
    if (value->is_variable ? *value->mapping : *value->workflow || *value->task)
        return pst_fail(error, PST_INVALID, "a sequence has no workflow or task, and a variable has no mapping");
    return PST_OK;
}

static pst_status read_line(reader *self, const char *origin, pst_state_values *values, pst_error *error)
{
    pst_text_list cells;
    PST_TRY(pst_csv_read_row(&self->csv, &cells, error));
    PST_EACH (cell, cells)
        *cell += **cell == '\'' && needs_apostrophe(*cell + 1);
    if (cells.count == 0)
        return PST_OK;
    if (self->width == 0)
        return read_header(self, &cells, error);
    pst_state_value *value = PST_APPEND(self->csv.arena, *values);
    PST_TRY(read_value(self, &cells, value, error));
    value->origin = origin;
    return PST_OK;
}

pst_status pst_values_read_csv(const char *file, const char *text, pst_arena *arena, pst_state_values *values,
                               pst_error *error)
{
    reader self = {.csv = pst_csv_start(text, arena)};
    while (*self.csv.at) {
        const char *origin = pst_arena_format(arena, "%s, line %zu", file, self.csv.line);
        PST_TRY(pst_in_context(read_line(&self, origin, values, error), error, "%s", origin));
    }
    return self.width > 0 ? PST_OK : pst_fail(error, PST_INVALID, "%s is empty", file);
}
