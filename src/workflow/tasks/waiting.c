/* The tasks that wait, Timer and Event-Wait, and the Event-Raise that ends a wait. */
#include "base/shadow_paths.h"
#include "base/threads.h"
#include "workflow/tasks/task.h"
#include "workflow/variables.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static const double seconds_between_file_looks = 0.2;
static const double longest_sleep_seconds = 30; /* the clock may be set, and summer time may begin */

/* A pinned clock goes on from its time, or no Timer would end. */
static double seconds_to_deadline(const pst_activity *activity)
{
    const pst_graph *graph = activity->parent->graph;
    pst_date now = pst_clock_now(&graph->options->clock);
    double elapsed = graph->options->clock.is_pinned ? pst_seconds_now() - graph->started_seconds : 0;
    return (double)(activity->deadline.seconds - now.seconds) +
           (double)(activity->deadline.nanoseconds - now.nanoseconds) / 1e9 - elapsed;
}

double pst_seconds_to_next_look(const pst_activity *activity)
{
    if (activity->type != &pst_timer_task)
        return activity->watched_path ? seconds_between_file_looks : -1;
    double seconds = seconds_to_deadline(activity);
    return seconds < 0 ? 0 : seconds > longest_sleep_seconds ? longest_sleep_seconds : seconds;
}

static const char *timer_text(const pst_activity *activity, const char *name)
{
    const char *text = pst_settings_find(&activity->definition->timer, name);
    return text ? text : "";
}

static pst_status add_period(const pst_activity *activity, pst_date *time, pst_error *error)
{
    static const struct {
        const char *name;
        int64_t seconds;
    } units[] = {{"RECURRING.DAYS", PST_SECONDS_PER_DAY},
                 {"RECURRING.HOURS", 3600},
                 {"RECURRING.MINUTES", 60},
                 {"RECURRING.SECONDS", 1}};
    const size_t most_digits = 9;
    for (size_t i = 0; i < PST_COUNT_OF(units); i++) {
        const char *text = timer_text(activity, units[i].name);
        if (text[strspn(text, "0123456789")] || strlen(text) > most_digits)
            return pst_fail(error, PST_INVALID, "its %s is '%s', which is no whole number", units[i].name, text);
        time->seconds += strtoll(text, NULL, 10) * units[i].seconds;
    }
    return PST_OK;
}

static pst_status read_absolute_time(const pst_activity *activity, pst_date *time, pst_error *error)
{
    const pst_graph *graph = activity->parent->graph;
    const char *text = pst_arena_format(graph->arena, "%s %s", timer_text(activity, "STARTOPTIONS.STARTDATE"),
                                        timer_text(activity, "STARTOPTIONS.STARTTIME"));
    pst_value value;
    PST_TRY(pst_parameter_value_read(text, (pst_type){.kind = PST_DATE}, &graph->rules, graph->arena, &value, error));
    *time = value.date;
    return PST_OK;
}

static pst_status find_deadline(pst_activity *activity, pst_value *deadline, pst_error *error)
{
    const char *type = timer_text(activity, "TIMER.TIMERTYPE");
    if (pst_same_name(type, "START_AT_ABSOLUTE_TIME"))
        return read_absolute_time(activity, &deadline->date, error);
    if (pst_same_name(type, "START_AT_ABSOLUTE_VARIABLE")) {
        const char *name = pst_property_text(activity->properties, "Variable");
        const pst_parameter *variable = pst_find_workflow_parameter(activity->parent, name);
        if (!variable || variable->type.kind != PST_DATE)
            return pst_fail(error, PST_INVALID, "it waits for '%s', which is no date variable", name);
        *deadline = (pst_value){.is_null = variable->start.is_null, .date = {.seconds = variable->start.date.seconds}};
        return PST_OK;
    }
    if (pst_same_name(type, "START_RELATIVE_TO_PREVIOUSTASK"))
        deadline->date = activity->start;
    else if (pst_same_name(type, "START_RELATIVE_TO_PARENT_WORKFLOW"))
        deadline->date = activity->parent->start;
    else if (pst_same_name(type, "START_RELATIVE_TO_TOPLEVEL_WORKFLOW"))
        deadline->date = activity->parent->graph->top->start;
    else
        return pst_fail(error, PST_UNSUPPORTED, "the TIMERTYPE '%s' is not supported", type);
    return add_period(activity, &deadline->date, error);
}

static pst_status check_timer(pst_activity *activity, pst_error *error)
{
    return find_deadline(activity, &(pst_value){0}, error);
}

static pst_status start_timer(pst_activity *activity, pst_error *error)
{
    pst_graph *graph = activity->parent->graph;
    pst_value deadline = {0};
    PST_TRY(find_deadline(activity, &deadline, error));
    if (deadline.is_null)
        return pst_fail(error, PST_FAILED, "the variable that it waits for is NULL");
    activity->deadline = deadline.date;
    if (pst_date_is_in_range(deadline.date))
        pst_log_line(&graph->log, "WORKFLOW", "Timer task instance [%s]: The timer will complete at [%s].",
                     activity->job.name, pst_log_time(deadline.date, graph->arena));
    return PST_OK;
}

static pst_status poll_timer(pst_activity *activity, bool *has_ended, pst_error *error)
{
    (void)error;
    *has_ended = seconds_to_deadline(activity) <= 0;
    return PST_OK;
}

const pst_task_type pst_timer_task = {.name = "Timer", .check = check_timer, .start = start_timer, .poll = poll_timer};

/* NULL for a wait for a file. */
static const char *event_of(const pst_activity *activity)
{
    const char *choice = pst_property_text(activity->properties, "User Defined Event");
    const char *name = pst_property_text(activity->properties, "Event Name");
    if (activity->type == &pst_event_wait_task && (pst_same_name(choice, "NO") || (!*choice && !*name)))
        return NULL;
    return *name || pst_same_name(choice, "YES") ? name : choice;
}

static pst_status check_event(pst_activity *activity, pst_error *error)
{
    const pst_text_list *events = &activity->parent->definition->events;
    const char *event = event_of(activity);
    if (event && !pst_is_one_of(event, events->items, events->count))
        return pst_fail(error, PST_INVALID, "its workflow or worklet declares no event '%s'", event);
    return PST_OK;
}

static pst_status find_watched_file(const pst_activity *activity, pst_path *path, pst_error *error)
{
    const char *name = pst_property_text(activity->properties, "Filewatch name");
    return pst_job_path(activity->settings, "", name, PST_PATH_OTHER_INPUT, NULL, path, error);
}

static pst_status check_wait(pst_activity *activity, pst_error *error)
{
    return event_of(activity) ? check_event(activity, error) : find_watched_file(activity, &(pst_path){0}, error);
}

static pst_status start_wait(pst_activity *activity, pst_error *error)
{
    pst_log *log = &activity->parent->graph->log;
    const char *event = event_of(activity);
    if (event) {
        bool counts_past = pst_property_flag(activity->properties, "Enable Past Events");
        activity->earlier_events = counts_past ? 0 : activity->parent->raised_events.count;
        pst_log_line(log, "WORKFLOW", "Event Wait task instance [%s]: Waiting for the event [%s].", activity->job.name,
                     event);
        return PST_OK;
    }
    if (pst_text_is_blank(pst_property_text(activity->properties, "Filewatch name")))
        return pst_fail(error, PST_FAILED, "it names neither an event nor a file");
    pst_path path = {0};
    PST_TRY(find_watched_file(activity, &path, error));
    activity->watched_path = path.path;
    pst_log_line(log, "WORKFLOW", "Event Wait task instance [%s]: Watching for the file [%s].", activity->job.name,
                 path.path);
    return PST_OK;
}

static pst_status look_for_file(const pst_activity *activity, pst_arena *arena, bool *has_ended, pst_error *error)
{
    const pst_options *options = activity->parent->graph->options;
    const char *path = pst_path_as_on_disk(&options->service.path_rules, activity->watched_path, arena);
    *has_ended = access(pst_path_to_read(&options->service.path_rules, path, arena), F_OK) == 0;
    /* A shadow run leaves the real file for the real run. */
    path = pst_path_to_write(&options->service.path_rules, path, arena);
    if (*has_ended && pst_property_flag(activity->properties, "Delete Filewatch file") && unlink(path) != 0 &&
        errno != ENOENT)
        return pst_fail_system(error, "cannot delete %s", path);
    return PST_OK;
}

static pst_status poll_wait(pst_activity *activity, bool *has_ended, pst_error *error)
{
    if (activity->watched_path) {
        pst_arena scratch = {0};
        pst_status status = look_for_file(activity, &scratch, has_ended, error);
        pst_arena_free(&scratch);
        return status;
    }
    const pst_text_list *raised = &activity->parent->raised_events;
    for (size_t i = activity->earlier_events; i < raised->count; i++)
        *has_ended = *has_ended || pst_same_name(raised->items[i], event_of(activity));
    return PST_OK;
}

const pst_task_type pst_event_wait_task = {
    .name = "Event Wait", .check = check_wait, .start = start_wait, .poll = poll_wait};

static pst_status raise_event(pst_activity *activity, pst_error *error)
{
    (void)error;
    *PST_APPEND(activity->parent->graph->arena, activity->parent->raised_events) = event_of(activity);
    return PST_OK;
}

const pst_task_type pst_event_raise_task = {
    .name = "Event Raise", .check = check_event, .start = raise_event, .starts_last = true};
