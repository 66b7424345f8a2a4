/* Which tables a shadow keeps: a text file that only grows, in which a later line replaces an earlier one. */
#include "connect/database/shadow/internal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static const char file_name[] = "tables.tsv";
static const char heading[] = "Penstock shadow tables, format 1\n";
static const char *const kind_names[] = {
    [PST_KEPT_COPY] = "copy", [PST_KEPT_MIRROR] = "mirror", [PST_KEPT_VIEW] = "view"};
static atomic_size_t generation;

size_t pst_ledger_generation(void)
{
    return generation;
}

static bool read_line(char *line, pst_kept_table *table)
{
    const char *fields[6];
    for (size_t i = 0; i < PST_COUNT_OF(fields); i++) {
        fields[i] = strsep(&line, "\t");
        if (!fields[i])
            return false;
    }
    *table = (pst_kept_table){fields[0], fields[1], fields[2], fields[3], .time = strtoll(fields[5], NULL, 10)};
    while (table->kind < PST_KEPT_VIEW && strcmp(fields[4], kind_names[table->kind]) != 0)
        table->kind++;
    return strcmp(fields[4], kind_names[table->kind]) == 0;
}

static pst_status take_new_lines(pst_ledger *ledger, const char *path, pst_string content, pst_arena *arena,
                                 pst_error *error)
{
    if (content.length == 0)
        return PST_OK;
    if (strncmp(content.bytes, heading, strlen(heading)) != 0 || content.length < ledger->bytes_read)
        return pst_fail(error, PST_FAILED, "%s is damaged, or from a later Penstock; this one reads format 1", path);
    const char *next = content.bytes + (ledger->bytes_read ? ledger->bytes_read : strlen(heading));
    for (const char *end = strchr(next, '\n'); end; end = strchr(next, '\n')) {
        if (!read_line(pst_arena_text_of_length(arena, next, (size_t)(end - next)), PST_APPEND(arena, ledger->tables)))
            return pst_fail(error, PST_FAILED, "%s is damaged; start again with an empty shadow folder", path);
        next = end + 1;
    }
    ledger->bytes_read = (size_t)(next - content.bytes);
    return PST_OK;
}

pst_status pst_ledger_read(pst_ledger *ledger, const char *folder, pst_arena *arena, pst_error *error)
{
    ledger->generation = generation;
    pst_arena scratch = {0};
    const char *path = pst_path_join(&scratch, folder, file_name);
    pst_string content = {"", 0};
    pst_status status = access(path, F_OK) == 0 ? pst_file_load(path, &scratch, &content, error) : PST_OK;
    if (status == PST_OK)
        status = take_new_lines(ledger, path, content, arena, error);
    pst_arena_free(&scratch);
    return status;
}

pst_status pst_ledger_lock(pst_shadowed *self, pst_file *file, pst_error *error)
{
    const char *path = pst_path_join(&self->base.arena, self->shadow->folder, file_name);
    PST_TRY(pst_make_folders(self->shadow->folder, error));
    PST_TRY(pst_file_open(file, path, O_WRONLY | O_CREAT | O_APPEND, error));
    if (flock(file->descriptor, LOCK_EX) != 0)
        return pst_fail_system(error, "cannot lock %s", path);
    if (lseek(file->descriptor, 0, SEEK_END) == 0)
        PST_TRY(pst_file_write(file, PST_NEXT_BYTES, heading, strlen(heading), error));
    return pst_ledger_read(&self->ledger, self->shadow->folder, &self->base.arena, error);
}

pst_status pst_ledger_add(pst_shadowed *self, const pst_file *file, pst_kept_table table, pst_error *error)
{
    if (strpbrk(table.key, "\t\n"))
        return pst_fail(error, PST_UNSUPPORTED, "a table whose name holds a tab or a line break cannot be copied");
    const char *line = pst_arena_format(&self->base.arena, "%s\t%s\t%s\t%s\t%s\t%" PRId64 "\n", table.server,
                                        table.store, table.key, table.name, kind_names[table.kind], table.time);
    PST_TRY(pst_file_write(file, PST_NEXT_BYTES, line, strlen(line), error));
    generation++;
    return pst_ledger_read(&self->ledger, self->shadow->folder, &self->base.arena, error);
}

const pst_kept_table *pst_ledger_find(const pst_ledger *ledger, const char *server, const char *key)
{
    for (size_t i = ledger->tables.count; i-- > 0;) {
        const pst_kept_table *table = &ledger->tables.items[i];
        if (strcmp(table->server, server) == 0 && (!key || strcmp(table->key, key) == 0))
            return table;
    }
    return NULL;
}
