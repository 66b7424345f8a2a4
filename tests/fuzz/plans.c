/* An export or a YAML job, to the model and on to the plan of each job in it, as penstock check goes. Nothing runs. */
#include "jobs.h"

#include "format/export.h"
#include "format/job/job.h"
#include "workflow/check.h"

static void plan_all(pst_repository *repository, pst_arena *arena)
{
    pst_repository_index(repository);
    pst_options options = fuzz_confined_options(arena);
    PST_EACH (folder, repository->folders) {
        PST_EACH (connection, (*folder)->connections)
            *PST_APPEND(arena, options.service.connections) = *connection;
    }
    pst_entries entries = pst_catalog_list(repository, arena);
    pst_check_entries(repository, &entries, &options, arena);
}

void fuzz_export(pst_string input, pst_arena *arena)
{
    pst_repository repository = {0};
    pst_error error;
    if (pst_export_read(&repository, "fuzzed.xml", input, &error) == PST_OK)
        plan_all(&repository, arena);
    pst_arena_free(&repository.arena);
}

void fuzz_yaml_job(pst_string input, pst_arena *arena)
{
    pst_repository repository = {0};
    pst_error error;
    const char *text = pst_arena_text_of_length(arena, input.bytes, input.length);
    if (pst_job_read(&repository, pst_path_join(arena, fuzz_scratch, "fuzzed.yaml"), text, &error) == PST_OK)
        plan_all(&repository, arena);
    pst_arena_free(&repository.arena);
}
