/* create.h - Create Table If Missing: a target's table, made from its definition. */
#pragma once

#include "connect/database/database.h"
#include "connect/database/writer/table.h"

PST_MUST_USE pst_status pst_table_create(const pst_table *table, pst_database *database, pst_arena *arena,
                                         pst_error *error);
