/* The steps that name a file or, with a connection, a table: read, lookup and write. */
#include "base/buffer.h"
#include "base/file.h"
#include "format/job/short/line.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
    const char *text;       /* the path, or the table with any schema */
    const char *name;       /* for its instance */
    const char *connection; /* NULL for a file */
    const char *database_type;
} place;

static const char *job_folder(const pst_line *line)
{
    return pst_path_whole(line->reader->arena, pst_path_folder(line->reader->arena, line->top->path));
}

/* A URL gets a name, since only names are shown, and a URL may hold a password. */
static const char *connection_name(pst_line *line, const char *text)
{
    static const char sqlite[] = "sqlite:";
    pst_job_reader *reader = line->reader;
    if (!strchr(text, ':'))
        return text;
    const char *path = strncmp(text, sqlite, strlen(sqlite)) == 0 ? text + strlen(sqlite) : "";
    if (*path && !strchr("$/:", *path))
        text = pst_arena_format(reader->arena, "%s%s", sqlite, pst_path_join(reader->arena, job_folder(line), path));
    pst_connections *known = &reader->folder->connections;
    PST_EACH (connection, *known) {
        if (strcmp(connection->url, text) == 0)
            return connection->name;
    }
    const char *name = known->count ? pst_arena_format(reader->arena, "%s_db%zu", line->mapping->name, known->count + 1)
                                    : pst_arena_format(reader->arena, "%s_db", line->mapping->name);
    *PST_APPEND(reader->arena, *known) = (pst_connection){name, text, "", "", .code_page = NULL};
    return name;
}

static place read_place(pst_line *line, const pst_yaml *step, const char *verb)
{
    pst_job_reader *reader = line->reader;
    place found = {.text = pst_job_text_at(reader, step, verb, ""), .database_type = "Flat File"};
    if (!*found.text)
        pst_job_fault(reader, step, "%s needs a file, or a table and a connection", verb);
    const char *connection = pst_job_text_at(reader, step, "connection", NULL);
    const char *base = pst_path_base_name(found.text);
    if (connection && (found.text[0] == '/' || pst_path_is_hdfs(connection))) {
        /* No table starts with a slash. */
        found.text = pst_arena_format(reader->arena, "hdfs://%s%s%s", connection_name(line, connection),
                                      found.text[0] == '/' ? "" : "/~/", found.text);
    } else if (connection) {
        found.connection = connection_name(line, connection);
        found.database_type = "ODBC";
        base = strrchr(found.text, '.') ? strrchr(found.text, '.') + 1 : found.text;
    }
    char *name = pst_arena_text_of_length(reader->arena, base, strcspn(base, "."));
    for (char *next = name; *next; next++)
        *next = isalnum((unsigned char)*next) || (unsigned char)*next > 127 ? *next : '_';
    found.name = pst_line_name(line, step, *name ? name : verb);
    return found;
}

static void put_unless_set(pst_line *line, pst_settings *settings, const char *name, const char *value)
{
    if (!pst_settings_find(settings, name))
        pst_settings_put(settings, name, value, line->reader->arena);
}

/* A relative path starts at the job's file. */
static void name_file(pst_line *line, const place *file, const char *directory, const char *name,
                      pst_settings *settings)
{
    bool is_whole =
        file->text[0] == '/' || pst_path_is_hdfs(file->text) || strncmp(file->text, "$PM", strlen("$PM")) == 0;
    put_unless_set(line, settings, directory, is_whole ? "" : job_folder(line));
    put_unless_set(line, settings, name, file->text);
}

static void name_table(pst_line *line, const place *table, const char *owner, const char *name, pst_settings *settings)
{
    const char *dot = strrchr(table->text, '.');
    if (dot)
        put_unless_set(line, settings, owner,
                       pst_arena_text_of_length(line->reader->arena, table->text, (size_t)(dot - table->text)));
    put_unless_set(line, settings, name, dot ? dot + 1 : table->text);
}

static void connect_step(pst_line *line, const char *instance, const char *connector, const char *connection)
{
    pst_session_extension extension = {instance, "", "", connector, .qualifier = ""};
    bool is_variable = connection[0] == '$';
    *PST_APPEND(line->reader->arena, extension.connections) = (pst_connection_reference){
        "DB Connection", is_variable ? "" : connection, is_variable ? connection : "", "Relational", "", ""};
    *PST_APPEND(line->reader->arena, line->session->layer.extensions) = extension;
}

static pst_definition *add_definition(pst_line *line, const pst_yaml *step, const place *at, bool is_source)
{
    pst_job_reader *reader = line->reader;
    pst_definition *definition = PST_NEW(reader->arena, pst_definition);
    *definition = (pst_definition){reader->folder,
                                   at->name,
                                   pst_job_text_at(reader, step, "description", ""),
                                   "",
                                   at->database_type,
                                   "",
                                   .constraint = "",
                                   .table_options = ""};
    pst_reference identity = {is_source ? PST_OBJECT_SOURCE : PST_OBJECT_TARGET, at->name, ""};
    pst_job_add_object(reader, line->top, (pst_object){.identity = identity, .definition = definition});
    pst_line_add_instance(line, step, at->name, is_source ? PST_INSTANCE_SOURCE : PST_INSTANCE_TARGET,
                          is_source ? "Source Definition" : "Target Definition");
    return definition;
}

static pst_settings read_settings(pst_line *line, const pst_yaml *step, const pst_shape *shape, unsigned owners)
{
    pst_settings settings = {0};
    pst_job_fill(line->reader, step, PST_PARTS({shape, NULL}), owners, &settings);
    pst_add_own_defaults(&settings, owners, line->reader->arena);
    return settings;
}

static pst_fields require_fields(pst_line *line, const pst_yaml *step)
{
    pst_fields fields = pst_job_read_fields(line->reader, pst_yaml_find(step, "columns"), true);
    if (fields.count == 0)
        pst_job_fault(line->reader, step, "the step needs columns, each with its type; 'penstock init' finds them");
    return fields;
}

void pst_line_read(pst_line *line, const pst_yaml *step)
{
    pst_arena *arena = line->reader->arena;
    place at = read_place(line, step, "read");
    pst_definition *source = add_definition(line, step, &at, true);
    unsigned owners = pst_connector_owners(pst_default_connector(source, true), true);
    pst_settings settings =
        read_settings(line, step, &pst_read_shape, at.connection ? owners | PST_OF_QUALIFIER : owners);
    const char *qualifier_name = pst_line_name(line, NULL, pst_arena_format(arena, "read_%s", at.name));
    pst_transformation *qualifier = pst_line_add(line, step, qualifier_name, "Source Qualifier");
    PST_EACH (setting, settings) {
        pst_settings *holder = pst_property_find(setting->name, owners) ? &source->settings : &qualifier->settings;
        *PST_APPEND(arena, *holder) = *setting;
    }
    if (at.connection) {
        name_table(line, &at, "Owner Name", "Source Table Name", &source->settings);
        connect_step(line, qualifier->name, "Relational Reader", at.connection);
    } else {
        name_file(line, &at, "Source file directory", "Source filename", &source->settings);
    }
    source->fields = require_fields(line, step);
    PST_EACH (field, source->fields)
        pst_line_append(line, &line->columns,
                        (pst_line_column){field->name, at.name, field->name, PST_STATED_TYPE(field), field->heading});
    pst_line_pass_all(line, qualifier);
}

static void add_match(pst_line *line, const pst_yaml *entry, const char *own_name, pst_fields *fields,
                      pst_text_list *keys, pst_buffer *condition)
{
    const char *name = pst_job_text(line->reader, entry, own_name ? own_name : "");
    const pst_line_column *column = pst_line_require(line, entry, name);
    if (!column)
        return;
    own_name = own_name ? own_name : name;
    pst_buffer_add_format(condition, "%s%s = in_%s", condition->length ? " AND " : "", own_name, column->name);
    *PST_APPEND(line->reader->arena, *keys) = own_name;
    PST_EACH (field, *fields) {
        if (pst_same_name(field->name, own_name))
            return;
    }
    pst_field *key = PST_APPEND(line->reader->arena, *fields);
    *key = (pst_field){.name = own_name, .picture = "", .heading = ""};
    PST_STATE_TYPE(key, column->type);
}

/* Adds the keys that the fields lack to them. */
static const char *read_matches(pst_line *line, const pst_yaml *step, pst_fields *fields, pst_text_list *keys)
{
    pst_buffer condition = {0};
    const pst_yaml *items = pst_job_items(line->reader, pst_yaml_find(step, "match"));
    PST_EACH (item, items->children) {
        if (item->kind != PST_YAML_MAPPING) {
            add_match(line, item, NULL, fields, keys, &condition);
            continue;
        }
        PST_EACH (entry, item->children)
            add_match(line, entry, entry->key, fields, keys, &condition);
    }
    if (condition.length == 0)
        pst_job_fault(line->reader, step, "a lookup needs a match, as in 'match: {id: customer_id}'");
    return pst_buffer_finish(&condition, line->reader->arena);
}

void pst_line_lookup(pst_line *line, const pst_yaml *step)
{
    pst_arena *arena = line->reader->arena;
    place at = read_place(line, step, "lookup");
    pst_transformation *lookup = pst_line_add(line, step, at.name, "Lookup Procedure");
    lookup->settings =
        read_settings(line, step, &pst_lookup_shape, at.connection ? PST_OF_LOOKUP : pst_step_owners(lookup->type));
    put_unless_set(line, &lookup->settings, "Source Type", at.connection ? "Database" : "Flat File");
    if (at.connection) {
        put_unless_set(line, &lookup->settings, "Lookup table name", at.text);
        put_unless_set(line, &lookup->settings, "Connection Information", at.connection);
    } else {
        name_file(line, &at, "Lookup source file directory", "Lookup source filename", &lookup->settings);
    }
    pst_fields fields = require_fields(line, step);
    size_t listed = fields.count;
    pst_text_list keys = {0};
    pst_settings_put(&lookup->settings, "Lookup condition", read_matches(line, step, &fields, &keys), arena);
    PST_EACH (column, line->columns)
        pst_line_take(line, lookup, column, pst_arena_format(arena, "in_%s", column->name),
                      PST_PORT_INPUT | PST_PORT_OUTPUT);
    PST_EACH (field, fields) {
        bool is_taken = pst_line_find(&line->columns, field->name) != NULL;
        bool is_given = !is_taken && field < fields.items + listed;
        if (is_taken && !pst_is_one_of(field->name, keys.items, keys.count))
            pst_job_fault(line->reader, step,
                          "the rows have a column %s already; rename that in a select before this step", field->name);
        pst_port port =
            pst_plain_port(field->name, PST_STATED_TYPE(field), PST_PORT_LOOKUP | (is_given ? PST_PORT_OUTPUT : 0));
        port.picture = field->picture;
        if (*field->heading)
            pst_settings_put(&port.settings, "Heading", field->heading, arena);
        *PST_APPEND(arena, lookup->ports) = port;
        if (is_given)
            pst_line_append(
                line, &line->columns,
                (pst_line_column){field->name, at.name, field->name, PST_STATED_TYPE(field), field->heading});
    }
}

static pst_field field_for(const pst_line_column *column)
{
    pst_field field = {.name = column->name,
                       .description = "",
                       .referenced_table = "",
                       .referenced_field = "",
                       .picture = "",
                       .heading = column->heading,
                       .group = "",
                       .redefines = "",
                       .usage = "",
                       .usage_flags = ""};
    PST_STATE_TYPE(&field, column->type);
    return field;
}

static pst_fields target_fields(pst_line *line, const pst_yaml *step)
{
    const pst_yaml *listed = pst_yaml_find(step, "columns");
    if (listed && listed->kind == PST_YAML_MAPPING)
        return pst_job_read_fields(line->reader, listed, false);
    pst_fields fields = {0};
    for (size_t i = 0; !listed && i < line->columns.count; i++)
        *PST_APPEND(line->reader->arena, fields) = field_for(&line->columns.items[i]);
    const pst_yaml *items = pst_job_items(line->reader, listed);
    PST_EACH (item, items->children) {
        const pst_line_column *column = pst_line_require(line, item, pst_job_text(line->reader, item, ""));
        if (column)
            *PST_APPEND(line->reader->arena, fields) = field_for(column);
    }
    return fields;
}

static bool mark_keys(pst_line *line, const pst_yaml *step, const pst_fields *fields)
{
    pst_text_list keys = pst_job_names(line->reader, pst_yaml_find(step, "key"));
    pst_text_list known = {0};
    bool has_key = false;
    PST_EACH (field, *fields) {
        field->is_primary_key |= pst_is_one_of(field->name, keys.items, keys.count);
        has_key |= field->is_primary_key;
        *PST_APPEND(line->reader->arena, known) = field->name;
    }
    PST_EACH (key, keys) {
        if (!pst_is_one_of(*key, known.items, known.count))
            pst_job_refuse_name(line->reader, pst_yaml_find(step, "key"), "the column", *key, &known);
    }
    return has_key;
}

static void apply_mode(pst_line *line, const pst_yaml *step, const place *at, pst_definition *target)
{
    static const struct {
        const char *word;
        const char *file_setting; /* NULL: it is not for files */
        const char *table_setting;
        const char *row_type;
    } modes[] = {
        {"append", "Append if Exists", "", NULL}, {"replace", "", "Truncate target table option", NULL},
        {"update", NULL, "", "DD_UPDATE"},        {"upsert", NULL, "Update else Insert", "DD_UPDATE"},
        {"delete", NULL, "", "DD_DELETE"},
    };
    bool has_key = mark_keys(line, step, &target->fields);
    const char *word = pst_job_text_at(line->reader, step, "mode", at->connection ? "append" : "replace");
    size_t i = 0;
    while (i < PST_COUNT_OF(modes) && !pst_same_name(modes[i].word, word))
        i++;
    const char *setting =
        i == PST_COUNT_OF(modes) ? NULL : (at->connection ? modes[i].table_setting : modes[i].file_setting);
    if (!setting) {
        pst_job_fault(line->reader, pst_yaml_find(step, "mode"),
                      "mode must be append or replace, or for a table update, upsert or delete");
        return;
    }
    if (*setting)
        put_unless_set(line, &target->settings, setting, "YES");
    if (!modes[i].row_type)
        return;
    if (!has_key)
        pst_job_fault(line->reader, step, "the mode %s needs a key, as in 'key: id'", word);
    pst_transformation *strategy = pst_line_add(line, step, pst_line_name(line, NULL, word), "Update Strategy");
    pst_settings_put(&strategy->settings, "Update Strategy Expression", modes[i].row_type, line->reader->arena);
    pst_line_pass_all(line, strategy);
}

void pst_line_write(pst_line *line, const pst_yaml *step)
{
    pst_arena *arena = line->reader->arena;
    place at = read_place(line, step, "write");
    pst_definition *target = add_definition(line, step, &at, false);
    target->settings =
        read_settings(line, step, &pst_write_shape, pst_connector_owners(pst_default_connector(target, false), false));
    if (at.connection) {
        name_table(line, &at, "Table Name Prefix", "Target Table Name", &target->settings);
        connect_step(line, at.name, "Relational Writer", at.connection);
    } else {
        name_file(line, &at, "Output file directory", "Output filename", &target->settings);
    }
    target->fields = target_fields(line, step);
    /* The steps after this one go on from where it began. */
    pst_line_columns before = line->columns;
    line->columns.items = pst_arena_copy(arena, before.items, before.capacity * sizeof *before.items);
    apply_mode(line, step, &at, target);
    PST_EACH (field, target->fields) {
        const pst_line_column *column = pst_line_require(line, step, field->name);
        if (column)
            pst_line_link(line, column, at.name, field->name);
    }
    line->columns = before;
}
