#include "transform/qualifier/select.h"

#include "connect/database/reader/sql_text.h"
#include "model/mapplets.h"
#include "transform/qualifier/share_sql.h"

typedef struct {
    const pst_node *source;
    const char *owner; /* these two are the user's own SQL, and may be empty */
    const char *name;
    const char *alias; /* NULL when the table's name will do */
} table;

typedef struct {
    const table *child;
    const pst_field *field;
    const table *parent;
} key_join;

typedef struct {
    const pst_node *node;
    const pst_rules *rules;
    const pst_properties *properties;
    const char *override;
    const char *join;
    const char *filter;
    const pst_node_port *split_key; /* a field of the only table, or NULL */
    PST_LIST(table) tables;
    PST_LIST(key_join) key_joins;
    PST_LIST(const pst_node_port *) ports; /* one for each column */
} selection;

static const pst_definition *definition_of(const table *of)
{
    return of->source->endpoint.spec.definition;
}

static const char *name_of(const table *of)
{
    return *of->name ? of->name : definition_of(of)->name;
}

static void add_table_name(const pst_dialect *dialect, const table *of, pst_buffer *sql)
{
    if (*of->name)
        pst_buffer_add_text(sql, of->name);
    else
        pst_dialect_add_name(dialect, definition_of(of)->name, sql);
}

static void add_reference(const pst_dialect *dialect, const table *of, pst_buffer *sql)
{
    if (of->alias)
        pst_dialect_add_name(dialect, of->alias, sql);
    else
        add_table_name(dialect, of, sql);
}

static void add_column(const pst_dialect *dialect, const table *of, const char *name, pst_buffer *sql)
{
    add_reference(dialect, of, sql);
    pst_buffer_add_byte(sql, '.');
    pst_dialect_add_name(dialect, name, sql);
}

static const char *column_sql(const pst_dialect *dialect, const table *of, const char *name, pst_arena *arena)
{
    pst_buffer sql = {0};
    add_column(dialect, of, name, &sql);
    return pst_buffer_finish(&sql, arena);
}

static void add_ports(const selection *self, const pst_dialect *dialect, size_t count, pst_buffer *sql)
{
    for (size_t i = 0; i < count && i < self->ports.count; i++) {
        const pst_node_port *field = self->ports.items[i]->upstream;
        pst_buffer_add_text(sql, i > 0 ? ", " : "");
        PST_EACH (of, self->tables) {
            if (of->source == field->node)
                add_column(dialect, of, field->name, sql);
        }
    }
}

static void add_tables(const selection *self, const pst_dialect *dialect, pst_buffer *sql)
{
    PST_EACH (of, self->tables) {
        pst_buffer_add_format(sql, "%s%s%s", of == self->tables.items ? " FROM " : ", ", of->owner,
                              *of->owner ? "." : "");
        add_table_name(dialect, of, sql);
        if (of->alias) {
            pst_buffer_add_byte(sql, ' ');
            pst_dialect_add_name(dialect, of->alias, sql);
        }
    }
}

/* A key is named by its column, or else by the port that the column is linked to. */
static pst_status range_condition(const selection *self, const pst_key_range *range, const pst_dialect *dialect,
                                  pst_arena *arena, const char **condition, pst_error *error)
{
    const pst_node_port *port = pst_find_port(self->node, range->port);
    PST_EACH (of, self->tables) {
        const pst_node_port *field = pst_find_port(of->source, range->port);
        if (!field && port && port->upstream && port->upstream->node == of->source)
            field = port->upstream;
        if (field && (!*range->source || pst_same_name(range->source, pst_instance_own_name(of->source->instance)) ||
                      pst_same_name(range->source, of->source->name)))
            return pst_range_condition(range, column_sql(dialect, of, field->name, arena), field->type, dialect,
                                       self->rules, arena, condition, error);
    }
    return pst_fail(error, PST_INVALID, "its partition key names the unknown column %s", range->port);
}

static const char *database_partition_condition(const selection *self, const pst_dialect *dialect, pst_arena *arena)
{
    const table *of = self->tables.items;
    pst_buffer full_name = {0};
    pst_buffer_add_format(&full_name, "%s%s", of->owner, *of->owner ? "." : "");
    add_table_name(dialect, of, &full_name);
    pst_buffer reference = {0};
    add_reference(dialect, of, &reference);
    pst_shared_table shared = {pst_buffer_finish(&full_name, arena), pst_buffer_finish(&reference, arena),
                               column_sql(dialect, of, of->source->ports.items[0].name, arena)};
    return pst_database_partition_condition(self->node, &shared, dialect, arena);
}

static pst_status list_conditions(const selection *self, const pst_dialect *dialect, pst_arena *arena,
                                  pst_text_list *conditions, pst_error *error)
{
    *PST_APPEND(arena, *conditions) = self->join;
    *PST_APPEND(arena, *conditions) = self->filter;
    const pst_share *share = self->node->share;
    bool is_by_database = share && share->type == PST_DATABASE_PARTITIONING;
    /* The user did not choose the conditions that follow, so an OR of theirs must not give rows twice. */
    for (size_t i = 0; (is_by_database || self->split_key) && i < conditions->count; i++)
        conditions->items[i] = *conditions->items[i] ? pst_arena_format(arena, "(%s)", conditions->items[i]) : "";
    if (is_by_database)
        *PST_APPEND(arena, *conditions) = database_partition_condition(self, dialect, arena);
    if (!share || share->type != PST_KEY_RANGE)
        return PST_OK;
    PST_EACH (range, share->partitions[self->node->partition].ranges)
        PST_TRY(range_condition(self, range, dialect, arena, PST_APPEND(arena, *conditions), error));
    return PST_OK;
}

/* As in PowerCenter the user's conditions get no parentheses, and real filters rely on that. */
static void add_conditions(const selection *self, const pst_text_list *conditions, const pst_dialect *dialect,
                           pst_buffer *sql)
{
    const char *word = " WHERE ";
    PST_EACH (join, self->key_joins) {
        pst_buffer_add_text(sql, word);
        add_column(dialect, join->parent, join->field->referenced_field, sql);
        pst_buffer_add_text(sql, " = ");
        add_column(dialect, join->child, join->field->name, sql);
        word = " AND ";
    }
    PST_EACH (condition, *conditions) {
        if (**condition) {
            pst_buffer_add_format(sql, "%s%s", word, *condition);
            word = " AND ";
        }
    }
}

static const char *select_clause(const selection *self, const pst_dialect *dialect, pst_arena *arena)
{
    pst_buffer sql = {0};
    pst_buffer_add_text(&sql, "SELECT ");
    const char *hint = pst_property_text(self->properties, "Performance Hint");
    if (!pst_text_is_blank(hint))
        pst_buffer_add_format(&sql, strstr(hint, "/*") ? "%s " : "/*+ %s */ ", hint);
    if (pst_property_flag(self->properties, "Select Distinct"))
        pst_buffer_add_text(&sql, "DISTINCT ");
    add_ports(self, dialect, self->ports.count, &sql);
    return pst_buffer_finish(&sql, arena);
}

static const char *default_query(const selection *self, const pst_text_list *conditions, const pst_dialect *dialect,
                                 pst_arena *arena)
{
    pst_buffer sql = {0};
    pst_buffer_add_text(&sql, select_clause(self, dialect, arena));
    add_tables(self, dialect, &sql);
    add_conditions(self, conditions, dialect, &sql);
    size_t sorted_count = (size_t)pst_property_integer(self->properties, "Number Of Sorted Ports");
    pst_buffer_add_text(&sql, sorted_count > 0 ? " ORDER BY " : "");
    add_ports(self, dialect, sorted_count, &sql);
    return pst_buffer_finish(&sql, arena);
}

static pst_status write_keyed(const void *author, const pst_dialect *dialect, pst_arena *arena, pst_keyed_query *query,
                              pst_error *error)
{
    const selection *self = author;
    pst_text_list conditions = {0};
    PST_TRY(list_conditions(self, dialect, arena, &conditions, error));
    *PST_APPEND(arena, conditions) = "1 = 1";
    pst_buffer from = {0};
    add_tables(self, dialect, &from);
    add_conditions(self, &conditions, dialect, &from);
    *query = (pst_keyed_query){select_clause(self, dialect, arena), pst_buffer_finish(&from, arena),
                               column_sql(dialect, self->tables.items, self->split_key->name, arena)};
    return pst_sql_expand_braces(&query->from, arena, error);
}

static pst_status write_sql(const void *author, const pst_dialect *dialect, pst_arena *arena, const char **sql,
                            pst_error *error)
{
    const selection *self = author;
    if (self->split_key) {
        pst_keyed_query keyed;
        PST_TRY(write_keyed(self, dialect, arena, &keyed, error));
        *sql = pst_keyed_query_sql(&keyed, arena);
        return PST_OK;
    }
    pst_text_list conditions = {0};
    PST_TRY(list_conditions(self, dialect, arena, &conditions, error));
    *sql = *self->override ? self->override : default_query(self, &conditions, dialect, arena);
    return pst_sql_expand_braces(sql, arena, error);
}

static pst_status place_columns(const void *author, const pst_text_list *names, size_t *positions, pst_error *error)
{
    const selection *self = author;
    if (names->count < self->ports.count)
        return pst_fail(error, PST_FAILED,
                        "its query gives %zu columns for the %zu ports that are linked onward, so %s has none",
                        names->count, self->ports.count, self->ports.items[names->count]->name);
    for (size_t i = 0; i < self->ports.count; i++)
        positions[i] = i;
    return PST_OK;
}

static bool is_named_in_conditions(const selection *self, const char *name)
{
    return pst_sql_names_table(self->join, name) || pst_sql_names_table(self->filter, name);
}

/* A table that is read twice goes by its instances' names. So does one whose conditions still use such a name. */
static const char *choose_alias(const selection *self, const table *of)
{
    const char *instance = pst_instance_own_name(of->source->instance);
    if (pst_same_name(instance, name_of(of)))
        return NULL;
    PST_EACH (other, self->tables) {
        if (other != of && pst_same_name(name_of(other), name_of(of)))
            return instance;
    }
    if (is_named_in_conditions(self, name_of(of)))
        return NULL;
    if (is_named_in_conditions(self, instance))
        return instance;
    return is_named_in_conditions(self, definition_of(of)->name) ? definition_of(of)->name : NULL;
}

static void list_tables(pst_binder *binder, selection *self, const pst_nodes *sources)
{
    PST_EACH (source, *sources) {
        *PST_APPEND(binder->arena, self->tables) = (table){
            .source = *source,
            .owner = pst_sql_trim(pst_property_text((*source)->properties, "Owner Name"), binder->arena),
            .name = pst_sql_trim(pst_property_text((*source)->properties, "Source Table Name"), binder->arena),
        };
    }
    PST_EACH (of, self->tables)
        of->alias = choose_alias(self, of);
}

static pst_status add_key_joins(pst_binder *binder, selection *self, const table *child, const table *parent,
                                pst_error *error)
{
    PST_EACH (field, definition_of(child)->fields) {
        if (!pst_same_name(field->referenced_table, definition_of(parent)->name) || !*field->referenced_field)
            continue;
        if (definition_of(child) == definition_of(parent))
            return pst_fail(error, PST_INVALID, "the key %s could join %s and %s either way; give a User Defined Join",
                            field->name, child->source->name, parent->source->name);
        *PST_APPEND(binder->arena, self->key_joins) = (key_join){child, field, parent};
    }
    return PST_OK;
}

static pst_status join_by_keys(pst_binder *binder, selection *self, pst_error *error)
{
    PST_EACH (child, self->tables) {
        PST_EACH (parent, self->tables) {
            if (child != parent)
                PST_TRY(add_key_joins(binder, self, child, parent, error));
        }
    }
    if (self->tables.count > 1 && self->key_joins.count == 0 && !*self->filter)
        binder->warn(binder->session, "no key and no User Defined Join relates its tables, so every row of one is "
                                      "paired with every row of the others");
    return PST_OK;
}

static const char *read_sql(pst_binder *binder, const pst_node *node, const char *setting)
{
    return pst_sql_trim(pst_property_text(node->properties, setting), binder->arena);
}

static pst_status find_split_key(selection *self, const char *name, pst_error *error)
{
    if (self->tables.count != 1 || *self->override || *self->join ||
        pst_property_flag(self->properties, "Select Distinct") ||
        pst_property_integer(self->properties, "Number Of Sorted Ports") > 0)
        return pst_fail(error, PST_UNSUPPORTED,
                        "Split Key is for one table, without Sql Query, a join, Select Distinct or sorted ports");
    self->split_key = pst_find_port(self->tables.items->source, name);
    if (!self->split_key || !pst_kind_is_number(self->split_key->type.kind))
        return pst_fail(error, PST_INVALID, "Split Key must be a numeric column of %s, and %s is none",
                        name_of(self->tables.items), name);
    return PST_OK;
}

pst_status pst_bind_select(pst_binder *binder, pst_node *node, const pst_nodes *sources, pst_flow *flow,
                           pst_error *error)
{
    selection *self = PST_NEW(binder->arena, selection);
    *self = (selection){
        .node = node,
        .rules = binder->rules,
        .properties = node->properties,
        .override = read_sql(binder, node, "Sql Query"),
        .join = read_sql(binder, node, "User Defined Join"),
        .filter = read_sql(binder, node, "Source Filter"),
    };
    list_tables(binder, self, sources);
    const char *split_key = read_sql(binder, node, "Split Key");
    if (*split_key)
        PST_TRY(find_split_key(self, split_key, error));
    if (!*self->override && !*self->join)
        PST_TRY(join_by_keys(binder, self, error));

    pst_query *query = PST_NEW(binder->arena, pst_query);
    PST_TRY(pst_start_query(binder, node, "", query, error));
    PST_EACH (port, node->ports) {
        if (!port->is_linked_onward || (!port->upstream && !*self->override))
            continue;
        port->inner_column = PST_FIRST_DATA_COLUMN + self->ports.count;
        *PST_APPEND(binder->arena, self->ports) = port;
        *PST_APPEND(binder->arena, query->types) = pst_type_to_read(port);
    }
    if (self->ports.count == 0)
        return pst_fail(error, PST_INVALID, "none of the ports that are linked onward comes from a source");
    const char *sql = NULL;
    PST_TRY(write_sql(self, pst_dialect_of(PST_VENDOR_OTHER), binder->arena, &sql, error));

    const pst_connector_spec *first = &sources->items[0]->endpoint.spec;
    node->endpoint.spec.definition = first->definition;
    query->author = self;
    query->write_sql = write_sql;
    query->write_keyed = self->split_key ? write_keyed : NULL;
    query->place_columns = place_columns;
    query->scripts = node->properties;
    query->session = first->session;
    *flow = pst_bind_query(binder, node, query, PST_ROLE_READER);
    return PST_OK;
}
