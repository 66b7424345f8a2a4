/* The property table: the relational writer, and the vendors' bulk writers that it stands in for. */
#include "model/property_table.h"

#define RELATIONAL PST_OF_RELATIONAL_WRITER
#define NETEZZA PST_OF_NETEZZA_WRITER
#define TERADATA PST_OF_TERADATA_WRITER

#define BECAUSE_NO_LOADER "Rows go through the connection, not through the vendor's loader."
#define BECAUSE_REJECT_FILE "Refused rows go to the reject file."

/* clang-format off */
static const pst_property relational[] = {
    HONOURED("Target Table Name", "table", PST_OF_TARGET, TEXT, "", "By default the definition's name."),
    HONOURED("Table Name Prefix", "table_owner", PST_OF_TARGET, TEXT, "", "The table's owner or schema."),
    HONOURED("Update Override", "update_sql", PST_OF_TARGET, TEXT, "",
             "Replaces the UPDATE statement. :TU.port stands for a port's value."),
    HONOURED("Pre SQL", "pre_sql", PST_OF_TARGET, TEXT, "", "Statements to run before the table is truncated."),
    HONOURED("Post SQL", "post_sql", PST_OF_TARGET, TEXT, "", "Statements to run after the last commit."),
    CHOICE("Target load type", "load_type", RELATIONAL, "Normal", "Normal|Bulk", NULL,
           "With Bulk, PostgreSQL waits for the disk only at the last commit. The rows are the same."),
    HONOURED("Insert", "insert", RELATIONAL | NETEZZA | TERADATA, FLAG, "YES", "With NO, inserts are rejected."),
    HONOURED("Delete", "delete", RELATIONAL | NETEZZA | TERADATA, FLAG, "YES", "With NO, deletes are rejected."),
    HONOURED("Update as Update", "update_as_update", RELATIONAL, FLAG, "YES", "An update changes the rows with its key."),
    HONOURED("Update as Insert", "update_as_insert", RELATIONAL, FLAG, "NO", "An update is inserted."),
    HONOURED("Update else Insert", "update_else_insert", RELATIONAL | TERADATA, FLAG, "NO",
             "An update that finds no row is inserted."),
    {.name = "Truncate target table option", .alias = "Truncate Table", .yaml_name = "truncate",
     .owners = RELATIONAL | NETEZZA | TERADATA, .type = PST_PROPERTY_FLAG, .default_value = "NO",
     .note = "Empties the table before the first row, with DELETE where TRUNCATE is refused."},
    HONOURED("Create Table If Missing", "create", RELATIONAL, FLAG, "NO",
             "Penstock's own: a missing table is made, with the definition's columns and primary key."),
    HONOURED("Override Conflict Clauses", "override_conflict_clauses", RELATIONAL, FLAG, "NO",
             "Penstock's own: on SQLite, a row that breaks a constraint is rejected, whatever the table's ON CONFLICT says."),
    NO_EFFECT("Enable array upsert or update", RELATIONAL, "Rows are always sent together where the result is the same."),
};

static const pst_property netezza[] = {
    CHOICE("Update", "update", NETEZZA, "Update as Update", "None|Update as Update|Update else Insert", "Update as Insert",
           "What an update does."),
    CHOICE("Duplicate Row Handling", "duplicate_rows", NETEZZA, "FIRST", "FIRST|LAST", NULL,
           "Which of the rows with one primary key counts. With FIRST the others are rejected."),
    HONOURED("Ignore Key Constraints", "ignore_keys", NETEZZA, FLAG, "NO", "Rows with one primary key are all written."),
    REFUSED("Null Value", "null_value", NETEZZA, NAME, "", "text that stands for NULL"),
    NO_EFFECT("Delimiter", NETEZZA, BECAUSE_NO_LOADER),
    NO_EFFECT("Escape Character", NETEZZA, BECAUSE_NO_LOADER),
    NO_EFFECT("Quoted Value", NETEZZA, BECAUSE_NO_LOADER),
    NO_EFFECT("Control Character", NETEZZA, BECAUSE_NO_LOADER),
    NO_EFFECT("CRINSTRING", NETEZZA, BECAUSE_NO_LOADER),
    NO_EFFECT("Socket Buffer Size", NETEZZA, BECAUSE_NO_LOADER),
    NO_EFFECT("Pipe Directory Path", NETEZZA, BECAUSE_NO_LOADER),
    NO_EFFECT("Bad File Name", NETEZZA, BECAUSE_REJECT_FILE),
    NO_EFFECT("Error Log Directory Name", NETEZZA, BECAUSE_REJECT_FILE),
};

static const pst_property teradata[] = {
    HONOURED("Update", "update", TERADATA, FLAG, "YES", "An update changes the rows with its key."),
    NO_EFFECT("Mark Duplicate Rows", TERADATA, "A row that the table refuses as a duplicate is always rejected."),
    NO_EFFECT("Mark Missing Rows", TERADATA, "An update or a delete that finds no row is applied, and affects none."),
    NO_EFFECT("Mark Extra Rows", TERADATA, "The load summary gives the number of rows affected."),
    NO_EFFECT("Work Table Database", TERADATA, BECAUSE_NO_LOADER),
    NO_EFFECT("Work Table Name", TERADATA, BECAUSE_NO_LOADER),
    NO_EFFECT("Macro Database", TERADATA, BECAUSE_NO_LOADER),
    NO_EFFECT("Log Database", TERADATA, BECAUSE_NO_LOADER),
    NO_EFFECT("Log Table Name", TERADATA, BECAUSE_NO_LOADER),
    NO_EFFECT("Error Database", TERADATA, BECAUSE_REJECT_FILE),
    NO_EFFECT("Error Table Name1", TERADATA, BECAUSE_REJECT_FILE),
    NO_EFFECT("Error Table Name2", TERADATA, BECAUSE_REJECT_FILE),
    NO_EFFECT("Drop Log/Error/Work Tables", TERADATA, BECAUSE_NO_LOADER),
    NO_EFFECT("Serialize", TERADATA, "A table's rows are always applied in order."),
    NO_EFFECT("Pack", TERADATA, BECAUSE_NO_LOADER),
    NO_EFFECT("Pack Maximum", TERADATA, BECAUSE_NO_LOADER),
    NO_EFFECT("Buffers", TERADATA, BECAUSE_NO_LOADER),
    NO_EFFECT("Query Band Expression", TERADATA, BECAUSE_NO_LOADER),
    NO_EFFECT("Driver Tracing Level", TERADATA, BECAUSE_NO_LOADER),
    NO_EFFECT("Infrastructure Tracing Level", TERADATA, BECAUSE_NO_LOADER),
    NO_EFFECT("Trace File Name", TERADATA, BECAUSE_NO_LOADER),
};
/* clang-format on */

AREA(pst_relational_writer_area, "Relational writer", relational);
AREA(pst_netezza_writer_area, "Netezza Bulk Writer", netezza);
AREA(pst_teradata_writer_area, "Teradata Parallel Transporter Writer", teradata);
