/* penstock compatibility: what is supported, from the product's own tables, as Markdown. It is docs/compatibility.md.
 */
#include "cli/command.h"
#include "expr/function.h"
#include "format/export_unread.h"
#include "model/custom_property.h"
#include "session/plan/endpoint.h"
#include "transform/types.h"
#include "workflow/tasks/task.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    PAGE_WIDTH = 120
};

static const char help[] = "Usage: penstock compatibility\n\n"
                           "Lists what Penstock supports of PowerCenter, and what it refuses, as Markdown.\n\n"
                           "Example:\n  penstock compatibility | less\n";

static const char introduction[] =
    "# Compatibility\n\n"
    "What Penstock supports, what has no effect, and what it refuses by name before a target is touched.\n"
    "`penstock check` says how your own exports fare. `penstock compatibility` prints this page from the tables that\n"
    "the engine uses.\n";

static const char *const refused_transformations[] = {
    "Java Transformation",          "External Procedure",  "Custom Transformation",
    "HTTP Transformation",          "Data Masking",        "Unstructured Data",
    "Web Service Consumer",         "Identity Resolution", "MQ Source Qualifier",
    "Application Source Qualifier",
};

static const struct {
    const char *title;
    const char *page;
} pages_with_choices[] = {
    {"Transformations", "transformations"},
    {"Expressions", "expressions"},
    {"Caches", "caches"},
    {"Memory", "memory"},
    {"Code pages", "code-pages"},
    {"Mainframe files", "mainframe"},
    {"XML", "xml"},
    {"Connections", "connections"},
    {"Databases", "databases"},
    {"Workflows", "workflows"},
    {"Operations", "operations"},
    {"State", "state"},
    {"Logs", "logs"},
};

static int compare_names(const void *left, const void *right)
{
    return strcasecmp(*(const char *const *)left, *(const char *const *)right);
}

/* A paragraph of the names in order. The list is left empty. */
static void print_names(const char *label, pst_text_list *names)
{
    if (names->count > 1)
        qsort((void *)names->items, names->count, sizeof *names->items, compare_names);
    size_t width = (size_t)printf("\n**%s (%zu):**", label, names->count);
    for (size_t i = 0; i < names->count; i++) {
        bool is_full = width + strlen(names->items[i]) + strlen(" ``,") > PAGE_WIDTH;
        width = is_full ? 0 : width;
        width += (size_t)printf("%c`%s`%c", is_full ? '\n' : ' ', names->items[i], i + 1 < names->count ? ',' : '.');
    }
    putchar('\n');
    names->count = 0;
}

static void print_transformations(pst_arena *arena)
{
    puts("\n## Transformations\n\nBy their `TYPE` in an export, or the template of a Custom Transformation. Mapplets, "
         "reusable\n"
         "transformations and shortcuts work too. See [Transformations](transformations.md).");
    pst_text_list names = {0};
    for (const pst_transform_type *const *type = pst_standard_transform_types; *type; type++) {
        if (!(*type)->accept)
            *PST_APPEND(arena, names) = (*type)->name;
    }
    print_names("Supported", &names);
    for (size_t i = 0; i < PST_COUNT_OF(refused_transformations); i++)
        *PST_APPEND(arena, names) = refused_transformations[i];
    print_names("Refused, like any other type", &names);
}

static void print_connectors(pst_arena *arena)
{
    puts("\n## Readers and writers\n\nBy their `SUBTYPE` in a session. The File Reader also reads COBOL sources. Any "
         "other is refused, and\n"
         "`--set Reader=...` or `--set Writer=...` can replace it.");
    pst_text_list names = {0};
    for (const pst_connector *const *connector = pst_standard_connectors; *connector; connector++)
        *PST_APPEND(arena, names) = (*connector)->name;
    print_names("Supported", &names);
}

static void print_functions(pst_arena *arena)
{
    puts("\n## Functions\n\n`:LKP`, `:SP` and `:UDF` work too. Any other function is refused, as are `:EXT`, `:SEQ`, "
         "`:SD`,\n"
         "`:INFA` and `:MCR`. See [Expressions](expressions.md).");
    pst_text_list functions = {0};
    pst_text_list words = {0};
    for (const pst_function *const *family = pst_standard_functions()->families; *family; family++) {
        for (const pst_function *function = *family; function->name; function++) {
            pst_text_list *list = function->signature ? &functions : &words;
            if (isupper((unsigned char)*function->name) && !strchr(function->name, '('))
                *PST_APPEND(arena, *list) = function->name;
        }
    }
    print_names("Supported", &functions);
    print_names("Constants and built-in variables", &words);
}

static void print_tasks(pst_arena *arena)
{
    puts("\n## Tasks\n\nAny other type is refused. See [Workflows](workflows.md).");
    pst_text_list names = {0};
    for (const pst_task_type *const *type = pst_task_types; *type; type++)
        *PST_APPEND(arena, names) = (*type)->name;
    print_names("Supported", &names);
}

static void print_area(const pst_property_area *area, pst_arena *arena)
{
    size_t counts[PST_REFUSED + 1] = {0};
    for (size_t i = 0; i < area->count; i++)
        counts[area->entries[i].support]++;
    char *anchor = pst_arena_text(arena, area->title);
    size_t length = 0;
    for (const unsigned char *letter = (const unsigned char *)area->title; *letter; letter++) {
        if (isalnum(*letter) || *letter == ' ')
            anchor[length++] = (char)(*letter == ' ' ? '-' : tolower(*letter));
    }
    printf("| [%s](settings.md#%.*s) | %zu | %zu | ", area->title, (int)length, anchor, counts[PST_HONOURED],
           counts[PST_WITHOUT_EFFECT]);
    const char *separator = "";
    for (const pst_property *property = area->entries; property < area->entries + area->count; property++) {
        if (property->support != PST_REFUSED && !property->refused_choices)
            continue;
        printf("%s`%s`%s", separator, property->name, property->refused_choices ? " (some values)" : "");
        separator = ", ";
    }
    puts(" |");
}

static void print_properties(pst_arena *arena)
{
    puts("\n## Properties\n\n[Settings](settings.md) says what each one does, or why it has no effect. A refused one "
         "may keep its\n"
         "default. One that is not listed there is refused unless it is empty; an unknown custom property gives a "
         "warning.\n\n"
         "| Of | Supported | Without effect | Refused |\n|---|---|---|---|");
    for (const pst_property_area *const *area = pst_property_areas; *area; area++)
        print_area(*area, arena);
    print_area(&pst_custom_property_area, arena);
}

static void print_markup(pst_arena *arena)
{
    puts("\n## The XML of an export\n\nThese attributes and elements have no effect. Any other attribute that Penstock "
         "does not read gives a\n"
         "warning, and any other element in a mapping, a session or a workflow is refused.\n\n| Without effect | Why "
         "|\n|---|---|");
    for (const pst_idle_markup *idle = pst_idle_markups; idle->names; idle++)
        printf("| `%s` | %s |\n", pst_replace_all(pst_trimmed(idle->names, arena), " ", "`, `", arena), idle->reason);
}

static void print_choices(void)
{
    puts("\n## Where the manuals are silent\n\nThese pages end with the behaviours that are Penstock's own choice:\n");
    for (size_t i = 0; i < PST_COUNT_OF(pages_with_choices); i++)
        printf("- [%s](%s.md#choices)\n", pages_with_choices[i].title, pages_with_choices[i].page);
}

int pst_compatibility_command(int count, char **arguments)
{
    if (count > 1)
        return pst_answer_with_help(arguments[1], help);
    pst_arena arena = {0};
    fputs(introduction, stdout);
    print_transformations(&arena);
    print_connectors(&arena);
    print_functions(&arena);
    print_tasks(&arena);
    print_properties(&arena);
    print_markup(&arena);
    print_choices();
    pst_arena_free(&arena);
    return PST_EXIT_SUCCESS;
}
