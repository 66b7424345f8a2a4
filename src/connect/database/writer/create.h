/* create.h - Create Table If Missing: a target's table, made from its definition. */
#pragma once

#include "connect/database/database.h"
#include "connect/database/writer/table.h"

/* What stands between the brackets of CREATE TABLE. with_key says whether the fields' key becomes the table's. */
const char *pst_columns_sql(const pst_dialect *dialect, const pst_fields *fields, bool with_key, pst_arena *arena);
PST_MUST_USE pst_status pst_table_create(const pst_table *table, pst_database *database, pst_arena *arena,
                                         pst_error *error);
