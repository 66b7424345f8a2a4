#include "testdata/target/matching.h"

#include "testdata/files/files.h"
#include "testdata/generation/generation.h"
#include "testdata/masks/masks.h"
#include "testdata/places.h"
#include "testdata/tables.h"
#include "testdata/target/narrowing.h"

bool pst_table_is_updated(const pst_test_table *table)
{
    return !pst_table_is_in_place(table) && pst_level_is(table->level, "treat_rows_as", "Update") &&
           !pst_level_is(table->level, "update_as", "Insert");
}

const pst_schema_index *pst_update_key(const pst_test_table *table)
{
    const pst_schema_index *key = pst_schema_primary_key(table->target);
    return key ? key : pst_schema_primary_key(table->shape);
}

static pst_status match_columns(pst_test_plan *plan, const pst_test_table *table, pst_error *error)
{
    PST_EACH (item, table->columns) {
        pst_test_column *column = *item;
        const pst_schema_column *same = pst_schema_find_column(table->target, column->shape->name);
        if (!same && !column->shape->is_generated && !column->is_structure)
            return pst_refuse_setting(plan, table->level, "target", error, "the target's table %s has no column %s",
                                      table->target->name, column->shape->name);
        column->target = same && !same->is_generated ? same : NULL;
        pst_warn_of_narrowing(plan, column);
    }
    PST_EACH (column, table->target->columns) {
        bool fills_itself = *column->default_sql || column->is_generated || column->is_counter;
        if (column->is_not_null && !fills_itself && !pst_column_named(table, column->name) &&
            !pst_table_is_updated(table))
            return pst_refuse_setting(plan, table->level, "target", error,
                                      "the target's column %s.%s is NOT NULL, and the source has nothing for it",
                                      table->target->name, column->name);
    }
    return PST_OK;
}

static pst_status check_strategy(const pst_test_plan *plan, const pst_test_table *table, pst_error *error)
{
    const pst_level *level = table->level;
    if (table->is_new && !pst_level_flag(level, "work_tables"))
        return pst_refuse_setting(plan, level, "work_tables", error,
                                  "without work tables nothing is made in the target, and it lacks the table %s",
                                  table->target->name);
    if (!pst_table_is_updated(table))
        return PST_OK;
    const pst_schema_index *key = pst_update_key(table);
    bool has_key = key != NULL;
    for (size_t i = 0; key && i < key->columns.count; i++)
        has_key = has_key && pst_column_named(table, key->columns.items[i]);
    if (!has_key)
        return pst_refuse_setting(plan, level, "treat_rows_as", error,
                                  "%s has no key to update by; give it one under tables", table->name);
    if (pst_level_is(level, "update_as", "Update") && (table->is_new || pst_level_flag(level, "truncate")))
        return pst_refuse_setting(plan, level, "treat_rows_as", error,
                                  "the target's %s would have no row to update; set update_as: update else insert",
                                  table->target->name);
    return PST_OK;
}

static pst_status refuse_clashes(pst_test_plan *plan, const pst_test_table *table, pst_error *error)
{
    const char *name = pst_own_rows_name(table->to->dialect, table->target->schema, table->target, plan->arena);
    PST_EACH (item, plan->tables) {
        pst_test_table *other = *item;
        bool are_one = false;
        if (other != table && other->to == table->to && other->target &&
            pst_same_name(other->target->name, table->target->name) &&
            strcmp(other->target->schema, table->target->schema) == 0)
            return pst_refuse_setting(plan, table->level, "target", error,
                                      "%s and %s would both go to the table %s; give one a target_table", other->name,
                                      table->name, table->target->name);
        if (other->catalog && (pst_place_is(table->to, PST_VENDOR_SQLITE) || pst_same_name(other->sql_name, name)))
            PST_TRY(pst_places_are_one(plan, other->from, table->to, &are_one, error));
        if (are_one)
            return pst_refuse_setting(plan, table->level, "target", error,
                                      "the target is the source; to mask it where it lies, set in_place: true");
    }
    return PST_OK;
}

static pst_status choose_schema(const pst_test_plan *plan, const pst_test_table *table, const char **schema,
                                pst_error *error)
{
    const char *key = *pst_level_text(table->level, "target_schema") ? "target_schema" : "target_prefix";
    PST_TRY(pst_pasted_setting(plan, table->level, key, schema, error));
    size_t length = strlen(*schema);
    if (length > 0 && (*schema)[length - 1] == '.')
        *schema = pst_arena_text_of_length(plan->arena, *schema, length - 1);
    if (**schema && pst_place_is(table->to, PST_VENDOR_SQLITE))
        return pst_refuse_setting(plan, table->level, key, error, "SQLite has no schemas");
    bool is_at_home =
        table->from->schemas.count == 0 || strcmp(table->shape->schema, table->from->schemas.items[0]->home) == 0;
    if (!**schema && !is_at_home && pst_place_is(table->to, PST_VENDOR_POSTGRESQL) &&
        pst_place_is(table->from, PST_VENDOR_POSTGRESQL))
        *schema = table->shape->schema;
    return PST_OK;
}

static pst_status match_table(pst_test_plan *plan, pst_test_table *table, pst_error *error)
{
    const char *schema = "";
    const char *name = "";
    const pst_schema *catalog = NULL;
    PST_TRY(pst_place_catalog(plan, table->to, "", &catalog, error));
    PST_TRY(choose_schema(plan, table, &schema, error));
    bool has_all_schemas = pst_place_is(table->to, PST_VENDOR_POSTGRESQL);
    if (!has_all_schemas)
        PST_TRY(pst_place_catalog(plan, table->to, schema, &catalog, error));
    schema = *schema ? schema : catalog->home;
    PST_TRY(pst_pasted_setting(plan, table->level, "target_table", &name, error));
    bool loses_schema = !has_all_schemas && table->catalog && strcmp(table->shape->schema, table->catalog->home) != 0;
    if (!*name)
        name = loses_schema ? table->label : table->shape->name;
    table->target = pst_schema_find_table(catalog, schema, name);
    table->is_new = !table->target;
    if (table->is_new)
        pst_describe_new_table(plan, table, schema, name);
    table->written = table->target;
    if (!pst_generates_in_own_schema(table))
        PST_TRY(refuse_clashes(plan, table, error));
    PST_TRY(match_columns(plan, table, error));
    return check_strategy(plan, table, error);
}

static void choose_row_id(const pst_test_plan *plan, pst_test_table *table)
{
    if (!pst_level_flag(table->level, "use_rowid") || !*table->shape->row_id || *table->shape->partition_key)
        return;
    *PST_APPEND(plan->arena, table->row_id) = table->shape->row_id;
    /* A ctid may pass to another row; together with xmin it does not. */
    if (pst_place_is(table->from, PST_VENDOR_POSTGRESQL))
        *PST_APPEND(plan->arena, table->row_id) = "xmin";
}

/* A key that is changed row by row may meet one that has yet to be changed, so such a table is replaced all at once. */
static pst_status match_in_place(pst_test_plan *plan, pst_test_table *table, pst_error *error)
{
    pst_place *target = NULL;
    bool are_one = true;
    if (table->from->folder)
        return pst_refuse_setting(plan, table->level, "in_place", error,
                                  "files cannot be masked in place; give a target");
    if (pst_place_is(table->from, PST_VENDOR_HIVE))
        return pst_refuse_setting(plan, table->level, "in_place", error,
                                  "Hive's rows cannot be updated, so not masked in place; give a target");
    PST_TRY(pst_find_place(plan, table->level, "target", &target, error));
    if (target && !target->folder && !pst_place_is(target, PST_VENDOR_SQLITE))
        PST_TRY(pst_place_open(plan, target, error));
    if (target)
        PST_TRY(pst_places_are_one(plan, table->from, target, &are_one, error));
    if (!are_one)
        return pst_refuse_setting(plan, table->level, "target", error,
                                  "with in_place the source is the target, so no other can be given");
    if (pst_level_count(table->level, "batch_size") == 0)
        return pst_refuse_setting(plan, table->level, "batch_size", error, "batch_size must be at least 1");
    table->target = table->shape;
    if (!pst_table_has_masks(table))
        return PST_OK;
    table->to = table->from;
    const pst_schema_index *key = pst_schema_primary_key(table->shape);
    bool masks_key = false;
    PST_EACH (column, table->columns)
        masks_key |= (*column)->is_masked && (*column)->is_unique;
    if (!masks_key)
        choose_row_id(plan, table);
    table->is_updated_in_batches = !masks_key && (key || table->row_id.count > 0);
    PST_EACH (item, table->columns) {
        pst_test_column *column = *item;
        bool finds_row = key && table->row_id.count == 0 && pst_schema_lists(&key->columns, column->shape->name);
        if (!column->shape->is_generated && (!table->is_updated_in_batches || column->is_masked || finds_row))
            column->target = column->shape;
    }
    return PST_OK;
}

static pst_status check_subset_in_place(const pst_test_plan *plan, pst_error *error)
{
    PST_EACH (relation, plan->relations) {
        PST_EACH (name, relation->parent_columns) {
            const pst_test_column *column = pst_column_named(relation->parent, *name);
            if (column->is_masked && pst_table_is_in_place(relation->parent))
                return pst_yaml_fail(
                    column->rule_node, error,
                    "in place, %s cannot be masked for a subset: rows of %s outside it would lose their parents",
                    pst_column_title(plan, column), relation->child->name);
        }
    }
    return PST_OK;
}

pst_status pst_match_targets(pst_test_plan *plan, pst_error *error)
{
    PST_EACH (item, plan->tables) {
        pst_test_table *table = *item;
        if (pst_level_flag(table->level, "in_place")) {
            PST_TRY(match_in_place(plan, table, error));
            continue;
        }
        PST_TRY(pst_find_place(plan, table->level, "target", &table->to, error));
        if (!table->to)
            return pst_refuse_setting(
                plan, table->level, "target", error,
                "there is no target; give one, as in target: sqlite:test.db, or set in_place: true");
        PST_TRY(table->to->folder ? pst_match_file(plan, table, error) : match_table(plan, table, error));
    }
    PST_EACH (table, plan->tables) {
        if ((*table)->is_new)
            pst_relate_new_table(plan, *table);
    }
    return plan->file->subset && plan->file->subset->children.count > 0 ? check_subset_in_place(plan, error) : PST_OK;
}
