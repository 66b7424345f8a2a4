#include "connect/flat_file/input.h"
#include "base/buffer.h"
#include "base/shadow_paths.h"
#include "base/utf8.h"
#include "connect/flat_file/commands.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LONGEST_LIST = 64 << 20
};

static pst_input_file *new_file(pst_input *input, const char *path, pst_run *run)
{
    pst_input_file *file = PST_NEW(&input->arena, pst_input_file);
    file->path = path;
    file->number = pst_run_add_input(run, path);
    *PST_APPEND(&input->arena, input->files) = file;
    return file;
}

static void set_size(pst_input_file *file, uint64_t size, pst_run *run)
{
    file->size = size;
    file->is_stream = size == 0; /* some file systems give no size for a file that has content */
    pst_run_expect_bytes(run, size);
}

static pst_status add_file(pst_input *input, const char *path, pst_run *run, pst_error *error)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || access(path, R_OK) != 0)
        return pst_fail_system(error, "cannot open %s", path);
    if (S_ISDIR(facts.st_mode))
        return pst_fail(error, PST_FAILED, "%s is a folder, not a file", path);
    pst_input_file *file = new_file(input, path, run);
    file->compression = input->may_be_compressed ? pst_compression_of(path) : PST_UNCOMPRESSED;
    set_size(file, S_ISREG(facts.st_mode) && !file->compression ? (uint64_t)facts.st_size : 0, run);
    return PST_OK;
}

static pst_status add_printed_rows(pst_input *input, const pst_connector_spec *spec, pst_run *run, pst_error *error)
{
    pst_input_file *file =
        new_file(input, pst_arena_format(&input->arena, "the output of %s's command", spec->instance), run);
    PST_TRY(pst_gather_output(spec->commands.rows, run, &file->file, error));
    set_size(file, (uint64_t)lseek(file->file.descriptor, 0, SEEK_END), run);
    return PST_OK;
}

/* NULL for a blank line. With a redirected folder, the files lie beside the list, whatever folder it gives them. */
static const char *listed_path(pst_arena *arena, const pst_connector_spec *spec, pst_string line)
{
    const char *name = pst_trimmed(pst_arena_text_of_length(arena, line.bytes, line.length), arena);
    if (!*name)
        return NULL;
    name = pst_replace_all(pst_path_moved(spec->path_rules, name, arena), "\\", "/", arena);
    name =
        pst_path_join(arena, pst_path_folder(arena, spec->path), spec->is_redirected ? pst_path_base_name(name) : name);
    return pst_path_to_read(spec->path_rules, pst_path_as_on_disk(spec->path_rules, name, arena), arena);
}

static pst_status add_listed_files(pst_input *input, const pst_connector_spec *spec, pst_run *run, pst_error *error)
{
    const pst_command *command = spec->commands.rows;
    const char *title = command ? "from the command" : spec->path;
    pst_string list;
    PST_TRY(command ? pst_gather_text(command, run, &input->arena, &list, error)
                    : pst_file_load(pst_path_to_read(spec->path_rules, spec->path, &input->arena), &input->arena, &list,
                                    error));
    if (strlen(list.bytes) != list.length)
        return pst_fail(error, PST_FAILED, "the file list %s holds NUL bytes; save it as plain text", title);
    const char *next = pst_without_byte_order_mark(list).bytes;
    for (size_t line = 1; *next; line++) {
        size_t length = strcspn(next, "\n");
        const char *path = listed_path(&input->arena, spec, (pst_string){next, length});
        if (path)
            PST_TRY(pst_in_context(add_file(input, path, run, error), error, "file list %s, line %zu", title, line));
        next += length + (next[length] == '\n');
    }
    return PST_OK;
}

static pst_status open_on_hdfs(pst_input *input, const pst_connector_spec *spec, pst_run *run, pst_error *error)
{
    pst_hdfs *client;
    pst_hdfs_files found = {0};
    PST_TRY(pst_hdfs_open(spec->hdfs, &client, error));
    pst_status status = spec->is_file_list ? pst_hdfs_find_listed(client, spec->path, &input->arena, &found, error)
                                           : pst_hdfs_find(client, spec->path, &input->arena, &found, error);
    pst_hdfs_close(client);
    PST_TRY(status);
    PST_EACH (remote, found) {
        pst_input_file *file = new_file(input, remote->path, run);
        file->hdfs = spec->hdfs;
        file->remote = *remote;
        file->compression = input->may_be_compressed ? pst_compression_of(remote->path) : PST_UNCOMPRESSED;
        set_size(file, file->compression ? 0 : remote->size, run);
        file->is_stream = true;
    }
    return PST_OK;
}

pst_status pst_input_open(pst_input *input, const pst_connector_spec *spec, pst_run *run, pst_error *error)
{
    if (spec->hdfs)
        return open_on_hdfs(input, spec, run, error);
    if (spec->is_file_list)
        return add_listed_files(input, spec, run, error);
    if (spec->commands.rows)
        return add_printed_rows(input, spec, run, error);
    return add_file(input, pst_path_to_read(spec->path_rules, spec->path, &input->arena), run, error);
}

pst_piece *pst_input_claim(pst_input *input, size_t size, pst_arena *memory)
{
    while (input->next_file < input->files.count && input->files.items[input->next_file]->has_ended) {
        input->next_file++;
        input->next_offset = 0;
    }
    if (input->next_file == input->files.count)
        return NULL;

    pst_input_file *file = input->files.items[input->next_file];
    pst_piece *piece = PST_NEW(memory, pst_piece);
    *piece = (pst_piece){.file = file, .offset = input->next_offset, .size = size};
    input->next_offset += size;
    if (file->is_stream)
        return piece;
    pst_error error;
    if (piece->offset == 0 && !file->file.is_open && pst_file_open(&file->file, file->path, O_RDONLY, &error) != PST_OK)
        piece->failure = pst_arena_text(memory, error.message);
    if (piece->failure || input->next_offset >= file->size) {
        piece->size = piece->failure ? 0 : (size_t)(file->size - piece->offset);
        piece->is_last = true;
        file->has_ended = true;
    }
    return piece;
}

/* Opening a pipe waits for its writer, so it happens here and not under the lock of a claim. */
static pst_status read_stream(pst_piece *piece, char *bytes, pst_error *error)
{
    pst_input_file *file = piece->file;
    size_t wanted = piece->size;
    piece->size = 0;
    if (file->has_ended)
        return PST_OK;
    if (!file->file.is_open)
        PST_TRY(file->hdfs ? pst_download_start(file->hdfs, &file->remote, &file->download, &file->file, error)
                           : pst_file_open(&file->file, file->path, O_RDONLY, error));
    if (file->compression && !file->codec)
        file->codec = pst_decompressor_new(file->compression);
    pst_status status = file->codec ? pst_codec_read(file->codec, &file->file, bytes, wanted, &piece->size, error)
                                    : pst_file_read(&file->file, PST_NEXT_BYTES, bytes, wanted, &piece->size, error);
    if (file->download && (status != PST_OK || piece->size < wanted)) {
        pst_status end = pst_download_end(&file->download, error);
        status = end == PST_OK ? status : end;
        pst_file_close(&file->file);
        file->has_ended = true;
    }
    PST_TRY(status);
    piece->is_last = piece->size < wanted;
    file->has_ended = piece->is_last;
    if (piece->is_last)
        pst_codec_free(&file->codec);
    return PST_OK;
}

pst_status pst_piece_read(pst_piece *piece, char *bytes, pst_error *error)
{
    if (piece->failure)
        return pst_fail(error, PST_FAILED, "%s", piece->failure);
    if (piece->file->is_stream)
        return read_stream(piece, bytes, error);
    size_t got = 0;
    PST_TRY(pst_file_read(&piece->file->file, (int64_t)piece->offset, bytes, piece->size, &got, error));
    if (got < piece->size)
        return pst_fail(error, PST_FAILED, "%s became shorter while it was being read", piece->file->path);
    return PST_OK;
}

void pst_input_close(pst_input *input)
{
    PST_EACH (file, input->files) {
        pst_error ignored;
        (void)!pst_download_end(&(*file)->download, &ignored);
        pst_file_close(&(*file)->file);
        pst_codec_free(&(*file)->codec);
    }
    pst_arena_free(&input->arena);
    *input = (pst_input){0};
}
