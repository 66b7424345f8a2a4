/* penstock convert: exports to YAML jobs. penstock schema: the JSON Schema of those. */
#include "migrate/convert/convert.h"
#include "base/file.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/flags.h"
#include "cli/loading.h"
#include "cli/save.h"
#include "format/job/job.h"

#include <sys/stat.h>

static const char help[] =
    "Usage: penstock convert PATH... [-o FILE.yaml | -o FOLDER/]\n\n"
    "Turns exports into a YAML job that behaves the same, and checks that it does. With a folder, each export gets a\n"
    "file of its own there. Without -o, the job is printed. A file that is replaced is kept as FILE~.\n\n"
    "Example:\n  penstock convert wf_orders.XML -o orders.yaml\n";

static const char schema_help[] =
    "Usage: penstock schema\n\n"
    "Prints the JSON Schema of YAML jobs, with which an editor completes and checks keys.\n\n"
    "Example:\n  penstock schema > job.schema.json\n";

static pst_status convert_to(const pst_repository *repository, const char *file, const char *output, bool *is_whole,
                             pst_arena *arena, pst_error *error)
{
    const char *text;
    pst_text_list omissions = {0};
    PST_TRY(pst_convert_exports(repository, file, output ? output : "the job", arena, &text, &omissions, error));
    PST_EACH (omission, omissions)
        pst_print_error("%s", *omission);
    *is_whole = *is_whole && omissions.count == 0;
    if (output)
        return pst_save_text(output, text, arena, error);
    fputs(text, stdout);
    return PST_OK;
}

static const char *output_for(const char *folder, const char *file, pst_text_list *taken, pst_arena *arena)
{
    const char *base = pst_path_base_name(file);
    const char *dot = strrchr(base, '.');
    int length = (int)(dot && dot > base ? (size_t)(dot - base) : strlen(base));
    const char *name = pst_arena_format(arena, "%.*s.yaml", length, base);
    for (int number = 2; pst_is_one_of(name, taken->items, taken->count); number++)
        name = pst_arena_format(arena, "%.*s_%d.yaml", length, base, number);
    *PST_APPEND(arena, *taken) = name;
    return pst_path_join(arena, folder, name);
}

/* Returns whether every object was converted. */
static bool convert_each(const pst_repository *repository, const char *folder, pst_arena *arena)
{
    bool is_whole = true;
    pst_text_list taken = {0};
    PST_EACH (each, repository->folders) {
        const char *file = (*each)->file;
        if (each > repository->folders.items && each[-1]->file == file)
            continue;
        pst_arena scratch = {0};
        pst_error error;
        if (convert_to(repository, file, output_for(folder, file, &taken, arena), &is_whole, &scratch, &error) !=
            PST_OK) {
            pst_print_error("%s", error.message);
            is_whole = false;
        }
        pst_arena_free(&scratch);
    }
    return is_whole;
}

static pst_status check_inputs(const pst_repository *repository, const char *output, pst_error *error)
{
    PST_EACH (folder, repository->folders) {
        if (pst_job_has_extension((*folder)->file))
            return pst_fail(error, PST_INVALID, "%s is a YAML job already", (*folder)->file);
        if (output && pst_is_same_file((*folder)->file, output))
            return pst_fail(error, PST_INVALID, "-o names the export %s itself", output);
    }
    return PST_OK;
}

static int convert_paths(pst_arguments *arguments, const char *output, pst_repository *repository)
{
    pst_text_list problems = {0};
    arguments->leaves_out_jobs = true;
    bool has_jobs = pst_arguments_load_some(arguments, repository, &problems);
    struct stat facts;
    bool is_folder =
        output && (output[strlen(output) - 1] == '/' || (stat(output, &facts) == 0 && S_ISDIR(facts.st_mode)));
    pst_error error;
    if (!has_jobs || (problems.count > 0 && !is_folder))
        return PST_EXIT_REFUSAL;
    if (check_inputs(repository, output, &error) != PST_OK)
        return pst_refuse_usage("convert", &error);
    bool is_whole = problems.count == 0;
    pst_status status = is_folder ? PST_OK : convert_to(repository, NULL, output, &is_whole, &arguments->arena, &error);
    if (is_folder)
        is_whole &= convert_each(repository, output, &arguments->arena);
    if (status != PST_OK)
        pst_print_error("%s%s", error.message,
                        status == PST_INVALID ? "; with -o FOLDER/ each export gets a file" : "");
    return status == PST_OK && is_whole ? PST_EXIT_SUCCESS : PST_EXIT_FAILURE;
}

int pst_convert_command(int count, char **texts)
{
    pst_arguments arguments = pst_default_arguments();
    pst_repository repository = {0};
    const char *output = NULL;
    pst_error error;
    const pst_plain_flag flags[] = {{"-o", &output}, {"--output", &output}, {0}};
    pst_status status = pst_read_plain_arguments(count, texts, flags, &arguments, &error);
    if (status == PST_OK && !arguments.wants_help && arguments.paths.count == 0)
        status = pst_fail(&error, PST_INVALID, "name an export, or a folder of them");
    int exit_status = PST_EXIT_SUCCESS;
    if (status != PST_OK)
        exit_status = pst_refuse_usage("convert", &error);
    else if (arguments.wants_help)
        fputs(help, stdout);
    else
        exit_status = convert_paths(&arguments, output, &repository);
    pst_arena_free(&repository.arena);
    pst_arena_free(&arguments.arena);
    return exit_status;
}

int pst_schema_command(int count, char **arguments)
{
    if (count > 1)
        return pst_answer_with_help(arguments[1], schema_help);
    pst_arena arena = {0};
    fputs(pst_job_schema(&arena), stdout);
    pst_arena_free(&arena);
    return PST_EXIT_SUCCESS;
}
