/* Inserted rows, until their commit: they wait in a scratch file for each table. */
#include "connect/database/hive/internal.h"

#include "connect/database/texts.h"
#include "connect/database/tokens.h"

static pst_hive_column *find_column(const pst_hive_columns *columns, const char *name)
{
    PST_EACH (column, *columns) {
        if (pst_same_name(column->name, name))
            return column;
    }
    return NULL;
}

/* The columns come first. Under a heading, those that make the partitions are listed again. */
pst_status pst_hive_describe(pst_database *database, const char *table, pst_arena *arena, pst_hive_columns *columns,
                             pst_error *error)
{
    *columns = (pst_hive_columns){0};
    pst_text_rows rows;
    PST_TRY(pst_database_texts(database, pst_arena_format(arena, "DESCRIBE %s", table), 2, arena, &rows, error));
    const char *heading = NULL;
    PST_EACH (row, rows) {
        const char *name = pst_trimmed((*row)[0], arena);
        pst_hive_column *known = find_column(columns, name);
        if (*name == '#' && !strstr(name, "col_name"))
            heading = name;
        else if (known && heading && strstr(heading, "Partition Information"))
            known->is_partition = true;
        else if (!heading && *name && *name != '#')
            *PST_APPEND(arena, *columns) = (pst_hive_column){name, pst_trimmed((*row)[1], arena), false};
    }
    return columns->count ? PST_OK : pst_fail(error, PST_FAILED, "Hive shows no columns of %s", table);
}

static pst_status find_stage(pst_hive *hive, const char *table, pst_hive_stage **found, pst_error *error)
{
    PST_EACH (stage, hive->stages) {
        *found = *stage;
        if (pst_same_name((*stage)->table, table))
            return PST_OK;
    }
    if (hive->base.spec.connection->is_read_only)
        return pst_fail(error, PST_FAILED, "the connection is open for reading only");
    pst_arena *arena = &hive->base.arena;
    PST_TRY(pst_hive_check_staging(&hive->base, error));
    pst_hive_stage *stage = PST_NEW(arena, pst_hive_stage);
    stage->table = pst_arena_text(arena, table);
    PST_TRY(pst_hive_describe(&hive->base, table, arena, &stage->columns, error));
    PST_TRY(pst_file_open_scratch(&stage->rows, hive->base.spec.scratch_folder, error));
    *PST_APPEND(arena, hive->stages) = stage;
    *found = stage;
    return PST_OK;
}

pst_status pst_hive_replace_rows(pst_database *database, const char *table, pst_error *error)
{
    pst_hive_stage *stage;
    PST_TRY(find_stage((pst_hive *)database, table, &stage, error));
    stage->replaces = true;
    return PST_OK;
}

static const char *unquoted(pst_sql_token token, pst_arena *arena)
{
    bool is_quoted = token.kind == PST_SQL_QUOTED && token.text.length >= 2;
    const char *name =
        pst_arena_text_of_length(arena, token.text.bytes + is_quoted, token.text.length - (is_quoted ? 2 : 0));
    return pst_replace_all(name, "``", "`", arena);
}

/* Takes INSERT INTO table (columns) VALUES (markers), as Penstock writes it. */
static bool parse_insert(const char *at, pst_arena *arena, const char **table, pst_text_list *names)
{
    if (!pst_sql_is(pst_sql_next(&at), "INSERT") || !pst_sql_is(pst_sql_next(&at), "INTO"))
        return false;
    const char *start = at;
    pst_sql_token token = pst_sql_next(&at);
    while (token.kind != PST_SQL_END && !pst_sql_is(token, "("))
        token = pst_sql_next(&at);
    *table = pst_trimmed(pst_arena_text_of_length(arena, start, (size_t)(token.text.bytes - start)), arena);
    do
        *PST_APPEND(arena, *names) = unquoted(pst_sql_next(&at), arena);
    while (pst_sql_is(pst_sql_next(&at), ","));
    return pst_sql_is(pst_sql_next(&at), "VALUES") && at[strspn(at, " (?,)")] == '\0';
}

static pst_status match_columns(pst_hive_statement *statement, pst_error *error)
{
    pst_hive *hive = (pst_hive *)statement->base.database;
    pst_arena *arena = &hive->base.arena;
    const char *table = NULL;
    pst_text_list names = {0};
    if (!parse_insert(statement->base.sql, arena, &table, &names) || names.count != statement->base.count)
        return pst_fail(error, PST_UNSUPPORTED, "rows can be inserted into Hive, but not updated or deleted");
    pst_hive_stage *stage;
    PST_TRY(find_stage(hive, table, &stage, error));
    statement->markers = PST_TAKE_ARRAY(arena, size_t, stage->columns.count);
    for (size_t i = 0; i < stage->columns.count; i++)
        statement->markers[i] = SIZE_MAX;
    for (size_t i = 0; i < names.count; i++) {
        const pst_hive_column *column = find_column(&stage->columns, names.items[i]);
        if (!column)
            return pst_fail(error, PST_FAILED, "%s has no column %s", table, names.items[i]);
        if (!pst_hive_can_stage(column))
            return pst_fail(error, PST_UNSUPPORTED, "writing the column %s, of the type %s, is not supported",
                            column->name, column->type);
        statement->markers[column - stage->columns.items] = i;
    }
    statement->stage = stage;
    return PST_OK;
}

static pst_status add_line(const pst_hive_statement *statement, const pst_vector *values, size_t row, pst_buffer *lines,
                           pst_error *error)
{
    pst_database *database = statement->base.database;
    const pst_hive_columns *columns = &statement->stage->columns;
    for (size_t i = 0; i < columns->count; i++) {
        size_t marker = statement->markers[i];
        const char *misfit = NULL;
        if (marker == SIZE_MAX || values[marker].nulls[row]) {
            pst_buffer_add_text(lines, "\\N");
        } else {
            pst_type type = statement->base.types[marker];
            misfit = pst_hive_add_field(&columns->items[i], type, pst_vector_get(values[marker], type.kind, row),
                                        database->spec.rules, lines);
        }
        if (misfit)
            return pst_driver_fail(database, PST_FAULT_ROW, error, "column %s %s: %s", columns->items[i].name,
                                   columns->items[i].type, misfit);
        pst_buffer_add_byte(lines, i + 1 < columns->count ? ',' : '\n');
    }
    return PST_OK;
}

pst_status pst_hive_insert(pst_statement *base, const pst_vector *columns, pst_selection rows, uint64_t *affected,
                           pst_error *error)
{
    pst_hive_statement *statement = (pst_hive_statement *)base;
    if (!statement->stage)
        PST_TRY(match_columns(statement, error));
    pst_hive *hive = (pst_hive *)base->database;
    pst_hive_stage *stage = statement->stage;
    pst_buffer *lines = &hive->message;
    lines->length = 0;
    for (size_t i = 0; i < rows.count; i++) {
        PST_TRY(add_line(statement, columns, rows.rows[i], lines, error));
        if (affected)
            affected[i] = 1;
    }
    PST_TRY(pst_file_write(&stage->rows, (int64_t)stage->size, lines->bytes, lines->length, error));
    stage->size += lines->length;
    return hive->base.is_in_transaction ? PST_OK : pst_hive_load_stages(hive, error);
}
