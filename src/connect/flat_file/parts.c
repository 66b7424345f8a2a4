#include "connect/flat_file/parts.h"

#include <fcntl.h>
#include <sys/stat.h>

enum {
    SMALLEST_PIECE = 256,
    LARGEST_PIECE = 256 << 10,
    PIECES_IN_PART = 16,
    LARGEST_PART = 512 << 20,
};

typedef struct {
    uint64_t number;
    uint64_t file_size;
    int64_t modified; /* in seconds, which every file system keeps */
    uint64_t start;
    uint64_t end;
    uint64_t lines_before;
    uint64_t records_before;
} file_range;

typedef struct {
    pst_framer framer;
    pst_header_search search;
    pst_arena memory;
    size_t piece_size;
    uint64_t part_size;
} scanner;

/* Frames the piece at *offset, and moves that past it. */
static pst_status scan_piece(scanner *self, pst_input_file *file, uint64_t *offset, pst_error *error)
{
    pst_arena_reset(&self->memory);
    pst_piece piece = {.file = file, .offset = *offset, .size = self->piece_size};
    piece.is_last = file->size - *offset <= piece.size;
    piece.size = piece.is_last ? file->size - *offset : piece.size;
    *offset += piece.size;
    pst_file_frame frame;
    PST_TRY(pst_frame_begin(&frame, &piece, &self->memory, error));
    pst_status status = pst_framer_advance(&self->framer, &frame, error);
    return self->framer.layout->has_header ? pst_header_follow(&self->search, &frame, status, error) : status;
}

/* The framer does not keep all of a line that is too long, so its start is not known. */
static bool may_cut(const scanner *self)
{
    const pst_file_layout *layout = self->framer.layout;
    return self->framer.unfinished.length <= layout->longest_row && (!layout->has_header || self->search.header);
}

static void add_part(const file_range *range, const char *path, pst_arena *arena, pst_parts *parts)
{
    pst_buffer part = {0};
    pst_put_bytes(&part, range, sizeof *range);
    pst_put_text(&part, path);
    size_t length = part.length;
    *PST_APPEND(arena, *parts) = (pst_string){pst_buffer_finish(&part, arena), length};
}

static bool split_file(scanner *self, const pst_input_file *whole, pst_arena *arena, pst_parts *parts)
{
    struct stat facts;
    if (stat(whole->path, &facts) != 0 || !S_ISREG(facts.st_mode) || (uint64_t)facts.st_size != whole->size)
        return false;
    /* The search tells files apart by their addresses. */
    pst_input_file *file = PST_NEW(arena, pst_input_file);
    *file = (pst_input_file){.path = whole->path, .number = whole->number, .size = whole->size};
    file_range range = {.number = file->number, .file_size = file->size, .modified = facts.st_mtime};
    pst_error met_again;
    pst_status status = pst_file_open(&file->file, file->path, O_RDONLY, &met_again);
    for (uint64_t offset = 0; status == PST_OK && offset < file->size;) {
        status = scan_piece(self, file, &offset, &met_again);
        bool is_last = offset == file->size;
        range.end = is_last ? offset : offset - self->framer.unfinished.length;
        if (!is_last && (!may_cut(self) || range.end - range.start < self->part_size))
            continue;
        add_part(&range, file->path, arena, parts);
        range.start = range.end;
        range.lines_before = self->framer.lines;
        range.records_before = self->framer.records;
    }
    pst_file_close(&file->file);
    return status == PST_OK;
}

static uint64_t within(uint64_t size, uint64_t least, uint64_t most)
{
    size = size < least ? least : size;
    return size > most ? most : size;
}

bool pst_split_files(const pst_input *input, pst_framer *framer, pst_header_search *search, size_t count,
                     pst_arena *arena, pst_parts *parts)
{
    uint64_t total = 0;
    bool is_split = !framer->layout->decodes_first && input->files.count > 0;
    PST_EACH (file, input->files) {
        total += (*file)->size;
        is_split = is_split && !(*file)->is_stream && !(*file)->file.is_open;
    }
    scanner self = {.framer.layout = framer->layout, .search.layout = framer->layout};
    self.part_size = within(total / count, SMALLEST_PIECE, LARGEST_PART);
    self.piece_size = within(self.part_size / PIECES_IN_PART, SMALLEST_PIECE, LARGEST_PIECE);
    PST_EACH (file, input->files)
        is_split = is_split && split_file(&self, *file, arena, parts);
    if (is_split) {
        framer->first_utf8_file = self.framer.first_utf8_file;
        search->titled_file = self.search.titled_file;
        search->titled_header_line = self.search.titled_header_line;
    }
    pst_framer_close(&self.framer);
    pst_header_search_close(&self.search);
    pst_arena_free(&self.memory);
    return is_split;
}

static pst_status find_header(pst_input_file *file, pst_header_search *search, pst_error *error)
{
    scanner self = {.framer.layout = search->layout, .search = *search, .piece_size = SMALLEST_PIECE};
    pst_status status = PST_OK;
    for (uint64_t offset = 0; status == PST_OK && !self.search.header && offset < file->size;)
        status = scan_piece(&self, file, &offset, error);
    *search = self.search;
    pst_framer_close(&self.framer);
    pst_arena_free(&self.memory);
    return status == PST_OK && !file->file.is_open ? pst_file_open(&file->file, file->path, O_RDONLY, error) : status;
}

pst_status pst_open_file_part(pst_string part, pst_input *input, pst_framer *framer, pst_header_search *search,
                              pst_error *error)
{
    file_range range;
    pst_take_into(&part, &range, sizeof range);
    pst_input_file *file = PST_NEW(&input->arena, pst_input_file);
    *file = (pst_input_file){.path = pst_take_text(&part), .number = (uint32_t)range.number, .size = range.file_size};
    *PST_APPEND(&input->arena, input->files) = file;
    PST_TRY(pst_file_open(&file->file, file->path, O_RDONLY, error));
    struct stat facts;
    if (fstat(file->file.descriptor, &facts) != 0 || (uint64_t)facts.st_size != range.file_size ||
        facts.st_mtime != range.modified)
        return pst_fail(error, PST_FAILED, "%s has changed, or is another file on this host", file->path);
    if (framer->layout->has_header && range.start > 0)
        PST_TRY(find_header(file, search, error));
    file->size = range.end;
    input->next_offset = range.start;
    framer->lines = range.lines_before;
    framer->records = range.records_before;
    return PST_OK;
}
