/* XML documents. Each table is a view, and the numbers of its rows are the view's generated keys. */
#include "base/file.h"
#include "testdata/files/flows.h"

#define FILE_NAME "FileName"

static const char *field_name(const pst_test_column *column, pst_arena *arena)
{
    return pst_arena_format(arena, "%s_%s", column->table->element, column->port);
}

static pst_type type_of(const pst_test_column *column)
{
    if (column->is_structure)
        return PST_ANY_COUNT;
    return column->shape->family == PST_FAMILY_TIMESTAMP ? column->shape->type : PST_ANY_TEXT;
}

static void add_field(const pst_builder *builder, pst_definition *definition, const pst_test_column *column)
{
    const pst_test_table *table = column->table;
    pst_field *field = pst_build_field(builder, definition, field_name(column, builder->arena), type_of(column));
    field->group = table->element;
    field->settings = column->field.settings;
    if (column->shape->family == PST_FAMILY_TIMESTAMP)
        field->datatype = "dateTime";
    if (!column->is_structure)
        return;
    field->datatype = "integer";
    field->is_primary_key = column == table->columns.items[0];
    if (!field->is_primary_key)
        field->referenced_field = field_name(table->outer->columns.items[0], builder->arena);
}

static pst_definition *define(const pst_test_flow *flow, pst_object_kind kind, bool has_file_names)
{
    const pst_builder *builder = flow->builder;
    const pst_test_table *holder = flow->table->holder;
    pst_definition *definition = pst_flow_add_definition(flow, kind, "XML");
    definition->documents = holder->documents;
    PST_EACH (member, holder->members) {
        *PST_APPEND(builder->arena, definition->groups) =
            (pst_group){(*member)->element, kind == PST_OBJECT_SOURCE ? PST_GROUP_OUTPUT : PST_GROUP_INPUT, ""};
        PST_EACH (column, (*member)->columns)
            add_field(builder, definition, *column);
    }
    if (has_file_names)
        pst_build_field(builder, definition, FILE_NAME, PST_ANY_TEXT)->group = holder->element;
    pst_build_set(builder, &definition->settings, "Treat empty content as NULL",
                  pst_level_text(holder->level, "empty_is_null"));
    return definition;
}

/* The keys start at 1 in every session, so that those of a subset mean the same rows in each. */
static const char *add_source(const pst_test_flow *flow, bool has_file_names)
{
    const pst_builder *builder = flow->builder;
    pst_definition *source = define(flow, PST_OBJECT_SOURCE, has_file_names);
    pst_flow_name_source(flow, source);
    pst_transformation *qualifier = pst_flow_start(flow, source);
    for (size_t i = 0; i < source->fields.count; i++) {
        const pst_field *field = &source->fields.items[i];
        pst_port *port = &qualifier->ports.items[i];
        port->flags |= field->is_primary_key ? PST_PORT_GENERATED_KEY : 0;
        port->datatype = strcmp(field->datatype, "integer") == 0 ? "bigint" : port->datatype;
    }
    pst_build_set(builder, &qualifier->settings, "Restart", "YES");
    pst_build_set(builder, &qualifier->settings, "Reset", "YES");
    pst_build_set(builder, &qualifier->settings, "Validate XML Source", "Do not validate");
    return qualifier->name;
}

static void add_strands(pst_test_flow *flow, const char *qualifier)
{
    PST_EACH (column, flow->table->columns) {
        pst_strand *strand = pst_flow_add_column(flow, *column, (*column)->port, type_of(*column));
        strand->instance = qualifier;
        strand->port = field_name(*column, flow->builder->arena);
    }
}

void pst_flow_read_view(pst_test_flow *flow)
{
    add_strands(flow, add_source(flow, false));
}

static pst_definition *add_target(const pst_test_flow *flow, bool has_file_names)
{
    static const char *const keys[] = {"xml_datetime_format", "format_output",  "null_content",
                                       "empty_content",       "null_attribute", "empty_attribute"};
    pst_definition *target = define(flow, PST_OBJECT_TARGET, has_file_names);
    for (size_t i = 0; i < PST_COUNT_OF(keys); i++) {
        pst_plan_value value = pst_level_value(flow->table->level, keys[i]);
        pst_build_set(flow->builder, &target->settings, value.setting->property, value.text);
    }
    pst_build_set(flow->builder, &target->settings, "Orphan Row Handling", "Error");
    const char *path = NULL;
    PST_EACH (each, flow->table->target_paths)
        path = pst_flow_add_output(flow, *each);
    pst_flow_name_target(flow, target, path);
    return target;
}

static void name_documents(pst_test_flow *flow)
{
    pst_transformation *step = pst_flow_add_step(flow, "Expression", "NAME");
    pst_strand *strand = pst_flow_find(flow, "penstock_file");
    pst_flow_take(flow, step, strand, PST_PORT_INPUT);
    const char *prefix = flow->job->purpose == PST_FOR_LOADING ? PST_HIDING_PREFIX : "";
    pst_flow_compute(flow, step, strand, PST_ANY_TEXT,
                     pst_arena_format(flow->builder->arena,
                                      "'%s' || SUBSTR(penstock_file, INSTR(penstock_file, '/', -1) + 1)", prefix));
}

pst_status pst_flow_copy_document(pst_test_flow *flow, pst_error *error)
{
    bool is_list = pst_level_is(flow->table->level, "source_type", "Indirect");
    const char *qualifier = add_source(flow, is_list);
    const pst_definition *target = add_target(flow, is_list);
    PST_EACH (member, flow->table->members) {
        pst_test_flow own = *flow;
        own.table = *member;
        add_strands(&own, qualifier);
        PST_EACH (strand, own.strands)
            (*strand)->target_name = (*strand)->port;
        if (is_list && *member == flow->table) {
            *pst_flow_add_strand(&own, NULL, "", PST_ANY_TEXT) =
                (pst_strand){NULL, "penstock_file", PST_ANY_TEXT, qualifier, FILE_NAME, .target_name = FILE_NAME};
            name_documents(&own);
        }
        /* Every document keeps its root. */
        if (*member != flow->table)
            PST_TRY(pst_flow_keep_chosen(&own, &(pst_test_tables){member, 1, 0}, NULL, error));
        PST_TRY(pst_flow_mask(&own, error));
        pst_flow_end(&own, target);
    }
    return PST_OK;
}
