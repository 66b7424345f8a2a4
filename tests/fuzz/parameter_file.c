/* A byte that chooses the job and the code page, and a parameter file. */
#include "fuzz.h"

#include "format/parameter_file.h"

void fuzz_parameter_file(pst_string input, pst_arena *arena)
{
    static const char *const tasks[] = {"outer.inner.s", "s", "outer.", ""};
    static const char *const code_pages[] = {NULL, "MS1252", "MS932", "IBM037"};
    unsigned bits = fuzz_take_byte(&input);
    const char *code_page = code_pages[bits / 4 % PST_COUNT_OF(code_pages)];
    pst_parameter_scope scope = {
        .service = bits & 16 ? "" : "IS",
        .folder = "F",
        .workflow = bits & 32 ? "" : "wf",
        .task = tasks[bits % PST_COUNT_OF(tasks)],
        .session = bits & 2 ? "" : "s",
        .is_unicode = !(bits & 64),
    };
    pst_error error;
    if (code_page)
        fuzz_must(pst_code_page_find(code_page, arena, &scope.code_page, &error), &error);
    pst_parameters parameters = {0};
    if (pst_parameters_read("fuzzed.prm", input, &scope, arena, &parameters, &error) != PST_OK)
        return;
    PST_EACH (own, parameters.own)
        assert(pst_settings_find(&parameters.values, own->name));
}
