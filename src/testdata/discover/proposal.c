/* The findings as a plan. Each rule has been fitted to all the columns that will get it, so the plan runs. */
#include "base/buffer.h"
#include "connect/database/url.h"
#include "mask/rule.h"
#include "testdata/discover/survey.h"

enum {
    COMMENT_COLUMN = 52,
};

typedef struct {
    const pst_survey *survey;
    pst_arena *arena;
    pst_buffer text;
    const char *heading; /* of the section, until its first line is written */
} proposal;

static void add_line(proposal *self, const char *line, const char *comment)
{
    pst_buffer_add_text(&self->text, self->heading);
    self->heading = "";
    if (comment)
        pst_buffer_add_format(&self->text, "%-*s # %s\n", COMMENT_COLUMN, line, comment);
    else
        pst_buffer_add_format(&self->text, "%s\n", line);
}

static const char *as_scalar(const proposal *self, const char *text)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_./";
    const char *rest = strncmp(text, "sqlite:", strlen("sqlite:")) == 0 ? text + strlen("sqlite:") : text;
    return *rest && !rest[strspn(rest, plain)] ? text : pst_yaml_quote(text, self->arena);
}

static const char *title_of(const proposal *self, const pst_found_column *column)
{
    return as_scalar(self, pst_arena_format(self->arena, "%s.%s", column->table->name, column->shape->name));
}

static void add_keys(proposal *self)
{
    self->heading = "\ntables:\n";
    PST_EACH (table, self->survey->tables) {
        pst_text_list names = {0};
        PST_EACH (column, (*table)->key)
            *PST_APPEND(self->arena, names) = as_scalar(self, (*column)->shape->name);
        const char *name = as_scalar(self, (*table)->name);
        if ((*table)->has_logical_key)
            add_line(
                self,
                pst_arena_format(self->arena, "  %s: {key: [%s]}", name, pst_join_texts(&names, ", ", self->arena)),
                "not declared, but unique in all rows");
        else if ((*table)->key_remark)
            add_line(self, pst_arena_format(self->arena, "  # %s has no key: %s", name, (*table)->key_remark), NULL);
    }
}

static void add_links(proposal *self)
{
    self->heading = "\nrelations:\n";
    PST_EACH (link, self->survey->relations)
        add_line(self,
                 pst_arena_format(self->arena, "  - {child: %s, parent: %s}", title_of(self, link->from),
                                  title_of(self, link->to)),
                 pst_arena_format(self->arena, "%u%% have a parent", link->percent));
    self->heading = "\ncascade:\n";
    const pst_found_links *cascades = &self->survey->cascades;
    pst_text_list copies = {0};
    unsigned percent = 100;
    PST_EACH (link, *cascades) {
        *PST_APPEND(self->arena, copies) = title_of(self, link->from);
        percent = link->percent < percent ? link->percent : percent;
        if (link + 1 < cascades->items + cascades->count && link[1].to == link->to)
            continue;
        add_line(self,
                 pst_arena_format(self->arena, "  %s: [%s]", title_of(self, link->to),
                                  pst_join_texts(&copies, ", ", self->arena)),
                 pst_arena_format(self->arena, "%u%% are copies", percent));
        copies.count = 0;
        percent = 100;
    }
}

/* The one option that a proposed rule can have is a number, which has no bearing on what it fits. */
static pst_settings settings_of(const char *rule, pst_arena *arena)
{
    pst_settings settings = {0};
    pst_settings_put(&settings, "rule", *rule == '{' ? "blur" : rule, arena);
    if (*rule == '{')
        pst_settings_put(&settings, strstr(rule, "days") ? "days" : "percent", "1", arena);
    return settings;
}

static bool fits(const proposal *self, const char *rule, const pst_found_columns *members)
{
    PST_EACH (member, *members) {
        const pst_schema_column *shape = (*member)->shape;
        bool is_opaque = shape->family == PST_FAMILY_OTHER || shape->family == PST_FAMILY_BOOLEAN;
        pst_mask_column column = {
            shape->name,        shape->type,          is_opaque ? PST_HOLDS_OPAQUE_TEXT : PST_HOLDS_ITS_TYPE,
            shape->is_not_null, (*member)->is_unique, .rule = settings_of(rule, self->arena)};
        column.content = shape->family == PST_FAMILY_UUID ? PST_HOLDS_UUID : column.content;
        pst_error ignored;
        if (pst_mask_fit(&column, self->arena, &ignored) != PST_OK)
            return false;
    }
    return true;
}

static void add_mask(proposal *self, pst_found_column *leader)
{
    pst_found_columns members = {0};
    const pst_found_column *witness = leader->rule ? leader : NULL;
    PST_EACH (table, self->survey->tables) {
        PST_EACH (column, (*table)->columns) {
            if (pst_found_leader(*column) != leader)
                continue;
            *PST_APPEND(self->arena, members) = *column;
            witness = witness || !(*column)->rule ? witness : *column;
        }
    }
    if (!witness)
        return;
    const char *why =
        witness == leader ? witness->evidence : pst_arena_format(self->arena, "for %s", title_of(self, witness));
    const char *const rules[] = {witness->rule, "key", "nullify", members.count == 1 ? "shuffle" : "key"};
    for (size_t i = 0; i < PST_COUNT_OF(rules); i++) {
        if (!fits(self, rules[i], &members))
            continue;
        if (i > 0)
            why = pst_arena_format(self->arena, "%s; %s would not fit", why,
                                   *witness->rule == '{' ? "blur" : witness->rule);
        add_line(self, pst_arena_format(self->arena, "  %s: %s", title_of(self, leader), rules[i]), why);
        return;
    }
    add_line(self, pst_arena_format(self->arena, "  # %s looks sensitive, but no rule fits it", title_of(self, leader)),
             why);
}

const char *pst_proposal_text(const pst_survey *survey)
{
    const pst_discovery_request *request = survey->request;
    proposal self = {.survey = survey, .arena = survey->arena};
    const char *source = pst_url_without_password(request->source, self.arena);
    self.heading = pst_arena_format(self.arena,
                                    "# Proposed from the names of the columns and up to %zu rows of each table.\n"
                                    "# Review it: a column that is not listed under mask is copied as it is.\n",
                                    request->sample_rows);
    add_line(&self, pst_arena_format(self.arena, "source: %s", as_scalar(&self, source)),
             strstr(source, PST_PASSWORD_VARIABLE) ? "set DB_PASSWORD in the environment" : NULL);
    if (*request->schema)
        add_line(&self, pst_arena_format(self.arena, "source_schema: %s", as_scalar(&self, request->schema)), NULL);
    add_line(&self, strstr(source, "test_data.db") ? "target: sqlite:masked.db" : "target: sqlite:test_data.db", NULL);
    add_keys(&self);
    self.heading = "\nmask:\n";
    PST_EACH (table, survey->tables) {
        PST_EACH (column, (*table)->columns) {
            if ((*column)->leader == *column)
                add_mask(&self, *column);
        }
    }
    if (*self.heading)
        pst_buffer_add_text(&self.text, "\n# No column looks sensitive.\n");
    add_links(&self);
    return pst_buffer_finish(&self.text, self.arena);
}
