/* The fragments of a session in words, for --explain and the session log. */
#include "cluster/fragments.h"

static const char *source_name(const pst_fragment *fragment)
{
    if (fragment->pipeline->tally)
        return fragment->pipeline->tally->name;
    return fragment->parent ? fragment->keeper.node->name : "rows that were kept";
}

static const char *describe_input(const pst_fragment *fragment, pst_arena *arena)
{
    if (!fragment->has_tasks && fragment->obstacle)
        return pst_arena_format(arena, "one task, in the driver, because %s", fragment->obstacle);
    if (!fragment->has_tasks)
        return "one task, in the driver";
    if (fragment->input == PST_SHUFFLED)
        return pst_arena_format(arena, "shuffled by ranges of its key from fragment %zu", fragment->parent->number);
    if (fragment->input == PST_SPLIT)
        return pst_arena_format(arena, "split by %s", fragment->pipeline->source.methods->splitter->manner);
    return "read by the driver, and relayed to the tasks";
}

static void add_name(pst_buffer *names, const char *name)
{
    pst_buffer_add_format(names, "%s%s", names->length > 0 ? ", " : "", name);
}

static void add_line(pst_text_list *lines, const char *label, pst_buffer *names, pst_arena *arena)
{
    if (names->length > 0) {
        const char *line = pst_arena_format(arena, "  %s: %s", label, pst_buffer_finish(names, arena));
        *PST_APPEND(arena, *lines) = line;
    }
}

static void explain(const pst_fragment *fragment, pst_text_list *lines, pst_arena *arena)
{
    const char *heading = pst_arena_format(arena, "Fragment %zu, %s: %s", fragment->number, source_name(fragment),
                                           describe_input(fragment, arena));
    *PST_APPEND(arena, *lines) = heading;
    pst_buffer in_tasks = {0};
    pst_buffer in_driver = {0};
    pst_buffer broadcast = {0};
    PST_EACH (placement, fragment->placements)
        add_name(fragment->has_tasks && placement->is_in_tasks ? &in_tasks : &in_driver, placement->node->name);
    for (size_t i = 0; fragment->has_tasks && i < fragment->broadcasts.count; i++)
        add_name(&broadcast, fragment->broadcasts.items[i].step.tally->name);
    add_line(lines, "broadcast", &broadcast, arena);
    add_line(lines, "in the tasks", &in_tasks, arena);
    add_line(lines, "in the driver", &in_driver, arena);
    PST_EACH (placement, fragment->placements) {
        if (!placement->obstacle)
            continue;
        const char *line = pst_arena_format(arena, "  %s is one task: %s", placement->node->name, placement->obstacle);
        *PST_APPEND(arena, *lines) = line;
    }
}

pst_text_list pst_explain_fragments(const pst_fragments *fragments, pst_arena *arena)
{
    pst_text_list lines = {0};
    PST_EACH (fragment, *fragments)
        explain(fragment, &lines, arena);
    return lines;
}
