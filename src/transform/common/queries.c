#include "transform/common/queries.h"

#include "connect/database/tokens.h"

static bool may_create_tables(const char *script, pst_arena *arena)
{
    static const char *const row_verbs[] = {"SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE", "COMMIT"};
    pst_text_list statements = pst_split_sql(script, arena);
    PST_EACH (statement, statements) {
        const char *sql = *statement;
        pst_sql_token verb = pst_sql_next(&sql);
        bool is_known = false;
        for (size_t i = 0; i < PST_COUNT_OF(row_verbs); i++)
            is_known |= pst_sql_is(verb, row_verbs[i]);
        if (!is_known || (pst_sql_is(verb, "SELECT") && strcasestr(sql, "INTO")))
            return true;
    }
    return false;
}

static bool is_truncated(const pst_node *target)
{
    static const char setting[] = "Truncate target table option";
    return pst_property_find(setting, target->endpoint.connector->owners) &&
           pst_property_flag(target->properties, setting);
}

/* A query is worth trying where opening a target destroys rows, unless that may also make what the query reads. */
static bool is_worth_trying(const pst_binder *binder)
{
    bool destroys_rows = false;
    PST_EACH (item, binder->nodes) {
        const pst_node *node = *item;
        if (node->instance->kind != PST_INSTANCE_TARGET || !node->endpoint.connector->uses_database)
            continue;
        const char *script = pst_property_text(node->properties, "Pre SQL");
        if (may_create_tables(script, binder->arena))
            return false;
        destroys_rows |= is_truncated(node) || !pst_sql_is_empty(script);
    }
    return destroys_rows;
}

pst_status pst_start_query(pst_binder *binder, pst_node *node, const char *connection, pst_query *query,
                           pst_error *error)
{
    *query = (pst_query){.instance = node->name, .rules = binder->rules, .is_tried_first = is_worth_trying(binder)};
    *PST_APPEND(binder->arena, binder->queries) = (pst_database_user){node, binder->group, query};
    return binder->find_connection(binder->session, node, connection, &query->connection, error);
}

pst_flow pst_bind_query(pst_binder *binder, pst_node *node, const pst_query *query, pst_role role)
{
    pst_flow flow = pst_add_reader(binder, node, pst_query_source(query, binder->plan), query->types.count, role);
    for (size_t i = 0; i < query->types.count; i++)
        pst_note_read_column(binder, flow, i, query->types.items[i].kind);
    return flow;
}
