/* Stand-ins for databases: the tables of the mapping, and those of other definitions that its SQL names. */
#include "base/buffer.h"
#include "connect/database/tokens.h"
#include "generate/tables.h"
#include "migrate/stand_ins.h"
#include "migrate/wishes.h"
#include "transform/types.h"

typedef struct {
    const pst_repository *repository;
    pst_arena *arena;
    pst_made_up_tables tables;
} schema;

/* Without its owner and its quotes. */
static const char *bare_name(const char *written, pst_arena *arena)
{
    const char *name = strrchr(written, '.') ? strrchr(written, '.') + 1 : written;
    name += strspn(name, " \"[`");
    return pst_trimmed_of_length(name, strcspn(name, "\"]`"), arena);
}

static pst_made_up_table *find_table(schema *self, const char *name)
{
    PST_EACH (table, self->tables) {
        if (pst_same_name(table->name, name))
            return table;
    }
    return NULL;
}

static pst_made_up_table *add_columns(schema *self, const char *name, const pst_definition *definition)
{
    pst_made_up_table *table = find_table(self, name);
    if (!table) {
        table = PST_APPEND(self->arena, self->tables);
        table->name = name;
    }
    PST_EACH (field, definition->fields) {
        bool is_known = false;
        PST_EACH (column, table->columns)
            is_known |= pst_same_name(column->name, field->name);
        pst_made_up_column column = {
            field->name, {PST_STRING, field->precision, 0}, field->is_not_null || field->is_primary_key};
        pst_type_from_name(field->datatype, field->precision, field->scale, false, &column.type);
        if (!is_known)
            *PST_APPEND(self->arena, table->columns) = column;
    }
    return table;
}

static void add_defined_table(schema *self, const char *name)
{
    PST_EACH (folder, self->repository->folders) {
        PST_EACH (object, (*folder)->objects) {
            bool is_definition =
                object->identity.kind == PST_OBJECT_SOURCE || object->identity.kind == PST_OBJECT_TARGET;
            if (is_definition && !object->shortcut && pst_same_name(object->identity.name, name))
                add_columns(self, name, object->definition);
        }
    }
}

static void add_own_table(schema *self, const pst_node *node)
{
    bool is_source = node->instance->kind == PST_INSTANCE_SOURCE;
    const pst_definition *definition = node->endpoint.spec.definition;
    const char *name = pst_property_text(node->properties, is_source ? "Source Table Name" : "Target Table Name");
    name = pst_text_is_blank(name) ? definition->name : bare_name(name, self->arena);
    add_columns(self, name, definition)->is_source |= is_source;
}

/* The ports of a Lookup with an override may be mere aliases, so they count only when nothing else is known. */
static void add_looked_up_table(schema *self, const pst_node *node)
{
    const char *name = bare_name(pst_property_text(node->properties, "Lookup table name"), self->arena);
    add_defined_table(self, name);
    if (!find_table(self, name) || pst_text_is_blank(pst_property_text(node->properties, "Lookup Sql Override")))
        add_columns(self, name, node->endpoint.spec.definition);
}

static void add_named_tables(schema *self, const char *sql)
{
    for (pst_sql_token token = pst_sql_next(&sql); token.kind != PST_SQL_END; token = pst_sql_next(&sql)) {
        if (token.kind == PST_SQL_SIGN)
            continue;
        const char *word = pst_arena_text_of_length(self->arena, token.text.bytes, token.text.length);
        add_defined_table(self, bare_name(word, self->arena));
    }
}

static bool uses_database(const pst_node *node)
{
    return node->endpoint.connector && node->endpoint.connector->uses_database;
}

static void list_tables(schema *self, const pst_nodes *nodes)
{
    PST_EACH (node, *nodes) {
        if (uses_database(*node) && !(*node)->transformation)
            add_own_table(self, *node);
    }
    PST_EACH (node, *nodes) {
        if (uses_database(*node) && (*node)->type == &pst_lookup_type)
            add_looked_up_table(self, *node);
        pst_text_list texts = pst_sql_of_node(*node, self->arena);
        PST_EACH (sql, texts)
            add_named_tables(self, *sql);
    }
}

static pst_status add_database(const char *name, pst_string content, pst_options *options, pst_arena *arena,
                               pst_error *error)
{
    const char *path = pst_arena_format(arena, "%s/Databases/%zu.db", options->root, options->connections.count);
    pst_connection connection = {.name = pst_arena_text(arena, name),
                                 .url = pst_arena_format(arena, "sqlite:%s", path)};
    *PST_APPEND(arena, options->connections) = connection;
    return pst_save_stand_in(path, content, arena, error);
}

pst_status pst_stand_in_for_databases(const pst_blueprint *blueprint, pst_generator *generator, pst_options *options,
                                      pst_error *error)
{
    schema self = {.repository = blueprint->job->repository, .arena = generator->arena};
    list_tables(&self, &blueprint->binder.nodes);
    pst_string content;
    PST_TRY(pst_make_up_database(generator, &self.tables, &content, error));
    options->connections = (pst_connections){0};
    PST_TRY(add_database("*", content, options, self.arena, error));
    /* Apart, so that truncating a target does not empty a source of the same name. */
    PST_EACH (connection, blueprint->connections)
        PST_TRY(add_database((*connection)->name, content, options, self.arena, error));
    return PST_OK;
}
