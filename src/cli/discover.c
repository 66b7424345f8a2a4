/* penstock plan discover: a proposed plan for a database. */
#include "testdata/discover/discover.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/flags.h"
#include "cli/save.h"
#include "connect/database/url.h"

#include <stdlib.h>

static const char help[] =
    "Usage: penstock plan discover URL | CONNECTION [-o PLAN.yaml] [options]\n\n"
    "Proposes a test-data plan from the names of the columns and a sample of their values: masking rules, keys and\n"
    "relations that are not declared, and columns that copy others. It changes nothing, and prints no value.\n\n"
    "  --schema NAME           only the tables of this schema\n"
    "  --rows N                the rows to sample from each table (1000)\n"
    "  --sample first|random   which rows (first)\n"
    "  --conformance PERCENT   how many of the values must bear a finding out (80)\n"
    "  --root DIR              where " PST_SERVICE_FILE_NAME " is\n\n"
    "Example:\n  penstock plan discover sqlite:shop.db -o plan.yaml\n";

typedef struct {
    const char *output;
    const char *schema;
    const char *rows;
    const char *sample;
    const char *conformance;
} choices;

static pst_status read_number(const char *flag, const char *text, unsigned most, unsigned *number, pst_error *error)
{
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    *number = (unsigned)value;
    if (*end || value < 1 || value > most)
        return pst_fail(error, PST_INVALID, "%s needs a whole number from 1 to %u", flag, most);
    return PST_OK;
}

/* The plan may be saved anywhere, so a SQLite file gets its whole path. */
static pst_status find_source(pst_arguments *arguments, pst_connection *connection, const char **source,
                              pst_error *error)
{
    pst_arena *arena = &arguments->arena;
    *source = arguments->paths.items[0];
    *connection = (pst_connection){.name = "source", .url = *source, .connection_sql = "", .transaction_sql = ""};
    if (pst_url_scheme(*source) == PST_SCHEME_SQLITE && *pst_url_rest(*source))
        *source = pst_arena_format(arena, "sqlite:%s", pst_url_real_path(*source, arena));
    if (pst_url_scheme(*source) != PST_SCHEME_UNKNOWN)
        return pst_url_check(*source, error);
    PST_TRY(pst_arguments_read_service(arguments, error));
    const pst_connection *named = pst_connections_find(&arguments->options.service.connections, *source);
    return named ? pst_service_connection(&arguments->options.service, named, arena, connection, error)
                 : pst_url_check(*source, error);
}

static pst_status propose(pst_arguments *arguments, const choices *chosen, pst_error *error)
{
    const unsigned most_rows = 10000000;
    if (arguments->paths.count != 1)
        return pst_fail(error, PST_INVALID, "name one database");
    pst_connection connection;
    pst_discovery_request request = {&connection, .schema = chosen->schema,
                                     .samples_at_random = pst_same_name(chosen->sample, "random")};
    if (!request.samples_at_random && !pst_same_name(chosen->sample, "first"))
        return pst_fail(error, PST_INVALID, "--sample is first or random");
    unsigned rows = 0;
    PST_TRY(read_number("--rows", chosen->rows, most_rows, &rows, error));
    PST_TRY(read_number("--conformance", chosen->conformance, 100, &request.conformance, error));
    PST_TRY(find_source(arguments, &connection, &request.source, error));
    if (chosen->output && pst_is_same_file(chosen->output, pst_url_rest(connection.url)))
        return pst_fail(error, PST_INVALID, "-o names the database itself");
    request.sample_rows = rows;
    const char *plan = NULL;
    PST_TRY(pst_discover(&request, &arguments->arena, &plan, error));
    if (chosen->output)
        return pst_save_text(chosen->output, plan, &arguments->arena, error);
    fputs(plan, stdout);
    return PST_OK;
}

int pst_discover_command(int count, char **texts)
{
    pst_arguments arguments = pst_default_arguments();
    choices chosen = {.schema = "", .rows = "1000", .sample = "first", .conformance = "80"};
    const pst_plain_flag flags[] = {
        {"-o", &chosen.output},
        {"--output", &chosen.output},
        {"--schema", &chosen.schema},
        {"--rows", &chosen.rows},
        {"--sample", &chosen.sample},
        {"--conformance", &chosen.conformance},
        {"--root", &arguments.options.root},
        {0},
    };
    pst_error error;
    pst_status status = pst_read_plain_arguments(count, texts, flags, &arguments, &error);
    if (status == PST_OK && arguments.wants_help)
        fputs(help, stdout);
    else if (status == PST_OK)
        status = propose(&arguments, &chosen, &error);
    pst_arena_free(&arguments.arena);
    if (status == PST_FAILED) {
        pst_print_error("%s", error.message);
        return PST_EXIT_FAILURE;
    }
    return status == PST_OK ? PST_EXIT_SUCCESS : pst_refuse_usage("plan discover", &error);
}
