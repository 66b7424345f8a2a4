/* Fitting each rule to its columns and their targets, and trying it. */
#include "session/connections.h"
#include "testdata/masks/masks.h"
#include "testdata/places.h"
#include "testdata/subset/subset.h"
#include "testdata/tables.h"

static pst_mask_content content_of(const pst_test_column *column)
{
    pst_type_family family = column->typed_like->family;
    if (pst_masking_type(column).kind != PST_STRING || family == PST_FAMILY_TEXT || family == PST_FAMILY_UNTYPED)
        return PST_HOLDS_ITS_TYPE;
    if (family == PST_FAMILY_INTEGER || family == PST_FAMILY_DECIMAL || family == PST_FAMILY_FLOAT)
        return PST_HOLDS_NUMBER_TEXT;
    if (family == PST_FAMILY_DATE || family == PST_FAMILY_TIMESTAMP || family == PST_FAMILY_ZONED_TIMESTAMP)
        return PST_HOLDS_DATE_TEXT;
    return family == PST_FAMILY_UUID ? PST_HOLDS_UUID : PST_HOLDS_OPAQUE_TEXT;
}

static void narrow(pst_type *type, pst_type other)
{
    if (pst_kind_has_bytes(type->kind) && type->kind == other.kind && other.precision < type->precision)
        type->precision = other.precision;
    if (pst_kind_is_integer(type->kind) && other.kind < type->kind)
        *type = other;
}

static bool is_listed_in_key(const pst_schema_table *table, const char *name, pst_index_kind least)
{
    PST_EACH (index, table->indexes) {
        if (index->kind >= least && pst_schema_lists(&index->columns, name))
            return true;
    }
    return false;
}

static pst_mask_column describe(const pst_test_column *column)
{
    const pst_test_table *table = column->table;
    pst_mask_column described = {
        .name = column->port,
        .type = pst_masking_type(column),
        .content = content_of(column),
        .is_not_null = column->shape->is_not_null,
        .is_unique = column->is_unique,
        .is_row_key = is_listed_in_key(table->shape, column->shape->name, PST_INDEX_PRIMARY),
        .is_by_mapplet = pst_column_is_by_mapplet(column),
        .rule = column->is_masked ? column->rule : (pst_settings){0},
    };
    if (!column->target || !column->is_masked)
        return described;
    narrow(&described.type, column->target->type);
    described.is_not_null = column->target->is_not_null;
    described.is_unique |= table->target && is_listed_in_key(table->target, column->target->name, PST_INDEX_UNIQUE);
    return described;
}

pst_type pst_fitting_type(const pst_test_column *column)
{
    return describe(column).type;
}

/* Only a rule that draws from a list can run out of values in a way that a count shows. */
static pst_status count_values(const pst_test_plan *plan, const pst_test_column *leader, pst_mask_column *fitted,
                               pst_error *error)
{
    const char *technique = pst_settings_find(&leader->rule, "rule");
    const pst_test_table *table = leader->table;
    if (!fitted->is_unique || pst_same_name(technique, "key") || pst_same_name(technique, "email") ||
        table->from->folder)
        return PST_OK;
    bool is_alone = false;
    PST_EACH (index, table->shape->indexes)
        is_alone |= index->kind != PST_INDEX_PLAIN && index->columns.count == 1 &&
                    pst_schema_lists(&index->columns, leader->shape->name);
    return is_alone ? pst_count_rows(plan, table, &fitted->row_count, error) : PST_OK;
}

static pst_status fit_class(const pst_test_plan *plan, const pst_test_column *leader, pst_error *error)
{
    pst_test_columns members = {0};
    pst_mask_column fitted = describe(leader);
    PST_EACH (table, plan->tables) {
        PST_EACH (column, (*table)->columns) {
            if ((*column)->leader != leader || !(*column)->is_masked)
                continue;
            pst_mask_column own = describe(*column);
            narrow(&fitted.type, own.type);
            fitted.is_not_null |= own.is_not_null;
            fitted.is_unique |= own.is_unique;
            *PST_APPEND(plan->arena, members) = *column;
        }
    }
    const char *seed = "";
    PST_TRY(pst_pasted_setting(plan, &plan->file->level, "seed", &seed, error));
    fitted.rule = pst_settings_copy(&fitted.rule, plan->arena);
    if (*seed)
        pst_settings_put(&fitted.rule, "seed", seed, plan->arena);
    PST_TRY(count_values(plan, leader, &fitted, error));
    pst_error fault;
    if (pst_mask_fit(&fitted, plan->arena, &fault) != PST_OK)
        return pst_yaml_fail(leader->rule_node, error, "%s: %s", pst_column_title(plan, leader), fault.message);
    PST_EACH (member, members) {
        (*member)->rule = pst_settings_copy(&fitted.rule, plan->arena);
        (*member)->is_unique = fitted.is_unique;
    }
    return PST_OK;
}

pst_connections pst_test_connections(const pst_test_plan *plan)
{
    pst_connections connections = {0};
    PST_EACH (given, plan->options.connections)
        *PST_APPEND(plan->arena, connections) = *given;
    PST_EACH (place, plan->places) {
        if ((*place)->connection.url)
            *PST_APPEND(plan->arena, connections) = (*place)->connection;
    }
    return connections;
}

/* Where tables name different databases for one purpose, all but the first have connections of other names. */
static void rename_connection(const pst_test_plan *plan, pst_test_column *column, const char *usual, const char *name)
{
    pst_settings given = pst_settings_copy(&column->rule, plan->arena);
    PST_EACH (setting, given) {
        const char *dot = strrchr(setting->name, '.');
        const char *option = dot ? dot + 1 : setting->name;
        const char *key = pst_arena_format(plan->arena, "%.*sconnection", (int)(option - setting->name), setting->name);
        bool is_for_email = strstr(setting->name, "user_rule.") || strstr(setting->name, "domain_rule.");
        if (pst_same_name(usual, PST_STORAGE_CONNECTION) && strcmp(option, "storage") == 0)
            pst_settings_put(&column->rule, setting->name, name, plan->arena);
        else if (strcmp(option, "table") == 0 && !pst_settings_find(&given, key) &&
                 pst_same_name(usual, is_for_email ? PST_EMAIL_DICTIONARY_CONNECTION : PST_DICTIONARY_CONNECTION))
            pst_settings_put(&column->rule, key, name, plan->arena);
    }
}

/* Gives the rule's usual connection the place that the table's settings name. Any other is looked for as a job's is. */
static pst_status connect_rule(pst_test_plan *plan, pst_test_column *column, const char *name, pst_connections *found,
                               pst_error *error)
{
    static const pst_setting usual[] = {
        {PST_DICTIONARY_CONNECTION, "dictionary_connection"},
        {PST_EMAIL_DICTIONARY_CONNECTION, "email_dictionary_connection"},
        {PST_STORAGE_CONNECTION, "storage_connection"},
    };
    const pst_level *level = column->leader->table->level;
    for (size_t i = 0; i < PST_COUNT_OF(usual); i++) {
        pst_place *place = NULL;
        if (pst_same_name(name, usual[i].name))
            PST_TRY(pst_find_place(plan, level, usual[i].value, &place, error));
        if (!place)
            continue;
        if (place->folder)
            return pst_refuse_setting(plan, level, usual[i].value, error,
                                      "%s must be a database; a rule names a file itself", usual[i].value);
        if (!pst_same_name(place->connection.name, name))
            rename_connection(plan, column, name, place->connection.name);
        *PST_APPEND(plan->arena, *found) = place->connection;
        return PST_OK;
    }
    pst_connection_route route = {.vendor = ""};
    *PST_APPEND(plan->arena, route.names) = name;
    pst_connection connection;
    PST_TRY(pst_choose_connection(&plan->options, &route, plan->arena, &connection, error));
    if (connection.url)
        *PST_APPEND(plan->arena, *found) = connection;
    return PST_OK;
}

static void mark_inputs(const pst_test_plan *plan, const pst_test_table *table, const pst_mask_column *columns)
{
    static const char *const prefixes[] = {"", "real_", "out_"};
    pst_mask_traits traits = pst_table_traits(plan, table);
    bool reads_row_key = false;
    for (size_t i = 0; i < table->columns.count; i++)
        reads_row_key |= pst_settings_find(&columns[i].rule, "row_key.1") != NULL;
    for (size_t i = 0; i < table->columns.count; i++) {
        pst_test_column *column = table->columns.items[i];
        column->is_read_by_rule |= reads_row_key && columns[i].is_row_key;
        for (size_t way = 0; way < PST_COUNT_OF(prefixes); way++)
            column->is_read_by_rule |=
                pst_schema_lists(&traits.columns, pst_arena_format(plan->arena, "%s%s", prefixes[way], column->port));
        if (column->is_masked)
            column->rule = columns[i].rule;
    }
}

static pst_status try_table(pst_test_plan *plan, const pst_test_table *table, pst_error *error)
{
    pst_mask_column *columns = PST_NEW_ARRAY(plan->arena, pst_mask_column, table->columns.count);
    pst_connections connections = {0};
    for (size_t i = 0; i < table->columns.count; i++) {
        pst_test_column *column = table->columns.items[i];
        pst_text_list names =
            column->rule.count > 0 ? pst_mask_rule_traits(&column->rule, plan->arena).connections : (pst_text_list){0};
        PST_EACH (name, names)
            PST_TRY(connect_rule(plan, column, *name, &connections, error));
        columns[i] = describe(column);
    }
    pst_error fault;
    if (pst_mask_try_table(columns, table->columns.count, &connections, plan->arena, &fault) != PST_OK)
        return pst_fail(error, PST_INVALID, "%s: table %s: %s", plan->file->path, table->name, fault.message);
    mark_inputs(plan, table, columns);
    return PST_OK;
}

pst_status pst_fit_masks(pst_test_plan *plan, pst_error *error)
{
    PST_EACH (table, plan->tables) {
        PST_EACH (column, (*table)->columns) {
            if ((*column)->leader == *column && (*column)->is_masked && !pst_column_is_by_mapplet(*column))
                PST_TRY(fit_class(plan, *column, error));
        }
    }
    PST_EACH (table, plan->tables) {
        if (pst_table_has_masks(*table))
            PST_TRY(try_table(plan, *table, error));
    }
    return PST_OK;
}
