/* The steps that work on the rows alone. */
#include "base/buffer.h"
#include "base/text.h"
#include "format/job/short/line.h"

static pst_transformation *start_step(pst_line *line, const pst_yaml *step, const pst_shape *shape, const char *type)
{
    pst_transformation *made = pst_line_add(line, step, pst_line_name(line, step, shape->members->key), type);
    pst_job_fill(line->reader, step, PST_PARTS({shape, NULL}), pst_step_owners(type), &made->settings);
    return made;
}

void pst_line_filter(pst_line *line, const pst_yaml *step)
{
    const pst_yaml *entry = pst_yaml_find(step, "filter");
    const char *condition = pst_job_text(line->reader, entry, "");
    pst_transformation *filter = start_step(line, step, &pst_filter_shape, "Filter");
    pst_line_type_of(line, entry, condition, false);
    pst_settings_put(&filter->settings, "Filter Condition", condition, line->reader->arena);
    pst_line_pass_all(line, filter);
}

/* An expression may follow a type and an equals sign. A column that is named like a type is no type. */
static pst_port read_computed(pst_line *line, const pst_yaml *entry, bool aggregates)
{
    pst_arena *arena = line->reader->arena;
    const char *text = pst_job_text(line->reader, entry, "");
    const char *head = pst_trimmed(pst_arena_text_of_length(arena, text, strcspn(text, "=")), arena);
    pst_declaration typed;
    pst_error ignored;
    bool is_typed = pst_declaration_read(text, &(pst_trait){0}, NULL, arena, &typed, &ignored) == PST_OK &&
                    typed.value && *typed.type.datatype && !pst_line_find(&line->columns, head);
    text = is_typed ? typed.value : text;
    pst_stated_type found = pst_line_type_of(line, entry, text, aggregates);
    pst_port port = pst_plain_port(entry->key, is_typed ? typed.type : found, PST_PORT_OUTPUT);
    port.expression = text;
    while (pst_line_find(&line->columns, port.name))
        port.name = pst_arena_format(arena, "new_%s", port.name);
    return port;
}

/* Each column has a transformation of its own, so that it can read those before it. */
void pst_line_compute(pst_line *line, const pst_yaml *step)
{
    pst_job_reader *reader = line->reader;
    pst_job_fill(reader, step, PST_PARTS({&pst_compute_shape, NULL}), 0, NULL);
    const pst_yaml *entries = pst_job_entries(reader, pst_yaml_find(step, "compute"));
    PST_EACH (entry, entries->children) {
        const char *name = pst_line_name(line, step, pst_arena_format(reader->arena, "compute_%s", entry->key));
        pst_transformation *expression = pst_line_add(line, step, name, "Expression");
        line->mapping->instances.items[line->mapping->instances.count - 1].line = entry->line;
        pst_port port = read_computed(line, entry, false);
        pst_line_pass_all(line, expression);
        *PST_APPEND(reader->arena, expression->ports) = port;
        pst_line_column *old = pst_line_find(&line->columns, entry->key);
        pst_line_column computed = {entry->key, name, port.name, PST_STATED_TYPE(&port), old ? old->heading : NULL};
        if (old)
            *old = computed;
        else
            pst_line_append(line, &line->columns, computed);
        if (reader->status != PST_OK)
            return;
    }
}

static void add_distinct(pst_line *line, const pst_yaml *place, pst_line_columns *columns, pst_line_column column)
{
    if (pst_line_find(columns, column.name))
        pst_job_fault(line->reader, place, "the step would give two columns named %s", column.name);
    pst_line_append(line, columns, column);
}

void pst_line_aggregate(pst_line *line, const pst_yaml *step)
{
    pst_job_reader *reader = line->reader;
    pst_transformation *aggregator = start_step(line, step, &pst_aggregate_shape, "Aggregator");
    pst_line_columns results = {0};
    const pst_yaml *keys = pst_job_items(reader, pst_yaml_find(step, "by"));
    PST_EACH (key, keys->children) {
        pst_line_column *column = pst_line_require(line, key, pst_job_text(reader, key, ""));
        if (!column)
            return;
        pst_line_take(line, aggregator, column, column->name, PST_PORT_INPUT | PST_PORT_OUTPUT | PST_PORT_GROUP_BY);
        add_distinct(line, key, &results, *column);
    }
    pst_line_pass_all(line, aggregator);
    const pst_yaml *entries = pst_job_entries(reader, pst_yaml_find(step, "aggregate"));
    PST_EACH (entry, entries->children) {
        pst_port port = read_computed(line, entry, true);
        *PST_APPEND(reader->arena, aggregator->ports) = port;
        add_distinct(line, entry, &results,
                     (pst_line_column){entry->key, aggregator->name, port.name, PST_STATED_TYPE(&port), NULL});
    }
    if (results.count == 0)
        pst_job_fault(reader, step, "aggregate needs columns such as 'total: SUM(amount)'");
    line->columns = results;
}

void pst_line_sort(pst_line *line, const pst_yaml *step)
{
    static const char *const directions[] = {" descending", " desc", " ascending", " asc"};
    pst_job_reader *reader = line->reader;
    pst_transformation *sorter = start_step(line, step, &pst_sort_shape, "Sorter");
    const pst_yaml *keys = pst_job_items(reader, pst_yaml_find(step, "sort"));
    PST_EACH (key, keys->children) {
        char *name = pst_arena_text(reader->arena, pst_job_text(reader, key, ""));
        char *last = strrchr(name, ' ');
        unsigned flags = PST_PORT_INPUT | PST_PORT_OUTPUT | PST_PORT_SORT_KEY;
        if (last && pst_is_one_of(last, directions, PST_COUNT_OF(directions))) {
            flags |= pst_is_one_of(last, directions, 2) ? PST_PORT_DESCENDING : 0;
            *last = '\0';
        }
        pst_line_column *column = pst_line_require(line, key, name);
        if (column && column->instance != sorter->name)
            pst_line_take(line, sorter, column, column->name, flags);
    }
    pst_line_pass_all(line, sorter);
}

static void select_column(pst_line *line, const pst_yaml *place, const char *new_name, pst_line_columns *kept)
{
    const pst_line_column *column =
        pst_line_require(line, place, pst_job_text(line->reader, place, new_name ? new_name : ""));
    if (!column)
        return;
    pst_line_column chosen = *column;
    if (new_name && strcmp(new_name, column->name) != 0) {
        chosen.name = new_name;
        chosen.heading = NULL;
    }
    add_distinct(line, place, kept, chosen);
}

void pst_line_select(pst_line *line, const pst_yaml *step)
{
    pst_job_fill(line->reader, step, PST_PARTS({&pst_select_shape, NULL}), 0, NULL);
    pst_line_columns kept = {0};
    const pst_yaml *items = pst_job_items(line->reader, pst_yaml_find(step, "select"));
    PST_EACH (item, items->children) {
        if (item->kind != PST_YAML_MAPPING) {
            select_column(line, item, NULL, &kept);
            continue;
        }
        PST_EACH (entry, item->children)
            select_column(line, entry, entry->key, &kept);
    }
    if (kept.count == 0)
        pst_job_fault(line->reader, step, "select needs the columns to keep");
    line->columns = kept;
}
