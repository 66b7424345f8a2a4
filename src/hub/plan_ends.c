/* The files and tables of an automatic publication or subscription, and how their columns pair with the topic's. */
#include "base/file.h"
#include "base/spelling.h"
#include "format/job/job.h"
#include "format/job/words.h"
#include "hub/plan_reading.h"

#define NO_COLUMN "none"

static pst_status refuse_column(const pst_plan_reading *reading, const pst_yaml *place, const pst_fields *fields,
                                const char *name, pst_error *error)
{
    pst_text_list known = {0};
    PST_EACH (field, *fields)
        *PST_APPEND(reading->arena, known) = field->name;
    return pst_yaml_fail(place, error, "the topic's table has no column '%s'%s", name,
                         pst_suggestion(name, &known, reading->arena));
}

/* A list names all the columns. A mapping renames some, leaves some out, or adds those of the batch. */
static pst_status read_columns(const pst_plan_reading *reading, const pst_yaml *node, bool is_publication,
                               pst_hub_end *end, pst_error *error)
{
    pst_fields fields = is_publication ? end->table->fields : pst_stored_fields(end->table, reading->arena);
    bool is_list = node && node->kind == PST_YAML_SEQUENCE;
    pst_settings pairs = {0};
    for (size_t i = 0; !is_list && i < end->table->fields.count; i++)
        pst_settings_put(&pairs, fields.items[i].name, fields.items[i].name, reading->arena);
    if (node && node->kind == PST_YAML_TEXT)
        return pst_yaml_fail(node, error, "columns must be a list, or lines of the form 'COLUMN: its other name'");
    for (size_t i = 0; node && i < node->children.count; i++) {
        const pst_yaml *entry = &node->children.items[i];
        const char *other = entry->key ? entry->key : "";
        PST_TRY(pst_yaml_text(entry, &other, error));
        const pst_field *field = pst_find_field(&fields, is_list ? other : entry->key);
        if (!field)
            return refuse_column(reading, entry, &fields, is_list ? other : entry->key, error);
        pst_settings_put(&pairs, field->name, other, reading->arena);
    }
    PST_EACH (pair, pairs) {
        if (strcmp(pair->value, NO_COLUMN) != 0)
            *PST_APPEND(reading->arena, end->columns) = *pair;
    }
    return end->columns.count > 0 ? PST_OK : pst_yaml_fail(node, error, "no column of %s is left", end->table->name);
}

static pst_status check_keys(const pst_yaml *place, const pst_party *party, const pst_hub_end *end, pst_error *error)
{
    bool has_key = false;
    PST_EACH (field, end->table->fields) {
        bool is_needed = party->is_publication ? field->is_primary_key || field->is_not_null
                                               : field->is_primary_key && party->mode == PST_UPSERT_ROWS;
        if (is_needed && !pst_settings_find(&end->columns, field->name))
            return pst_yaml_fail(place, error, "%s cannot do without the column %s", party->name, field->name);
        pst_type type = {0};
        pst_type_from_name(field->datatype, 1, 0, true, &type);
        if (type.kind == PST_BINARY && !party->database && pst_settings_find(&end->columns, field->name))
            return pst_yaml_fail(place, error, "%s is binary, which only a database or a workflow can carry",
                                 field->name);
        has_key |= field->is_primary_key;
    }
    if (party->mode == PST_UPSERT_ROWS && !has_key)
        return pst_yaml_fail(place, error, "upsert needs a key in the topic's table %s, as in 'ID: bigint key'",
                             end->table->name);
    return PST_OK;
}

static unsigned owners_of(const pst_party *party)
{
    if (party->has_files)
        return pst_connector_owners("File", party->is_publication);
    return party->is_publication && party->database ? PST_OF_QUALIFIER : 0;
}

/* entry is NULL, the place alone, or a mapping. */
static pst_status read_end(const pst_plan_reading *reading, const pst_yaml *node, const pst_yaml *entry,
                           pst_party *party, pst_hub_end end, pst_error *error)
{
    const char *place_key = party->has_files ? "path" : "table";
    bool has_filter = !party->is_publication || party->database;
    const char *const keys[] = {place_key, "columns", has_filter ? "filter" : NULL, NULL};
    const pst_yaml empty = {.kind = PST_YAML_EMPTY};
    const pst_yaml *details = entry && entry->kind != PST_YAML_TEXT ? entry : &empty;
    end.place = party->has_files ? "" : end.table->name;
    end.filter = "";
    PST_TRY(pst_job_read_settings(details, keys, owners_of(party), reading->arena, &end.settings, error));
    PST_TRY(pst_yaml_text(details == entry ? pst_yaml_find(details, place_key) : entry, &end.place, error));
    PST_TRY(pst_yaml_text(pst_yaml_find(details, "filter"), &end.filter, error));
    if (!*end.place)
        return pst_yaml_fail(entry, error, "%s needs a %s", end.table->name, place_key);
    if (party->has_files)
        end.place = pst_path_join(reading->arena, reading->folder, end.place);
    PST_EACH (other, party->ends) {
        if (!party->is_publication && strcmp(other->place, end.place) == 0)
            return pst_yaml_fail(entry ? entry : node, error, "%s and %s go to one place", other->table->name,
                                 end.table->name);
    }
    PST_TRY(read_columns(reading, pst_yaml_find(details, "columns"), party->is_publication, &end, error));
    PST_TRY(check_keys(entry ? entry : node, party, &end, error));
    *PST_APPEND(reading->arena, party->ends) = end;
    return PST_OK;
}

pst_status pst_hub_read_ends(const pst_plan_reading *reading, const pst_yaml *node, pst_party *party, pst_error *error)
{
    const pst_yaml *listed = pst_yaml_find(node, party->has_files ? "files" : "tables");
    pst_text_list names = {0};
    PST_EACH (topic, party->topics) {
        PST_EACH (table, (*topic)->tables)
            *PST_APPEND(reading->arena, names) = table->name;
    }
    *PST_APPEND(reading->arena, names) = NULL;
    if (listed)
        PST_TRY(pst_yaml_check_keys(listed, names.items, reading->arena, error));
    PST_EACH (topic, party->topics) {
        PST_EACH (table, (*topic)->tables) {
            const pst_yaml *entry = listed ? pst_yaml_find(listed, table->name) : NULL;
            if (entry || !listed)
                PST_TRY(read_end(reading, node, entry, party, (pst_hub_end){.topic = *topic, .table = table}, error));
        }
    }
    return party->ends.count > 0
               ? PST_OK
               : pst_yaml_fail(node, error, "%s needs at least one of the topic's tables", party->name);
}
