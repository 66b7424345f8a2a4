/* The verdict on each object, and the causes that block them. */
#include "migrate/report/internal.h"

/* A message goes from its places to its cause, as in "session s_a: EXP: total: the function X is unknown". */
static const char *cause_of(const char *message, pst_arena *arena)
{
    /* Each of these quotes its own command, but all have one remedy. */
    if (strstr(message, "is written for Windows' cmd.exe"))
        return "a command is written for Windows' cmd.exe";
    const char *line = pst_arena_text_of_length(arena, message, strcspn(message, "\n"));
    for (const char *colon = strstr(line, ": "); colon; colon = strstr(line, ": ")) {
        size_t blanks = 0;
        for (const char *at = line; at < colon; at++)
            blanks += *at == ' ';
        if (blanks > 2 || memchr(line, '\'', (size_t)(colon - line)) || memchr(line, '"', (size_t)(colon - line)))
            break;
        line = colon + strlen(": ");
    }
    return line;
}

static json_t *judge(pst_reporting *self, const pst_entry *entry)
{
    pst_arena arena = {0};
    pst_findings findings = self->verdicts[entry - self->entries->items].findings;
    pst_text_list warnings = self->verdicts[entry - self->entries->items].warnings;
    json_t *item = json_pack("{s:o, s:o, s:o}", "name", pst_json_text(entry->name), "folder",
                             pst_json_text(entry->folder->name), "file", pst_json_text(entry->folder->file));
    bool is_incomplete = false;
    PST_EACH (finding, findings) {
        const char *cause = cause_of(finding->message, &arena);
        bool is_missing = finding->status == PST_INCOMPLETE;
        json_int_t blocker = pst_report_position(self, "blockers", cause);
        if (blocker < 0)
            blocker = pst_report_add(self, "blockers", cause,
                                     json_pack("{s:o, s:b}", "cause", pst_json_text(cause), "isMissing", is_missing));
        pst_report_note(item, "blockers", json_integer(blocker));
        pst_report_note(item, "reasons", pst_json_text(finding->message));
        is_incomplete |= is_missing;
    }
    PST_EACH (warning, warnings)
        pst_report_note(item, "warnings", pst_json_text(*warning));
    const char *status = findings.count == 0 ? "ready" : "blocked";
    json_object_set_new(item, "status", json_string(is_incomplete ? "incomplete" : status));
    pst_arena_free(&arena);
    return item;
}

static void add_session(pst_reporting *self, const pst_entry *entry)
{
    json_t *item = judge(self, entry);
    const pst_mapping *mapping;
    pst_error ignored;
    if (pst_require_mapping(self->repository, entry->session, &mapping, &ignored) != PST_OK)
        mapping = NULL;
    json_int_t own = pst_report_add_for(self, "sessions", entry->session, item);
    json_int_t position = pst_report_position_of(self, "mappings", mapping);
    if (position < 0)
        return;
    json_object_set_new(item, "mapping", json_integer(position));
    pst_report_note(pst_report_item(self, "mappings", position), "sessions", json_integer(own));
    *PST_APPEND(&self->arena, self->sessions_of_mappings[position]) = *entry;
}

static void add_workflow(pst_reporting *self, const pst_entry *entry)
{
    json_int_t own = pst_report_add_for(self, "flows", entry->workflow, judge(self, entry));
    *PST_APPEND(&self->arena, self->flows) = entry->workflow;
    pst_entries parts = pst_entry_parts(self->repository, entry, &self->arena);
    PST_EACH (part, parts) {
        json_int_t session = pst_report_position_of(self, "sessions", part->session);
        if (session >= 0)
            pst_report_note(pst_report_item(self, "sessions", session), "flows", json_integer(own));
    }
}

void pst_report_assess(pst_reporting *self, pst_report_totals *totals)
{
    self->verdicts = pst_check_entries(self->repository, self->entries, self->options, &self->arena);
    PST_EACH (entry, *self->entries) {
        if (entry->kind != PST_OBJECT_MAPPING)
            continue;
        json_t *item = judge(self, entry);
        totals->mappings++;
        totals->ready_mappings += !json_object_get(item, "reasons");
        pst_report_add_for(self, "mappings", entry->mapping, item);
        *PST_APPEND(&self->arena, self->mappings) = entry->mapping;
    }
    self->sessions_of_mappings = PST_NEW_ARRAY(&self->arena, pst_entries, self->mappings.count + 1);
    PST_EACH (entry, *self->entries) {
        if (entry->kind == PST_OBJECT_SESSION)
            add_session(self, entry);
    }
    PST_EACH (entry, *self->entries) {
        if (entry->kind == PST_OBJECT_WORKFLOW)
            add_workflow(self, entry);
    }
}
