/* jobs.h - the fixed jobs that read a fuzzed file. Only the file is fuzzed; the jobs are those of our own tests.
 *
 * seeds.py puts each in a numbered folder under PENSTOCK_FUZZ_JOBS, with its export, its other input files, and a file
 * of arguments, whose first line is the place of the fuzzed file under the root. Jobs last as long as the process.
 */
#pragma once

#include "fuzz.h"

#include "session/session.h"

typedef struct fuzz_job fuzz_job;

/* Every path leads under the scratch folder, and no command runs. */
pst_options fuzz_confined_options(pst_arena *arena);
/* Takes the job's number from the input. */
const fuzz_job *fuzz_take_job(pst_string *input);
/* Starts from an empty root. The targets stay until the next run. */
pst_session_result fuzz_run_job(const fuzz_job *job, pst_string file, size_t batch_rows, pst_arena *arena);
