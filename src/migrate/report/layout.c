/* Diagrams laid out by Graphviz. It is given numbered boxes and no text, and is loaded only here, so that no other
 * command waits for its libraries. */
#include "base/buffer.h"
#include "base/memory.h"
#include "migrate/report/internal.h"

#include <dlfcn.h>
#include <graphviz/gvc.h>
#include <math.h>
#include <stdlib.h>

enum {
    PIXELS_IN_INCH = 72,
    BOX_HEIGHT = 42,
    LETTER_WIDTH = 7,
    BOX_PADDING = 26,
    MOST_LETTERS = 30, /* the page cuts a longer name */
    MANY_LINKS = 300,
};

struct pst_layouter {
    GVC_t *context;
    __typeof__(agmemread) *read;
    __typeof__(gvLayout) *lay_out;
    __typeof__(gvRender) *render;
    __typeof__(gvFreeLayout) *free_layout;
    __typeof__(agclose) *close;
};

/* The library and its context last as long as the process. */
pst_status pst_layouter_open(pst_arena *arena, pst_layouter **layouter, pst_error *error)
{
    void *library = dlopen(PENSTOCK_GRAPHVIZ_LIBRARY, RTLD_NOW);
    if (!library)
        return pst_fail(error, PST_FAILED, "the diagrams need Graphviz: %s", dlerror());
    __typeof__(gvContext) *new_context = dlsym(library, "gvContext");
    *layouter = PST_NEW(arena, pst_layouter);
    **layouter = (pst_layouter){
        .context = new_context(),
        .read = dlsym(library, "agmemread"),
        .lay_out = dlsym(library, "gvLayout"),
        .render = dlsym(library, "gvRender"),
        .free_layout = dlsym(library, "gvFreeLayout"),
        .close = dlsym(library, "agclose"),
    };
    return PST_OK;
}

static size_t letters_of(const json_t *node)
{
    size_t name = json_string_length(json_object_get(node, "name"));
    size_t type = json_string_length(json_object_get(node, "type"));
    size_t longer = name > type ? name : type;
    return longer < MOST_LETTERS ? longer : MOST_LETTERS;
}

static void write_dot(const json_t *nodes, const json_t *links, pst_buffer *dot)
{
    pst_buffer_add_text(dot, "digraph { rankdir=LR; nodesep=0.25; ranksep=0.5;");
    if (json_array_size(links) > MANY_LINKS)
        pst_buffer_add_text(dot, "nslimit=1; nslimit1=1; mclimit=0.2; splines=polyline;");
    pst_buffer_add_format(dot, "node [shape=box, fixedsize=true, label=\"\", height=%f]; edge [arrowhead=none];",
                          (double)BOX_HEIGHT / PIXELS_IN_INCH);
    for (size_t i = 0; i < json_array_size(nodes); i++)
        pst_buffer_add_format(dot, "%zu [width=%f];", i,
                              (double)(letters_of(json_array_get(nodes, i)) * LETTER_WIDTH + BOX_PADDING) /
                                  PIXELS_IN_INCH);
    for (size_t i = 0; i < json_array_size(links); i++) {
        const json_t *link = json_array_get(links, i);
        pst_buffer_add_format(dot, "%" JSON_INTEGER_FORMAT " -> %" JSON_INTEGER_FORMAT ";",
                              json_integer_value(json_array_get(link, 0)), json_integer_value(json_array_get(link, 1)));
    }
    pst_buffer_add(dot, "}", sizeof "}");
}

static void take_numbers(char **at, long count, double scale, json_t *numbers)
{
    for (long i = 0; i < count; i++)
        json_array_append_new(numbers, json_integer(llround(strtod(*at, at) * scale)));
}

/* Graphviz's plain format has the size, then a line for each box in its order, then one for each curve. y goes up. */
static json_t *read_plain(char *plain)
{
    json_t *size = json_array();
    json_t *boxes = json_array();
    json_t *curves = json_array();
    for (char *line = strsep(&plain, "\n"); line; line = strsep(&plain, "\n")) {
        const char *kind = strsep(&line, " ");
        if (strcmp(kind, "graph") == 0) {
            strsep(&line, " ");
            take_numbers(&line, 2, PIXELS_IN_INCH, size);
        } else if (strcmp(kind, "node") == 0) {
            strsep(&line, " ");
            json_t *box = json_array();
            take_numbers(&line, 4, PIXELS_IN_INCH, box);
            json_array_append_new(boxes, box);
        } else if (strcmp(kind, "edge") == 0) {
            json_t *curve = json_array();
            take_numbers(&line, 2, 1, curve);
            long points = strtol(line, &line, 10);
            take_numbers(&line, 2 * points, PIXELS_IN_INCH, curve);
            json_array_append_new(curves, curve);
        }
    }
    return json_pack("{s:o, s:o, s:o}", "size", size, "boxes", boxes, "curves", curves);
}

json_t *pst_lay_out(pst_layouter *layouter, const json_t *nodes, const json_t *links)
{
    pst_buffer dot = {0};
    write_dot(nodes, links, &dot);
    Agraph_t *graph = layouter->read(dot.bytes);
    pst_buffer_free(&dot);
    if (!graph)
        return json_null();
    char *plain = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&plain, &length);
    if (!stream)
        pst_out_of_memory();
    bool is_done = layouter->lay_out(layouter->context, graph, "dot") == 0 &&
                   layouter->render(layouter->context, graph, "plain", stream) == 0;
    fclose(stream);
    layouter->free_layout(layouter->context, graph);
    layouter->close(graph);
    json_t *layout = is_done ? read_plain(plain) : json_null();
    free(plain);
    return layout;
}
