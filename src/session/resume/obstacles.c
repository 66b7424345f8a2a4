#include "session/resume/obstacles.h"

#include "connect/database/reader/query.h"
#include "connect/database/script.h"
#include "connect/database/tokens.h"
#include "connect/database/writer/checkpoint.h"
#include "session/files.h"
#include "transform/common/saved_cache.h"
#include "transform/target/target.h"

pst_status pst_refuse_lasting_effects(const pst_blueprint *blueprint, pst_error *error)
{
    size_t group = blueprint->journal->group;
    PST_EACH (target, blueprint->binder.targets) {
        if ((*target)->group == group && !(*target)->table && !pst_target_is_replaced_whole(*target))
            return pst_fail(error, PST_FAILED,
                            "target %s is a file that is appended to, a pipe or a command, and may have rows already",
                            (*target)->node->name);
    }
    PST_EACH (actor, blueprint->binder.actors) {
        if (actor->group == group)
            return pst_fail(error, PST_FAILED, "%s acts on a database for each row, and would do so again",
                            actor->node->name);
    }
    return PST_OK;
}

/* The last two parts of a dotted name, without quotes. */
typedef struct {
    pst_string owner;
    pst_string name;
} table_name;

static bool is_same_part(pst_string left, pst_string right)
{
    return left.length == right.length && strncasecmp(left.bytes, right.bytes, left.length) == 0;
}

static table_name read_table_name(const char *at)
{
    table_name found = {{"", 0}, {"", 0}};
    do {
        pst_sql_token part = pst_sql_next(&at);
        if (part.kind == PST_SQL_QUOTED && part.text.length >= 2)
            part.text = (pst_string){part.text.bytes + 1, part.text.length - 2};
        found = (table_name){found.name, part.text};
    } while (pst_sql_is(pst_sql_next(&at), "."));
    return found;
}

static bool reads_table(const char *sql, table_name table)
{
    bool is_past_from = false;
    for (pst_sql_token token = pst_sql_next(&sql); token.kind != PST_SQL_END; token = pst_sql_next(&sql)) {
        is_past_from |= pst_sql_is(token, "FROM");
        bool may_precede = pst_sql_is(token, "FROM") || pst_sql_is(token, "JOIN") || pst_sql_is(token, ",") ||
                           pst_sql_is(token, "(") || pst_sql_is(token, "oj");
        table_name next = read_table_name(sql);
        bool may_share_owner = !next.owner.length || !table.owner.length || is_same_part(next.owner, table.owner);
        if (is_past_from && may_precede && may_share_owner && is_same_part(next.name, table.name))
            return true;
    }
    return false;
}

static pst_status refuse_reading(const pst_blueprint *blueprint, const pst_query *query, pst_database *database,
                                 pst_error *error)
{
    const char *sql = NULL;
    PST_TRY(pst_query_write(query, database, blueprint->arena, &sql, error));
    PST_EACH (target, blueprint->binder.targets) {
        const pst_table *table = (*target)->table;
        if ((*target)->group == blueprint->journal->group && table && table->committed.rows > 0 &&
            reads_table(sql, read_table_name(table->sql_name)) && pst_checkpoint_is_visible(table->load, database))
            return pst_fail(error, PST_FAILED, "%s reads the table %s, which target %s has changed", query->instance,
                            table->name, (*target)->node->name);
    }
    return PST_OK;
}

pst_status pst_refuse_unrepeatable_rows(const pst_blueprint *blueprint, pst_error *error)
{
    size_t group = blueprint->journal->group;
    PST_EACH (target, blueprint->binder.targets) {
        if ((*target)->group == group && !(*target)->table)
            return pst_fail(error, PST_FAILED, "target %s is a file, which has no checkpoint", (*target)->node->name);
    }
    PST_EACH (use, blueprint->binder.queries) {
        if (use->group != group)
            continue;
        pst_database *database = NULL;
        PST_TRY(pst_query_connect(use->query, blueprint->run, &database, error));
        pst_status status = refuse_reading(blueprint, use->query, database, error);
        pst_database_close(database);
        PST_TRY(status);
    }
    return PST_OK;
}

static pst_status refuse_lost_caches(const pst_blueprint *blueprint, size_t loaded_groups, pst_error *error)
{
    PST_EACH (cache, blueprint->binder.saved_caches) {
        if ((*cache)->is_new && (!(*cache)->author || (*cache)->author->group < loaded_groups))
            return pst_fail(error, PST_FAILED, "the cache that %s was to save is lost", (*cache)->instance);
    }
    PST_EACH (pipeline, blueprint->plan.pipelines) {
        PST_EACH (earlier, (*pipeline)->waits_for) {
            if ((*pipeline)->stream->group >= loaded_groups && (*earlier)->stream->group < loaded_groups)
                return pst_fail(error, PST_FAILED, "it needs a cache that an earlier load order group built");
        }
    }
    return PST_OK;
}

static pst_status refuse_script(const pst_node *node, pst_error *error)
{
    bool has_script = node->type && pst_property_find("Pre SQL", node->type->owners);
    if (has_script && pst_script_may_fill_temporary_table(pst_property_text(node->properties, "Pre SQL")))
        return pst_fail(error, PST_FAILED,
                        "the Pre SQL of %s makes a temporary table and does other work, which cannot be repeated",
                        node->name);
    return PST_OK;
}

pst_status pst_refuse_missing_groundwork(const pst_blueprint *blueprint, pst_error *error)
{
    const pst_journal *journal = blueprint->journal;
    if (pst_journal_loaded_groups(journal) > 0)
        PST_TRY(refuse_lost_caches(blueprint, pst_journal_loaded_groups(journal), error));
    if (journal->stage == PST_STAGE_PREPARING && journal->statements.done == 0)
        return PST_OK;
    PST_EACH (target, blueprint->binder.targets) {
        if ((*target)->group == journal->group)
            PST_TRY(refuse_script((*target)->node, error));
    }
    PST_EACH (use, blueprint->binder.queries) {
        if (use->group == journal->group)
            PST_TRY(refuse_script(use->node, error));
    }
    return PST_OK;
}
