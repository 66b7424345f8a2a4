#include "testdata/scratch.h"

#include "base/leftovers.h"
#include "testdata/masks/masks.h"
#include "testdata/places.h"
#include "testdata/tables.h"

static pst_status run_sessions(const pst_test_job *job, const pst_options *options, pst_error *error)
{
    PST_EACH (load, job->loads) {
        pst_job session = {job->plan->repository, (*load)->mapping, (*load)->session, .name = (*load)->session->name};
        pst_session_result result;
        pst_session_run(&session, options, job->plan->arena, &result);
        if (result.failure)
            return pst_fail(error, PST_FAILED, "%s: %s: %s", job->plan->file->path, (*load)->table->name,
                            result.failure);
    }
    return PST_OK;
}

/* Under a root of its own, so that it leaves neither logs nor state. */
static pst_status run_here(const pst_test_job *job, pst_error *error)
{
    pst_options options = job->plan->options;
    options.connections = pst_test_connections(job->plan);
    options.overrides.count = 0;
    pst_arena arena = {0};
    pst_status status = pst_make_scratch_folder(NULL, "plan", &arena, &options.root, error);
    if (status == PST_OK)
        status = run_sessions(job, &options, error);
    pst_arena_free(&arena);
    return status;
}

/* A flat file's column that the plan gives no type compares as a number where it spells one. */
static const char *affinity_of(const pst_schema_column *column)
{
    bool is_number = pst_kind_is_number(column->type.kind) && column->family != PST_FAMILY_BOOLEAN;
    return is_number || !*column->declared_type ? "NUMERIC" : "TEXT";
}

static pst_status create_stage(pst_test_plan *plan, pst_test_table *table, pst_error *error)
{
    const pst_dialect *dialect = plan->scratch->dialect;
    table->sql_name = pst_sql_name(dialect, table->name, plan->arena);
    pst_buffer sql = {0};
    pst_buffer_add_format(&sql, "CREATE TABLE %s (" PST_ROW_NUMBER " INTEGER PRIMARY KEY", table->sql_name);
    PST_EACH (column, table->shape->columns) {
        if (strcmp(column->name, PST_ROW_NUMBER) != 0)
            pst_buffer_add_format(&sql, ", %s %s", pst_sql_name(dialect, column->name, plan->arena),
                                  affinity_of(column));
    }
    pst_buffer_add_byte(&sql, ')');
    return pst_database_execute(plan->scratch->database, pst_buffer_finish(&sql, plan->arena), NULL, error);
}

pst_status pst_stage_files(pst_test_plan *plan, pst_error *error)
{
    pst_place *scratch = NULL;
    PST_EACH (table, plan->tables) {
        if (!(*table)->from->folder)
            continue;
        PST_TRY(pst_scratch_place(plan, &scratch, error));
        PST_TRY(create_stage(plan, *table, error));
    }
    if (!scratch)
        return PST_OK;
    pst_test_job job = {plan, .purpose = PST_FOR_STAGING};
    PST_TRY(pst_build_test_job(&job, error));
    return run_here(&job, error);
}

pst_status pst_take_samples(pst_test_plan *plan, pst_sample_list *samples, pst_error *error)
{
    pst_arena *arena = plan->arena;
    pst_place *scratch = NULL;
    pst_test_job job = {plan, .purpose = PST_FOR_SAMPLES};
    PST_TRY(pst_scratch_place(plan, &scratch, error));
    PST_TRY(pst_build_test_job(&job, error));
    PST_EACH (load, job.loads) {
        pst_samples *own = PST_APPEND(arena, *samples);
        own->table = (*load)->table;
        PST_EACH (column, own->table->columns) {
            if ((*column)->is_masked)
                *PST_APPEND(arena, own->columns) = (*column)->shape->name;
        }
        const char *sql = pst_arena_format(arena, "CREATE TABLE %s (%s)", pst_sample_table(own->table, arena),
                                           pst_sql_names(scratch->dialect, "", &own->columns, arena));
        PST_TRY(pst_database_execute(scratch->database, sql, NULL, error));
    }
    PST_TRY(run_here(&job, error));
    PST_EACH (own, *samples) {
        pst_text_list values = {0};
        PST_EACH (name, own->columns)
            *PST_APPEND(arena, values) =
                pst_arena_format(arena, "quote(%s)", pst_sql_name(scratch->dialect, *name, arena));
        const char *sql = pst_arena_format(arena, "SELECT %s FROM %s LIMIT %d", pst_join_texts(&values, ", ", arena),
                                           pst_sample_table(own->table, arena), PST_SAMPLE_ROWS);
        PST_TRY(pst_database_texts(scratch->database, sql, values.count, arena, &own->rows, error));
    }
    return PST_OK;
}
