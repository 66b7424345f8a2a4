/* penstock schedule: workflows' schedules as crontab lines or systemd units.
 *
 * Times and days go into the calendar's own fields. What those cannot say, such as every third day or an end date,
 * becomes a test in the shell.
 */
#include "base/buffer.h"
#include "base/file.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/loading.h"
#include "workflow/timetable.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
    "Usage: penstock schedule PATH... [--workflow NAME] [--systemd] [--root DIR] [--service NAME]\n\n"
    "Prints the schedules of workflows as crontab lines, or with --systemd as timers and services. They call pmcmd, "
    "so\n"
    "the exports must lie under Jobs in the root. A continuous workflow becomes a service that restarts, and a "
    "schedule\n"
    "that has ended is commented out.\n\n"
    "Example:\n  penstock schedule /srv/etl/Jobs --root /srv/etl\n\n"
    "It also takes the flags of run, apart from --json:\n";

typedef struct {
    pst_arena *arena;
    const pst_entry *workflow;
    pst_timetable timetable;
    const char *command; /* for a shell */
    const char *test;    /* likewise, or empty */
    const char *prefix;  /* of every line */
} entry_text;

/* A line break would end a crontab's line, and no name of PowerCenter's has one. */
static const char *on_one_line(const char *text, pst_arena *arena)
{
    return pst_replace_all(pst_replace_all(text, "\n", " ", arena), "\r", " ", arena);
}

static const char *for_shell(const char *text, pst_arena *arena)
{
    const char *next = text;
    while (isalnum((unsigned char)*next) || (*next && strchr("_-./", *next)))
        next++;
    return *text && !*next
               ? text
               : pst_arena_format(arena, "'%s'", pst_replace_all(on_one_line(text, arena), "'", "'\\''", arena));
}

static const char *start_command(const pst_arguments *arguments, const pst_entry *workflow, pst_arena *arena)
{
    char program[PATH_MAX];
    char root[PATH_MAX];
    const char *pmcmd =
        realpath("/proc/self/exe", program) ? pst_path_join(arena, pst_path_folder(arena, program), "pmcmd") : "pmcmd";
    const char *service =
        arguments->service_name ? pst_arena_format(arena, " -sv %s", for_shell(arguments->service_name, arena)) : "";
    return pst_arena_format(arena, "PENSTOCK_ROOT=%s %s startworkflow%s -f %s -wait %s",
                            for_shell(realpath(arguments->options.root, root) ? root : arguments->options.root, arena),
                            for_shell(pmcmd, arena), service, for_shell(workflow->folder->name, arena),
                            for_shell(workflow->name, arena));
}

static const char *stamp_of(int64_t minute, pst_arena *arena)
{
    pst_date_parts parts = pst_parts_of_minute(minute);
    return pst_arena_format(arena, "%04d%02d%02d%02d%02d", parts.year, parts.month, parts.day, parts.hour,
                            parts.minute);
}

static const char *list_of(uint64_t bits, const char *const *names, pst_arena *arena)
{
    pst_buffer list = {0};
    for (int bit = 0; bit < 64; bit++) {
        if (bits >> bit & 1)
            pst_buffer_add_format(&list, "%s%s", list.length ? "," : "",
                                  names ? names[bit] : pst_arena_format(arena, "%d", bit));
    }
    return bits ? pst_buffer_finish(&list, arena) : "*";
}

/* With the days that may stand in for one that a month lacks. */
static unsigned possible_month_days(const pst_timetable *timetable)
{
    unsigned days = timetable->month_days;
    for (int day = 30; day >= 28; day--)
        days |= days >> 1 & 1U << day;
    return days;
}

static void add_day_tests(const pst_timetable *timetable, pst_arena *arena, pst_buffer *test)
{
    if (possible_month_days(timetable) != timetable->month_days)
        pst_buffer_add_format(test, " && case $(date +%%-d) in %s) ;; *) [ $(date -d '+1 day' +%%-d) = 1 ];; esac",
                              pst_replace_all(list_of(timetable->month_days, NULL, arena), ",", "|", arena));
    if (!timetable->weeks)
        return;
    unsigned numbered = timetable->weeks & ~PST_LAST_WEEK;
    pst_buffer_add_format(test, " && case $(( ($(date +%%-d) + 6) / 7 )) in %s) ;; *) %s;; esac",
                          numbered ? pst_replace_all(list_of(numbered, NULL, arena), ",", "|", arena) : "0",
                          timetable->weeks & PST_LAST_WEEK ? "[ $(date -d '+7 days' +%-d) -le 7 ]" : "false");
}

static const char *test_of(const pst_timetable *timetable, int64_t now, pst_arena *arena)
{
    static const char *const numbers[] = {
        [PST_EVERY_MINUTES] = "$(date -ud $(date +%FT%R) +%s) / 60",
        [PST_EVERY_DAYS] = "$(date -ud $(date +%F) +%s) / 86400",
        [PST_EVERY_WEEKS] = "($(date -ud $(date +%F) +%s) / 86400 + 3) / 7",
        [PST_EVERY_MONTHS] = "($(date +%Y) * 12 + $(date +%-m))",
    };
    pst_buffer test = {0};
    if (timetable->first_minute > now)
        pst_buffer_add_format(&test, " && [ $(date +%%Y%%m%%d%%H%%M) -ge %s ]",
                              stamp_of(timetable->first_minute, arena));
    if (timetable->last_minute)
        pst_buffer_add_format(&test, " && [ $(date +%%Y%%m%%d%%H%%M) -le %s ]",
                              stamp_of(timetable->last_minute, arena));
    if (timetable->interval > 1)
        pst_buffer_add_format(&test, " && [ $(( %s %% %" PRId64 " )) = %" PRId64 " ]", numbers[timetable->unit],
                              timetable->interval,
                              pst_interval_number(timetable->unit, timetable->first_minute) % timetable->interval);
    add_day_tests(timetable, arena, &test);
    const char *text = pst_buffer_finish(&test, arena);
    return *text ? text + strlen(" && ") : text;
}

/* Calls print once for each set of minutes that share their hours. */
static void for_each_time(const entry_text *self,
                          void (*print)(const entry_text *self, const char *hours, const char *minutes))
{
    const uint64_t all_hours = (1 << 24) - 1;
    uint64_t hours[60] = {0};
    for (int minute = 0; minute < PST_MINUTES_PER_DAY && self->timetable.has_times; minute++)
        hours[minute % 60] |= (uint64_t)self->timetable.times[minute] << (minute / 60);
    for (size_t first = 0; first < PST_COUNT_OF(hours); first++) {
        uint64_t shared = hours[first];
        uint64_t minutes = 0;
        for (size_t minute = first; shared && minute < PST_COUNT_OF(hours); minute++) {
            minutes |= (uint64_t)(hours[minute] == shared) << minute;
            hours[minute] = hours[minute] == shared ? 0 : hours[minute];
        }
        if (shared)
            print(self, list_of(shared == all_hours ? 0 : shared, NULL, self->arena),
                  list_of(minutes, NULL, self->arena));
    }
}

static void print_cron_line(const entry_text *self, const char *hours, const char *minutes)
{
    pst_arena *arena = self->arena;
    const char *line = pst_arena_format(arena, "%s%s%s", self->test, *self->test ? " && " : "", self->command);
    printf("%s%s %s %s * %s %s\n", self->prefix, minutes, hours,
           list_of(possible_month_days(&self->timetable), NULL, arena), list_of(self->timetable.weekdays, NULL, arena),
           pst_replace_all(line, "%", "\\%", arena));
}

static void print_calendar(const entry_text *self, const char *hours, const char *minutes)
{
    static const char *const names[] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    unsigned weekdays = self->timetable.weekdays;
    printf("%sOnCalendar=%s%s*-*-%s %s:%s:00\n", self->prefix, weekdays ? list_of(weekdays, names, self->arena) : "",
           weekdays ? " " : "", list_of(possible_month_days(&self->timetable), NULL, self->arena), hours, minutes);
}

static void print_unit_command(const entry_text *self, const char *key, const char *command)
{
    static const char *const escapes[][2] = {{"\\", "\\\\"}, {"\"", "\\\""}, {"%", "%%"}, {"$", "$$"}};
    for (size_t i = 0; i < PST_COUNT_OF(escapes); i++)
        command = pst_replace_all(command, escapes[i][0], escapes[i][1], self->arena);
    printf("%s%s=/bin/sh -c \"%s\"\n", self->prefix, key, command);
}

static void print_file_name(const entry_text *self, const char *suffix)
{
    char *name = pst_arena_format(self->arena, "penstock-%s-%s", self->workflow->folder->name, self->workflow->name);
    for (char *letter = name; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) || *letter == '-' ? *letter : '_';
    printf("# %s%s\n", name, suffix);
}

/* As in PowerCenter, a failed run ends the repetition. */
static void print_service(const entry_text *self, const char *suffix, const char *test, bool starts_at_boot)
{
    const char *prefix = self->prefix;
    print_file_name(self, suffix);
    if (self->timetable.is_continuous)
        printf("%1$s[Unit]\n%1$sStartLimitIntervalSec=0\n%1$s[Service]\n%1$sRestart=always\n%1$sRestartSec=1\n"
               "%1$sRestartPreventExitStatus=2 3 4 17 22\n",
               prefix);
    else
        printf("%1$s[Service]\n%1$sType=oneshot\n", prefix);
    printf("%sKillMode=mixed\n", prefix);
    if (*test)
        print_unit_command(self, "ExecCondition", test);
    print_unit_command(self, "ExecStart", pst_arena_format(self->arena, "exec env %s", self->command));
    if (starts_at_boot)
        printf("%1$s[Install]\n%1$sWantedBy=multi-user.target\n", prefix);
}

static void print_start_at_boot(const entry_text *self, bool for_systemd)
{
    if (for_systemd)
        print_service(self, "-boot.service", "", true);
    else
        printf("%s@reboot %s\n", self->prefix, pst_replace_all(self->command, "%", "\\%", self->arena));
}

static void print_times(const entry_text *self, bool for_systemd)
{
    if (!for_systemd) {
        for_each_time(self, print_cron_line);
        return;
    }
    print_service(self, ".service", self->test, false);
    print_file_name(self, ".timer");
    printf("%1$s[Timer]\n%1$sAccuracySec=1s\n", self->prefix);
    for_each_time(self, print_calendar);
    printf("%1$s[Install]\n%1$sWantedBy=timers.target\n", self->prefix);
}

static void print_entry(entry_text *self, int64_t now, bool for_systemd)
{
    const pst_timetable *timetable = &self->timetable;
    bool is_enabled = self->workflow->workflow->is_enabled;
    bool has_ended = timetable->has_times && timetable->last_minute && timetable->last_minute < now;
    const char *remark = has_ended ? ": its schedule has ended" : "";
    if (!is_enabled)
        remark = ": it is disabled";
    else if (timetable->is_continuous)
        remark = for_systemd ? ": it runs continuously" : ": it runs continuously, which takes this systemd service";
    else if (!timetable->has_times && !timetable->starts_with_service)
        remark = ": it runs on demand";
    printf("# %s.%s%s\n", on_one_line(self->workflow->folder->name, self->arena),
           on_one_line(self->workflow->name, self->arena), remark);
    self->prefix = !is_enabled || (timetable->is_continuous && !for_systemd) ? "# " : "";
    if (timetable->is_continuous)
        print_service(self, ".service", "", true);
    if (timetable->starts_with_service)
        print_start_at_boot(self, for_systemd);
    self->prefix = has_ended ? "# " : self->prefix;
    self->test = test_of(timetable, now, self->arena);
    if (timetable->has_times)
        print_times(self, for_systemd);
}

static pst_status list_workflows(const pst_repository *repository, pst_arguments *arguments, pst_entries *workflows,
                                 pst_error *error)
{
    pst_arena *arena = &arguments->arena;
    pst_entry chosen;
    pst_status status = pst_catalog_choose(repository, &arguments->request, arena, &chosen, workflows, error);
    if (workflows->count == 0 || workflows->items[0].kind != PST_OBJECT_WORKFLOW)
        return status != PST_OK && workflows->count == 0
                   ? status
                   : pst_fail(error, PST_INVALID, "only a workflow has a schedule");
    return arguments->request.workflow ? status : PST_OK;
}

static int print_schedules(pst_arguments *arguments, pst_repository *repository)
{
    pst_arena *arena = &arguments->arena;
    pst_text_list problems = {0};
    pst_entries workflows = {0};
    pst_error error;
    pst_arguments_load(arguments, repository, &problems);
    if (list_workflows(repository, arguments, &workflows, &error) != PST_OK) {
        *PST_APPEND(arena, problems) = pst_arena_text(arena, error.message);
        workflows.count = 0;
    }
    PST_EACH (workflow, workflows) {
        entry_text self = {arena, workflow, .command = start_command(arguments, workflow, arena)};
        if (pst_timetable_of(repository, workflow->workflow, arena, &self.timetable, &error) == PST_OK)
            print_entry(&self, pst_minute_of(pst_clock_now(&arguments->options.clock)), arguments->wants_systemd);
        else
            *PST_APPEND(arena, problems) =
                pst_arena_format(arena, "%s: workflow %s: %s", workflow->folder->file, workflow->name, error.message);
    }
    PST_EACH (problem, problems)
        pst_print_error("%s", *problem);
    return problems.count > 0 ? PST_EXIT_REFUSAL : PST_EXIT_SUCCESS;
}

int pst_schedule_command(int count, char **arguments)
{
    return pst_job_command(count, arguments, help, print_schedules);
}
