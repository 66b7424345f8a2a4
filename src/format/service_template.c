#include "format/service_template.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/leftovers.h"
#include "format/yaml_tree.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    USUAL_INDENT = 2
};

static const char opening[] = "# Give each connection a URL. ${NAME} stands for an environment variable.\n"
                              "#   sqlite:dw.db\n"
                              "#   postgresql://etl:${DW_PASSWORD}@localhost/dw\n"
                              "#   odbc:DSN=DW;Uid=etl;Pwd=${DW_PASSWORD}\n"
                              "version: 1\n";

static void add_blanks(const pst_blank_connections *blanks, int indent, pst_arena *arena, pst_buffer *text)
{
    PST_EACH (blank, *blanks) {
        pst_buffer_add_format(text, "%*s%s  # ", indent, "", pst_service_connection_line(blank->name, "", arena));
        for (const unsigned char *at = (const unsigned char *)blank->remark; *at; at++)
            pst_buffer_add_byte(text, isprint(*at) ? (char)*at : '?');
        pst_buffer_add_byte(text, '\n');
    }
}

const char *pst_service_template(const pst_blank_connections *blanks, pst_arena *arena)
{
    pst_buffer text = {0};
    pst_buffer_add_text(&text, "connections:\n");
    add_blanks(blanks, USUAL_INDENT, arena, &text);
    return pst_buffer_finish(&text, arena);
}

/* The first line has the number 1. Past the last line, it gives the end. */
static const char *find_line(const char *text, size_t number)
{
    for (; number > 1 && *text; number--) {
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
    return text;
}

/* The new lines go right under the section's heading, which is the one place that needs no search for an end. */
static const char *merge(const char *old, const pst_yaml *section, const pst_blank_connections *blanks,
                         pst_arena *arena)
{
    const char *rest = section ? find_line(old, section->line + 1) : old + strlen(old);
    pst_buffer text = {0};
    pst_buffer_add(&text, old, (size_t)(rest - old));
    if (rest > old && rest[-1] != '\n')
        pst_buffer_add_byte(&text, '\n');
    if (!section)
        pst_buffer_add_text(&text, "connections:\n");
    bool has_entries = section && section->children.count > 0;
    int indent = has_entries ? (int)strspn(find_line(old, section->children.items[0].line), " ") : USUAL_INDENT;
    add_blanks(blanks, indent, arena, &text);
    pst_buffer_add_text(&text, rest);
    return pst_buffer_finish(&text, arena);
}

static pst_status write_draft(const pst_file *draft, const char *text, mode_t mode, pst_error *error)
{
    if (fchmod(draft->descriptor, mode) != 0)
        return pst_fail_system(error, "cannot protect %s", draft->path);
    PST_TRY(pst_file_write(draft, 0, text, strlen(text), error));
    return pst_file_sync(draft, error);
}

static bool holds_connections(const char *path, size_t count, pst_arena *arena)
{
    pst_yaml top;
    pst_error ignored;
    const pst_yaml *section =
        pst_yaml_load(path, arena, &top, &ignored) == PST_OK ? pst_yaml_find(&top, "connections") : NULL;
    return section && section->children.count == count;
}

pst_status pst_service_add_blanks(const pst_service *service, const pst_blank_connections *blanks, pst_arena *arena,
                                  pst_error *error)
{
    char real[PATH_MAX];
    const char *path = realpath(service->path, real) ? real : service->path;
    pst_string old = pst_string_of(opening);
    pst_yaml top = {0};
    struct stat facts = {.st_mode = S_IRUSR | S_IWUSR}; /* passwords may be written into it */
    if (stat(path, &facts) == 0) {
        PST_TRY(pst_file_load(path, arena, &old, error));
        PST_TRY(pst_yaml_load(path, arena, &top, error));
    } else {
        PST_TRY(pst_make_folders(pst_path_folder(arena, path), error));
    }
    pst_file draft;
    unsigned rivals;
    PST_TRY(pst_make_draft(path, arena, &draft, &rivals, error));
    const char *text = merge(old.bytes, pst_yaml_find(&top, "connections"), blanks, arena);
    pst_status status = write_draft(&draft, text, facts.st_mode & ACCESSPERMS, error);
    bool is_cut = strlen(old.bytes) != old.length;
    if (status == PST_OK &&
        (is_cut || !holds_connections(draft.path, service->connections.count + blanks->count, arena)))
        status = pst_fail(error, PST_FAILED,
                          "%s is written in a style to which lines cannot be added; add them by hand", service->path);
    if (status == PST_OK)
        status = pst_file_rename(draft.path, path, error);
    if (status != PST_OK)
        unlink(draft.path);
    pst_file_close(&draft);
    return status;
}
