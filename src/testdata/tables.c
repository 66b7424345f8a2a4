#include "testdata/tables.h"

#include "base/spelling.h"
#include "testdata/files/files.h"
#include "testdata/places.h"

#include <ctype.h>

static const char *plain_name(const char *name, pst_text_list *taken, pst_arena *arena)
{
    char *plain = pst_arena_format(arena, "%s%s", isalpha((unsigned char)*name) ? "" : "n", name);
    for (char *at = plain; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    const char *unique = plain;
    for (size_t number = 2; pst_schema_lists(taken, unique); number++)
        unique = pst_arena_format(arena, "%s_%zu", plain, number);
    *PST_APPEND(arena, *taken) = unique;
    return unique;
}

pst_level *pst_implied_level(pst_test_plan *plan, const pst_level *source, const char *name)
{
    pst_level *level = PST_NEW(plan->arena, pst_level);
    *level = (pst_level){source, PST_AT_TABLE, name, .node = NULL};
    return level;
}

pst_test_table *pst_add_test_table(pst_test_plan *plan, pst_level *level, const char *name, pst_schema_table *shape,
                                   pst_place *from)
{
    pst_arena *arena = plan->arena;
    pst_test_table *table = PST_NEW(arena, pst_test_table);
    *table = (pst_test_table){.name = name, .level = level, .shape = shape, .from = from, .holder = table};
    *PST_APPEND(arena, table->members) = table;
    /* A rule's expression would take a column with one of these names for the word. */
    pst_text_list ports =
        pst_split_text("AND OR NOT NULL TRUE FALSE SYSDATE SESSSTARTTIME " PST_ROW_NUMBER, ' ', arena);
    PST_EACH (item, shape->columns) {
        pst_test_column *column = PST_NEW(arena, pst_test_column);
        *column = (pst_test_column){
            table,           item, .port = plain_name(item->name, &ports, arena), .rule_text = "", .typed_like = item,
            .leader = column};
        *PST_APPEND(arena, table->columns) = column;
    }
    *PST_APPEND(arena, plan->tables) = table;
    return table;
}

static pst_status refuse_column(const pst_test_plan *plan, const pst_yaml *node, const pst_schema_table *shape,
                                const char *name, pst_error *error)
{
    pst_text_list known = {0};
    PST_EACH (column, shape->columns)
        *PST_APPEND(plan->arena, known) = column->name;
    return pst_yaml_fail(node, error, "%s has no column %s%s", shape->name, name,
                         pst_suggestion(name, &known, plan->arena));
}

static pst_status read_key(pst_test_plan *plan, const pst_yaml *node, pst_index_kind kind, pst_schema_table *shape,
                           pst_error *error)
{
    pst_schema_index key = {.name = "", .kind = kind, .is_constraint = true, .definition = ""};
    PST_TRY(pst_plan_texts(node, plan->arena, &key.columns, error));
    PST_EACH (name, key.columns) {
        const pst_schema_column *column = pst_schema_find_column(shape, *name);
        if (!column)
            return refuse_column(plan, node, shape, *name, error);
        *name = column->name;
    }
    if (kind == PST_INDEX_PRIMARY && key.columns.count > 0 && pst_schema_primary_key(shape))
        return pst_yaml_fail(node, error, "%s has a primary key already; name other keys under unique", shape->name);
    if (key.columns.count > 0)
        *PST_APPEND(plan->arena, shape->indexes) = key;
    return PST_OK;
}

static pst_status read_column(pst_test_plan *plan, const pst_yaml *node, pst_schema_table *shape, bool may_add,
                              pst_error *error)
{
    const char *type = "text";
    PST_TRY(pst_yaml_text(node, &type, error));
    pst_schema_column declared =
        *pst_schema_add_column(pst_schema_new_table("", "", plan->arena), node->key, type, plan->arena);
    if (declared.family == PST_FAMILY_OTHER)
        return pst_yaml_fail(
            node, error, "%s is no type; some are text, varchar(20), integer, decimal(10,2), date and timestamp", type);
    pst_schema_column *column = pst_schema_find_column(shape, node->key);
    if (!column && !may_add)
        return refuse_column(plan, node, shape, node->key, error);
    if (column) {
        column->declared_type = may_add || !*column->declared_type ? type : column->declared_type;
        column->family = declared.family;
        column->type = declared.type;
    } else {
        *PST_APPEND(plan->arena, shape->columns) = declared;
    }
    return PST_OK;
}

pst_status pst_read_declarations(pst_test_plan *plan, const pst_level *level, pst_schema_table *shape,
                                 bool adds_columns, pst_error *error)
{
    const pst_yaml *columns = pst_level_section(level, "columns");
    const pst_yaml *unique = pst_level_section(level, "unique");
    if (columns)
        PST_TRY(pst_yaml_check_keys(columns, NULL, plan->arena, error));
    for (size_t i = 0; columns && i < columns->children.count; i++)
        PST_TRY(read_column(plan, &columns->children.items[i], shape, adds_columns, error));
    PST_TRY(read_key(plan, pst_level_section(level, "key"), PST_INDEX_PRIMARY, shape, error));
    if (unique && unique->kind != PST_YAML_SEQUENCE)
        return read_key(plan, unique, PST_INDEX_UNIQUE, shape, error);
    for (size_t i = 0; unique && i < unique->children.count; i++)
        PST_TRY(read_key(plan, &unique->children.items[i], PST_INDEX_UNIQUE, shape, error));
    return PST_OK;
}

static const char *qualified(const pst_test_plan *plan, const char *prefix, const char *name)
{
    return pst_arena_format(plan->arena, "%s.%s", prefix, name);
}

/* The first of these settings that has a value. */
static pst_status first_of(const pst_test_plan *plan, const pst_level *level, const char *keys, const char **text,
                           pst_error *error)
{
    pst_text_list names = pst_split_text(keys, ' ', plan->arena);
    *text = "";
    for (size_t i = 0; i < names.count && !**text; i++)
        PST_TRY(pst_pasted_setting(plan, level, names.items[i], text, error));
    return PST_OK;
}

static const char *name_in_plan(const pst_test_plan *plan, const pst_schema *catalog, const pst_schema_table *shape)
{
    return strcmp(shape->schema, catalog->home) == 0 ? shape->name : qualified(plan, shape->schema, shape->name);
}

static pst_status add_database_table(pst_test_plan *plan, pst_level *level, const pst_schema *catalog,
                                     pst_schema_table *shape, pst_error *error)
{
    if (pst_level_flag(level, "exclude"))
        return PST_OK;
    pst_place *from = NULL;
    PST_TRY(pst_find_place(plan, level, "source", &from, error));
    if (from->folder)
        return pst_refuse_setting(plan, level, "source", error,
                                  "a table of a database cannot come from files; make those a source of their own");
    PST_TRY(pst_place_open(plan, from, error));
    PST_TRY(pst_read_declarations(plan, level, shape, false, error));
    const char *schema = "";
    PST_TRY(first_of(plan, level, "source_schema runtime_owner", &schema, error));
    if (!*schema || pst_same_name(schema, shape->schema) || pst_place_is(from, PST_VENDOR_SQLITE))
        schema = shape->schema;
    else if (pst_level_flag(level, "in_place"))
        return pst_refuse_setting(plan, level, "source_schema", error,
                                  "in place, a table's rows must be in the schema that describes it");
    pst_test_table *table = pst_add_test_table(plan, level, name_in_plan(plan, catalog, shape), shape, from);
    table->catalog = catalog;
    table->sql_name = pst_own_rows_name(from->dialect, schema, shape, plan->arena);
    return PST_OK;
}

static pst_schema_table *find_shape(const pst_test_plan *plan, const pst_schema *catalog, const char *name)
{
    const char *dot = strchr(name, '.');
    pst_schema_table *shape = pst_schema_find_table(catalog, catalog->home, name);
    if (!shape && dot)
        shape =
            pst_schema_find_table(catalog, pst_arena_text_of_length(plan->arena, name, (size_t)(dot - name)), dot + 1);
    return shape ? shape : pst_schema_find_table(catalog, NULL, name);
}

static pst_status check_named_tables(const pst_test_plan *plan, const pst_level *source, const pst_schema *catalog,
                                     pst_error *error)
{
    pst_text_list known = {0};
    PST_EACH (shape, catalog->tables)
        *PST_APPEND(plan->arena, known) = name_in_plan(plan, catalog, *shape);
    PST_EACH (level, source->inner) {
        const pst_schema_table *shape = find_shape(plan, catalog, (*level)->name);
        if (!shape)
            return pst_yaml_fail((*level)->node, error, "the source has no table %s%s", (*level)->name,
                                 pst_suggestion((*level)->name, &known, plan->arena));
        if (*shape->partition_bound)
            return pst_yaml_fail((*level)->node, error, "%s is a partition; name %s", shape->name,
                                 pst_partition_root(shape)->name);
    }
    return PST_OK;
}

static pst_status list_database_tables(pst_test_plan *plan, const pst_level *source, pst_place *place, pst_error *error)
{
    const char *home = "";
    const pst_schema *catalog = NULL;
    PST_TRY(first_of(plan, source, "imported_owner source_schema runtime_owner", &home, error));
    PST_TRY(pst_place_catalog(plan, place, home, &catalog, error));
    PST_TRY(check_named_tables(plan, source, catalog, error));
    PST_EACH (shape, catalog->tables) {
        pst_level *level = NULL;
        PST_EACH (named, source->inner)
            level = find_shape(plan, catalog, (*named)->name) == *shape ? *named : level;
        if (*(*shape)->partition_bound || (!level && *home && strcmp((*shape)->schema, catalog->home) != 0))
            continue;
        PST_TRY(add_database_table(plan, level ? level : pst_implied_level(plan, source, (*shape)->name), catalog,
                                   *shape, error));
    }
    if (catalog->derived.count > 0)
        pst_test_plan_warn(plan, "virtual tables and materialized views are neither copied nor masked: %s",
                           pst_join_texts(&catalog->derived, ", ", plan->arena));
    return PST_OK;
}

static void name_tables(pst_test_plan *plan)
{
    pst_text_list names = {0};
    pst_text_list repeated = {0};
    PST_EACH (table, plan->tables) {
        pst_text_list *list = pst_schema_lists(&names, (*table)->name) ? &repeated : &names;
        *PST_APPEND(plan->arena, *list) = (*table)->name;
    }
    pst_text_list labels = {0};
    PST_EACH (table, plan->tables) {
        if (plan->file->level.inner.count > 1 && pst_schema_lists(&repeated, (*table)->name))
            (*table)->name = qualified(plan, (*table)->level->outer->name, (*table)->name);
        (*table)->label = plain_name((*table)->name, &labels, plan->arena);
    }
}

pst_status pst_list_tables(pst_test_plan *plan, pst_error *error)
{
    PST_EACH (source, plan->file->level.inner) {
        pst_place *place = NULL;
        if (!(*source)->inner.count && pst_level_flag(*source, "exclude"))
            continue;
        PST_TRY(pst_find_place(plan, *source, "source", &place, error));
        if (!place)
            return pst_refuse_setting(plan, *source, "source", error,
                                      "there is no source; give one, as in source: sqlite:shop.db");
        size_t count_before = plan->tables.count;
        PST_TRY(place->folder ? pst_list_file_tables(plan, *source, place, error)
                              : list_database_tables(plan, *source, place, error));
        if (plan->tables.count == count_before)
            return pst_refuse_setting(plan, *source, "source", error, "the source has no tables%s",
                                      *pst_level_text(*source, "source_schema") ? " in that schema" : "");
    }
    name_tables(plan);
    return plan->tables.count > 0 ? PST_OK
                                  : pst_fail(error, PST_INVALID, "%s: every table is excluded", plan->file->path);
}
