/* readers.h - the vendors' catalog readers, and what they share. */
#pragma once

#include "connect/database/schema/schema.h"
#include "connect/database/texts.h"

typedef struct {
    pst_database *database;
    pst_schema *schema;
    pst_arena *arena;
    const char *only; /* the one table or view of the home to read, or NULL */
} pst_schema_reading;

PST_MUST_USE pst_status pst_schema_read_sqlite(const pst_schema_reading *reading, pst_error *error);
PST_MUST_USE pst_status pst_schema_read_postgresql(const pst_schema_reading *reading, pst_error *error);
PST_MUST_USE pst_status pst_schema_read_hive(const pst_schema_reading *reading, pst_error *error);
PST_MUST_USE pst_status pst_schema_read_odbc(const pst_schema_reading *reading, pst_error *error);

pst_schema_table *pst_schema_add_table(const pst_schema_reading *reading, const char *schema_name, const char *name);
/* Sets the family and the type from a type's name. */
void pst_schema_classify(pst_schema_column *column, const char *type_name, pst_vendor vendor);
