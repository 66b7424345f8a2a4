/* The latest runs in the root's state, with their tasks. */
#include "migrate/report/internal.h"
#include "workflow/history.h"

#include <unistd.h>

enum {
    MOST_RUNS = 500,
};

/* The clock of the machine that ran it, which the page shows as it is. */
static json_t *time_of(pst_date date)
{
    pst_date_parts parts = pst_date_to_parts(date);
    return date.seconds == 0 ? json_null()
                             : json_sprintf("%04d-%02d-%02d %02d:%02d:%02d.%03d", parts.year, parts.month, parts.day,
                                            parts.hour, parts.minute, parts.second, (int)(date.nanoseconds / 1000000));
}

static json_t *span_of(const char *name, pst_task_status status, pst_date start, pst_date end, const char *failure)
{
    return json_pack("{s:o, s:s, s:o, s:o, s:o}", "name", pst_json_text(name), "status", pst_task_status_name(status),
                     "start", time_of(start), "end", time_of(end), "failure", pst_json_text(failure ? failure : ""));
}

static json_t *describe_task(pst_task_record *task, pst_arena *arena)
{
    pst_session_result result = pst_result_of(task, arena);
    json_t *item = span_of(task->path, task->status, task->start, task->end, result.failure);
    if (result.sources.count > 0 || result.targets.count > 0)
        json_object_set_new(item, "rows",
                            json_pack("[I, I, I, I]", (json_int_t)result.rows_read, (json_int_t)result.rows_written,
                                      (json_int_t)result.rows_rejected, (json_int_t)result.rows_skipped));
    return item;
}

static pst_status add_runs(pst_reporting *self, pst_store *store, pst_error *error)
{
    pst_arena *arena = &self->arena;
    pst_run_records runs = {0};
    PST_TRY(pst_store_list_runs(store, &(pst_run_filter){.most = MOST_RUNS}, arena, &runs, error));
    PST_EACH (run, runs) {
        pst_task_records tasks = {0};
        PST_TRY(pst_store_list_tasks(store, run, arena, &tasks, error));
        json_t *list = json_array();
        PST_EACH (task, tasks) {
            if (!pst_same_name(task->type, "Start"))
                json_array_append_new(list, describe_task(task, arena));
        }
        json_t *item = span_of(run->name, run->status, run->start, run->end, pst_notes_of(run, arena).failure);
        json_object_update_new(item, json_pack("{s:I, s:o, s:o}", "id", (json_int_t)run->id, "folder",
                                               pst_json_text(run->folder), "tasks", list));
        json_array_append_new(pst_report_list(self, "runs"), item);
    }
    return PST_OK;
}

pst_status pst_report_runs(pst_reporting *self, pst_error *error)
{
    const char *path;
    PST_TRY(pst_state_path(self->options, &self->arena, &path, error));
    if (access(path, F_OK) != 0)
        return PST_OK;
    pst_store *store;
    PST_TRY(pst_store_open(path, &store, error));
    pst_status status = add_runs(self, store, error);
    pst_store_close(store);
    return status;
}
