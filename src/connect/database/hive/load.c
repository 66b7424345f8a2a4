/* A commit: the staged rows go to HDFS, an external table is laid over them, and one statement moves them. */
#include "connect/database/hive/internal.h"

#include "connect/database/texts.h"
#include "connect/hdfs/leftovers.h"

#include <unistd.h>

/* The way of one stage's rows. */
typedef struct {
    pst_hive_stage *stage;
    const char *folder;
    const char *table; /* it has the name of the folder */
    pst_file note;
} delivery;

typedef PST_LIST(delivery) deliveries;

static pst_status open_staging(const pst_hadoop_address *address, pst_arena *arena, pst_hdfs **client,
                               const char **folder, pst_error *error)
{
    if (!*address->staging)
        return pst_fail(error, PST_INVALID,
                        "writing to Hive needs a folder on HDFS; end the URL with "
                        "?staging=webhdfs://HOST:PORT/FOLDER, or with &staging= after other options");
    pst_hadoop_address staging;
    PST_TRY(pst_in_context(pst_hadoop_address_read(address->staging, arena, &staging, error), error, "staging"));
    if (!*staging.path || strpbrk(staging.path, "$'\\") || strpbrk(address->filesystem, "$'\\"))
        return pst_fail(error, PST_INVALID,
                        "staging= must name a folder, and neither it nor filesystem= may hold $, ' or \\");
    *folder = staging.path;
    return pst_hdfs_open(&(pst_connection){.name = "staging", .url = address->staging}, client, error);
}

pst_status pst_hive_check_staging(pst_database *database, pst_error *error)
{
    pst_hive *hive = (pst_hive *)database;
    if (!hive->staging)
        PST_TRY(open_staging(&hive->address, &database->arena, &hive->staging, &hive->staging_folder, error));
    const char *path = pst_path_join(&database->arena, hive->staging_folder, "penstock_stage");
    return pst_in_context(pst_hdfs_check_writable(hive->staging, path, error), error, "staging");
}

/* Were the table to lie on another file system than the file, it would be empty, and so would the load. */
static pst_status check_visible(pst_hive *hive, const delivery *way, pst_arena *arena, pst_error *error)
{
    pst_text_rows rows;
    PST_TRY(pst_database_texts(&hive->base, pst_arena_format(arena, "SELECT 'x' FROM %s LIMIT 1", way->table), 1, arena,
                               &rows, error));
    if (rows.count == 0 && way->stage->size > 0)
        return pst_fail(error, PST_FAILED,
                        "Hive does not see the rows in %s; add filesystem=hdfs://NAMENODE:PORT to the URL",
                        way->folder);
    return PST_OK;
}

static bool drop_stage_table(void *hive, const char *folder)
{
    pst_arena arena = {0};
    pst_error ignored;
    const char *name = pst_sql_name(((pst_hive *)hive)->base.dialect, pst_path_base_name(folder), &arena);
    pst_status status = pst_hive_run(hive, pst_arena_format(&arena, "DROP TABLE IF EXISTS %s", name), &ignored);
    pst_arena_free(&arena);
    return status == PST_OK;
}

static pst_hdfs_owner owner_of_stages(pst_hive *hive)
{
    return (pst_hdfs_owner){hive->staging, hive->base.spec.connection->name, drop_stage_table, hive};
}

static pst_status put_in_reach(pst_hive *hive, delivery *way, pst_arena *arena, pst_error *error)
{
    const pst_hive_stage *stage = way->stage;
    const char *name = pst_arena_format(arena, PST_HIVE_STAGE_PREFIX "%s", pst_hdfs_unique_word(arena));
    way->table = name;
    way->folder = pst_path_join(arena, hive->staging_folder, name);
    PST_TRY(pst_hdfs_note_temporary(owner_of_stages(hive), way->folder, hive->base.spec.scratch_folder, arena,
                                    &way->note, error));
    if (ftruncate(stage->rows.descriptor, (off_t)stage->size) != 0)
        return pst_fail_system(error, "cannot write the scratch file for %s", stage->table);
    PST_TRY(pst_hdfs_upload(hive->staging, &stage->rows, pst_path_join(arena, way->folder, "rows"), NULL, error));
    pst_buffer sql = {0};
    pst_buffer_add_format(&sql, "CREATE EXTERNAL TABLE %s (", name);
    for (size_t i = 0; i < stage->columns.count; i++)
        pst_buffer_add_format(&sql, "%sc%zu STRING", i ? ", " : "", i);
    pst_buffer_add_format(&sql, ") ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' STORED AS TEXTFILE LOCATION '%s%s'",
                          hive->address.filesystem, way->folder);
    PST_TRY(pst_hive_run(hive, pst_buffer_finish(&sql, arena), error));
    return check_visible(hive, way, arena, error);
}

static pst_text_list partition_columns(const pst_hive_stage *stage, pst_arena *arena)
{
    pst_text_list names = {0};
    PST_EACH (column, stage->columns) {
        if (column->is_partition)
            *PST_APPEND(arena, names) = column->name;
    }
    return names;
}

/* The staged values of the first count columns. Those that make the partitions come last. */
static const char *select_staged(const delivery *way, size_t count, pst_arena *arena)
{
    pst_buffer sql = {0};
    for (size_t i = 0; i < count; i++) {
        pst_buffer_add_text(&sql, i ? ", " : "SELECT ");
        pst_hive_add_decoding(&way->stage->columns.items[i], i, &sql);
    }
    pst_buffer_add_format(&sql, " FROM %s", way->table);
    return pst_buffer_finish(&sql, arena);
}

/* The values of the partitions that have rows and get none, which an overwrite leaves as they are. */
static pst_status find_stale_partitions(pst_hive *hive, const delivery *way, const pst_text_list *names,
                                        pst_arena *arena, pst_text_rows *stale, pst_error *error)
{
    const pst_hive_columns *columns = &way->stage->columns;
    pst_buffer staged = {0};
    pst_text_list texts = {0};
    pst_text_list matches = {0};
    for (size_t i = columns->count - names->count; i < columns->count; i++) {
        const char *name = pst_sql_name(hive->base.dialect, columns->items[i].name, arena);
        pst_hive_add_decoding(&columns->items[i], i, &staged);
        pst_buffer_add_format(&staged, " AS p%zu, ", i);
        *PST_APPEND(arena, texts) = pst_arena_format(arena, "CAST(t.%s AS STRING) AS p%zu", name, i);
        *PST_APPEND(arena, matches) = pst_arena_format(arena, "t.%s <=> s.p%zu", name, i);
    }
    const char *sql = pst_arena_format(
        arena,
        "SELECT DISTINCT %s FROM %s t LEFT JOIN (SELECT DISTINCT %s1 AS found FROM %s) s ON %s WHERE s.found IS NULL",
        pst_join_texts(&texts, ", ", arena), way->stage->table, pst_buffer_finish(&staged, arena), way->table,
        pst_join_texts(&matches, " AND ", arena));
    return pst_database_texts(&hive->base, sql, names->count, arena, stale, error);
}

/* Unlike TRUNCATE and DROP PARTITION, this also takes the rows of an external table away. */
static pst_status empty_partition(pst_hive *hive, const delivery *way, const pst_text_list *names,
                                  const char *const *values, pst_arena *arena, pst_error *error)
{
    const pst_dialect *dialect = hive->base.dialect;
    pst_text_list parts = {0};
    for (size_t i = 0; i < names->count; i++)
        *PST_APPEND(arena, parts) = pst_arena_format(arena, "%s = %s", pst_sql_name(dialect, names->items[i], arena),
                                                     pst_sql_literal(dialect, values[i], arena));
    const char *sql = pst_arena_format(arena, "INSERT OVERWRITE TABLE %s PARTITION (%s) %s WHERE 1 = 0",
                                       way->stage->table, pst_join_texts(&parts, ", ", arena),
                                       select_staged(way, way->stage->columns.count - names->count, arena));
    return pst_in_context(pst_hive_run(hive, sql, error), error,
                          "it has all its new rows, and old ones in partitions that got none");
}

static bool has_null(const pst_text_rows *rows, size_t column_count)
{
    PST_EACH (row, *rows) {
        if (pst_is_one_of("", *row, column_count))
            return true;
    }
    return false;
}

static pst_status move_rows(pst_hive *hive, const delivery *way, pst_arena *arena, pst_error *error)
{
    const pst_hive_stage *stage = way->stage;
    pst_text_list names = partition_columns(stage, arena);
    pst_text_rows stale = {0};
    const char *partitions = "";
    if (names.count > 0) {
        partitions = pst_arena_format(arena, " PARTITION (%s)", pst_sql_names(hive->base.dialect, "", &names, arena));
        PST_TRY(pst_hive_run(hive, "SET hive.exec.dynamic.partition.mode=nonstrict", error));
    }
    if (names.count > 0 && stage->replaces)
        PST_TRY(find_stale_partitions(hive, way, &names, arena, &stale, error));
    /* No statement can name the partition of NULL on both Hive and Spark. */
    bool truncates = has_null(&stale, names.count);
    if (truncates)
        PST_TRY(pst_hive_run(hive, pst_arena_format(arena, "TRUNCATE TABLE %s", stage->table), error));
    const char *sql = pst_arena_format(arena, "INSERT %s TABLE %s%s %s", stage->replaces ? "OVERWRITE" : "INTO",
                                       stage->table, partitions, select_staged(way, stage->columns.count, arena));
    pst_status status = pst_hive_run(hive, sql, error);
    if (hive->transport.is_broken)
        return pst_in_context(status, error, "the statement may still have loaded the rows");
    if (truncates)
        return pst_in_context(status, error, "it has been truncated");
    for (size_t i = 0; status == PST_OK && i < stale.count; i++)
        status = empty_partition(hive, way, &names, stale.items[i], arena, error);
    return status;
}

/* All that can fail without harm comes before the first table changes. */
static pst_status deliver(pst_hive *hive, const deliveries *ways, pst_arena *arena, pst_error *error)
{
    PST_EACH (way, *ways)
        PST_TRY(
            pst_in_context(put_in_reach(hive, way, arena, error), error, "staging the rows of %s", way->stage->table));
    const char *loaded = "";
    PST_EACH (way, *ways) {
        PST_TRY(pst_in_context(move_rows(hive, way, arena, error), error, "%sloading %s", loaded, way->stage->table));
        way->stage->replaces = false;
        loaded = pst_arena_format(arena, "%s%s has its new rows; ", loaded, way->stage->table);
    }
    return PST_OK;
}

pst_status pst_hive_load_stages(pst_hive *hive, pst_error *error)
{
    pst_arena arena = {0};
    deliveries ways = {0};
    PST_EACH (stage, hive->stages) {
        if ((*stage)->size > 0 || (*stage)->replaces)
            PST_APPEND(&arena, ways)->stage = *stage;
    }
    pst_status status = deliver(hive, &ways, &arena, error);
    PST_EACH (way, ways) {
        pst_hdfs_drop_temporary(owner_of_stages(hive), way->folder, &way->note);
        way->stage->size = 0;
        way->stage->saved_size = 0;
    }
    pst_arena_free(&arena);
    return status;
}
