/* A publication or a subscription of a hub file. */
#include "base/file.h"
#include "base/spelling.h"
#include "hub/plan_reading.h"

enum {
    USUAL_SECONDS_BETWEEN_RETRIES = 300,
};

#define COMMON_KEYS                                                                                                    \
    "description", "application", "enabled", "topic", "schedule", "wait", "workflow", "parameters", "files", "tables"

static pst_status read_texts(const pst_plan_reading *reading, const pst_yaml *node, pst_text_list *texts,
                             pst_error *error)
{
    if (!node || node->kind == PST_YAML_EMPTY)
        return PST_OK;
    bool is_list = node->kind == PST_YAML_SEQUENCE;
    for (size_t i = 0; i < (is_list ? node->children.count : 1); i++) {
        const char *text = "";
        PST_TRY(pst_yaml_text(is_list ? &node->children.items[i] : node, &text, error));
        *PST_APPEND(reading->arena, *texts) = text;
    }
    return PST_OK;
}

static pst_status read_choice(const pst_yaml *node, const char *const *words, size_t count, size_t *choice,
                              pst_error *error)
{
    const char *text = words[*choice];
    PST_TRY(pst_yaml_text(node, &text, error));
    for (*choice = 0; *choice < count; (*choice)++) {
        if (pst_same_name(words[*choice], text))
            return PST_OK;
    }
    return pst_yaml_fail(node, error, "%s must be %s, %s%s%s or %s", node->key, words[0], words[1],
                         count > 3 ? ", " : "", count > 3 ? words[2] : "", words[count - 1]);
}

static pst_status read_topics(const pst_plan_reading *reading, const pst_yaml *node, pst_party *party, pst_error *error)
{
    pst_text_list names = {0};
    PST_TRY(read_texts(reading, pst_yaml_find(node, "topic"), &names, error));
    PST_TRY(read_texts(reading, pst_yaml_find(node, "topics"), &names, error));
    if (names.count == 0 || (party->is_publication && names.count > 1))
        return pst_yaml_fail(node, error, "%s needs %s", party->name,
                             party->is_publication ? "one topic" : "a topic, or topics");
    size_t mandatory = names.count;
    PST_TRY(read_texts(reading, pst_yaml_find(node, "optional_topics"), &names, error));
    pst_text_list known = {0};
    PST_EACH (topic, reading->plan->topics)
        *PST_APPEND(reading->arena, known) = (*topic)->name;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const pst_topic *topic = pst_find_topic(&reading->plan->topics, name);
        if (!topic)
            return pst_yaml_fail(node, error, "the topic '%s' is unknown%s", name,
                                 pst_suggestion(name, &known, reading->arena));
        if (i >= mandatory)
            *PST_APPEND(reading->arena, party->optional_topics) = topic->name;
        if (!pst_find_topic(&party->topics, name))
            *PST_APPEND(reading->arena, party->topics) = topic;
    }
    return PST_OK;
}

/* A path, a list of them, or {path: ..., name: ...}. */
static pst_status read_workflow(const pst_plan_reading *reading, const pst_yaml *node, pst_hub_workflow *workflow,
                                pst_error *error)
{
    static const char *const keys[] = {"path", "name", NULL};
    if (!node)
        return PST_OK;
    bool is_mapping = node->kind == PST_YAML_MAPPING;
    if (is_mapping) {
        PST_TRY(pst_yaml_check_keys(node, keys, reading->arena, error));
        PST_TRY(pst_yaml_text(pst_yaml_find(node, "name"), &workflow->name, error));
    }
    PST_TRY(read_texts(reading, is_mapping ? pst_yaml_find(node, "path") : node, &workflow->paths, error));
    PST_EACH (path, workflow->paths)
        *path = pst_path_join(reading->arena, reading->folder, *path);
    return workflow->paths.count > 0 ? PST_OK
                                     : pst_yaml_fail(node, error, "%s needs the path of an export or a job", node->key);
}

static pst_status read_parameters(const pst_plan_reading *reading, const pst_yaml *node, pst_party *party,
                                  pst_error *error)
{
    if (!node)
        return PST_OK;
    PST_TRY(pst_yaml_check_keys(node, NULL, reading->arena, error));
    PST_EACH (entry, node->children) {
        const char *value = "";
        PST_TRY(pst_yaml_text(entry, &value, error));
        const char *name = strchr(entry->key, '$') ? entry->key : pst_arena_format(reading->arena, "$$%s", entry->key);
        pst_settings_put(&party->parameters, name, value, reading->arena);
    }
    return PST_OK;
}

static pst_status read_schedule(const pst_plan_reading *reading, const pst_yaml *node, pst_party *party,
                                pst_error *error)
{
    const pst_yaml *entry = pst_yaml_find(node, "schedule");
    bool takes_batches =
        !party->is_publication && party->delivery != PST_DELIVER_UNBOUND && !pst_party_uses_rest(party);
    const char *text = takes_batches ? "ready" : "manual";
    PST_TRY(pst_yaml_text(entry, &text, error));
    if (!pst_hub_schedule_read(text, reading->arena, &party->schedule))
        return pst_yaml_fail(entry, error,
                             "schedule must be manual, ready, 'after NAME', 'every 15m', 'daily 02:30', "
                             "'weekly mon,thu 02:30', 'monthly 1,15 02:30' or 'monthly last fri 02:30'");
    if (pst_party_uses_rest(party) && party->schedule.trigger != PST_START_BY_HAND)
        return pst_yaml_fail(entry, error, "%s has no files, database or workflow, so only REST calls start it",
                             party->name);
    if (party->schedule.trigger == PST_START_WHEN_READY && !takes_batches &&
        !(party->has_files && party->deletes_files))
        return pst_yaml_fail(
            entry, error,
            "'ready' is for a subscription that takes batches, or a publication of files with delete_files: true");
    return PST_OK;
}

static pst_status read_subscription(const pst_plan_reading *reading, const pst_yaml *node, pst_party *party,
                                    pst_error *error)
{
    static const char *const deliveries[] = {"each", "aggregated", "latest", "unbound"};
    static const char *const modes[] = {"append", "upsert", "overwrite"};
    static const char *const retry_keys[] = {"attempts", "every", NULL};
    size_t delivery = PST_DELIVER_EACH;
    size_t mode = PST_APPEND_ROWS;
    PST_TRY(read_choice(pst_yaml_find(node, "delivery"), deliveries, PST_COUNT_OF(deliveries), &delivery, error));
    PST_TRY(read_choice(pst_yaml_find(node, "mode"), modes, PST_COUNT_OF(modes), &mode, error));
    party->delivery = (pst_delivery)delivery;
    party->mode = (pst_write_mode)mode;
    const pst_yaml *retry = pst_yaml_find(node, "retry");
    if (!retry)
        return PST_OK;
    PST_TRY(pst_yaml_check_keys(retry, retry_keys, reading->arena, error));
    PST_TRY(pst_yaml_count(pst_yaml_find(retry, "attempts"), &party->retries, error));
    return pst_hub_read_seconds(pst_yaml_find(retry, "every"), &party->seconds_between_retries, error);
}

static pst_status check_kind(const pst_yaml *node, const pst_party *party, pst_error *error)
{
    if (pst_party_is_custom(party) + party->has_files + (party->database != NULL) > 1)
        return pst_yaml_fail(node, error, "%s can have only one of files, %s and workflow", party->name,
                             party->is_publication ? "source" : "target");
    if (pst_yaml_find(node, "tables") && (party->has_files || pst_party_is_custom(party)))
        return pst_yaml_fail(pst_yaml_find(node, "tables"), error, "tables goes with neither files nor workflow");
    if (party->mode != PST_APPEND_ROWS && !party->database && !(party->has_files && party->mode == PST_OVERWRITE_ROWS))
        return pst_yaml_fail(pst_yaml_find(node, "mode"), error,
                             "upsert needs a target database, and overwrite that or files");
    if (party->deletes_files && !party->has_files)
        return pst_yaml_fail(node, error, "delete_files needs files");
    if (pst_party_uses_rest(party) && party->delivery != PST_DELIVER_EACH)
        return pst_yaml_fail(node, error, "%s needs a target, files or a workflow", party->name);
    return PST_OK;
}

pst_status pst_hub_read_party(const pst_plan_reading *reading, const pst_yaml *node, bool is_publication,
                              pst_party *party, pst_error *error)
{
    static const char *const publication_keys[] = {COMMON_KEYS, "source", "pre_process", "delete_files", NULL};
    static const char *const subscription_keys[] = {COMMON_KEYS, "target", "post_process", "topics", "optional_topics",
                                                    "delivery",  "mode",   "retry",        NULL};
    *party = (pst_party){
        .name = node->key,
        .is_publication = is_publication,
        .application = "",
        .is_enabled = true,
        .waits_seconds = PST_FOR_EVER,
        .has_files = pst_yaml_find(node, "files") != NULL,
        .seconds_between_retries = USUAL_SECONDS_BETWEEN_RETRIES,
    };
    PST_TRY(pst_hub_check_name(node, error));
    PST_TRY(pst_yaml_check_keys(node, is_publication ? publication_keys : subscription_keys, reading->arena, error));
    PST_TRY(pst_yaml_text(pst_yaml_find(node, "application"), &party->application, error));
    PST_TRY(pst_yaml_flag(pst_yaml_find(node, "enabled"), &party->is_enabled, error));
    PST_TRY(pst_yaml_flag(pst_yaml_find(node, "delete_files"), &party->deletes_files, error));
    PST_TRY(pst_yaml_text(pst_yaml_find(node, is_publication ? "source" : "target"), &party->database, error));
    PST_TRY(pst_hub_read_seconds(pst_yaml_find(node, "wait"), &party->waits_seconds, error));
    PST_TRY(read_topics(reading, node, party, error));
    PST_TRY(read_workflow(reading, pst_yaml_find(node, "workflow"), &party->workflow, error));
    PST_TRY(read_workflow(reading, pst_yaml_find(node, is_publication ? "pre_process" : "post_process"),
                          &party->side_workflow, error));
    PST_TRY(read_parameters(reading, pst_yaml_find(node, "parameters"), party, error));
    PST_TRY(read_subscription(reading, node, party, error));
    PST_TRY(check_kind(node, party, error));
    PST_TRY(read_schedule(reading, node, party, error));
    return pst_party_is_custom(party) ? PST_OK : pst_hub_read_ends(reading, node, party, error);
}
