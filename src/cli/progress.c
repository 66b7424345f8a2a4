/* The line that shows a running session on a terminal. */
#include "base/buffer.h"
#include "base/utf8.h"
#include "cli/summary.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 20,
    USUAL_COLUMNS = 80,
    NAME_WIDTH = 24,
};

static bool is_shown;

static void add_bar(pst_buffer *line, double share)
{
    pst_buffer_add_byte(line, '[');
    for (int i = 0; i < BAR_WIDTH; i++)
        pst_buffer_add_byte(line, i < (int)(share * BAR_WIDTH) ? '#' : '-');
    pst_buffer_add_format(line, "] %3d%%  ", (int)(share * 100));
}

static void add_time_left(pst_buffer *line, double seconds)
{
    long whole = (long)seconds + 1;
    if (whole < 60)
        pst_buffer_add_format(line, "  %ld s left", whole);
    else
        pst_buffer_add_format(line, "  %ld min %02ld s left", whole / 60, whole % 60);
}

static size_t terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : USUAL_COLUMNS;
}

void pst_show_progress(const pst_progress *progress)
{
    if (!progress) {
        fputs(is_shown ? "\r\033[K" : "", stderr);
        is_shown = false;
        return;
    }
    pst_arena arena = {0};
    pst_buffer line = {0};
    double share = progress->bytes_expected ? (double)progress->bytes_read / (double)progress->bytes_expected : 0;
    pst_string name = pst_utf8_cut(pst_string_of(progress->session), NAME_WIDTH);
    pst_buffer_add_format(&line, "%.*s ", (int)name.length, name.bytes);
    /* Beside a pipe, whose size is unknown, more is read than was expected. */
    if (progress->bytes_expected && share <= 1)
        add_bar(&line, share);
    pst_buffer_add_format(&line, "%s rows", pst_grouped_number(progress->rows_read, &arena));
    if (progress->seconds > 0)
        pst_buffer_add_format(&line, "  %.0f MB/s", (double)progress->bytes_read / progress->seconds / 1e6);
    if (share > 0 && share < 1)
        add_time_left(&line, progress->seconds * (1 - share) / share);
    /* A line that wraps could not be drawn over. */
    pst_string visible = pst_utf8_cut((pst_string){line.bytes, line.length}, terminal_columns() - 1);
    fprintf(stderr, "\r%.*s\033[K", (int)visible.length, visible.bytes);
    is_shown = true;
    pst_buffer_free(&line);
    pst_arena_free(&arena);
}
