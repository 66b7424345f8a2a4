#include "cli/loading.h"

#include "cli/command.h"
#include "format/export.h"
#include "format/job/job.h"

static bool is_repeated(const pst_text_list *files, const char *const *file)
{
    for (const char *const *earlier = files->items; earlier < file; earlier++) {
        if (strcmp(*earlier, *file) == 0)
            return true;
    }
    return false;
}

/* The connections that a job gives by their URLs lie beneath those of the service file. */
static void load_jobs(pst_arguments *arguments, const pst_text_list *files, pst_repository *repository,
                      pst_text_list *problems)
{
    pst_text_list own_problems = {0};
    pst_job_files_load(repository, files, &own_problems);
    PST_EACH (problem, own_problems)
        *PST_APPEND(&arguments->arena, *problems) = *problem;
    pst_connections *known = &arguments->options.service.connections;
    pst_connections of_service = *known;
    PST_EACH (folder, repository->folders) {
        PST_EACH (connection, (*folder)->connections) {
            const pst_connection *namesake = pst_connections_find(known, connection->name);
            if (!namesake)
                *PST_APPEND(&arguments->arena, *known) = *connection;
            else if (!pst_connections_find(&of_service, connection->name) &&
                     strcmp(namesake->url, connection->url) != 0)
                *PST_APPEND(&arguments->arena, *problems) = pst_arena_format(
                    &arguments->arena, "%s: another job of the same name has another database; give this one a name",
                    (*folder)->file);
        }
    }
}

void pst_arguments_load(pst_arguments *arguments, pst_repository *repository, pst_text_list *problems)
{
    pst_arena *arena = &arguments->arena;
    pst_text_list files = {0};
    pst_error error;
    PST_EACH (path, arguments->paths) {
        if (pst_export_list(*path, arena, &files, &error) != PST_OK)
            *PST_APPEND(arena, *problems) = pst_arena_text(arena, error.message);
    }
    pst_text_list exports = {0};
    pst_text_list jobs = {0};
    PST_EACH (file, files) {
        bool is_found = !pst_is_one_of(*file, arguments->paths.items, arguments->paths.count);
        bool is_job = pst_job_has_extension(*file);
        if (!is_repeated(&files, file) && !(is_job && is_found && arguments->leaves_out_jobs))
            *PST_APPEND(arena, *(is_job ? &jobs : &exports)) = *file;
    }
    /* A job may refer to any object of the exports. */
    bool is_loaded = arguments->loads_one_workflow && jobs.count == 0 &&
                     pst_export_load_workflow(repository, &exports, arguments->request.workflow);
    if (!is_loaded)
        pst_export_load_all(repository, &exports, arguments->options.threads, arena, problems);
    load_jobs(arguments, &jobs, repository, problems);
    PST_EACH (warning, repository->warnings)
        pst_print_warning("%s", *warning);
}

bool pst_arguments_load_some(pst_arguments *arguments, pst_repository *repository, pst_text_list *problems)
{
    pst_arguments_load(arguments, repository, problems);
    PST_EACH (problem, *problems)
        pst_print_error("%s", *problem);
    return repository->folders.count > 0;
}
