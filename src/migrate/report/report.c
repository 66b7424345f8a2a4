#include "base/buffer.h"
#include "connect/flat_file/output.h"
#include "migrate/report/internal.h"

/* The files under page/, as text. CMakeLists.txt says where they are, and that this file depends on them. */
#define EMBED(name, files) __asm__(".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection")
#define PAGE_FILE(name) ".incbin \"" PENSTOCK_PAGE_FOLDER "/" name "\"\n"

EMBED(page_frame, PAGE_FILE("page.html"));
EMBED(page_style, PAGE_FILE("page.css"));
EMBED(page_script, PAGE_FILE("elements.js") PAGE_FILE("diagram.js") PAGE_FILE("lineage.js") PAGE_FILE("objects.js")
                       PAGE_FILE("overview.js") PAGE_FILE("runs.js") PAGE_FILE("main.js"));
extern const char page_frame[];
extern const char page_style[];
extern const char page_script[];

/* Without a <, nothing in the data can end its element or open a comment. */
static int add_escaped(const char *text, size_t length, void *buffer)
{
    for (const char *angle = memchr(text, '<', length); angle; angle = memchr(text, '<', length)) {
        pst_buffer_add(buffer, text, (size_t)(angle - text));
        pst_buffer_add_text(buffer, "\\u003c");
        length -= (size_t)(angle + 1 - text);
        text = angle + 1;
    }
    pst_buffer_add(buffer, text, length);
    return 0;
}

/* Takes the data. */
static pst_status write_piece(pst_output *output, const char *kind, size_t position, json_t *data, pst_error *error)
{
    pst_buffer text = {0};
    pst_buffer_add_format(&text, "<script type=\"application/json\" id=\"%s-%zu\">", kind, position);
    json_dump_callback(data, add_escaped, &text, JSON_COMPACT);
    json_decref(data);
    pst_buffer_add_text(&text, "</script>\n");
    pst_status status = pst_output_write(output, (pst_string){text.bytes, text.length}, error);
    pst_buffer_free(&text);
    return status;
}

static void gather(pst_reporting *self, const pst_report_request *request, pst_report_totals *totals)
{
    pst_report_assess(self, totals);
    pst_report_supplies(self);
    json_t *problems = pst_report_list(self, "problems");
    PST_EACH (problem, *request->problems)
        json_array_append_new(problems, pst_json_text(*problem));
    pst_error error;
    if (pst_report_runs(self, &error) != PST_OK)
        json_array_append_new(problems, pst_json_text(error.message));
    pst_date_parts now = pst_date_to_parts(pst_clock_now(&self->options->clock));
    json_object_set_new(self->index, "made",
                        json_sprintf("%04d-%02d-%02d %02d:%02d", now.year, now.month, now.day, now.hour, now.minute));
}

static pst_status write_page(pst_reporting *self, const pst_report_totals *totals, pst_output *output, pst_error *error)
{
    pst_arena *arena = &self->arena;
    const char *share = pst_arena_format(arena, "%zu of %zu", totals->ready_mappings, totals->mappings);
    const char *frame =
        pst_replace_all(pst_replace_all(page_frame, "{share}", share, arena), "{style}", page_style, arena);
    PST_TRY(pst_output_write(output, pst_string_of(frame), error));
    for (size_t i = 0; i < self->mappings.count; i++)
        PST_TRY(write_piece(output, "mapping", i, pst_report_mapping(self, i), error));
    for (size_t i = 0; i < self->flows.count; i++)
        PST_TRY(write_piece(output, "flow", i, pst_report_flow(self, i), error));
    PST_TRY(write_piece(output, "index", 0, json_incref(self->index), error));
    const char *end = pst_arena_format(arena, "<script>\n%s</script>\n</body>\n</html>\n", page_script);
    PST_TRY(pst_output_write(output, pst_string_of(end), error));
    PST_TRY(pst_output_finish(output, error));
    return pst_output_publish(output, error);
}

pst_status pst_write_report(const pst_report_request *request, const char *path, pst_report_totals *totals,
                            pst_error *error)
{
    *totals = (pst_report_totals){0};
    pst_reporting self = {request->repository, request->entries, request->options, .index = json_object(),
                          .positions = json_object()};
    pst_output output = {0};
    pst_status status = pst_layouter_open(&self.arena, &self.layouter, error);
    if (status == PST_OK)
        status = pst_output_open(&output, path, false, &self.arena, error);
    if (status == PST_OK) {
        gather(&self, request, totals);
        status = write_page(&self, totals, &output, error);
    }
    pst_output_close(&output, false);
    json_decref(self.index);
    json_decref(self.positions);
    pst_arena_free(&self.arena);
    return status;
}
