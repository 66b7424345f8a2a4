/* A flow's start and end in a database. */
#include "testdata/tables.h"

#include "testdata/job/flow.h"
#include "testdata/target/matching.h"
#include "testdata/target/narrowing.h"

enum {
    SHORT_TEXT = 100 /* holds any date, and what a number has beside its digits */
};

typedef struct {
    pst_test_flow *flow;
    pst_definition *source;
    pst_text_list expressions;
} query;

static pst_strand *select_column(query *self, const pst_test_column *column, const char *name, pst_type type,
                                 const char *sql)
{
    pst_build_field(self->flow->builder, self->source, name, type);
    *PST_APPEND(self->flow->builder->arena, self->expressions) = sql;
    return pst_flow_add_strand(self->flow, column, name, type);
}

/* ODBC reads in arrays only what has a limit. One of the engine's characters is half of some. */
static pst_type text_type(const pst_test_column *column)
{
    pst_type type = column->shape->type;
    const pst_test_table *table = column->table;
    bool has_limit = type.precision > 0 && type.precision < PST_UNLIMITED / 2 && type.kind != PST_DOUBLE &&
                     !pst_level_section(table->level, "columns");
    if (pst_url_scheme(table->from->written) != PST_SCHEME_ODBC || pst_place_is(table->from, PST_VENDOR_SQLITE) ||
        !has_limit)
        return PST_ANY_TEXT;
    return (pst_type){PST_STRING, type.kind == PST_STRING ? 2 * type.precision : SHORT_TEXT + type.precision, 0};
}

/* Those that are certain to take a date as ISO text. */
static bool takes_date_as_text(const pst_test_flow *flow)
{
    if (flow->to->folder)
        return pst_has_iso_dates(flow->table, flow->to);
    return pst_place_is(flow->to, PST_VENDOR_POSTGRESQL) || pst_place_is(flow->to, PST_VENDOR_SQLITE) ||
           pst_place_is(flow->to, PST_VENDOR_MYSQL);
}

/* MySQL sends six digits of a FLOAT, and all of a double. Any other target is better off with the six. */
static bool keeps_mysql_floats(const pst_test_flow *flow, const pst_test_column *column)
{
    return pst_place_is(flow->table->from, PST_VENDOR_MYSQL) && column->shape->family == PST_FAMILY_FLOAT &&
           !flow->to->folder && column->target && pst_place_is(flow->to, PST_VENDOR_MYSQL) &&
           pst_after_prefix(column->target->declared_type, "float");
}

static pst_strand *select_copy(query *self, const pst_test_column *column, const char *name, const char *sql)
{
    const pst_test_flow *flow = self->flow;
    pst_arena *arena = flow->builder->arena;
    const pst_place *from = flow->table->from;
    pst_type type = column->shape->type;
    bool is_to_sqlite = !flow->to->folder && pst_url_scheme(flow->to->written) == PST_SCHEME_SQLITE;
    bool is_from_sqlite = pst_url_scheme(from->written) == PST_SCHEME_SQLITE;
    bool is_from_postgresql = pst_url_scheme(from->written) == PST_SCHEME_POSTGRESQL;
    if (is_to_sqlite && (is_from_sqlite || (is_from_postgresql && type.kind == PST_DOUBLE))) {
        const char *packed = is_from_sqlite ? pst_arena_format(arena, "penstock_pack(%s)", sql)
                                            : pst_arena_format(arena, "'n' || %s::text", sql);
        pst_strand *strand = select_column(self, column, name, PST_ANY_BYTES, packed);
        strand->is_variant = true;
        return strand;
    }
    if (type.kind == PST_BINARY)
        return select_column(self, column, name, PST_ANY_BYTES, sql);
    if (flow->to == flow->table->to)
        sql = pst_guard_against_narrowing(flow->job->plan, column, sql);
    if (type.kind == PST_DATE && !takes_date_as_text(flow))
        return select_column(self, column, name, type, sql);
    if (is_from_sqlite)
        return select_column(self, column, name, PST_ANY_TEXT, pst_arena_format(arena, "penstock_text(%s)", sql));
    if (column->shape->family == PST_FAMILY_INTEGER && !pst_level_section(flow->table->level, "columns"))
        return select_column(self, column, name, PST_ANY_COUNT, sql);
    if (keeps_mysql_floats(flow, column))
        sql = pst_arena_format(arena, "%s + 0e0", sql);
    if (type.kind == PST_DOUBLE && !is_from_postgresql && !flow->to->folder)
        return select_column(self, column, name, type, sql);
    return select_column(self, column, name, text_type(column), sql);
}

static void select_columns(query *self)
{
    const pst_test_flow *flow = self->flow;
    pst_arena *arena = flow->builder->arena;
    PST_EACH (item, flow->table->columns) {
        const pst_test_column *column = *item;
        const char *sql = pst_sql_name(flow->table->from->dialect, column->shape->name, arena);
        const char *target_name = pst_flow_target_name(flow, column);
        bool needs_type = pst_flow_needs_type(flow, column);
        if (needs_type) {
            pst_type type = pst_masking_type(column);
            pst_strand *strand =
                select_column(self, column, column->port, type.kind == PST_STRING ? text_type(column) : type, sql);
            strand->is_typed = true;
            strand->target_name = column->is_masked ? target_name : NULL;
        }
        const char *name = needs_type ? pst_arena_format(arena, "penstock_copy_%s", column->port) : column->port;
        if (target_name && !column->is_masked)
            select_copy(self, column, name, sql)->target_name = target_name;
    }
    for (size_t i = 0; flow->job->purpose == PST_FOR_LOADING && i < flow->table->row_id.count; i++) {
        const char *name = pst_arena_format(arena, PST_ROW_ID_PREFIX "%zu", i + 1);
        select_column(self, NULL, name, PST_ANY_TEXT, flow->table->row_id.items[i])->target_name = name;
    }
}

static pst_status list_conditions(const pst_test_flow *flow, pst_text_list *conditions, pst_error *error)
{
    pst_arena *arena = flow->builder->arena;
    const pst_row_set *rows = flow->table->rows;
    if (*flow->load->share)
        *PST_APPEND(arena, *conditions) = flow->load->share;
    if (!rows || rows->is_whole)
        return PST_OK;
    const char **condition = PST_APPEND(arena, *conditions);
    if (flow->job->purpose == PST_FOR_EMITTING)
        return pst_lasting_condition(flow->job->plan, flow->job->criteria, flow->table, condition, error);
    bool is_sample = flow->job->purpose == PST_FOR_SAMPLES && rows->members.count > PST_SAMPLE_ROWS;
    *condition = pst_row_set_condition(rows, 0, is_sample ? PST_SAMPLE_ROWS : rows->members.count, "", arena);
    return PST_OK;
}

static pst_status write_query(const query *self, const char **text, pst_error *error)
{
    const pst_test_flow *flow = self->flow;
    pst_arena *arena = flow->builder->arena;
    pst_vendor vendor = flow->table->from->dialect->vendor;
    pst_text_list conditions = {0};
    const char *hint = "";
    PST_TRY(list_conditions(flow, &conditions, error));
    PST_TRY(pst_pasted_setting(flow->job->plan, flow->table->level, "hint", &hint, error));
    bool is_sample = flow->job->purpose == PST_FOR_SAMPLES;
    bool has_top = vendor == PST_VENDOR_SQL_SERVER || vendor == PST_VENDOR_SYBASE || vendor == PST_VENDOR_TERADATA;
    bool has_fetch = vendor == PST_VENDOR_ORACLE || vendor == PST_VENDOR_DB2 || vendor == PST_VENDOR_OTHER;
    pst_buffer sql = {0};
    pst_buffer_add_text(&sql, "SELECT ");
    if (*hint)
        pst_buffer_add_format(&sql, strstr(hint, "/*") ? "%s " : "/*+ %s */ ", hint);
    if (is_sample && has_top)
        pst_buffer_add_format(&sql, "TOP %d ", PST_SAMPLE_ROWS);
    pst_buffer_add_format(&sql, "%s FROM %s", pst_join_texts(&self->expressions, ", ", arena), flow->table->sql_name);
    if (conditions.count > 0)
        pst_buffer_add_format(&sql, " WHERE %s", pst_join_texts(&conditions, " AND ", arena));
    if (is_sample && !has_top)
        pst_buffer_add_format(&sql, has_fetch ? " FETCH FIRST %d ROWS ONLY" : " LIMIT %d", PST_SAMPLE_ROWS);
    *text = pst_buffer_finish(&sql, arena);
    return PST_OK;
}

pst_status pst_flow_read_table(pst_test_flow *flow, pst_error *error)
{
    const pst_builder *builder = flow->builder;
    query self = {flow, pst_flow_add_definition(flow, PST_OBJECT_SOURCE, "ODBC"), {0}};
    select_columns(&self);
    const char *sql = NULL;
    PST_TRY(write_query(&self, &sql, error));
    pst_transformation *qualifier = pst_flow_start(flow, self.source);
    pst_build_set(builder, &qualifier->settings, "Sql Query", sql);
    pst_build_connection(builder, flow->load->session, qualifier->name, false, flow->table->from->connection.name);
    if (flow->job->purpose == PST_FOR_LOADING && flow->table->is_updated_in_batches) {
        pst_flow_number_rows(flow);
        pst_flow_find(flow, PST_ROW_NUMBER)->target_name = PST_ROW_NUMBER;
    }
    return PST_OK;
}

/* Nothing depends on the commits to a work table, so unless the plan says otherwise they do not wait for the disk. */
static void set_loading(const pst_test_flow *flow, pst_settings *changes)
{
    const pst_test_table *table = flow->table;
    const pst_builder *builder = flow->builder;
    pst_settings *session = &flow->load->session->layer.settings;
    pst_plan_value load_type = pst_level_value(table->level, "load_type");
    bool is_direct = table->written == table->target;
    pst_build_set(builder, changes, "Target load type", is_direct || load_type.node ? load_type.text : "Bulk");
    pst_build_set(builder, session, "Commit Type", pst_level_text(table->level, "commit_type"));
    pst_build_set(builder, session, "Commit Interval", pst_level_text(table->level, "commit_interval"));
    /* A table's own ON CONFLICT clause could drop rows without a word. */
    if (is_direct && pst_place_is(flow->to, PST_VENDOR_SQLITE))
        pst_build_set(builder, changes, "Override Conflict Clauses", "YES");
    /* There the old rows stay until the session's commit replaces them. */
    if (pst_place_is(flow->to, PST_VENDOR_HIVE) && flow->load->partition == 0)
        pst_build_set(builder, changes, "Truncate target table option", pst_level_text(table->level, "truncate"));
    if (!is_direct || table->is_new || !pst_table_is_updated(table))
        return;
    pst_build_set(builder, session, "Treat source rows as", "Update");
    pst_build_set(builder, changes, "Update else Insert",
                  pst_level_is(table->level, "update_as", "Update") ? "NO" : "YES");
}

void pst_flow_write_table(pst_test_flow *flow)
{
    const pst_builder *builder = flow->builder;
    const pst_test_table *table = flow->table;
    const pst_dialect *dialect = flow->to->dialect;
    pst_job_purpose purpose = flow->job->purpose;
    bool is_scratch = purpose == PST_FOR_STAGING || purpose == PST_FOR_SAMPLES;
    if (dialect->vendor == PST_VENDOR_SQLITE)
        pst_flow_spell(flow, false, purpose == PST_FOR_SAMPLES);
    const pst_schema_index *key = is_scratch ? NULL : pst_update_key(table);
    pst_definition *target = pst_flow_add_definition(flow, PST_OBJECT_TARGET, "ODBC");
    PST_EACH (item, flow->strands) {
        pst_strand *strand = *item;
        if (!strand->target_name)
            continue;
        bool is_key = key && pst_schema_lists(&key->columns, strand->target_name);
        strand->target_name = pst_sql_name(dialect, strand->target_name, builder->arena);
        pst_field *field = pst_build_field(builder, target, strand->target_name, strand->type);
        field->is_primary_key = is_key;
        field->datatype = strand->is_variant ? "variant" : field->datatype;
    }
    pst_flow_end(flow, target);
    const char *name = purpose == PST_FOR_STAGING ? table->sql_name : pst_sample_table(table, builder->arena);
    if (!is_scratch)
        name = pst_sql_table_name(dialect, table->written->schema, table->written->name, builder->arena);
    pst_build_connection(builder, flow->load->session, target->name, true, flow->to->connection.name);
    pst_settings *changes = pst_build_changes(builder, flow->load->session, target->name);
    pst_build_set(builder, changes, "Target Table Name", name);
    if (!is_scratch)
        set_loading(flow, changes);
}
