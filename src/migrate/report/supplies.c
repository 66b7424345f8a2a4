/* The connections and the parameters that the jobs need from their user. It connects to nothing, and shows no value. */
#include "migrate/parameter_needs.h"
#include "migrate/preflight.h"
#include "migrate/report/internal.h"
#include "session/connection_uses.h"

#include <ctype.h>

static json_t *supply(pst_reporting *self, const char *list, const char *name, const pst_job *job, bool is_given,
                      pst_arena *arena)
{
    char *key = pst_arena_text(arena, name);
    for (char *letter = key; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    json_int_t position = pst_report_position(self, list, key);
    if (position < 0)
        position = pst_report_add(self, list, key, json_pack("{s:o}", "name", pst_json_text(name)));
    json_t *item = pst_report_item(self, list, position);
    if (!is_given)
        json_object_set_new(item, "isWanting", json_true());
    json_int_t mapping = pst_report_position_of(self, "mappings", job->mapping);
    if (mapping >= 0)
        pst_report_note(item, "mappings", json_integer(mapping));
    return item;
}

static void add_connections(pst_reporting *self, const pst_job *job, pst_arena *arena)
{
    pst_connection_uses uses = {0};
    pst_error ignored;
    if (pst_list_connection_uses(job, self->options, arena, &uses, &ignored) != PST_OK)
        return;
    PST_EACH (use, uses) {
        pst_connection chosen;
        bool is_given =
            pst_choose_connection(self->options, &use->route, arena, &chosen, &ignored) == PST_OK && chosen.url;
        json_t *item = supply(self, "connections", pst_route_name(&use->route), job, is_given, arena);
        pst_report_note(item, "roles", json_string(use->role));
        if (*use->route.vendor)
            pst_report_note(item, "vendors", pst_json_text(use->route.vendor));
    }
}

static void add_parameters(pst_reporting *self, const pst_job *job, pst_arena *arena)
{
    pst_parameter_needs needs = pst_list_parameter_needs(job, self->options, arena);
    PST_EACH (need, needs) {
        bool has_default = need->declared && *need->declared->initial_value;
        json_t *item = supply(self, "parameters", need->name, job, need->has_value || has_default, arena);
        pst_report_note(item, "types", pst_json_text(need->declared ? need->declared->datatype : "session parameter"));
        if (has_default && !need->has_value)
            json_object_set_new(item, "usesDefault", json_true());
    }
}

void pst_report_supplies(pst_reporting *self)
{
    pst_entries startable = pst_startable_entries(self->repository, self->entries, &self->arena);
    PST_EACH (entry, startable) {
        pst_arena arena = {0};
        pst_entries parts = pst_entry_parts(self->repository, entry, &arena);
        PST_EACH (part, parts) {
            pst_job job;
            pst_error ignored;
            if (pst_entry_job(self->repository, part, &job, &ignored) != PST_OK)
                continue;
            add_connections(self, &job, &arena);
            add_parameters(self, &job, &arena);
        }
        pst_arena_free(&arena);
    }
}
