/* The tables that a target lacks, as they are to be made there. */
#include "connect/database/schema/ddl.h"
#include "testdata/tables.h"
#include "testdata/target/matching.h"

static void move_to_schema(const pst_test_table *table, pst_schema_table *made, const char *schema)
{
    const char *home = table->catalog ? table->catalog->home : "";
    if (strcmp(table->shape->schema, schema) == 0)
        return;
    PST_EACH (need, made->needs) {
        if (strcmp(need->schema, home) == 0)
            need->schema = strcmp(need->kind, "EXTENSION") == 0 ? "public" : schema;
    }
    made->schema = schema;
}

/* A partition's oid may be lower than its parent's, so they are found from the top. */
static void describe_partitions(pst_test_plan *plan, pst_test_table *table, const pst_schema_table *shape,
                                const pst_schema_table *made)
{
    PST_EACH (other, table->catalog->tables) {
        if (!*(*other)->partition_bound || (*other)->ancestors.count == 0 || (*other)->ancestors.items[0] != shape)
            continue;
        pst_schema_table *partition =
            pst_schema_translate(*other, table->to->dialect, table->to->dialect, plan->arena, &plan->warnings);
        move_to_schema(table, partition, table->target->schema);
        partition->ancestors.items[0] = made;
        /* Its columns come from its parent. */
        partition->columns.count = 0;
        *PST_APPEND(plan->arena, table->new_partitions) = partition;
        describe_partitions(plan, table, *other, partition);
    }
}

void pst_describe_new_table(pst_test_plan *plan, pst_test_table *table, const char *schema, const char *name)
{
    const pst_dialect *from = table->catalog ? table->catalog->dialect : NULL;
    pst_schema_table *made = pst_schema_translate(table->shape, from, table->to->dialect, plan->arena, &plan->warnings);
    move_to_schema(table, made, schema);
    if (strcmp(name, made->name) != 0) {
        made->definition = "";
        PST_EACH (index, made->indexes)
            index->name = index->is_constraint ? "" : pst_arena_format(plan->arena, "%s_%s", name, index->name);
    }
    made->name = name;
    table->target = made;
    if (table->catalog && *made->partition_key)
        describe_partitions(plan, table, table->shape, made);
}

static bool is_followed(const pst_test_plan *plan, const pst_test_table *child, const pst_test_table *parent,
                        const pst_schema_foreign_key *key)
{
    PST_EACH (relation, plan->relations) {
        if (relation->child == child && relation->parent == parent &&
            pst_schema_lists(&relation->columns, key->columns.items[0]) && relation->severity == PST_NOT_FOLLOWED)
            return false;
    }
    return true;
}

/* NULL when the target has no such table, and gets none. */
static const pst_schema_table *find_parent(const pst_test_plan *plan, const pst_test_table *table,
                                           const pst_schema_foreign_key *key)
{
    const pst_schema_table *shape = table->catalog
                                        ? pst_schema_find_table(table->catalog, key->parent_schema, key->parent_table)
                                        : table->outer->shape;
    const pst_test_table *parent = pst_table_of_shape(plan, shape);
    if (parent && !is_followed(plan, table, parent, key))
        return NULL;
    if (!parent || parent->to != table->to)
        return pst_schema_find_table(table->to->schemas.items[0], table->target->schema, key->parent_table);
    PST_EACH (partition, parent->new_partitions) {
        if (strcmp((*partition)->name, shape->name) == 0)
            return *partition;
    }
    return parent->target;
}

static void relate(pst_test_plan *plan, const pst_test_table *table, pst_schema_table *made)
{
    size_t kept = 0;
    PST_EACH (key, made->foreign_keys) {
        const pst_schema_table *parent = find_parent(plan, table, key);
        if (!parent || !pst_same_name(parent->name, key->parent_table))
            made->definition = "";
        if (!parent) {
            pst_test_plan_warn(plan, "%s is made without its foreign key to %s, which the plan does not follow",
                               made->name, key->parent_table);
            continue;
        }
        pst_text_list columns = {0};
        PST_EACH (name, key->parent_columns) {
            const pst_schema_column *column = pst_schema_find_column(parent, *name);
            *PST_APPEND(plan->arena, columns) = column ? column->name : *name;
        }
        key->parent_columns = columns;
        key->parent_schema = parent->schema;
        key->parent_table = parent->name;
        made->foreign_keys.items[kept++] = *key;
    }
    made->foreign_keys.count = kept;
}

void pst_relate_new_table(pst_test_plan *plan, pst_test_table *table)
{
    pst_schema_table *made = table->target;
    relate(plan, table, made);
    PST_EACH (partition, table->new_partitions)
        relate(plan, table, *partition);
    size_t kept = 0;
    PST_EACH (shape, made->ancestors) {
        const pst_test_table *ancestor = pst_table_of_shape(plan, *shape);
        if (ancestor && ancestor->to == table->to)
            made->ancestors.items[kept++] = ancestor->target;
    }
    made->ancestors.count = kept;
}
