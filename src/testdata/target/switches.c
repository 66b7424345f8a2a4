/* Triggers, indexes and foreign keys that stand in the way of a load. */
#include "testdata/places.h"
#include "testdata/tables.h"
#include "testdata/target/publication.h"

/* The tables that are in the database already. Each of PostgreSQL's catalogs has them all. */
static pst_schema_tables old_tables(const pst_publication *self)
{
    pst_schema_tables tables = {0};
    const pst_schema *own = self->place->is_target ? self->place->schemas.items[0] : self->tables.items[0]->catalog;
    PST_EACH (catalog, self->place->schemas) {
        bool is_repeated = pst_place_is(self->place, PST_VENDOR_POSTGRESQL) && *catalog != own;
        for (size_t i = 0; !is_repeated && i < (*catalog)->tables.count; i++)
            *PST_APPEND(self->plan->arena, tables) = (*catalog)->tables.items[i];
    }
    return tables;
}

static bool is_named(const pst_schema_table *table, const char *schema, const char *name)
{
    return strcmp(table->name, name) == 0 && strcmp(table->schema, schema) == 0;
}

pst_test_table *pst_table_with_target(const pst_publication *self, const char *schema, const char *name)
{
    const pst_schema_table *old = pst_schema_find_table(self->place->schemas.items[0], schema, name);
    const pst_schema_table *root = old ? pst_partition_root(old) : NULL;
    PST_EACH (table, self->tables) {
        if (root && root != old ? is_named((*table)->target, root->schema, root->name)
                                : is_named((*table)->target, schema, name))
            return *table;
    }
    return NULL;
}

bool pst_table_is_emptied(const pst_test_table *table)
{
    if (pst_table_is_in_place(table))
        return !table->is_updated_in_batches;
    return !table->is_new && pst_level_flag(table->level, "truncate");
}

static void switch_clause(const pst_schema_table *table, const char *kind, const pst_schema_clause *clause,
                          pst_ddl *off, pst_ddl *on)
{
    const char *name = pst_sql_name(off->dialect, clause->name, off->arena);
    if (off->dialect->vendor == PST_VENDOR_SQLITE) {
        pst_ddl_add(off, "DROP TRIGGER %s", name);
        pst_ddl_add(on, "%s", clause->definition);
        return;
    }
    pst_ddl_add(off, "ALTER TABLE ONLY %s DISABLE %s %s", pst_ddl_table_name(off, table), kind, name);
    pst_ddl_add(on, "ALTER TABLE ONLY %s %s %s %s", pst_ddl_table_name(on, table), clause->definition, kind, name);
}

/* The table and its partitions, unless their triggers are wanted. */
static pst_schema_tables tables_to_silence(const pst_publication *self, const pst_test_table *table)
{
    pst_schema_tables tables = old_tables(self);
    pst_schema_tables found = {0};
    PST_EACH (old, tables) {
        if (is_named(pst_partition_root(*old), table->target->schema, table->target->name) &&
            pst_level_flag(table->level, "disable_triggers"))
            *PST_APPEND(self->plan->arena, found) = *old;
    }
    return found;
}

/* NULL where a failure would switch on again what was switched off. */
static const char *switching_obstacle(const pst_publication *self)
{
    if (!pst_place_is(self->place, PST_VENDOR_POSTGRESQL) && !pst_place_is(self->place, PST_VENDOR_SQLITE))
        return pst_arena_format(self->plan->arena, "in %s", self->place->dialect->name);
    return self->may_alter ? NULL : "without work tables";
}

pst_status pst_check_triggers(const pst_publication *self, const pst_test_table *table, pst_error *error)
{
    const char *obstacle = switching_obstacle(self);
    if (!obstacle)
        return PST_OK;
    bool are_known = pst_place_is(self->place, PST_VENDOR_POSTGRESQL) || pst_place_is(self->place, PST_VENDOR_SQLITE) ||
                     pst_place_is(self->place, PST_VENDOR_MYSQL);
    pst_schema_tables tables = tables_to_silence(self, table);
    PST_EACH (old, tables) {
        if (!are_known)
            pst_test_plan_warn(self->plan, "any triggers stay on %s, and see the rows that are written", obstacle);
        if ((*old)->triggers.count + (*old)->rules.count > 0)
            return pst_refuse_setting(self->plan, table->level, "disable_triggers", error,
                                      "%s has a trigger or a rule, which cannot be switched off %s; to let it fire, "
                                      "set disable_triggers: false",
                                      (*old)->name, obstacle);
    }
    return PST_OK;
}

/* A trigger would change the rows that are being copied, or write their old values elsewhere. */
void pst_switch_triggers(const pst_publication *self, const pst_test_table *table, pst_ddl *off, pst_ddl *on)
{
    pst_schema_tables tables = tables_to_silence(self, table);
    PST_EACH (old, tables) {
        PST_EACH (trigger, (*old)->triggers)
            switch_clause(*old, "TRIGGER", trigger, off, on);
        PST_EACH (rule, (*old)->rules)
            switch_clause(*old, "RULE", rule, off, on);
    }
}

void pst_switch_indexes(const pst_publication *self, const pst_test_table *table, pst_ddl *off, pst_ddl *on)
{
    if (!pst_level_flag(table->level, "disable_indexes"))
        return;
    const char *obstacle = switching_obstacle(self);
    if (obstacle) {
        pst_test_plan_warn(self->plan, "indexes stay on %s, where a failure could not restore them", obstacle);
        return;
    }
    PST_EACH (index, table->target->indexes) {
        if (index->kind != PST_INDEX_PLAIN || index->is_constraint)
            continue;
        pst_ddl_drop_index(off, table->target, index);
        pst_ddl_add_index(on, table->target, index);
    }
}

static size_t position_of(const pst_publication *self, const pst_test_table *table)
{
    size_t position = 0;
    while (self->tables.items[position] != table)
        position++;
    return position;
}

static void add_check(pst_publication *self, const pst_schema_table *child, const pst_schema_foreign_key *key)
{
    const pst_ddl *ddl = &self->closing;
    pst_text_list conditions = {0};
    pst_text_list matches = {0};
    for (size_t i = 0; i < key->columns.count; i++) {
        const char *column = pst_sql_name(ddl->dialect, key->columns.items[i], ddl->arena);
        *PST_APPEND(ddl->arena, conditions) = pst_arena_format(ddl->arena, "c.%s IS NOT NULL", column);
        *PST_APPEND(ddl->arena, matches) = pst_arena_format(
            ddl->arena, "p.%s = c.%s", pst_sql_name(ddl->dialect, key->parent_columns.items[i], ddl->arena), column);
    }
    *PST_APPEND(ddl->arena, self->checks) = (pst_setting){
        pst_arena_format(ddl->arena, "%s (%s) to %s", child->name, pst_join_texts(&key->columns, ", ", ddl->arena),
                         key->parent_table),
        pst_arena_format(ddl->arena, "SELECT COUNT(*) FROM %s c WHERE %s AND NOT EXISTS (SELECT 1 FROM %s p WHERE %s)",
                         pst_ddl_table_name(ddl, child), pst_join_texts(&conditions, " AND ", ddl->arena),
                         pst_sql_table_name(ddl->dialect, key->parent_schema, key->parent_table, ddl->arena),
                         pst_join_texts(&matches, " AND ", ddl->arena))};
}

static bool has_masked_column(const pst_test_table *table, const pst_text_list *names)
{
    bool has_one = false;
    for (size_t i = 0; table && i < names->count; i++) {
        const pst_test_column *column = pst_column_named(table, names->items[i]);
        has_one |= column && column->is_masked;
    }
    return has_one;
}

/* In place, a row can lose its parent only where that is masked. */
static bool needs_check(const pst_publication *self, const pst_test_table *child, const pst_test_table *parent,
                        const pst_schema_foreign_key *key)
{
    if (key->columns.count != key->parent_columns.count)
        return false;
    if (!self->place->is_target)
        return has_masked_column(parent, &key->parent_columns);
    bool has_parent = parent || pst_schema_find_table(self->place->schemas.items[0], NULL, key->parent_table);
    return has_parent && (child || (parent && pst_table_is_emptied(parent)));
}

/* PostgreSQL checks a table's references to itself when a statement ends, so one statement can load it in any order. */
static bool is_in_cycle(const pst_publication *self, const pst_test_table *child, const pst_test_table *parent)
{
    if (!child || !parent || child->is_updated_in_batches)
        return false;
    if (child == parent)
        return self->may_alter && !(self->has_work_tables && pst_place_is(self->place, PST_VENDOR_POSTGRESQL));
    return position_of(self, parent) > position_of(self, child);
}

static bool acts_on_deletion(const pst_schema_foreign_key *key)
{
    return strstr(key->options, "ON DELETE CASCADE") || strstr(key->options, "ON DELETE SET");
}

static pst_status switch_key(pst_publication *self, const pst_schema_table *shape, const pst_schema_foreign_key *key,
                             pst_ddl *off, pst_ddl *on, pst_error *error)
{
    const pst_test_table *child = pst_table_with_target(self, shape->schema, shape->name);
    const pst_test_table *parent = pst_table_with_target(self, key->parent_schema, key->parent_table);
    bool is_unwanted = child && !child->is_updated_in_batches && pst_level_flag(child->level, "disable_constraints");
    if (!self->may_alter && (is_in_cycle(self, child, parent) || is_unwanted))
        return pst_refuse_setting(
            self->plan, child->level, "work_tables", error,
            "the foreign key of %s to %s would have to be switched off, which is safe only with work tables",
            shape->name, key->parent_table);
    if (!self->may_alter && parent && pst_table_is_emptied(parent) && !(child && pst_table_is_emptied(child)) &&
        acts_on_deletion(key))
        return pst_refuse_setting(self->plan, parent->level, "work_tables", error,
                                  "without work tables, emptying %s would delete or change the rows of %s too",
                                  key->parent_table, shape->name);
    if (!self->may_alter)
        return PST_OK;
    if (pst_unchecking_sql(self->place)) {
        if (needs_check(self, child, parent, key))
            add_check(self, shape, key);
        return PST_OK;
    }
    if ((child && child->is_new) ||
        !(is_unwanted || is_in_cycle(self, child, parent) || (parent && pst_table_is_emptied(parent))))
        return PST_OK;
    pst_ddl_drop_foreign_key(off, shape, key);
    pst_ddl_add_foreign_key(on, shape, key);
    if (!pst_place_is(self->place, PST_VENDOR_POSTGRESQL)) {
        pst_ddl_add_foreign_key(&self->undoing, shape, key);
        *PST_APPEND(on->arena, self->dropped_keys) = on->statements.items[on->statements.count - 1];
    }
    return PST_OK;
}

pst_status pst_switch_foreign_keys(pst_publication *self, pst_ddl *off, pst_ddl *on, pst_error *error)
{
    pst_schema_tables tables = old_tables(self);
    PST_EACH (table, self->tables) {
        if ((*table)->is_new)
            *PST_APPEND(self->plan->arena, tables) = (*table)->target;
    }
    PST_EACH (shape, tables) {
        PST_EACH (key, (*shape)->foreign_keys)
            PST_TRY(switch_key(self, *shape, key, off, on, error));
    }
    return PST_OK;
}
