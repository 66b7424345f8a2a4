/* Messages, colours and JSON lines, as every command prints them. */
#include "base/buffer.h"
#include "cli/command.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void pst_survive_failed_writes(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void pst_print_coloured(FILE *stream, pst_colour colour, int width, const char *text)
{
    static const int codes[] = {[PST_GREEN] = 32, [PST_YELLOW] = 33, [PST_RED] = 31};
    if (isatty(fileno(stream)) && !getenv("NO_COLOR"))
        fprintf(stream, "\033[%dm%-*s\033[0m", codes[colour], width, text);
    else
        fprintf(stream, "%-*s", width, text);
}

PST_PRINTF(3, 0) static void print_message(pst_colour colour, const char *label, const char *format, va_list arguments)
{
    fflush(stdout);
    pst_print_coloured(stderr, colour, 0, label);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void pst_print_indented(const char *label, const char *message)
{
    const int indent = 16;
    for (const char *line = message; *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        printf("%*s%s%.*s\n", indent, "", line == message ? label : "", (int)length, line);
        line += length;
    }
}

void pst_print_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(PST_RED, "error: ", format, arguments);
    va_end(arguments);
}

void pst_print_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(PST_YELLOW, "warning: ", format, arguments);
    va_end(arguments);
}

void pst_print_json(json_t *value)
{
    json_dumpf(value, stdout, 0);
    putchar('\n');
    json_decref(value);
}

int pst_answer_with_help(const char *argument, const char *help)
{
    bool wants_help = strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
    fputs(help, wants_help ? stdout : stderr);
    return wants_help ? PST_EXIT_SUCCESS : PST_EXIT_REFUSAL;
}
