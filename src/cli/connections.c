/* penstock connections: which connections the exports need, and whether each works. It never prints a URL. */
#include "base/buffer.h"
#include "cli/command.h"
#include "cli/connection_needs.h"
#include "cli/loading.h"
#include "format/service_template.h"

static const char help[] =
    "Usage: penstock connections PATH... [--write] [FLAG...]\n\n"
    "Lists the database connections that the exports need, and tries each that has a URL. Each is connected, failed,\n"
    "or missing: it has no URL yet. With --write, the missing names are added to penstock.yaml in the root, for you "
    "to\n"
    "fill in. The exit status is 0 when all are connected, and otherwise 1.\n\n"
    "Example:\n  penstock connections exports/ --write\n\n"
    "It also takes the flags of run:\n";

enum {
    STATE_WIDTH = 11,
    MOST_NAMES_SHOWN = 3,
};

static const char *const state_names[] = {
    [PST_NEED_CONNECTED] = "connected",
    [PST_NEED_FAILED] = "failed",
    [PST_NEED_MISSING] = "missing",
};

static void print_as_json(const pst_connection_need *need)
{
    pst_print_json(json_pack("{s:o, s:s, s:s?, s:o?, s:o, s:o, s:o, s:o}", "name", pst_json_text(need->connection.name),
                             "status", state_names[need->state], "server", need->server, "reason",
                             need->reason ? pst_json_text(need->reason) : NULL, "aliases",
                             pst_json_texts(&need->aliases), "vendors", pst_json_texts(&need->vendors), "roles",
                             pst_json_texts(&need->roles), "jobs", pst_json_texts(&need->jobs)));
}

static void add_list(pst_buffer *text, const char *before, const pst_text_list *names, size_t most)
{
    for (size_t i = 0; i < names->count && i < most; i++)
        pst_buffer_add_format(text, "%s%s", i == 0 ? before : ", ", names->items[i]);
    if (names->count > most)
        pst_buffer_add_format(text, " and %zu more", names->count - most);
}

static const char *describe(const pst_connection_need *need, pst_arena *arena)
{
    pst_buffer text = {0};
    add_list(&text, "", &need->vendors, SIZE_MAX);
    add_list(&text, text.length > 0 ? " " : "", &need->roles, SIZE_MAX);
    add_list(&text, " in ", &need->jobs, MOST_NAMES_SHOWN);
    add_list(&text, "; also called ", &need->aliases, MOST_NAMES_SHOWN);
    return pst_buffer_finish(&text, arena);
}

static void print_as_text(const pst_connection_need *need, pst_arena *arena)
{
    static const pst_colour colours[] = {
        [PST_NEED_CONNECTED] = PST_GREEN,
        [PST_NEED_FAILED] = PST_RED,
        [PST_NEED_MISSING] = PST_YELLOW,
    };
    pst_print_coloured(stdout, colours[need->state], STATE_WIDTH, state_names[need->state]);
    printf("%s%s%s\n", need->connection.name, need->server ? ", on " : "", need->server ? need->server : "");
    printf("%*s%s\n", STATE_WIDTH, "", describe(need, arena));
    if (need->reason)
        printf("%*s%s\n", STATE_WIDTH, "", need->reason);
}

/* Returns whether all are connected. */
static bool try_all(const pst_connection_needs *needs, pst_arguments *arguments)
{
    size_t counts[PST_NEED_STATE_COUNT] = {0};
    PST_EACH (need, *needs) {
        pst_try_connection(needs, need, arguments);
        counts[need->state]++;
        if (arguments->wants_json)
            print_as_json(need);
        else
            print_as_text(need, &arguments->arena);
        fflush(stdout);
    }
    if (!arguments->wants_json)
        printf("%zu connected, %zu failed, %zu missing\n", counts[PST_NEED_CONNECTED], counts[PST_NEED_FAILED],
               counts[PST_NEED_MISSING]);
    return counts[PST_NEED_CONNECTED] == needs->count;
}

static pst_status offer_template(const pst_connection_needs *needs, pst_arguments *arguments, bool writes,
                                 pst_error *error)
{
    const pst_service *service = &arguments->options.service;
    pst_arena *arena = &arguments->arena;
    pst_blank_connections blanks = {0};
    PST_EACH (need, *needs) {
        pst_blank_connection blank = {need->connection.name, describe(need, arena)};
        if (need->state == PST_NEED_MISSING && !pst_connections_find(&service->connections, blank.name))
            *PST_APPEND(arena, blanks) = blank;
    }
    if (blanks.count == 0)
        return PST_OK;
    fflush(stdout);
    if (writes) {
        PST_TRY(pst_service_add_blanks(service, &blanks, arena, error));
        fprintf(stderr, "The missing names are now in %s. Give each a URL there.\n", service->path);
    } else {
        fprintf(stderr, "\n--write adds these lines to %s, where each needs a URL:\n%s", service->path,
                pst_service_template(&blanks, arena));
    }
    return PST_OK;
}

static int report(pst_arguments *arguments, pst_repository *repository, bool writes)
{
    pst_text_list unread_files = {0};
    if (!pst_arguments_load_some(arguments, repository, &unread_files))
        return PST_EXIT_REFUSAL;
    pst_connection_needs needs = {0};
    pst_text_list unread_jobs = {0};
    pst_error error;
    if (pst_gather_connection_needs(repository, arguments, &needs, &unread_jobs, &error) != PST_OK)
        return pst_refuse_usage("connections", &error);
    PST_EACH (problem, unread_jobs)
        pst_print_warning("%s", *problem);
    bool is_well = try_all(&needs, arguments);
    if (offer_template(&needs, arguments, writes, &error) != PST_OK)
        pst_print_error("%s", error.message);
    if (unread_files.count > 0)
        return PST_EXIT_REFUSAL;
    return is_well ? PST_EXIT_SUCCESS : PST_EXIT_FAILURE;
}

static int report_only(pst_arguments *arguments, pst_repository *repository)
{
    return report(arguments, repository, false);
}

static int report_and_write(pst_arguments *arguments, pst_repository *repository)
{
    return report(arguments, repository, true);
}

int pst_connections_command(int count, char **arguments)
{
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (strcmp(arguments[i], "--write") != 0)
            arguments[kept++] = arguments[i];
    }
    arguments[kept] = NULL;
    return pst_job_command(kept, arguments, help, kept < count ? report_and_write : report_only);
}
