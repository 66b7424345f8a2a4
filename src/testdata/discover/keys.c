/* Keys that the catalog does not declare. A sample or a name suggests one, and a query over the table confirms it. */
#include "format/yaml_tree.h"
#include "testdata/discover/survey.h"

enum {
    MOST_CANDIDATES = 4,
    LEAST_SHARED_VALUES = 3,
    CASCADE_PERCENT = 90,
};

static const char *sql_name_of(const pst_survey *survey, const pst_found_column *column)
{
    return pst_sql_name(survey->schema.dialect, column->shape->name, survey->arena);
}

static pst_found_column *column_named(const pst_found_table *table, const char *name)
{
    const pst_schema_column *shape = table ? pst_schema_find_column(table->shape, name) : NULL;
    return shape ? table->columns.items[shape - table->shape->columns.items] : NULL;
}

static bool ends_with(const char *words, const char *end)
{
    size_t length = strlen(words);
    return length >= strlen(end) && strcmp(words + length - strlen(end), end) == 0 &&
           (length == strlen(end) || words[length - strlen(end) - 1] == '_');
}

static bool is_named_like_key(const pst_found_column *column)
{
    static const char *const ends[] = {"id", "key", "code", "no", "nr", "num", "number", "uuid", "sku", "line", "seq"};
    pst_type_family family = column->shape->family;
    bool is_named = false;
    for (size_t i = 0; i < PST_COUNT_OF(ends); i++)
        is_named = is_named || ends_with(column->words, ends[i]);
    return is_named && (family <= PST_FAMILY_DECIMAL || family == PST_FAMILY_UUID || family == PST_FAMILY_UNTYPED);
}

static pst_status try_key(pst_survey *survey, pst_found_table *table, pst_found_column *first, pst_found_column *second,
                          pst_error *error)
{
    pst_arena *arena = survey->arena;
    const char *left = sql_name_of(survey, first);
    const char *right = second ? sql_name_of(survey, second) : left;
    const char *sql = pst_arena_format(
        arena, "SELECT COUNT(*) FROM (SELECT DISTINCT %s%s%s FROM %s WHERE %s IS NOT NULL AND %s IS NOT NULL) d", left,
        second ? ", " : "", second ? right : "", table->sql_name, left, right);
    uint64_t distinct_count = 0;
    uint64_t row_count = 0;
    PST_TRY(pst_database_count(survey->database, sql, &distinct_count, error));
    PST_TRY(pst_database_count(survey->database, pst_arena_format(arena, "SELECT COUNT(*) FROM %s", table->sql_name),
                               &row_count, error));
    table->has_logical_key = distinct_count == row_count;
    if (!table->has_logical_key && !second && !table->key_remark)
        table->key_remark =
            pst_arena_format(arena, "%s is unique in only %u%% of the rows", pst_yaml_quote(first->shape->name, arena),
                             (unsigned)(distinct_count * 100 / row_count));
    pst_found_column *const columns[] = {first, second};
    for (size_t i = 0; table->has_logical_key && i < PST_COUNT_OF(columns) && columns[i]; i++) {
        columns[i]->is_unique = true;
        *PST_APPEND(arena, table->key) = columns[i];
    }
    return PST_OK;
}

static pst_status find_logical_key(pst_survey *survey, pst_found_table *table, pst_error *error)
{
    pst_found_columns candidates = {0};
    PST_EACH (column, table->columns) {
        if (candidates.count < MOST_CANDIDATES && is_named_like_key(*column) && !(*column)->shape->is_generated &&
            (*column)->value_count == table->sample_count)
            *PST_APPEND(survey->arena, candidates) = *column;
    }
    PST_EACH (column, candidates) {
        if (!table->has_logical_key &&
            (*column)->hashes.count * 100 >= table->sample_count * survey->request->conformance)
            PST_TRY(try_key(survey, table, *column, NULL, error));
    }
    for (size_t i = 0; i < candidates.count && !table->key_remark; i++) {
        for (size_t other = i + 1; other < candidates.count && !table->has_logical_key; other++) {
            if (candidates.items[i]->hashes.count * candidates.items[other]->hashes.count >= table->sample_count)
                PST_TRY(try_key(survey, table, candidates.items[i], candidates.items[other], error));
        }
    }
    return PST_OK;
}

/* A partitioned table's key must hold its partitioning columns, so none is proposed for one. */
pst_status pst_find_keys(pst_survey *survey, pst_error *error)
{
    PST_EACH (each, survey->tables) {
        pst_found_table *table = *each;
        const pst_schema_index *key = pst_schema_primary_key(table->shape);
        for (size_t i = 0; key && i < key->columns.count; i++)
            *PST_APPEND(survey->arena, table->key) = column_named(table, key->columns.items[i]);
        if (!key && table->sample_count > 1 && !*table->shape->partition_key)
            PST_TRY(find_logical_key(survey, table, error));
    }
    return PST_OK;
}

static void join(pst_found_column *follower, pst_found_column *leader)
{
    pst_found_leader(follower)->leader = pst_found_leader(leader);
}

static void follow_foreign_key(const pst_survey *survey, pst_found_table *table, const pst_schema_foreign_key *key)
{
    const pst_schema_table *shape = pst_schema_find_table(&survey->schema, key->parent_schema, key->parent_table);
    PST_EACH (parent, survey->tables) {
        for (size_t i = 0; (*parent)->shape == shape && i < key->columns.count && i < key->parent_columns.count; i++) {
            pst_found_column *child = column_named(table, key->columns.items[i]);
            pst_found_column *referred = column_named(*parent, key->parent_columns.items[i]);
            if (!child || !referred)
                continue;
            child->parent = referred;
            join(child, referred);
        }
    }
}

/* How many of some values of one column the other has too. */
static pst_status measure(const pst_survey *survey, pst_found_link *link, pst_error *error)
{
    pst_arena *arena = survey->arena;
    const char *name = sql_name_of(survey, link->from);
    const char *some = pst_survey_limited(survey, pst_arena_format(arena, "SELECT %s AS v FROM %s WHERE %s IS NOT NULL",
                                                                   name, link->from->table->sql_name, name));
    const char *all = pst_arena_format(arena, "SELECT COUNT(*) FROM (%s) s", some);
    const char *shared = pst_arena_format(arena, "%s WHERE s.v IN (SELECT p.%s FROM %s p)", all,
                                          sql_name_of(survey, link->to), link->to->table->sql_name);
    uint64_t count = 0;
    uint64_t shared_count = 0;
    PST_TRY(pst_database_count(survey->database, all, &count, error));
    PST_TRY(pst_database_count(survey->database, shared, &shared_count, error));
    link->percent = count ? (unsigned)(shared_count * 100 / count) : 0;
    return PST_OK;
}

static bool are_comparable(const pst_found_column *left, const pst_found_column *right)
{
    pst_type_family family = left->shape->family;
    if (left->value_count == 0 || right->value_count == 0 || family == PST_FAMILY_OTHER)
        return false;
    return family == right->shape->family ||
           (pst_kind_is_number(left->shape->type.kind) && pst_kind_is_number(right->shape->type.kind));
}

/* As customer_id or billing_customer_id is for customers.id or customers.customer_id. */
static bool is_named_after(const pst_survey *survey, const pst_found_column *column, const pst_found_column *key)
{
    const char *table = key->table->words;
    size_t length = strlen(table);
    const char *const singulars[] = {
        table,
        pst_arena_text_of_length(survey->arena, table, length - (length > 1 && table[length - 1] == 's')),
        pst_arena_text_of_length(survey->arena, table, length > 2 ? length - strlen("es") : length),
        pst_arena_format(survey->arena, "%.*sy", (int)(length > 3 ? length - strlen("ies") : length), table),
    };
    bool is_named = strchr(key->words, '_') && ends_with(column->words, key->words);
    for (size_t i = 0; i < PST_COUNT_OF(singulars) && !is_named; i++)
        is_named = ends_with(column->words, pst_arena_format(survey->arena, "%s_%s", singulars[i], key->words));
    return is_named;
}

static pst_status find_parent(pst_survey *survey, pst_found_column *column, pst_error *error)
{
    pst_found_link best = {0};
    PST_EACH (table, survey->tables) {
        pst_found_link link = {column, (*table)->key.count == 1 ? (*table)->key.items[0] : NULL, 0};
        if (!link.to || link.to->parent || pst_found_leader(link.to) == pst_found_leader(column) ||
            !are_comparable(column, link.to) || !is_named_after(survey, column, link.to))
            continue;
        PST_TRY(measure(survey, &link, error));
        best = link.percent > best.percent ? link : best;
    }
    if (!best.to || best.percent < survey->request->conformance)
        return PST_OK;
    column->parent = best.to;
    join(column, best.to);
    *PST_APPEND(survey->arena, survey->relations) = best;
    return PST_OK;
}

static bool refers_to(const pst_found_table *child, const pst_found_table *parent)
{
    PST_EACH (column, child->columns) {
        if ((*column)->parent && (*column)->parent->table == parent)
            return true;
    }
    return false;
}

static unsigned percent_in_sample(const pst_found_column *column, const pst_found_column *other)
{
    size_t shared_count = 0;
    size_t next = 0;
    PST_EACH (hash, column->hashes) {
        while (next < other->hashes.count && other->hashes.items[next] < *hash)
            next++;
        shared_count += next < other->hashes.count && other->hashes.items[next] == *hash;
    }
    return column->hashes.count ? (unsigned)(shared_count * 100 / column->hashes.count) : 0;
}

/* A copy of a sensitive column is found by its values even where its own name says nothing. Only related tables are
 * searched in full, since all pairs would take too long. */
static pst_status try_cascade(pst_survey *survey, pst_found_column *copy, pst_found_column *original, pst_error *error)
{
    bool is_alike = copy->rule && strcmp(copy->rule, original->rule) == 0;
    if (copy->table == original->table || copy->leader != copy || pst_found_leader(original) == copy ||
        copy->hashes.count < LEAST_SHARED_VALUES || !are_comparable(copy, original) || copy->shape->is_generated ||
        (!is_alike && (copy->rule || copy->shape->family != PST_FAMILY_TEXT)) ||
        refers_to(original->table, copy->table))
        return PST_OK;
    pst_found_link link = {copy, original, percent_in_sample(copy, original)};
    if (link.percent < CASCADE_PERCENT && is_alike && refers_to(copy->table, original->table))
        PST_TRY(measure(survey, &link, error));
    if (link.percent >= CASCADE_PERCENT) {
        join(copy, original);
        *PST_APPEND(survey->arena, survey->cascades) = link;
    }
    return PST_OK;
}

pst_status pst_find_links(pst_survey *survey, pst_error *error)
{
    pst_found_columns all = {0};
    PST_EACH (table, survey->tables) {
        PST_EACH (key, (*table)->shape->foreign_keys)
            follow_foreign_key(survey, *table, key);
        PST_EACH (column, (*table)->columns)
            *PST_APPEND(survey->arena, all) = *column;
    }
    PST_EACH (column, all) {
        if (!(*column)->parent && is_named_like_key(*column))
            PST_TRY(find_parent(survey, *column, error));
    }
    PST_EACH (original, all) {
        for (size_t i = 0; (*original)->rule && i < all.count; i++)
            PST_TRY(try_cascade(survey, all.items[i], *original, error));
    }
    return PST_OK;
}
