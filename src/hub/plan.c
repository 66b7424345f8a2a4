/* The top of a hub file, and its topics. */
#include "base/file.h"
#include "base/spelling.h"
#include "format/job/job.h"
#include "hub/plan_reading.h"
#include "model/builder.h"
#include "value/decimal.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

enum {
    FILE_VERSION = 1,
    LONGEST_NAME = 60, /* PostgreSQL cuts a name at 63 */
    USUAL_DAYS_KEPT = 7,
};

#define OWN_PREFIX "penstock_"

pst_status pst_hub_check_name(const pst_yaml *entry, pst_error *error)
{
    size_t length = 0;
    while (isalnum((unsigned char)entry->key[length]) || entry->key[length] == '_')
        length++;
    if (length == 0 || entry->key[length] || length > LONGEST_NAME || isdigit((unsigned char)*entry->key))
        return pst_yaml_fail(entry, error,
                             "the name '%s' must be at most %d letters, digits and underscores, with no digit first",
                             entry->key, LONGEST_NAME);
    return PST_OK;
}

pst_status pst_hub_read_seconds(const pst_yaml *node, int64_t *seconds, pst_error *error)
{
    const char *text = NULL;
    PST_TRY(pst_yaml_text(node, &text, error));
    if (text && !pst_read_duration(text, seconds))
        return pst_yaml_fail(node, error, "%s must be a time such as 30s, 15m, 2h or 7d", node->key);
    return PST_OK;
}

const pst_field *pst_find_field(const pst_fields *fields, const char *name)
{
    PST_EACH (field, *fields) {
        if (pst_same_name(field->name, name))
            return field;
    }
    return NULL;
}

pst_fields pst_stored_fields(const pst_topic_table *table, pst_arena *arena)
{
    const int digits = 19;
    const pst_builder builder = {.arena = arena};
    pst_definition stored = {0};
    PST_EACH (field, table->fields)
        *PST_APPEND(arena, stored.fields) = *field;
    pst_field *id =
        pst_build_field(&builder, &stored, PST_BATCH_ID_COLUMN, (pst_type){.kind = PST_BIGINT, .precision = digits});
    id->is_not_null = true;
    pst_field *date =
        pst_build_field(&builder, &stored, PST_BATCH_DATE_COLUMN, (pst_type){.kind = PST_DATE, .precision = digits});
    date->is_not_null = true;
    date->datatype = "datetime";
    return stored.fields;
}

static pst_status check_column(const pst_yaml *entry, const pst_field *field, pst_error *error)
{
    PST_TRY(pst_hub_check_name(entry, error));
    pst_type type = {0};
    pst_type_from_name(field->datatype, 1, 0, true, &type);
    if (strncasecmp(field->name, "DIH__", strlen("DIH__")) == 0)
        return pst_yaml_fail(entry, error, "%s: the hub adds the columns that start with DIH__ itself", field->name);
    if (type.kind == PST_DECIMAL && (field->precision < 1 || field->precision > PST_DECIMAL_DIGITS))
        return pst_yaml_fail(entry, error,
                             "%s: a decimal in a topic needs its size, up to %d digits, as in \"decimal(10,2)\"",
                             field->name, PST_DECIMAL_DIGITS);
    return PST_OK;
}

static pst_status read_table(const pst_plan_reading *reading, const pst_yaml *node, pst_topic *topic, pst_error *error)
{
    PST_TRY(pst_hub_check_name(node, error));
    if (strncasecmp(node->key, OWN_PREFIX, strlen(OWN_PREFIX)) == 0)
        return pst_yaml_fail(node, error, "tables whose names start with " OWN_PREFIX " are the hub's own");
    PST_EACH (other, reading->plan->topics) {
        PST_EACH (table, (*other)->tables) {
            if (pst_same_name(table->name, node->key))
                return pst_yaml_fail(node, error,
                                     "the topic %s has a table %s already, and a repository has one table of a name",
                                     (*other)->name, node->key);
        }
    }
    pst_topic_table table = {.name = node->key};
    PST_TRY(pst_job_read_columns(node, reading->arena, &table.fields, error));
    if (table.fields.count == 0)
        return pst_yaml_fail(node, error, "the table %s needs columns, as in '%s: {ID: bigint key}'", node->key,
                             node->key);
    for (size_t i = 0; i < table.fields.count; i++)
        PST_TRY(check_column(&node->children.items[i], &table.fields.items[i], error));
    *PST_APPEND(reading->arena, topic->tables) = table;
    return PST_OK;
}

static pst_status read_retention(const pst_plan_reading *reading, const pst_yaml *node, pst_topic *topic,
                                 pst_error *error)
{
    static const char *const keys[] = {"consumed", "unconsumed", NULL};
    if (!node)
        return PST_OK;
    PST_TRY(pst_yaml_check_keys(node, keys, reading->arena, error));
    PST_TRY(pst_hub_read_seconds(pst_yaml_find(node, "consumed"), &topic->keeps_consumed_seconds, error));
    return pst_hub_read_seconds(pst_yaml_find(node, "unconsumed"), &topic->keeps_unconsumed_seconds, error);
}

static pst_status read_topic(const pst_plan_reading *reading, const pst_yaml *node, pst_error *error)
{
    static const char *const keys[] = {"description", "tables", "retention", NULL};
    pst_topic *topic = PST_NEW(reading->arena, pst_topic);
    *topic = (pst_topic){node->key, {0}, USUAL_DAYS_KEPT * PST_SECONDS_PER_DAY, PST_FOR_EVER};
    PST_TRY(pst_hub_check_name(node, error));
    PST_TRY(pst_yaml_check_keys(node, keys, reading->arena, error));
    PST_TRY(read_retention(reading, pst_yaml_find(node, "retention"), topic, error));
    const pst_yaml *tables = pst_yaml_find(node, "tables");
    if (!tables || tables->children.count == 0)
        return pst_yaml_fail(node, error, "the topic %s needs tables", node->key);
    PST_TRY(pst_yaml_check_keys(tables, NULL, reading->arena, error));
    PST_EACH (table, tables->children)
        PST_TRY(read_table(reading, table, topic, error));
    *PST_APPEND(reading->arena, reading->plan->topics) = topic;
    return PST_OK;
}

static pst_status read_parties(const pst_plan_reading *reading, const pst_yaml *node, bool are_publications,
                               pst_error *error)
{
    if (!node)
        return PST_OK;
    PST_TRY(pst_yaml_check_keys(node, NULL, reading->arena, error));
    PST_EACH (entry, node->children) {
        pst_party *party = PST_NEW(reading->arena, pst_party);
        PST_TRY(pst_hub_read_party(reading, entry, are_publications, party, error));
        *PST_APPEND(reading->arena, reading->plan->parties) = party;
    }
    return PST_OK;
}

static pst_status check_followed(const pst_plan_reading *reading, const pst_yaml *top, const pst_party *party,
                                 pst_error *error)
{
    const char *name = party->schedule.after;
    if (!name)
        return PST_OK;
    const pst_yaml *section = pst_yaml_find(top, party->is_publication ? "publications" : "subscriptions");
    const pst_party *publication = pst_find_party(reading->plan, true, name);
    const pst_party *subscription = pst_find_party(reading->plan, false, name);
    if (!publication != !subscription && publication != party && subscription != party)
        return PST_OK;
    return pst_yaml_fail(pst_yaml_find(pst_yaml_find(section, party->name), "schedule"), error,
                         "'after %s' must name one other publication or subscription", name);
}

static pst_status read_heading(const pst_yaml *top, pst_hub_plan *plan, pst_error *error)
{
    size_t version = FILE_VERSION;
    PST_TRY(pst_yaml_count(pst_yaml_find(top, "version"), &version, error));
    if (version != FILE_VERSION)
        return pst_yaml_fail(pst_yaml_find(top, "version"), error, "this Penstock reads hub files up to version %d",
                             FILE_VERSION);
    PST_TRY(pst_yaml_text(pst_yaml_find(top, "repository"), &plan->repository, error));
    PST_TRY(pst_yaml_flag(pst_yaml_find(top, "partition_by_date"), &plan->is_partitioned, error));
    const char *text = "1";
    PST_TRY(pst_yaml_text(pst_yaml_find(top, "first_id"), &text, error));
    char *end;
    errno = 0;
    plan->first_id = strtoll(text, &end, 10);
    if (errno != 0 || *end || plan->first_id < 1 || plan->first_id > INT64_MAX - UINT32_MAX)
        return pst_yaml_fail(pst_yaml_find(top, "first_id"), error,
                             "first_id must be a positive whole number that leaves room in 64 bits");
    return PST_OK;
}

pst_status pst_hub_plan_load(const char *path, pst_arena *arena, pst_hub_plan *plan, pst_error *error)
{
    static const char *const keys[] = {"version", "repository",   "partition_by_date", "first_id",
                                       "topics",  "publications", "subscriptions",     NULL};
    *plan = (pst_hub_plan){.path = path, .repository = "sqlite:hub.db"};
    pst_yaml top;
    PST_TRY(pst_yaml_load(path, arena, &top, error));
    PST_TRY(pst_yaml_check_keys(&top, keys, arena, error));
    PST_TRY(read_heading(&top, plan, error));
    pst_plan_reading reading = {plan, arena, pst_path_whole(arena, pst_path_folder(arena, path))};
    const pst_yaml *topics = pst_yaml_find(&top, "topics");
    if (!topics)
        return pst_yaml_fail(&top, error, "a hub needs topics");
    PST_TRY(pst_yaml_check_keys(topics, NULL, arena, error));
    PST_EACH (topic, topics->children)
        PST_TRY(read_topic(&reading, topic, error));
    PST_TRY(read_parties(&reading, pst_yaml_find(&top, "publications"), true, error));
    PST_TRY(read_parties(&reading, pst_yaml_find(&top, "subscriptions"), false, error));
    PST_EACH (party, plan->parties)
        PST_TRY(check_followed(&reading, &top, *party, error));
    return PST_OK;
}

const pst_topic *pst_find_topic(const pst_topics *topics, const char *name)
{
    PST_EACH (topic, *topics) {
        if (pst_same_name((*topic)->name, name))
            return *topic;
    }
    return NULL;
}

const pst_party *pst_find_party(const pst_hub_plan *plan, bool is_publication, const char *name)
{
    PST_EACH (party, plan->parties) {
        if ((*party)->is_publication == is_publication && pst_same_name((*party)->name, name))
            return *party;
    }
    return NULL;
}

pst_status pst_require_party(const pst_hub_plan *plan, bool is_publication, const char *name, pst_arena *arena,
                             const pst_party **party, pst_error *error)
{
    *party = pst_find_party(plan, is_publication, name);
    if (*party)
        return PST_OK;
    pst_text_list known = {0};
    PST_EACH (each, plan->parties) {
        if ((*each)->is_publication == is_publication)
            *PST_APPEND(arena, known) = (*each)->name;
    }
    return pst_fail(error, PST_INVALID, "%s has no %s named %s%s", pst_path_base_name(plan->path),
                    pst_party_kind(is_publication), name, pst_suggestion(name, &known, arena));
}
