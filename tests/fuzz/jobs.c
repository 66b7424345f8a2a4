#include "jobs.h"

#include "cli/flags.h"
#include "format/export.h"

#include <stdlib.h>
#include <unistd.h>

struct fuzz_job {
    const char *folder;
    const char *fuzzed_file;
    pst_repository repository;
    pst_arguments arguments;
    pst_job job;
};

pst_options fuzz_confined_options(pst_arena *arena)
{
    pst_options options = {
        .root = pst_path_join(arena, fuzz_scratch, "root"),
        .service.path = pst_path_join(arena, fuzz_scratch, PST_SERVICE_FILE_NAME),
        .is_unicode = true,
        .threads = 1,
        .memory_bytes = 1 << 30,
        .parallel_sessions = 1,
        .no_commands = true,
        .is_confined = true,
    };
    options.clock.is_pinned = pst_date_from_parts(&(pst_date_parts){2024, 3, 15, 10, 20, 30, 0}, &options.clock.pinned);
    return options;
}

static void read_arguments(fuzz_job *self, pst_arena *arena)
{
    pst_string text;
    pst_error error;
    fuzz_must(pst_file_load(pst_path_join(arena, self->folder, "arguments"), arena, &text, &error), &error);
    PST_LIST(char *) words = {0};
    for (char *rest = pst_arena_text(arena, text.bytes); rest;)
        *PST_APPEND(arena, words) = strsep(&rest, "\n");
    *PST_APPEND(arena, words) = NULL;
    self->fuzzed_file = words.items[0];
    self->arguments.options = fuzz_confined_options(arena);
    for (char **next = words.items + 1; *next;)
        fuzz_must(pst_arguments_read_flag(&self->arguments, &next, &error), &error);
}

static fuzz_job *load(const char *folder, pst_arena *arena)
{
    fuzz_job *self = PST_NEW(arena, fuzz_job);
    self->folder = folder;
    read_arguments(self, arena);
    pst_error error;
    fuzz_must(pst_export_load(&self->repository, pst_path_join(arena, folder, "export.xml"), &error), &error);
    pst_repository_index(&self->repository);
    pst_entry entry;
    pst_entries choices;
    fuzz_must(pst_catalog_choose(&self->repository, &(pst_request){0}, arena, &entry, &choices, &error), &error);
    fuzz_must(pst_entry_job(&self->repository, &entry, &self->job, &error), &error);
    self->job.workflow_start = self->arguments.options.clock.pinned;
    return self;
}

const fuzz_job *fuzz_take_job(pst_string *input)
{
    static pst_arena lasting;
    static PST_LIST(fuzz_job *) jobs;
    const char *place = getenv("PENSTOCK_FUZZ_JOBS");
    for (bool has_more = place && jobs.count == 0; has_more;) {
        const char *folder = pst_arena_format(&lasting, "%s/%zu", place, jobs.count);
        has_more = access(folder, F_OK) == 0;
        if (has_more)
            *PST_APPEND(&lasting, jobs) = load(folder, &lasting);
    }
    assert(jobs.count > 0);
    return jobs.items[fuzz_take_byte(input) % jobs.count];
}

pst_session_result fuzz_run_job(const fuzz_job *job, pst_string file, size_t batch_rows, pst_arena *arena)
{
    static const char *const inputs[] = {"SrcFiles", "LkpFiles"};
    pst_options options = job->arguments.options;
    options.batch_rows = batch_rows;
    pst_remove_folder(options.root);
    fuzz_write_file(pst_path_join(arena, options.root, job->fuzzed_file), file, arena);
    for (size_t i = 0; i < PST_COUNT_OF(inputs); i++) {
        const char *own = pst_path_join(arena, job->folder, inputs[i]);
        assert(access(own, F_OK) != 0 || symlink(own, pst_path_join(arena, options.root, inputs[i])) == 0);
    }
    pst_session_result result;
    pst_session_run(&job->job, &options, arena, &result);
    return result;
}
