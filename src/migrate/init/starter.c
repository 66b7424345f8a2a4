/* The text of a starter job. It is written by hand, since it is half comments. */
#include "migrate/init/starter.h"

#include "base/buffer.h"
#include "format/yaml_tree.h"

#include <ctype.h>

static const char *scalar(const char *text, pst_arena *arena)
{
    bool is_plain = isalpha((unsigned char)*text) || isdigit((unsigned char)*text) || *text == '/';
    for (const unsigned char *next = (const unsigned char *)text; *next; next++)
        is_plain = is_plain && (isalnum(*next) || strchr("_./-", *next));
    return is_plain ? text : pst_yaml_quote(text, arena);
}

/* Names from the data may hold line breaks, which would end the comment. */
static void add_comment(pst_buffer *text, const char *indent, const char *comment)
{
    pst_buffer_add_format(text, "%s# ", indent);
    for (const unsigned char *next = (const unsigned char *)comment; *next; next++) {
        bool is_break = iscntrl(*next) || (next[0] == 0xC2 && next[1] < 0xA0) ||
                        (next[0] == 0xE2 && next[1] == 0x80 && (next[2] | 1) == 0xA9);
        pst_buffer_add_byte(text, (char)(is_break ? ' ' : *next));
        while (is_break && (next[1] & 0xC0) == 0x80)
            next++;
    }
    pst_buffer_add_byte(text, '\n');
}

static void add_column(pst_buffer *text, const pst_starter_column *column, pst_arena *arena)
{
    if (column->doubt)
        add_comment(text, "      ", column->doubt);
    pst_buffer_add_format(text, "      %s: ", scalar(column->name, arena));
    if (!column->heading && !column->format) {
        pst_buffer_add_format(text, "%s\n", column->type);
        return;
    }
    pst_buffer_add_format(text, "{type: %s", scalar(column->type, arena));
    if (column->format)
        pst_buffer_add_format(text, ", format: %s", scalar(column->format, arena));
    if (column->heading)
        pst_buffer_add_format(text, ", heading: %s", scalar(column->heading, arena));
    pst_buffer_add_text(text, "}\n");
}

const char *pst_starter_text(const pst_starter *starter, pst_arena *arena)
{
    pst_buffer text = {0};
    add_comment(&text, "", starter->summary);
    PST_EACH (doubt, starter->doubts)
        add_comment(&text, "", *doubt);
    pst_buffer_add_format(&text, "version: 1\nsteps:\n  - read: %s\n", scalar(starter->origin, arena));
    PST_EACH (setting, starter->settings)
        pst_buffer_add_format(&text, "    %s: %s\n", setting->name, scalar(setting->value, arena));
    pst_buffer_add_text(&text, "    columns:\n");
    PST_EACH (column, starter->columns)
        add_column(&text, column, arena);
    const char *first = starter->columns.items[0].name;
    add_comment(&text, "  ", pst_arena_format(arena, "- filter: NOT ISNULL(%s)", first));
    add_comment(&text, "  ", "- compute:");
    add_comment(&text, "  ", "    loaded_at: SYSDATE");
    pst_buffer_add_format(&text, "  - write: %s\n",
                          scalar(pst_arena_format(arena, "%s_out.csv", starter->name), arena));
    add_comment(&text, "  ",
                pst_arena_format(arena, "- {write: %s, connection: \"sqlite:copy.db\", create: true}", starter->name));
    return pst_buffer_finish(&text, arena);
}
