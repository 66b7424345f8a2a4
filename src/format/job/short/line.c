#include "format/job/short/line.h"

#include "base/file.h"

const char *pst_line_name(pst_line *line, const pst_yaml *step, const char *name)
{
    const char *wanted = step ? pst_job_text_at(line->reader, step, "name", name) : name;
    size_t number = 1;
    PST_EACH_NAMESAKE (earlier, &line->wanted_names, wanted)
        number++;
    pst_name_index_add(&line->wanted_names, wanted, line->reader->arena);
    for (;; number++) {
        name = number > 1 ? pst_arena_format(line->reader->arena, "%s%zu", wanted, number) : wanted;
        if (pst_name_index_find(&line->step_names, name) == PST_NO_NAME)
            return name;
    }
}

void pst_line_add_instance(pst_line *line, const pst_yaml *step, const char *name, pst_instance_kind kind,
                           const char *type)
{
    *PST_APPEND(line->reader->arena, line->mapping->instances) =
        (pst_instance){name, kind, name, type, "", .load_order = kind == PST_INSTANCE_TARGET, .line = step->line};
    pst_name_index_add(&line->step_names, name, line->reader->arena);
    /* Each link ends at a port of its own. */
    pst_job_check_size(line->reader, step, line->mapping->instances.count, line->mapping->links.count);
}

pst_transformation *pst_line_add(pst_line *line, const pst_yaml *step, const char *name, const char *type)
{
    pst_transformation *made = PST_NEW(line->reader->arena, pst_transformation);
    *made = (pst_transformation){
        .folder = line->reader->folder,
        .name = name,
        .description = pst_job_text_at(line->reader, step, "description", ""),
        .type = type,
    };
    *PST_APPEND(line->reader->arena, line->mapping->transformations) = made;
    pst_line_add_instance(line, step, name, PST_INSTANCE_TRANSFORMATION, type);
    return made;
}

void pst_line_link(pst_line *line, const pst_line_column *from, const char *instance, const char *port)
{
    *PST_APPEND(line->reader->arena, line->mapping->links) =
        (pst_link){from->instance, from->port, instance, port, "", ""};
}

void pst_line_take(pst_line *line, pst_transformation *transformation, pst_line_column *column, const char *port,
                   unsigned flags)
{
    *PST_APPEND(line->reader->arena, transformation->ports) = pst_plain_port(port, column->type, flags);
    pst_line_link(line, column, transformation->name, port);
    if (flags & PST_PORT_OUTPUT) {
        column->instance = transformation->name;
        column->port = port;
    }
}

void pst_line_pass_all(pst_line *line, pst_transformation *transformation)
{
    PST_EACH (column, line->columns) {
        if (column->instance != transformation->name)
            pst_line_take(line, transformation, column, column->name, PST_PORT_INPUT | PST_PORT_OUTPUT);
    }
}

void pst_line_append(pst_line *line, pst_line_columns *columns, pst_line_column column)
{
    *PST_APPEND(line->reader->arena, *columns) = column;
    pst_name_index_add(&columns->names, column.name, line->reader->arena);
}

pst_line_column *pst_line_find(const pst_line_columns *columns, const char *name)
{
    size_t position = pst_name_index_find(&columns->names, name);
    return position == PST_NO_NAME ? NULL : &columns->items[position];
}

pst_line_column *pst_line_require(pst_line *line, const pst_yaml *place, const char *name)
{
    pst_line_column *found = pst_line_find(&line->columns, name);
    if (!found)
        pst_job_refuse_name(line->reader, place, "the column", name, &line->columns.names.names);
    return found;
}

static void read_step(pst_line *line, const pst_yaml *step, bool is_first)
{
    static const struct {
        const char *verb;
        void (*read)(pst_line *line, const pst_yaml *step);
    } verbs[] = {
        {"read", pst_line_read},       {"lookup", pst_line_lookup},       {"write", pst_line_write},
        {"compute", pst_line_compute}, {"aggregate", pst_line_aggregate}, {"sort", pst_line_sort},
        {"select", pst_line_select},   {"filter", pst_line_filter},
    };
    pst_text_list known = {0};
    for (size_t i = 0; i < PST_COUNT_OF(verbs); i++) {
        *PST_APPEND(line->reader->arena, known) = verbs[i].verb;
        if (!pst_yaml_find(step, verbs[i].verb))
            continue;
        if (is_first == (i == 0))
            verbs[i].read(line, step);
        else
            pst_job_fault(line->reader, step, "the first step, and only that, is a read; use lookup for other rows");
        return;
    }
    if (step->kind == PST_YAML_MAPPING && step->children.count > 0)
        pst_job_refuse_name(line->reader, step, "the step", step->children.items->key, &known);
    pst_job_fault(line->reader, step, "a step looks like '- read: orders.csv', with a blank after the colon");
}

static void add_objects(pst_line *line)
{
    const char *name = line->mapping->name;
    pst_job_add_object(line->reader, line->top,
                       (pst_object){.identity = {PST_OBJECT_MAPPING, name, ""}, .mapping = line->mapping});
    pst_job_add_object(line->reader, line->top,
                       (pst_object){.identity = {PST_OBJECT_SESSION, name, ""}, .session = line->session});
}

void pst_job_read_short(pst_job_reader *reader, const pst_yaml *top)
{
    pst_line line = {reader, top, PST_NEW(reader->arena, pst_mapping), PST_NEW(reader->arena, pst_session),
                     .columns = {0}};
    const char *file_name = pst_path_base_name(top->path);
    const char *dot = strrchr(file_name, '.');
    const char *stem = dot && dot > file_name
                           ? pst_arena_text_of_length(reader->arena, file_name, (size_t)(dot - file_name))
                           : file_name;
    const char *name = pst_job_text_at(reader, top, "name", stem);
    const char *description = pst_job_text_at(reader, top, "description", "");
    *line.mapping =
        (pst_mapping){reader->folder, name, description, true, .variables = pst_job_read_variables(reader, top)};
    *line.session = (pst_session){reader->folder, NULL, name, description, name, "", true, {.config_name = ""}};
    pst_job_fill(reader, top, PST_PARTS({&pst_short_job_shape, NULL}), PST_OF_SESSION, &line.session->layer.settings);
    const pst_yaml *steps = pst_yaml_find(top, "steps");
    if (steps->kind != PST_YAML_SEQUENCE)
        pst_job_fault(reader, steps, "steps must be a list, each step starting with '- '");
    PST_EACH (step, steps->children) {
        if (reader->status == PST_OK)
            read_step(&line, step, step == steps->children.items);
    }
    const pst_yaml *last = steps->children.count ? &steps->children.items[steps->children.count - 1] : steps;
    if (!pst_yaml_find(last, "write"))
        pst_job_fault(reader, last, "the last step must be a write");
    add_objects(&line);
}
