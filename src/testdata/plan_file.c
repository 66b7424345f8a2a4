#include "testdata/plan_file.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/spelling.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

enum {
    FORMAT_VERSION = 1
};

typedef struct {
    const char *key;
    unsigned levels;
} section;

static const section sections[] = {
    {"version", PST_AT_PLAN},
    {"sources", PST_AT_PLAN},
    {"subset", PST_AT_PLAN},
    {"relations", PST_AT_PLAN},
    {"mask", PST_AT_PLAN},
    {"rules", PST_AT_PLAN},
    {"policies", PST_AT_PLAN},
    {"cascade", PST_AT_PLAN},
    {"generate", PST_AT_PLAN},
    {"parameters", PST_AT_PLAN},
    {"tables", PST_AT_PLAN | PST_AT_SOURCE},
    {"alm", PST_AT_PLAN | PST_AT_SOURCE},
    {"columns", PST_AT_TABLE},
    {"key", PST_AT_TABLE},
    {"unique", PST_AT_TABLE},
    {"partition_bounds", PST_AT_TABLE},
};

pst_status pst_plan_texts(const pst_yaml *node, pst_arena *arena, pst_text_list *texts, pst_error *error)
{
    if (!node || node->kind == PST_YAML_EMPTY)
        return PST_OK;
    if (node->kind == PST_YAML_TEXT) {
        *PST_APPEND(arena, *texts) = node->text;
        return PST_OK;
    }
    PST_EACH (item, node->children) {
        if (item->kind != PST_YAML_TEXT || item->key)
            return pst_yaml_fail(item, error, "%s must be a name, or a list of names", node->key ? node->key : "this");
        *PST_APPEND(arena, *texts) = item->text;
    }
    return PST_OK;
}

static bool is_spelling_of(const char *name, const char *known, pst_arena *arena)
{
    return known && *known &&
           pst_same_name(pst_replace_all(name, "_", " ", arena), pst_replace_all(known, "_", " ", arena));
}

static const pst_plan_setting *find_setting(const char *name, pst_arena *arena)
{
    for (const pst_plan_setting *setting = pst_plan_settings; setting->key; setting++) {
        if (is_spelling_of(name, setting->key, arena) || is_spelling_of(name, setting->title, arena) ||
            is_spelling_of(name, setting->alias, arena))
            return setting;
    }
    return NULL;
}

/* The words of Test Data Management's own lists, and those that people type for a character. */
static const char *usual_spelling(const char *key, const char *text)
{
    static const char *const spellings[][3] = {
        {"quotes", "No Quotes", "None"},
        {"quotes", "Single Quote", "Single"},
        {"quotes", "Double Quotes", "Double"},
        {"quotes", "'", "Single"},
        {"quotes", "\"", "Double"},
        {"delimiter", "tab", "\\011"},
        {"delimiter", "\\t", "\\011"},
        {"delimiter", "\t", "\\011"},
        {"row_separator", "LF", "\\012"},
        {"row_separator", "\\n", "\\012"},
        {"row_separator", "\n", "\\012"},
        {"row_separator", "CR", "\\015"},
        {"row_separator", "\\r", "\\015"},
        {"row_separator", "\r", "\\015"},
        {"row_separator", "CRLF", "\\015\\012"},
        {"row_separator", "\\r\\n", "\\015\\012"},
        {"row_separator", "\r\n", "\\015\\012"},
        {"datetime_format", "seconds", "MM/DD/YYYY HH24:MI:SS"},
        {"datetime_format", "milliseconds", "MM/DD/YYYY HH24:MI:SS.MS"},
        {"datetime_format", "microseconds", "MM/DD/YYYY HH24:MI:SS.US"},
        {"datetime_format", "nanoseconds", "MM/DD/YYYY HH24:MI:SS.NS"},
    };
    for (size_t i = 0; i < PST_COUNT_OF(spellings); i++) {
        if (strcmp(key, spellings[i][0]) == 0 && pst_same_name(text, spellings[i][1]))
            return spellings[i][2];
    }
    return text;
}

static pst_status read_value(const pst_plan_setting *setting, const pst_yaml *node, pst_arena *arena, const char **text,
                             pst_error *error)
{
    pst_property property = {.type = setting->type, .choices = setting->choices};
    if (setting->property)
        property = *pst_property_find(setting->property, PST_OF_ANYTHING);
    property.name = node->key;
    PST_TRY(pst_yaml_text(node, text, error));
    if (!*text || (!**text && property.type != PST_PROPERTY_TEXT))
        return pst_yaml_fail(node, error, "%s has no value", node->key);
    *text = usual_spelling(setting->key, *text);
    if (property.type == PST_PROPERTY_CHOICE)
        *text = pst_replace_all(*text, "_", " ", arena);
    pst_error fault;
    if (**text && pst_property_read(&property, arena, text, &fault) != PST_OK)
        return pst_yaml_fail(node, error, "%s", fault.message);
    return PST_OK;
}

static pst_status refuse_key(const pst_yaml *node, unsigned levels, pst_arena *arena, pst_error *error)
{
    if (levels)
        return pst_yaml_fail(node, error, "%s belongs %s", node->key,
                             levels == PST_AT_TABLE   ? "to a table, under tables"
                             : levels & PST_AT_SOURCE ? "to a source, or at the top of the plan"
                                                      : "at the top of the plan");
    pst_text_list known = {0};
    for (size_t i = 0; i < PST_COUNT_OF(sections); i++)
        *PST_APPEND(arena, known) = sections[i].key;
    for (const pst_plan_setting *setting = pst_plan_settings; setting->key; setting++)
        *PST_APPEND(arena, known) = setting->key;
    return pst_yaml_fail(node, error, "the key '%s' is unknown%s", node->key, pst_suggestion(node->key, &known, arena));
}

static pst_status read_entry(pst_level *level, const pst_yaml *node, const char *origin, pst_arena *arena,
                             pst_error *error)
{
    for (size_t i = 0; i < PST_COUNT_OF(sections); i++) {
        if (pst_same_name(node->key, sections[i].key))
            return sections[i].levels & level->kind ? PST_OK : refuse_key(node, sections[i].levels, arena, error);
    }
    if (level->kind == PST_AT_PLAN && pst_same_name(node->key, "source") && node->kind == PST_YAML_MAPPING)
        return PST_OK;
    const pst_plan_setting *setting = find_setting(node->key, arena);
    if (!setting || !(setting->levels & level->kind))
        return refuse_key(node, setting ? setting->levels : 0, arena, error);
    PST_EACH (earlier, level->values) {
        if (earlier->setting == setting)
            return pst_yaml_fail(node, error, "%s is set on line %zu already", setting->key, earlier->node->line);
    }
    const char *text = NULL;
    PST_TRY(read_value(setting, node, arena, &text, error));
    *PST_APPEND(arena, level->values) = (pst_plan_value){setting, text, node, origin};
    return PST_OK;
}

static pst_status read_level(pst_level *level, const char *origin, pst_arena *arena, pst_error *error)
{
    PST_TRY(pst_yaml_check_keys(level->node, NULL, arena, error));
    PST_EACH (entry, level->node->children)
        PST_TRY(read_entry(level, entry, origin, arena, error));
    return PST_OK;
}

static pst_level *add_level(pst_level *outer, const char *name, const pst_yaml *node, pst_arena *arena)
{
    pst_level *level = PST_NEW(arena, pst_level);
    *level = (pst_level){outer, outer->kind == PST_AT_PLAN ? PST_AT_SOURCE : PST_AT_TABLE, name, .node = node};
    *PST_APPEND(arena, outer->inner) = level;
    return level;
}

static pst_status read_tables(pst_level *source, const pst_yaml *tables, pst_arena *arena, pst_error *error)
{
    if (!tables)
        return PST_OK;
    PST_TRY(pst_yaml_check_keys(tables, NULL, arena, error));
    PST_EACH (table, tables->children)
        PST_TRY(read_level(add_level(source, table->key, table, arena), "table", arena, error));
    return PST_OK;
}

static pst_status read_source(pst_level *top, const pst_yaml *node, pst_arena *arena, pst_error *error)
{
    pst_level *source = add_level(top, node->key, node, arena);
    PST_TRY(read_level(source, "source", arena, error));
    return read_tables(source, pst_yaml_find(node, "tables"), arena, error);
}

static pst_status read_sources(pst_level *top, pst_arena *arena, pst_error *error)
{
    const pst_yaml *sources = pst_yaml_find(top->node, "sources");
    const pst_yaml *only = pst_yaml_find(top->node, "source");
    const pst_yaml *tables = pst_yaml_find(top->node, "tables");
    if (only && only->kind == PST_YAML_MAPPING)
        PST_TRY(read_source(top, only, arena, error));
    if (sources) {
        PST_TRY(pst_yaml_check_keys(sources, NULL, arena, error));
        PST_EACH (source, sources->children)
            PST_TRY(read_source(top, source, arena, error));
    }
    if (top->inner.count == 0)
        add_level(top, "source", NULL, arena);
    if (tables && top->inner.count > 1)
        return pst_yaml_fail(tables, error, "with several sources, tables belongs under each of them");
    return read_tables(top->inner.items[0], tables, arena, error);
}

/* It becomes part of the names of a workflow and its logs. */
static const char *plain_name(const char *path, pst_arena *arena)
{
    char *name = pst_arena_text(arena, pst_path_base_name(path));
    char *dot = strrchr(name, '.');
    if (dot && dot > name)
        *dot = '\0';
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    return name;
}

pst_status pst_plan_file_read(const char *path, pst_arena *arena, pst_plan_file **plan, pst_error *error)
{
    pst_yaml *top = PST_NEW(arena, pst_yaml);
    PST_TRY(pst_yaml_load(path, arena, top, error));
    char folder[PATH_MAX];
    if (!realpath(pst_path_folder(arena, path), folder))
        return pst_fail_system(error, "cannot find the folder of %s", path);
    size_t version = FORMAT_VERSION;
    PST_TRY(pst_yaml_count(pst_yaml_find(top, "version"), &version, error));
    if (version > FORMAT_VERSION)
        return pst_yaml_fail(pst_yaml_find(top, "version"), error,
                             "the plan has version %zu, and this Penstock reads up to %d", version, FORMAT_VERSION);
    *plan = PST_NEW(arena, pst_plan_file);
    **plan = (pst_plan_file){
        .path = path,
        .folder = pst_arena_text(arena, folder),
        .name = plain_name(path, arena),
        .level = {.kind = PST_AT_PLAN, .name = "plan", .node = top},
        .subset = pst_yaml_find(top, "subset"),
        .relations = pst_yaml_find(top, "relations"),
        .mask = pst_yaml_find(top, "mask"),
        .rules = pst_yaml_find(top, "rules"),
        .policies = pst_yaml_find(top, "policies"),
        .cascade = pst_yaml_find(top, "cascade"),
        .generate = pst_yaml_find(top, "generate"),
        .parameters = pst_yaml_find(top, "parameters"),
    };
    PST_TRY(read_level(&(*plan)->level, "plan", arena, error));
    return read_sources(&(*plan)->level, arena, error);
}
