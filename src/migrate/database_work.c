#include "migrate/database_work.h"

#include "connect/database/script.h"
#include "session/plan/endpoint.h"
#include "transform/procedure/procedure.h"
#include "transform/sql/template.h"
#include "transform/target/target.h"
#include "transform/types.h"
#include <stdio.h>

typedef struct {
    pst_blueprint *blueprint;
    pst_database_works works;
    const char *instance;
    const pst_connection *connection;
} listing;

static pst_database_work *add(listing *self, pst_work_kind kind, const char *setting, const char *text)
{
    pst_database_work *work = PST_APPEND(self->blueprint->arena, self->works);
    *work = (pst_database_work){kind, self->instance, setting, self->connection, .text = text};
    return work;
}

static void add_script(listing *self, const char *setting, const char *script)
{
    pst_text_list statements = pst_split_sql(script ? script : "", self->blueprint->arena);
    PST_EACH (statement, statements)
        add(self, PST_WORK_STATEMENT, setting, *statement);
}

static void start_instance(listing *self, const char *name, const pst_connection *connection)
{
    self->instance = name;
    self->connection = connection;
    if (connection) {
        add_script(self, "environment SQL", connection->connection_sql);
        add_script(self, "environment SQL", connection->transaction_sql);
    }
}

static void add_query(listing *self, const pst_query *query)
{
    start_instance(self, query->instance, query->connection);
    if (query->scripts)
        add_script(self, "Pre SQL", pst_property_text(query->scripts, "Pre SQL"));
    add(self, PST_WORK_QUERY, "", NULL)->query = query;
    if (query->scripts)
        add_script(self, "Post SQL", pst_property_text(query->scripts, "Post SQL"));
}

static void add_table(listing *self, const pst_table *table)
{
    const pst_connector_spec *spec = table->spec;
    start_instance(self, spec->instance, spec->connection);
    add_script(self, "Pre SQL", pst_property_text(spec->properties, "Pre SQL"));
    add(self, PST_WORK_TABLE, "", NULL)->table = table;
    if (table->update_override) {
        pst_database_work *work = add(self, PST_WORK_STATEMENT, "Update Override", table->update_override);
        PST_EACH (column, table->override_values)
            *PST_APPEND(self->blueprint->arena, work->markers) = spec->columns[*column].type;
    }
    add_script(self, "Post SQL", pst_property_text(spec->properties, "Post SQL"));
}

static void add_procedure(listing *self, const pst_procedure *procedure)
{
    start_instance(self, procedure->node->name, procedure->own.spec.connection);
    add(self, PST_WORK_PROCEDURE, "", procedure->name);
}

static void add_sql_transformation(listing *self, const pst_node *node)
{
    pst_arena *arena = self->blueprint->arena;
    const pst_connection *connection = NULL;
    pst_error ignored;
    bool has_own = pst_property_is(node->properties, "Connection_Type", "0") &&
                   pst_find_connection(self->blueprint, node, "", &connection, &ignored) == PST_OK;
    start_instance(self, node->name, has_own ? connection : NULL);
    const char *query = pst_property_text(node->properties, "SQL_Query");
    bool pastes = false;
    if (pst_property_is(node->properties, "SQL_Mode", "1") ||
        pst_template_prepare((pst_node *)node, query, &pastes, &ignored) != PST_OK || pastes) {
        add(self, PST_WORK_FROM_ROWS, "", NULL);
        return;
    }
    pst_text_list statements = pst_split_sql(query, arena);
    PST_EACH (statement, statements) {
        pst_bound_sql bound = pst_template_bind(node, *statement, arena);
        pst_database_work *work = add(self, PST_WORK_STATEMENT, "", bound.sql);
        PST_EACH (port, bound.ports)
            *PST_APPEND(arena, work->markers) = (*port)->type;
    }
}

pst_database_works pst_list_database_work(pst_blueprint *blueprint)
{
    const pst_binder *binder = &blueprint->binder;
    listing self = {.blueprint = blueprint};
    PST_EACH (procedure, binder->load_procedures)
        add_procedure(&self, *procedure);
    PST_EACH (user, binder->queries)
        add_query(&self, user->query);
    PST_EACH (user, binder->actors) {
        if (user->node->type == &pst_procedure_type)
            add_procedure(&self, user->node->self);
        else if (user->node->type == &pst_sql_type)
            add_sql_transformation(&self, user->node);
    }
    PST_EACH (target, binder->targets) {
        if ((*target)->table)
            add_table(&self, (*target)->table);
    }
    return self.works;
}

static const char *probe_of(const pst_table *table, const pst_dialect *dialect, pst_arena *arena)
{
    pst_buffer sql = {0};
    pst_buffer_add_text(&sql, "SELECT 1");
    PST_EACH (column, table->linked) {
        pst_buffer_add_text(&sql, ", T.");
        pst_dialect_add_name(dialect, table->spec->columns[*column].field->name, &sql);
    }
    pst_buffer_add_text(&sql, " FROM ");
    pst_dialect_add_dotted_name(dialect, table->name, &sql);
    pst_buffer_add_text(&sql, " T WHERE 1 = 0");
    return pst_buffer_finish(&sql, arena);
}

pst_status pst_work_sql(const pst_database_work *work, const pst_dialect *dialect, const pst_blueprint *blueprint,
                        const char **sql, pst_error *error)
{
    *sql = work->table ? probe_of(work->table, dialect, blueprint->arena) : work->text;
    if (work->query)
        PST_TRY(work->query->write_sql(work->query->author, dialect, blueprint->arena, sql, error));
    *sql = pst_paste_session_start(*sql, dialect, &blueprint->rules, blueprint->arena);
    return PST_OK;
}

static pst_status connect_for(pst_prober *prober, pst_blueprint *blueprint, const pst_work_judge *judge,
                              const pst_connection *connection, pst_database **database, pst_error *error)
{
    const char *failure = pst_settings_find(&prober->failures, connection->url);
    if (failure)
        return pst_fail(error, PST_INVALID, "%s", failure);
    pst_connection *own = pst_arena_copy(blueprint->arena, connection, sizeof *connection);
    own->connection_sql = "";
    own->transaction_sql = "";
    judge->connect(judge->self, own);
    pst_database_spec spec = {own, PST_DATABASE_READ, &blueprint->rules, P_tmpdir};
    if (pst_database_open(&spec, database, error) == PST_OK)
        return PST_OK;
    pst_settings_put(&prober->failures, pst_arena_text(&prober->arena, connection->url),
                     pst_arena_text(&prober->arena, error->message), &prober->arena);
    return PST_INVALID;
}

void pst_probe_database_work(pst_prober *prober, pst_blueprint *blueprint, const pst_work_judge *judge)
{
    pst_database_works works = pst_list_database_work(blueprint);
    pst_database *database = NULL;
    bool is_reachable = true;
    PST_EACH (work, works) {
        pst_error error;
        if (work == works.items || work->instance != work[-1].instance) {
            pst_database_close(database);
            database = NULL;
            pst_status status =
                work->connection ? connect_for(prober, blueprint, judge, work->connection, &database, &error) : PST_OK;
            is_reachable = pst_blueprint_accept(blueprint, work->instance, status, &error);
        }
        pst_status status = is_reachable ? judge->look(judge->self, blueprint, work, database, &error) : PST_OK;
        if (*work->setting)
            status = pst_in_context(status, &error, "%s", work->setting);
        pst_blueprint_accept(blueprint, work->instance, status == PST_FAILED ? PST_INVALID : status, &error);
    }
    pst_database_close(database);
}
