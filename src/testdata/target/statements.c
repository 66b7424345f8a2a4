/* What a publication runs before the job and after it. */
#include "testdata/places.h"
#include "testdata/target/publication.h"

typedef void table_step(pst_ddl *ddl, const pst_schema_table *table);

static bool is_postgresql(const pst_publication *self)
{
    return pst_place_is(self->place, PST_VENDOR_POSTGRESQL);
}

static bool has_transactional_ddl(const pst_publication *self)
{
    return is_postgresql(self) || pst_place_is(self->place, PST_VENDOR_SQLITE);
}

static void add_all(pst_ddl *ddl, const pst_text_list *statements)
{
    PST_EACH (statement, *statements)
        *PST_APPEND(ddl->arena, ddl->statements) = *statement;
}

/* PostgreSQL's SQL for a table leaves out the schema that was home when its catalog was read. */
static void add_search_path(const pst_publication *self, const pst_test_table *table, pst_ddl *ddl)
{
    if (!is_postgresql(self))
        return;
    const char *home = self->place->is_target ? self->place->schemas.items[0]->home : table->catalog->home;
    if (table->is_new && table->catalog)
        home = strcmp(table->shape->schema, table->target->schema) == 0 ? table->catalog->home : table->target->schema;
    const char *statement =
        pst_arena_format(ddl->arena, "SET search_path = %s, public", pst_sql_name(ddl->dialect, home, ddl->arena));
    const char *last = "";
    PST_EACH (earlier, ddl->statements)
        last = strstr(*earlier, "SET search_path") ? *earlier : last;
    if (strcmp(last, statement) != 0)
        pst_ddl_add(ddl, "%s", statement);
}

static void add_for_new_tables(const pst_publication *self, table_step *step, pst_ddl *ddl)
{
    PST_EACH (table, self->tables) {
        if (!(*table)->is_new)
            continue;
        add_search_path(self, *table, ddl);
        step(ddl, (*table)->target);
        PST_EACH (partition, (*table)->new_partitions)
            step(ddl, *partition);
    }
}

static void add_creation(const pst_publication *self, pst_ddl *ddl)
{
    PST_EACH (item, self->tables) {
        const pst_test_table *table = *item;
        if (!table->is_new)
            continue;
        add_search_path(self, table, ddl);
        if (pst_work_table_is_renamed(table))
            pst_ddl_add(ddl, "ALTER TABLE %s RENAME TO %s", pst_ddl_table_name(ddl, table->written),
                        pst_sql_name(ddl->dialect, table->target->name, ddl->arena));
        else
            pst_ddl_create_table(ddl, table->target);
        PST_EACH (partition, table->new_partitions)
            pst_ddl_create_table(ddl, *partition);
    }
}

/* A copy's work table is emptied by a crash, which costs nothing; masks that are half applied need theirs. */
static void add_work_table(const pst_publication *self, const pst_test_table *table, pst_ddl *ddl)
{
    add_search_path(self, table, ddl);
    pst_ddl_create_table(ddl, table->written);
    const char *name = pst_ddl_table_name(ddl, table->written);
    if (is_postgresql(self) && self->place->is_target && !pst_work_table_is_renamed(table))
        pst_ddl_add(ddl, "ALTER TABLE %s SET UNLOGGED", name);
    if (table->is_updated_in_batches)
        pst_ddl_add(ddl, "CREATE INDEX %s_rows ON %s (%s)", table->written->name, name,
                    pst_sql_name(ddl->dialect, PST_ROW_NUMBER, ddl->arena));
}

static pst_status add_scripts(const pst_publication *self, const char *key, pst_ddl *ddl, pst_error *error)
{
    pst_text_list statements = {0};
    PST_TRY(pst_gather_scripts(self->plan, &self->tables, key, &statements, error));
    if (statements.count > 0 && is_postgresql(self))
        pst_ddl_add(ddl, "RESET search_path");
    add_all(ddl, &statements);
    return PST_OK;
}

static pst_status add_switches(pst_publication *self, pst_ddl *off, pst_ddl *on, pst_error *error)
{
    PST_EACH (table, self->tables) {
        if ((*table)->is_new || pst_place_is(self->place, PST_VENDOR_HIVE))
            continue;
        PST_TRY(pst_check_triggers(self, *table, error));
        if ((*table)->is_updated_in_batches)
            continue;
        if (self->may_alter)
            add_search_path(self, *table, on);
        pst_switch_triggers(self, *table, off, on);
        pst_switch_indexes(self, *table, off, on);
    }
    return pst_switch_foreign_keys(self, off, on, error);
}

/* Where DDL commits, new tables are made whole before the load, and dropped again if it fails. */
static void add_early_creation(pst_publication *self)
{
    add_creation(self, &self->opening);
    add_for_new_tables(self, pst_ddl_complete_table, &self->opening);
    if (pst_unchecking_sql(self->place))
        add_for_new_tables(self, pst_ddl_add_foreign_keys, &self->opening);
    for (size_t i = self->tables.count; i-- > 0;) {
        if (self->tables.items[i]->is_new)
            pst_ddl_add(&self->undoing, "DROP TABLE %s",
                        pst_ddl_table_name(&self->undoing, self->tables.items[i]->target));
    }
}

pst_status pst_write_statements(pst_publication *self, pst_error *error)
{
    pst_ddl *before_rows = self->has_work_tables ? &self->closing : &self->opening;
    pst_ddl *closing = &self->closing;
    pst_ddl off = {closing->dialect, closing->arena, {0}};
    pst_ddl on = off;
    add_for_new_tables(self, pst_ddl_add_needs, &self->opening);
    for (size_t i = 0; self->has_work_tables && i < self->tables.count; i++)
        add_work_table(self, self->tables.items[i], &self->opening);
    if (!has_transactional_ddl(self))
        add_early_creation(self);
    PST_TRY(add_switches(self, &off, &on, error));
    PST_TRY(add_scripts(self, "target_pre_sql", before_rows, error));
    /* A table with checks that are put off cannot be altered. */
    if (is_postgresql(self) && self->has_work_tables)
        pst_ddl_add(closing, "SET CONSTRAINTS ALL IMMEDIATE");
    add_all(before_rows, &off.statements);
    if (has_transactional_ddl(self))
        add_creation(self, before_rows);
    for (size_t i = self->tables.count; i-- > 0;) {
        if (pst_table_is_emptied(self->tables.items[i]) && !pst_place_is(self->place, PST_VENDOR_HIVE))
            pst_add_emptying(before_rows, self->tables.items[i]);
    }
    PST_EACH (table, self->tables) {
        if (self->has_work_tables && !pst_work_table_is_renamed(*table) && !(*table)->is_updated_in_batches)
            pst_add_move(closing, *table);
    }
    if (has_transactional_ddl(self))
        add_for_new_tables(self, pst_ddl_complete_table, closing);
    if (!pst_unchecking_sql(self->place))
        add_for_new_tables(self, pst_ddl_add_foreign_keys, closing);
    add_all(closing, &on.statements);
    PST_EACH (table, self->tables) {
        add_search_path(self, *table, closing);
        if (!(*table)->is_updated_in_batches)
            pst_ddl_advance_sequences(closing, (*table)->target);
    }
    return add_scripts(self, "target_post_sql", closing, error);
}
