#include "testdata/files/flows.h"

#include "base/file.h"

pst_strand *pst_flow_add_column(pst_test_flow *flow, const pst_test_column *column, const char *name, pst_type type)
{
    pst_strand *strand = pst_flow_add_strand(flow, column, name, type);
    strand->is_typed = pst_flow_needs_type(flow, column);
    strand->target_name = pst_flow_target_name(flow, column);
    return strand;
}

static void close_list(void *file)
{
    pst_file_close(file);
}

/* The file has no name of its own, and the sessions' processes inherit it. */
static pst_status list_chosen(const pst_test_tables *tables, pst_arena *arena, const char **path, pst_error *error)
{
    pst_file *file = PST_NEW(arena, pst_file);
    PST_TRY(pst_file_open_in_memory(file, error));
    pst_arena_defer(arena, close_list, file);
    *path = pst_arena_format(arena, "/proc/self/fd/%d", file->descriptor);
    pst_buffer lines = {0};
    pst_buffer_add_text(&lines, "0\n");
    PST_EACH (table, *tables) {
        PST_EACH (member, (*table)->rows->members)
            pst_buffer_add_format(&lines, "%s\n", *member);
    }
    pst_status status = pst_file_write(file, 0, lines.bytes, lines.length, error);
    pst_buffer_free(&lines);
    return status;
}

pst_status pst_flow_keep_chosen(pst_test_flow *flow, const pst_test_tables *tables, const char *condition,
                                pst_error *error)
{
    const pst_builder *builder = flow->builder;
    const pst_row_set *rows = tables->items[0]->rows;
    if (!rows || (rows->is_whole && tables->count == 1))
        return PST_OK;
    if (flow->job->purpose == PST_FOR_EMITTING)
        return pst_yaml_fail(flow->job->plan->file->subset, error, "a subset of files cannot be written as a job");
    const char *path = NULL;
    PST_TRY(list_chosen(tables, builder->arena, &path, error));
    if (!pst_flow_find(flow, PST_ROW_NUMBER))
        pst_flow_number_rows(flow);
    pst_transformation *lookup = pst_flow_add_step(flow, "Lookup Procedure", "FIND");
    pst_build_port(builder, lookup, "penstock_chosen", PST_ANY_COUNT, PST_PORT_LOOKUP | PST_PORT_OUTPUT);
    pst_flow_take(flow, lookup, pst_flow_find(flow, PST_ROW_NUMBER), PST_PORT_INPUT);
    pst_build_set(builder, &lookup->settings, "Source Type", "Flat File");
    pst_build_set(builder, &lookup->settings, "Lookup condition", "penstock_chosen = " PST_ROW_NUMBER);
    pst_build_set(builder, &lookup->settings, "Lookup source file directory", pst_path_folder(builder->arena, path));
    pst_build_set(builder, &lookup->settings, "Lookup source filename", pst_path_base_name(path));
    pst_flow_add_strand(flow, NULL, "penstock_chosen", PST_ANY_COUNT)->instance = lookup->name;
    pst_flow_filter(flow, "KEEP",
                    pst_arena_format(builder->arena, "NOT ISNULL(penstock_chosen)%s%s", condition ? " OR " : "",
                                     condition ? condition : ""));
    flow->strands.count--;
    return PST_OK;
}

pst_status pst_flow_read_file(pst_test_flow *flow, pst_error *error)
{
    if (flow->table->form == PST_FORM_XML)
        pst_flow_read_view(flow);
    else
        PST_TRY(flow->table->form == PST_FORM_FLAT ? pst_flow_read_flat_file(flow, error)
                                                   : pst_flow_read_records(flow, error));
    if (flow->job->purpose != PST_FOR_STAGING)
        return pst_flow_keep_chosen(flow, &(pst_test_tables){&flow->load->table, 1, 0}, NULL, error);
    if (!pst_flow_find(flow, PST_ROW_NUMBER))
        pst_flow_number_rows(flow);
    pst_flow_find(flow, PST_ROW_NUMBER)->target_name = PST_ROW_NUMBER;
    return PST_OK;
}

void pst_flow_name_source(const pst_test_flow *flow, pst_definition *source)
{
    const pst_builder *builder = flow->builder;
    const char *path = flow->table->source_path;
    pst_build_set(builder, &source->settings, "Source file directory", pst_path_folder(builder->arena, path));
    pst_build_set(builder, &source->settings, "Source filename", pst_path_base_name(path));
    pst_build_set(builder, &source->settings, "Source filetype", pst_level_text(flow->table->level, "source_type"));
}

/* As in a session's own partitions, the later ones have their number in the name: orders.out, orders2.out. */
const char *pst_flow_add_output(const pst_test_flow *flow, const char *path)
{
    pst_arena *arena = flow->builder->arena;
    pst_test_load *load = flow->load;
    if (load->partition > 0) {
        const char *dot = strrchr(pst_path_base_name(path), '.');
        const char *ending = dot ? dot : path + strlen(path);
        path = pst_arena_format(arena, "%.*s%zu%s", (int)(ending - path), path, load->partition + 1, ending);
        *PST_APPEND(arena, load->table->target_paths) = path;
    }
    const char *written = path;
    if (flow->job->purpose == PST_FOR_LOADING)
        written = pst_arena_format(arena, "%s/" PST_HIDING_PREFIX "%s", pst_path_folder(arena, path),
                                   pst_path_base_name(path));
    *PST_APPEND(arena, load->outputs) = (pst_setting){path, written};
    return written;
}

void pst_flow_name_target(const pst_test_flow *flow, pst_definition *target, const char *path)
{
    const pst_builder *builder = flow->builder;
    pst_build_set(builder, &target->settings, "Output file directory", pst_path_folder(builder->arena, path));
    pst_build_set(builder, &target->settings, "Output filename", pst_path_base_name(path));
    pst_build_set(builder, &target->settings, "Create Target Directory", "YES");
    pst_build_set(builder, &target->settings, "CODEPAGE", pst_level_text(flow->table->level, "encoding"));
}
