#include "format/parameter_file.h"

#include "base/file.h"
#include "base/name_index.h"
#include "base/utf8.h"

#include <ctype.h>

enum {
    MOST_MEGABYTES = 64,
    MOST_IN_SECTION = 20000,
};

typedef struct {
    const char *name;
    const char *value;
    size_t line;
} assignment;

typedef struct {
    const char *heading; /* without its brackets, and with its keywords in upper case */
    size_t line;
    PST_LIST(assignment) assignments;
} section;

typedef struct {
    const char *file;
    const pst_parameter_scope *scope;
    pst_arena *arena;
    pst_parameters *parameters;
    PST_LIST(section) sections;
} reading;

PST_PRINTF(3, 4) static void warn(reading *self, size_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = pst_arena_format_list(self->arena, format, arguments);
    va_end(arguments);
    *PST_APPEND(self->arena, self->parameters->warnings) =
        pst_arena_format(self->arena, "%s:%zu: %s", self->file, line, text);
}

static void raise_keywords(char *heading)
{
    if (pst_same_name(heading, "Global"))
        memcpy(heading, "GLOBAL", sizeof "GLOBAL");
    for (char *colon = strchr(heading, ':'); colon; colon = strchr(colon + 1, ':')) {
        for (char *letter = colon; letter > heading && letter[-1] != '.'; letter--)
            letter[-1] = (char)toupper((unsigned char)letter[-1]);
    }
}

static pst_status read_heading(reading *self, char *text, size_t line, pst_error *error)
{
    char *end = strchr(text, ']');
    if (!end)
        return pst_fail(error, PST_INVALID, "%s:%zu: the heading has no closing bracket", self->file, line);
    *end = '\0';
    raise_keywords(text);
    *PST_APPEND(self->arena, self->sections) = (section){.heading = text, .line = line};
    return PST_OK;
}

static pst_status read_line(reading *self, char *text, size_t line, pst_error *error)
{
    char *start = text + strspn(text, " \t");
    if (*start == '[')
        return read_heading(self, start + 1, line, error);
    char *equals = strchr(text, '=');
    if (!equals)
        return PST_OK;
    *equals = '\0';
    if (self->sections.count > 0) {
        section *current = &self->sections.items[self->sections.count - 1];
        *PST_APPEND(self->arena, current->assignments) = (assignment){text, equals + 1, line};
    } else if (*start == '$') {
        warn(self, line, "%s is ignored, because no heading such as [Global] comes before it", start);
    }
    return PST_OK;
}

static pst_status read_sections(reading *self, pst_string content, pst_error *error)
{
    if (memchr(content.bytes, '\0', content.length))
        return pst_fail(error, PST_INVALID, "%s: it holds NUL bytes, as UTF-16 does; save it as UTF-8", self->file);
    char *text = pst_arena_text_of_length(self->arena, content.bytes, content.length);
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0)
        text += 3;
    for (size_t line = 1; *text; line++) {
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (*end == '\r');
        next += *next == '\n';
        *end = '\0';
        PST_TRY(read_line(self, text, line, error));
        text = next;
    }
    return PST_OK;
}

static void add_task_headings(const pst_parameter_scope *scope, pst_arena *arena, pst_text_list *headings)
{
    const char *heading = pst_arena_format(arena, "%s.WF:%s", scope->folder, scope->workflow);
    const char *task = scope->task;
    *PST_APPEND(arena, *headings) = heading;
    for (const char *dot = strchr(task, '.'); dot; dot = strchr(task, '.')) {
        heading = pst_arena_format(arena, "%s.WT:%.*s", heading, (int)(dot - task), task);
        *PST_APPEND(arena, *headings) = heading;
        task = dot + 1;
    }
    if (!*task)
        return;
    if (*scope->session && strcmp(scope->session, task) != 0) {
        *PST_APPEND(arena, *headings) = scope->session;
        *PST_APPEND(arena, *headings) = pst_arena_format(arena, "%s.%s", scope->folder, scope->session);
    }
    *PST_APPEND(arena, *headings) = task;
    *PST_APPEND(arena, *headings) = pst_arena_format(arena, "%s.%s", scope->folder, task);
    *PST_APPEND(arena, *headings) = pst_arena_format(arena, "%s.ST:%s", heading, task);
}

/* A job that names no service takes the file's first, and this machine stands for the first node of it. */
static void add_service_heading(const reading *self, bool has_node, pst_text_list *headings)
{
    const char *service = self->scope->service;
    PST_EACH (candidate, self->sections) {
        if (strncmp(candidate->heading, "SERVICE:", strlen("SERVICE:")) != 0)
            continue;
        const char *name = candidate->heading + strlen("SERVICE:");
        const char *node = strstr(name, ".ND:");
        size_t length = node ? (size_t)(node - name) : strlen(name);
        bool is_ours = !*service || (length == strlen(service) && strncasecmp(name, service, length) == 0);
        if (is_ours && (node != NULL) == has_node) {
            *PST_APPEND(self->arena, *headings) = candidate->heading;
            return;
        }
    }
}

/* From the widest to the narrowest. */
static pst_text_list list_headings(const reading *self)
{
    pst_text_list headings = {0};
    *PST_APPEND(self->arena, headings) = "GLOBAL";
    add_service_heading(self, false, &headings);
    add_service_heading(self, true, &headings);
    add_task_headings(self->scope, self->arena, &headings);
    return headings;
}

static bool is_for_session(const char *heading)
{
    return strchr(heading, ':') ? strstr(heading, ".ST:") != NULL : strcmp(heading, "GLOBAL") != 0;
}

static pst_status apply_section(reading *self, const section *chosen, pst_error *error)
{
    if (chosen->assignments.count > MOST_IN_SECTION)
        return pst_fail(error, PST_INVALID, "%s:%zu: the section passes the limit of %d parameters", self->file,
                        chosen->line, MOST_IN_SECTION);
    pst_name_index seen = {0};
    PST_EACH (line, chosen->assignments) {
        if (line->name[strspn(line->name, " \t")] == '$' && strpbrk(line->name, " \t"))
            warn(self, line->line, "'%s' is ignored, because the blanks around a name are part of it", line->name);
        if (pst_name_index_find(&seen, line->name) != PST_NO_NAME)
            continue;
        pst_name_index_add(&seen, line->name, self->arena);
        if (!*line->value || pst_same_name(line->value, "<null>"))
            continue;
        if (self->scope->is_unicode && line->name[0] == '$' && !pst_utf8_is_valid(pst_string_of(line->value)))
            return pst_fail(
                error, PST_INVALID,
                "%s:%zu: the value of %s is not %s; save the file as UTF-8, set code_page in penstock.yaml, "
                "or run with --mode ascii",
                self->file, line->line, line->name, self->scope->code_page ? self->scope->code_page->name : "UTF-8");
        pst_settings_put(&self->parameters->values, line->name, line->value, self->arena);
        if (is_for_session(chosen->heading))
            pst_settings_put(&self->parameters->own, line->name, line->value, self->arena);
    }
    return PST_OK;
}

/* Of a heading that is repeated, only the first counts. */
static const section *find_section(reading *self, const char *heading)
{
    const section *first = NULL;
    PST_EACH (candidate, self->sections) {
        if (!pst_same_name(candidate->heading, heading))
            continue;
        if (strcmp(candidate->heading, heading) != 0)
            warn(self, candidate->line, "the section is ignored, because case matters in a heading: write [%s]",
                 heading);
        else if (first)
            warn(self, candidate->line, "the section is ignored, because line %zu has the same heading", first->line);
        else
            first = candidate;
    }
    return first;
}

pst_status pst_parameters_read(const char *file, pst_string content, const pst_parameter_scope *scope, pst_arena *arena,
                               pst_parameters *parameters, pst_error *error)
{
    reading self = {.file = file, .scope = scope, .arena = arena, .parameters = parameters};
    PST_TRY(read_sections(&self, content, error));
    size_t earlier_warnings = parameters->warnings.count;
    bool has_section = false;
    pst_text_list headings = list_headings(&self);
    PST_EACH (heading, headings) {
        const section *chosen = find_section(&self, *heading);
        if (chosen) {
            has_section = true;
            PST_TRY(apply_section(&self, chosen, error));
        }
    }
    if (!has_section && self.sections.count > 0 && parameters->warnings.count == earlier_warnings)
        *PST_APPEND(arena, parameters->warnings) =
            pst_arena_format(arena, "%s: no section applies to %s, as [Global] or [%s.%s] would", file, scope->task,
                             scope->folder, scope->task);
    return PST_OK;
}

static bool has_byte_order_mark(pst_string content)
{
    static const char *const marks[] = {"\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"};
    for (size_t i = 0; i < PST_COUNT_OF(marks); i++) {
        if (strncmp(content.bytes, marks[i], strlen(marks[i])) == 0)
            return true;
    }
    return false;
}

static pst_string decode(pst_string content, const pst_code_page *page, pst_arena *arena)
{
    pst_buffer text = {0};
    pst_buffer_add(&text, content.bytes, content.length);
    pst_code_page_decode(page, &text);
    size_t length = text.length;
    return (pst_string){pst_buffer_finish(&text, arena), length};
}

pst_status pst_parameters_load(const char *file, const pst_parameter_scope *scope, pst_arena *arena,
                               pst_parameters *parameters, pst_error *error)
{
    pst_string content;
    if (pst_file_load_within(file, MOST_MEGABYTES, "this kind of file", arena, &content, error) != PST_OK)
        return pst_in_context(PST_INVALID, error, "parameter file");
    if (scope->is_unicode && scope->code_page && !scope->code_page->is_utf8 && !has_byte_order_mark(content)) {
        if (!pst_is_ascii(content) && pst_utf8_is_valid(content))
            *PST_APPEND(arena, parameters->warnings) = pst_arena_format(
                arena, "%s looks like UTF-8, but is read in the service's code page, %s", file, scope->code_page->name);
        content = decode(content, scope->code_page, arena);
    }
    return pst_parameters_read(file, content, scope, arena, parameters, error);
}
