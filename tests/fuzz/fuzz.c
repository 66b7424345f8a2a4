#include "fuzz.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    fuzz_target *run;
} targets[] = {
    {"cache_file", fuzz_cache_file},         {"cobol", fuzz_records},       {"copybook", fuzz_copybook},
    {"date_format", fuzz_date_format},       {"delimited", fuzz_records},   {"export", fuzz_export},
    {"expression", fuzz_expression},         {"fixed_width", fuzz_records}, {"thrift", fuzz_thrift},
    {"parameter_file", fuzz_parameter_file}, {"yaml_job", fuzz_yaml_job},
};

const char *fuzz_scratch;

void fuzz_must(pst_status status, const pst_error *error)
{
    if (status == PST_OK)
        return;
    fprintf(stderr, "fuzzer: %s\n", error->message);
    abort();
}

pst_string fuzz_take(pst_string *input, size_t most)
{
    pst_string taken = {input->bytes, most < input->length ? most : input->length};
    *input = (pst_string){input->bytes + taken.length, input->length - taken.length};
    return taken;
}

unsigned fuzz_take_byte(pst_string *input)
{
    pst_string taken = fuzz_take(input, 1);
    return taken.length ? (unsigned char)taken.bytes[0] : 0;
}

pst_string fuzz_take_line(pst_string *input, pst_arena *arena)
{
    const char *end = memchr(input->bytes, '\n', input->length);
    pst_string line = fuzz_take(input, end ? (size_t)(end - input->bytes) : input->length);
    fuzz_take_byte(input);
    return (pst_string){pst_arena_copy(arena, line.bytes, line.length), line.length};
}

void fuzz_write_file(const char *path, pst_string content, pst_arena *arena)
{
    pst_file file;
    pst_error error;
    fuzz_must(pst_make_folders(pst_path_folder(arena, path), &error), &error);
    fuzz_must(pst_file_open(&file, path, O_WRONLY | O_CREAT | O_TRUNC, &error), &error);
    fuzz_must(pst_file_write(&file, 0, content.bytes, content.length, &error), &error);
    pst_file_close(&file);
}

static void remove_scratch(void)
{
    pst_remove_folder(fuzz_scratch);
}

static fuzz_target *set_up(void)
{
    static pst_arena lasting;
    fuzz_scratch =
        mkdtemp(pst_arena_format(&lasting, "%s/fuzz-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir));
    assert(fuzz_scratch);
    atexit(remove_scratch);
    const char *name = getenv("PENSTOCK_FUZZ_TARGET");
    for (size_t i = 0; name && i < PST_COUNT_OF(targets); i++) {
        if (strcmp(name, targets[i].name) == 0)
            return targets[i].run;
    }
    fputs("fuzzer: PENSTOCK_FUZZ_TARGET names no target\n", stderr);
    abort();
}

int test_one_input(const uint8_t *bytes, size_t length) __asm__("LLVMFuzzerTestOneInput");

int test_one_input(const uint8_t *bytes, size_t length)
{
    static fuzz_target *target;
    if (!target)
        target = set_up();
    pst_arena arena = {0};
    target((pst_string){(const char *)bytes, length}, &arena);
    pst_arena_free(&arena);
    return 0;
}
