/* dialect.h - what differs between database vendors, as one table.
 *
 * It shapes only the SQL that Penstock itself writes. A job's own SQL is never translated. Dialects are constants.
 */
#pragma once

#include "base/buffer.h"
#include "value/date.h"
#include "value/type.h"

typedef enum {
    PST_VENDOR_ORACLE,
    PST_VENDOR_SQL_SERVER,
    PST_VENDOR_SYBASE,
    PST_VENDOR_DB2,
    PST_VENDOR_TERADATA,
    PST_VENDOR_NETEZZA,
    PST_VENDOR_MYSQL, /* and MariaDB */
    PST_VENDOR_POSTGRESQL,
    PST_VENDOR_SQLITE,
    PST_VENDOR_HIVE,
    PST_VENDOR_OTHER, /* any other ODBC data source */
} pst_vendor;

/* What kind of failure a database reported. */
typedef enum {
    PST_FAULT_FATAL,    /* the connection, the statement, permissions: no other row would fare better */
    PST_FAULT_SYSTEM,   /* the disk or the memory of the database: no other statement would either */
    PST_FAULT_ROW,      /* the data: a constraint, a conversion, a trigger */
    PST_FAULT_DEADLOCK, /* the transaction lost to another, and may be tried again */
} pst_database_fault;

typedef enum {
    PST_CALL_BY_ESCAPE,      /* ODBC's {call name(?)} and {? = call name(?)}, with output parameters */
    PST_CALL_BY_QUERY,       /* CALL or SELECT, whose one row holds the outputs */
    PST_CALL_WITH_VARIABLES, /* SELECT for a function; CALL with @variables, which a query then reads */
    PST_CALL_NEVER,
} pst_call_style;

typedef struct pst_dialect {
    pst_vendor vendor;
    const char *name;
    const char *signs;         /* words that give the vendor away in a driver's or a server's name, between bars */
    const char *quotes;        /* the opening and the closing one */
    const char *reserved;      /* beyond the words that all vendors reserve; each stands between spaces */
    const char *name_marks;    /* what a plain name may hold after its first letter, beside letters, digits and _ */
    int (*fold)(int letter);   /* what the vendor does to a plain name, or NULL where case does not matter */
    const char *set_savepoint; /* NULL where there are none */
    const char *return_to_savepoint;
    const char *release_savepoint;    /* NULL where setting one again replaces it */
    const char *truncate[2];          /* before and after the table's name */
    const char *session_start_format; /* of $$$SessStartTime, as a PowerCenter date format */
    const char *date_literal[2];      /* before and after YYYY-MM-DD HH:MM:SS */
    int fraction_digits;              /* of a second, in the finest date type */
    pst_call_style call_style;
    const char *type_names[PST_BINARY + 1]; /* one that ends in ( takes the precision */
    const int *row_codes;                   /* native codes beyond what SQLSTATE tells, as ranges up to a 0 */
    const int *deadlock_codes;
} pst_dialect;

const pst_dialect *pst_dialect_of(pst_vendor vendor);
/* From the name of a server or of an ODBC driver. */
const pst_dialect *pst_dialect_named(const char *name);
/* The best guess without connecting. pst_database_dialect knows better, since a DSN hides its vendor. */
const pst_dialect *pst_dialect_guess(const char *url);

/* Adds the name of a table, an owner or a column, in quotes only if it is reserved or holds special characters. A name
 * that is in quotes already stays as it is. */
void pst_dialect_add_name(const pst_dialect *dialect, const char *name, pst_buffer *sql);
/* The same for each part of OWNER.TABLE. */
void pst_dialect_add_dotted_name(const pst_dialect *dialect, const char *name, pst_buffer *sql);
/* The statement that empties a table, whose name is SQL already. Most vendors commit at it. */
void pst_dialect_add_truncate(const pst_dialect *dialect, const char *table, pst_buffer *sql);
/* The text of $$$SessStartTime. The job's author supplies the quotes. */
void pst_dialect_add_session_start(const pst_dialect *dialect, pst_date start, pst_buffer *sql);
/* A whole literal, to the second. */
void pst_dialect_add_date(const pst_dialect *dialect, pst_date date, pst_buffer *sql);
/* The column type that holds values of this type. */
void pst_dialect_add_type(const pst_dialect *dialect, pst_type type, pst_buffer *sql);

pst_database_fault pst_dialect_fault(const pst_dialect *dialect, const char *sqlstate, int native_code);
