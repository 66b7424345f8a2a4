/* A COBOL copybook, as a test-data plan names one. */
#include "fuzz.h"

#include "testdata/files/files.h"

void fuzz_copybook(pst_string input, pst_arena *arena)
{
    const char *path = pst_path_join(arena, fuzz_scratch, "fuzzed.cpy");
    fuzz_write_file(path, input, arena);
    pst_schema_table shape = {0};
    pst_fields fields = {0};
    pst_error error;
    if (pst_read_copybook(path, 0, arena, &shape, &fields, &error) != PST_OK)
        return;
    PST_EACH (field, fields)
        assert(field->physical_offset >= 0 && field->physical_length > 0);
}
