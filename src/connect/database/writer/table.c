/* The settings of the relational writer and of the vendors' bulk writers, read into one form. */
#include "connect/database/writer/table.h"

#include "connect/database/tokens.h"

typedef struct {
    bool inserts;
    bool deletes;
    bool updates;
    bool updates_as_insert;
    bool updates_else_inserts;
} target_flags;

static void sort_columns(pst_table *table)
{
    const pst_connector_spec *spec = table->spec;
    for (size_t i = 0; i < spec->column_count; i++) {
        const pst_column *column = &spec->columns[i];
        if (!column->is_used) {
            table->has_unlinked_key |= column->field->is_primary_key;
            continue;
        }
        *PST_APPEND(spec->arena, table->linked) = i;
        if (column->field->is_primary_key)
            *PST_APPEND(spec->arena, table->keys) = i;
        else
            *PST_APPEND(spec->arena, table->other) = i;
    }
}

static pst_status add_override_value(pst_table *table, pst_string port, pst_error *error)
{
    const pst_connector_spec *spec = table->spec;
    const char *name = pst_arena_text_of_length(spec->arena, port.bytes, port.length);
    PST_EACH (column, table->linked) {
        if (pst_same_name(spec->columns[*column].field->name, name)) {
            *PST_APPEND(spec->arena, table->override_values) = *column;
            return PST_OK;
        }
    }
    return pst_fail(error, PST_INVALID, "Update Override: :TU.%s is not a linked port of this target", name);
}

/* Whether TU and a dot come next, and if so moves past them. */
static bool skip_port_qualifier(const char **at)
{
    const char *ahead = *at;
    if (!pst_sql_is(pst_sql_next(&ahead), "TU") || !pst_sql_is(pst_sql_next(&ahead), "."))
        return false;
    *at = ahead;
    return true;
}

static pst_status read_update_override(pst_table *table, pst_error *error)
{
    const char *at = pst_property_text(table->spec->properties, "Update Override");
    if (pst_sql_is_empty(at))
        return PST_OK;
    pst_buffer sql = {0};
    pst_status status = PST_OK;
    while (status == PST_OK && !pst_sql_is_empty(at)) {
        const char *start = at;
        pst_sql_token token = pst_sql_next(&at);
        if (!pst_sql_is(token, ":") || !skip_port_qualifier(&at)) {
            pst_buffer_add(&sql, start, (size_t)(at - start));
            continue;
        }
        pst_buffer_add(&sql, start, (size_t)(token.text.bytes - start));
        pst_buffer_add_byte(&sql, '?');
        pst_sql_token port = pst_sql_next(&at);
        if (port.kind == PST_SQL_QUOTED && port.text.length >= 2)
            port.text = (pst_string){port.text.bytes + 1, port.text.length - 2};
        status = add_override_value(table, port.text, error);
    }
    table->update_override = pst_buffer_finish(&sql, table->spec->arena);
    return status;
}

static pst_dispatch dispatch_update(const pst_table *table, target_flags flags)
{
    if (!flags.updates && !flags.updates_as_insert && !flags.updates_else_inserts)
        return (pst_dispatch){PST_ACTION_UPDATE, "it is an update, but the target has no Update option on"};
    if ((flags.updates_as_insert || flags.updates_else_inserts) && !flags.inserts)
        return (pst_dispatch){PST_ACTION_UPDATE, "its Update option may insert, but the target has Insert off"};
    if (flags.updates_as_insert && !flags.updates_else_inserts)
        return (pst_dispatch){PST_ACTION_INSERT, NULL};
    if (table->keys.count == 0 && !table->update_override)
        return (pst_dispatch){PST_ACTION_UPDATE,
                              "it is an update, but no primary key of the target definition is linked"};
    return (pst_dispatch){flags.updates_else_inserts ? PST_ACTION_UPDATE_ELSE_INSERT : PST_ACTION_UPDATE, NULL};
}

static pst_dispatch dispatch_delete(const pst_table *table, target_flags flags)
{
    if (!flags.deletes)
        return (pst_dispatch){PST_ACTION_DELETE, "it is a delete, but the target has Delete off"};
    if (table->keys.count == 0)
        return (pst_dispatch){PST_ACTION_DELETE,
                              "it is a delete, but no primary key of the target definition is linked"};
    return (pst_dispatch){PST_ACTION_DELETE, NULL};
}

static const char *name_table(const pst_connector_spec *spec)
{
    const char *name = pst_property_text(spec->properties, "Target Table Name");
    const char *prefix = pst_property_text(spec->properties, "Table Name Prefix");
    if (pst_text_is_blank(name))
        name = spec->definition->name;
    if (pst_text_is_blank(prefix))
        return name;
    return pst_arena_format(spec->arena, "%s%s%s", prefix, prefix[strlen(prefix) - 1] == '.' ? "" : ".", name);
}

static pst_status bind_table(const pst_connector_spec *spec, target_flags flags, pst_table **bound, pst_error *error)
{
    pst_table *table = PST_NEW(spec->arena, pst_table);
    *bound = table;
    table->spec = spec;
    table->name = name_table(spec);
    sort_columns(table);
    PST_TRY(read_update_override(table, error));
    table->dispatch[PST_ROW_INSERT].refusal = flags.inserts ? NULL : "it is an insert, but the target has Insert off";
    table->dispatch[PST_ROW_UPDATE] = dispatch_update(table, flags);
    table->dispatch[PST_ROW_DELETE] = dispatch_delete(table, flags);
    table->dispatch[PST_ROW_REJECT].refusal = "flagged DD_REJECT";
    table->truncates = pst_property_flag(spec->properties, "Truncate target table option");
    table->is_bulk = true;
    return PST_OK;
}

static target_flags read_common_flags(const pst_properties *properties)
{
    return (target_flags){
        .inserts = pst_property_flag(properties, "Insert"),
        .deletes = pst_property_flag(properties, "Delete"),
    };
}

static pst_status bind_relational(const pst_connector_spec *spec, pst_table **table, pst_error *error)
{
    target_flags flags = read_common_flags(spec->properties);
    flags.updates = pst_property_flag(spec->properties, "Update as Update");
    flags.updates_as_insert = pst_property_flag(spec->properties, "Update as Insert");
    flags.updates_else_inserts = pst_property_flag(spec->properties, "Update else Insert");
    PST_TRY(bind_table(spec, flags, table, error));
    (*table)->is_bulk = pst_property_is(spec->properties, "Target load type", "Bulk");
    (*table)->creates = pst_property_flag(spec->properties, "Create Table If Missing");
    (*table)->overrides_conflict_clauses = pst_property_flag(spec->properties, "Override Conflict Clauses");
    return PST_OK;
}

static pst_status bind_netezza(const pst_connector_spec *spec, pst_table **table, pst_error *error)
{
    target_flags flags = read_common_flags(spec->properties);
    flags.updates = pst_property_is(spec->properties, "Update", "Update as Update");
    flags.updates_else_inserts = pst_property_is(spec->properties, "Update", "Update else Insert");
    PST_TRY(bind_table(spec, flags, table, error));
    if ((*table)->keys.count == 0 || pst_property_flag(spec->properties, "Ignore Key Constraints"))
        return PST_OK;
    bool keeps_first = pst_property_is(spec->properties, "Duplicate Row Handling", "FIRST");
    (*table)->duplicates = keeps_first ? PST_DUPLICATES_KEEP_FIRST : PST_DUPLICATES_KEEP_LAST;
    return PST_OK;
}

static pst_status bind_teradata(const pst_connector_spec *spec, pst_table **table, pst_error *error)
{
    target_flags flags = read_common_flags(spec->properties);
    flags.updates = pst_property_flag(spec->properties, "Update");
    flags.updates_else_inserts = pst_property_flag(spec->properties, "Update else Insert");
    return bind_table(spec, flags, table, error);
}

bool pst_table_refers_to(const pst_table *child, const pst_table *parent)
{
    const pst_definition *definition = child->spec->definition;
    const char *parent_name = parent->spec->definition->name;
    if (pst_same_name(definition->name, parent_name))
        return false;
    PST_EACH (field, definition->fields) {
        if (pst_same_name(field->referenced_table, parent_name))
            return true;
    }
    return false;
}

const pst_connector pst_relational_writer_connector = {
    .name = "Relational Writer",
    .owners = PST_OF_RELATIONAL_WRITER,
    .uses_database = true,
    .bind_table = bind_relational,
};

const pst_connector pst_netezza_writer_connector = {
    .name = "Netezza Bulk Writer",
    .owners = PST_OF_NETEZZA_WRITER,
    .uses_database = true,
    .bind_table = bind_netezza,
};

const pst_connector pst_teradata_writer_connector = {
    .name = "Teradata Parallel Transporter Writer",
    .owners = PST_OF_TERADATA_WRITER,
    .uses_database = true,
    .bind_table = bind_teradata,
};
