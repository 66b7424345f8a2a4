/* penstock init: a starter job for a data file or a table. */
#include "base/file.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/flags.h"
#include "cli/save.h"
#include "connect/database/url.h"
#include "migrate/init/starter.h"

#include <stdlib.h>
#include <sys/stat.h>

static const char help[] =
    "Usage: penstock init FILE | URL | CONNECTION [--table NAME] [-o FILE.yaml] [--root DIR]\n\n"
    "Writes a job that reads the file or table and copies it to a CSV file, for you to add steps to. It shows the "
    "job,\n"
    "and saves it as NAME.yaml unless that exists. Where the data does not settle a format, the job says so.\n\n"
    "Examples:\n  penstock init orders.csv\n  penstock init sqlite:shop.db --table customers\n";

/* A relative path in a job starts at the job's folder. */
static const char *as_seen_from(const char *output, const char *path, pst_arena *arena)
{
    if (!output || *path == '/' || pst_is_same_file(pst_path_folder(arena, output), "."))
        return path;
    return pst_path_whole(arena, path);
}

static pst_status study(pst_arguments *arguments, const char *table, const char *output, pst_starter *starter,
                        pst_error *error)
{
    pst_arena *arena = &arguments->arena;
    const char *place = arguments->paths.items[0];
    pst_connection connection = {"the database", place, "", "", .code_page = NULL};
    if (pst_path_is_hdfs(place))
        return pst_fail(error, PST_UNSUPPORTED,
                        "init does not read HDFS; run it on a local sample, and put the path in the job");
    if (pst_url_scheme(place) == PST_SCHEME_SQLITE)
        place = pst_arena_format(arena, "sqlite:%s", as_seen_from(output, pst_url_rest(place), arena));
    if (pst_url_scheme(place) != PST_SCHEME_UNKNOWN)
        return pst_starter_of_table(&connection, place, table, arena, starter, error);
    if (strstr(place, "://"))
        return pst_url_check(place, error);
    PST_TRY(pst_arguments_read_service(arguments, error));
    const pst_connection *named = pst_connections_find(&arguments->options.service.connections, place);
    if (named) {
        PST_TRY(pst_service_connection(&arguments->options.service, named, arena, &connection, error));
        return pst_starter_of_table(&connection, place, table, arena, starter, error);
    }
    if (table)
        return pst_fail(error, PST_INVALID,
                        "--table needs a URL such as sqlite:PATH, or a connection of " PST_SERVICE_FILE_NAME);
    PST_TRY(pst_starter_of_file(place, arena, starter, error));
    starter->origin = as_seen_from(output, place, arena);
    return PST_OK;
}

static pst_status start_job(pst_arguments *arguments, const char *table, const char *output, pst_error *error)
{
    pst_arena *arena = &arguments->arena;
    if (arguments->paths.count != 1)
        return pst_fail(error, PST_INVALID, "name one file or database");
    if (output && pst_is_same_file(output, arguments->paths.items[0]))
        return pst_fail(error, PST_INVALID, "-o names the data file itself");
    pst_starter starter = {0};
    PST_TRY(study(arguments, table, output, &starter, error));
    PST_EACH (doubt, starter.doubts)
        pst_print_warning("%s", *doubt);
    PST_EACH (column, starter.columns) {
        if (column->doubt)
            pst_print_warning("%s", column->doubt);
    }
    const char *text = pst_starter_text(&starter, arena);
    const char *path = output ? output : pst_arena_format(arena, "%s.yaml", starter.name);
    struct stat facts;
    bool is_taken =
        !output && (pst_same_name(path, PST_SERVICE_FILE_NAME) || (stat(path, &facts) == 0 && facts.st_size > 0));
    if (!is_taken)
        PST_TRY(pst_save_text(path, text, arena, error));
    fputs(text, stdout);
    fflush(stdout);
    if (is_taken)
        pst_print_warning("%s is in use, so the job was not saved; name a file with -o", path);
    else
        fprintf(stderr, "Saved as %s; 'penstock run' runs it.\n", path);
    return PST_OK;
}

int pst_init_command(int count, char **texts)
{
    pst_arguments arguments = pst_default_arguments();
    const char *output = NULL;
    const char *table = NULL;
    const pst_plain_flag flags[] = {
        {"-o", &output}, {"--output", &output}, {"--table", &table}, {"--root", &arguments.options.root}, {0}};
    pst_error error;
    pst_status status = pst_read_plain_arguments(count, texts, flags, &arguments, &error);
    if (status == PST_OK && arguments.wants_help)
        fputs(help, stdout);
    else if (status == PST_OK)
        status = start_job(&arguments, table, output, &error);
    pst_arena_free(&arguments.arena);
    return status == PST_OK ? PST_EXIT_SUCCESS : pst_refuse_usage("init", &error);
}
