/* A byte that chooses a job, and its source file: delimited, fixed-width or COBOL. The file is read in one piece and in
 * the smallest pieces, and both ways must give the same rows. */
#include "jobs.h"

static pst_string rows_written(const pst_session_result *result, pst_arena *arena)
{
    pst_string content = pst_string_of("");
    pst_error error;
    if (result->outcome == PST_SUCCEEDED && result->targets.items[0].is_published)
        fuzz_must(pst_file_load(result->targets.items[0].path, arena, &content, &error), &error);
    return content;
}

void fuzz_records(pst_string input, pst_arena *arena)
{
    const fuzz_job *job = fuzz_take_job(&input);
    pst_session_result whole = fuzz_run_job(job, input, 0, arena);
    pst_string rows = rows_written(&whole, arena);
    pst_session_result pieces = fuzz_run_job(job, input, 3, arena);
    assert(whole.outcome == pieces.outcome);
    assert(whole.rows_read == pieces.rows_read && whole.rows_skipped == pieces.rows_skipped);
    assert(pst_string_equals(rows, rows_written(&pieces, arena)));
}
