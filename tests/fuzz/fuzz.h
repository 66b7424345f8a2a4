/* fuzz.h - the fuzz targets, which share one program. PENSTOCK_FUZZ_TARGET names the one to run.
 *
 * A target gives its input to a parser. A refusal is a good result. A finding is a crash, a sanitizer's report, a leak,
 * a hang or a failed assertion. All that a target takes from the arena is freed after each input.
 */
#pragma once

#include "base/file.h"

#include <assert.h>

typedef void fuzz_target(pst_string input, pst_arena *arena);

fuzz_target fuzz_cache_file;
fuzz_target fuzz_copybook;
fuzz_target fuzz_date_format;
fuzz_target fuzz_export;
fuzz_target fuzz_expression;
fuzz_target fuzz_parameter_file;
fuzz_target fuzz_records;
fuzz_target fuzz_thrift;
fuzz_target fuzz_yaml_job;

/* The only place where the process may write. */
extern const char *fuzz_scratch;

/* These three take from the start of the input, and give 0 or empty text when it has run out. */
unsigned fuzz_take_byte(pst_string *input);
pst_string fuzz_take(pst_string *input, size_t most);
/* A copy of the exact size, so that a sanitizer sees any read beyond it. */
pst_string fuzz_take_line(pst_string *input, pst_arena *arena);

/* For what the target itself needs. */
void fuzz_must(pst_status status, const pst_error *error);
void fuzz_write_file(const char *path, pst_string content, pst_arena *arena);
