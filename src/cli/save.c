#include "cli/save.h"

#include "cli/command.h"
#include "connect/flat_file/output.h"

#include <sys/stat.h>

static pst_status replace(const char *path, pst_string text, pst_arena *arena, pst_error *error)
{
    pst_output output;
    pst_status status = pst_output_open(&output, path, false, arena, error);
    if (status == PST_OK)
        status = pst_output_write(&output, text, error);
    if (status == PST_OK)
        status = pst_output_finish(&output, error);
    if (status == PST_OK)
        status = pst_output_publish(&output, error);
    pst_output_close(&output, false);
    return status;
}

pst_status pst_save_text(const char *path, const char *text, pst_arena *arena, pst_error *error)
{
    PST_TRY(pst_make_folders(pst_path_folder(arena, path), error));
    struct stat facts;
    pst_string old = pst_string_of(text);
    if (stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size > 0)
        PST_TRY(pst_file_load(path, arena, &old, error));
    if (!pst_string_equals(old, pst_string_of(text))) {
        PST_TRY(replace(pst_arena_format(arena, "%s~", path), old, arena, error));
        pst_print_warning("what %s held before is in %s~", path, path);
    }
    return replace(path, pst_string_of(text), arena, error);
}
