/* The vendor table. Each entry follows its vendor's SQL reference and list of messages. */
#include "connect/database/dialect.h"

#include <ctype.h>

#define RANGES(...) ((const int[]){__VA_ARGS__, 0})
#define ONLY(code) code, code
#define STANDARD_SAVEPOINTS                                                                                            \
    .set_savepoint = "SAVEPOINT penstock", .return_to_savepoint = "ROLLBACK TO SAVEPOINT penstock"
#define TRANSACT_SQL_SAVEPOINTS                                                                                        \
    .set_savepoint = "IF @@TRANCOUNT = 0 BEGIN TRANSACTION SAVE TRANSACTION penstock",                                 \
    .return_to_savepoint = "ROLLBACK TRANSACTION penstock"
#define TRANSACT_SQL_WORDS                                                                                             \
    " ADD AUTHORIZATION BACKUP BEGIN BREAK BROWSE BULK CASCADE CHECKPOINT CLOSE CLUSTERED COALESCE COLLATE COMMIT"     \
    " COMPUTE CONTAINS CONTAINSTABLE CONTINUE CONVERT CURRENT CURSOR DATABASE DBCC DEALLOCATE DECLARE DENY DISK"       \
    " DISTRIBUTED DOUBLE DUMP ERRLVL ESCAPE EXEC EXECUTE EXIT EXTERNAL FILE FILLFACTOR FREETEXT FREETEXTTABLE"         \
    " FUNCTION GOTO HOLDLOCK IDENTITY IDENTITYCOL IDENTITY_INSERT IF INDEX KEY KILL LINENO LOAD MERGE NATIONAL"        \
    " NOCHECK NONCLUSTERED NULLIF OF OFF OFFSETS OPEN OPENDATASOURCE OPENQUERY OPENROWSET OPENXML OPTION OVER"         \
    " PERCENT PIVOT PLAN PRECISION PRINT PROC PROCEDURE PUBLIC RAISERROR READ READTEXT RECONFIGURE REPLICATION"        \
    " RESTORE RESTRICT RETURN REVERT REVOKE ROLLBACK ROWCOUNT ROWGUIDCOL RULE SAVE SCHEMA SESSION_USER SETUSER"        \
    " SHUTDOWN SOME STATISTICS SYSTEM_USER TABLESAMPLE TEXTSIZE TOP TRAN TRANSACTION TRIGGER TRUNCATE TSEQUAL"         \
    " UNPIVOT UPDATETEXT USE USER VARYING VIEW WAITFOR WHILE WRITETEXT "
#define MYSQL_WORDS                                                                                                    \
    " ACCESSIBLE ADD ANALYZE ASENSITIVE BEFORE BIGINT BINARY BLOB BOTH CALL CASCADE CHANGE CHAR CHARACTER COLLATE"     \
    " CONDITION CONTINUE CONVERT CUBE CUME_DIST CURRENT_ROLE CURSOR DATABASE DATABASES DAY_HOUR DAY_MICROSECOND"       \
    " DAY_MINUTE DAY_SECOND DEC DECIMAL DECLARE DELAYED DELETE_DOMAIN_ID DENSE_RANK DESCRIBE DETERMINISTIC"            \
    " DISTINCTROW DIV DOUBLE DO_DOMAIN_IDS DUAL EACH ELSEIF EMPTY ENCLOSED ESCAPED EXIT EXPLAIN FALSE FIRST_VALUE"     \
    " FLOAT FLOAT4 FLOAT8 FORCE FULLTEXT FUNCTION GENERATED GET GROUPING GROUPS HIGH_PRIORITY HOUR_MICROSECOND"        \
    " HOUR_MINUTE HOUR_SECOND IF IGNORE IGNORE_DOMAIN_IDS INDEX INFILE INOUT INSENSITIVE INT INT1 INT2 INT3 INT4"      \
    " INT8 INTEGER INTERVAL IO_AFTER_GTIDS IO_BEFORE_GTIDS ITERATE JSON_TABLE KEY KEYS KILL LAG LAST_VALUE LATERAL"    \
    " LEAD LEADING LEAVE LIMIT LINEAR LINES LOAD LOCALTIME LOCALTIMESTAMP LOCK LONG LONGBLOB LONGTEXT LOOP"            \
    " LOW_PRIORITY MANUAL MASTER_BIND MASTER_DEMOTE_TO_REPLICA MASTER_DEMOTE_TO_SLAVE MASTER_SSL_VERIFY_SERVER_CERT"   \
    " MATCH MAXVALUE MEDIUMBLOB MEDIUMINT MEDIUMTEXT MIDDLEINT MINUTE_MICROSECOND MINUTE_SECOND MOD MODIFIES NATURAL"  \
    " NO_WRITE_TO_BINLOG NTH_VALUE NTILE NUMERIC OF OFFSET OPTIMIZE OPTIMIZER_COSTS OPTION OPTIONALLY OUT OUTFILE"     \
    " OVER PAGE_CHECKSUM PARALLEL PARSE_VCOL_EXPR PARTITION PERCENT_RANK PORTION PRECISION PROCEDURE PURGE QUALIFY"    \
    " RANGE RANK READ READS READ_WRITE REAL RECURSIVE REF_SYSTEM_ID REGEXP RELEASE RENAME REPEAT REPLACE REQUIRE"      \
    " RESIGNAL RESTRICT RETURN RETURNING REVOKE RLIKE ROW ROWS ROW_NUMBER SCHEMA SCHEMAS SECOND_MICROSECOND"           \
    " SENSITIVE SEPARATOR SHOW SIGNAL SMALLINT SPATIAL SPECIFIC SQL SQLEXCEPTION SQLSTATE SQLWARNING SQL_BIG_RESULT"   \
    " SQL_BUFFER_RESULT SQL_CACHE SQL_CALC_FOUND_ROWS SQL_NO_CACHE SQL_SMALL_RESULT SSL STARTING STATS_AUTO_RECALC"    \
    " STATS_PERSISTENT STATS_SAMPLE_PAGES STORED STRAIGHT_JOIN SYSTEM TABLESAMPLE TERMINATED TINYBLOB TINYINT"         \
    " TINYTEXT TRAILING TRIGGER TRUE UNDO UNLOCK UNSIGNED USAGE USE USING UTC_DATE UTC_TIME UTC_TIMESTAMP VALUE"       \
    " VARBINARY VARCHAR VARCHARACTER VARYING VECTOR VIRTUAL WHILE WINDOW WRITE XOR YEAR_MONTH ZEROFILL "
#define POSTGRESQL_WORDS                                                                                               \
    " ANALYSE ANALYZE ARRAY ASYMMETRIC AUTHORIZATION BINARY BOTH CAST COLLATE COLLATION CONCURRENTLY CURRENT_CATALOG"  \
    " CURRENT_ROLE CURRENT_SCHEMA DEFERRABLE DO FALSE FREEZE ILIKE INITIALLY ISNULL LATERAL LEADING LIMIT LOCALTIME"   \
    " LOCALTIMESTAMP NATURAL NOTNULL OFFSET ONLY OVERLAPS PLACING RETURNING SESSION_USER SIMILAR SOME SYMMETRIC"       \
    " SYSTEM_USER TABLESAMPLE TRAILING TRUE USER USING VARIADIC VERBOSE WINDOW "

static const pst_dialect dialects[] = {
    {
        .vendor = PST_VENDOR_ORACLE,
        .name = "Oracle",
        .signs = "oracle|sqora",
        .quotes = "\"\"",
        .reserved = " ACCESS ADD AUDIT CHAR CLUSTER COMMENT COMPRESS CONNECT CURRENT DATE DECIMAL EXCLUSIVE FILE"
                    " FLOAT IDENTIFIED IMMEDIATE INCREMENT INDEX INITIAL INTEGER LEVEL LOCK LONG MAXEXTENTS MINUS"
                    " MLSLABEL MODE MODIFY NOAUDIT NOCOMPRESS NOWAIT NUMBER OF OFFLINE ONLINE OPTION PCTFREE PRIOR"
                    " PUBLIC RAW RENAME RESOURCE REVOKE ROW ROWS SESSION SHARE SIZE SMALLINT START SUCCESSFUL SYNONYM"
                    " TRIGGER UID USER VALIDATE VARCHAR VARCHAR2 VIEW WHENEVER ",
        .name_marks = "$#",
        .fold = toupper,
        STANDARD_SAVEPOINTS,
        .truncate = {"TRUNCATE TABLE ", ""},
        .session_start_format = "MM/DD/YYYY HH24:MI:SS",
        .date_literal = {"TIMESTAMP '", "'"},
        .fraction_digits = 9,
        .type_names = {"NUMBER(5)", "NUMBER(10)", "NUMBER(19)", "BINARY_DOUBLE", "NUMBER(", "TIMESTAMP(9)", "VARCHAR2(",
                       "BLOB"},
        .row_codes = RANGES(ONLY(1), 1400, 1401, ONLY(1407), ONLY(1438), ONLY(1722), 1830, 1865, 2290, 2292,
                            ONLY(12899), ONLY(14400), 20000, 20999),
        .deadlock_codes = RANGES(ONLY(60), ONLY(8177)),
    },
    {
        .vendor = PST_VENDOR_SQL_SERVER,
        .name = "SQL Server",
        .signs = "sql server|sqlserver|msodbcsql|freetds",
        .quotes = "[]",
        .reserved = TRANSACT_SQL_WORDS,
        .name_marks = "$#@",
        TRANSACT_SQL_SAVEPOINTS,
        .truncate = {"TRUNCATE TABLE ", ""},
        .session_start_format = "MM/DD/YYYY HH24:MI:SS",
        .date_literal = {"{ts '", "'}"},
        .fraction_digits = 7,
        .type_names = {"SMALLINT", "INT", "BIGINT", "FLOAT", "DECIMAL(", "DATETIME2", "NVARCHAR(", "VARBINARY(MAX)"},
        .row_codes = RANGES(ONLY(220), 241, 248, ONLY(515), ONLY(547), ONLY(2601), 2627, 2628, 8114, 8115, ONLY(8152),
                            ONLY(50000)),
        .deadlock_codes = RANGES(ONLY(1205)),
    },
    {
        .vendor = PST_VENDOR_SYBASE,
        .name = "Sybase",
        .signs = "sybase|adaptive server",
        .quotes = "[]",
        .reserved = TRANSACT_SQL_WORDS,
        .name_marks = "$#@",
        TRANSACT_SQL_SAVEPOINTS,
        .truncate = {"TRUNCATE TABLE ", ""},
        .session_start_format = "MM/DD/YYYY HH24:MI:SS",
        .date_literal = {"{ts '", "'}"},
        .fraction_digits = 6,
        .type_names = {"SMALLINT", "INT", "BIGINT", "DOUBLE PRECISION", "DECIMAL(", "BIGDATETIME", "UNIVARCHAR(",
                       "IMAGE"},
        .row_codes = RANGES(ONLY(233), ONLY(247), 546, 548, ONLY(2601), ONLY(2615)),
        .deadlock_codes = RANGES(ONLY(1205)),
    },
    {
        .vendor = PST_VENDOR_DB2,
        .name = "DB2",
        .signs = "db2",
        .quotes = "\"\"",
        .reserved = " CURRENT SESSION_USER SYSTEM_USER USER ",
        .name_marks = "$#@",
        .fold = toupper,
        .set_savepoint = "SAVEPOINT penstock ON ROLLBACK RETAIN CURSORS",
        .return_to_savepoint = "ROLLBACK TO SAVEPOINT penstock",
        .truncate = {"TRUNCATE TABLE ", " IMMEDIATE"},
        .session_start_format = "YYYY-MM-DD-HH24:MI:SS",
        .date_literal = {"TIMESTAMP('", "')"},
        .fraction_digits = 9,
        .type_names = {"SMALLINT", "INTEGER", "BIGINT", "DOUBLE", "DECIMAL(", "TIMESTAMP(9)", "VARCHAR(", "BLOB"},
        .row_codes = RANGES(ONLY(-438), ONLY(-723)),
        .deadlock_codes = RANGES(ONLY(-911), ONLY(-913)),
    },
    {
        .vendor = PST_VENDOR_TERADATA,
        .name = "Teradata",
        .signs = "teradata|tdata",
        .quotes = "\"\"",
        .reserved = " ACCOUNT CLASS COMMENT COUNT CURRENT DATABASE DATE DAY FORMAT HOUR INDEX KEY LOG MINUTE MODE MONTH"
                    " PASSWORD PERCENT POSITION PROFILE RANK ROLE ROW SAMPLE SECOND SESSION SUMMARY TIME TIMESTAMP"
                    " TITLE TOP TYPE USER VALUE VIEW YEAR ZONE ",
        .name_marks = "$#",
        .truncate = {"DELETE FROM ", " ALL"},
        .session_start_format = "YYYY-MM-DD HH24:MI:SS",
        .date_literal = {"TIMESTAMP '", "'"},
        .fraction_digits = 6,
        .type_names = {"SMALLINT", "INTEGER", "BIGINT", "FLOAT", "DECIMAL(", "TIMESTAMP(6)", "VARCHAR(", "BLOB"},
        .row_codes =
            RANGES(2616, 2617, 2620, 2621, 2665, 2666, ONLY(2700), 2801, 2803, ONLY(3604), ONLY(5317), ONLY(6706)),
        .deadlock_codes = RANGES(ONLY(2631)),
    },
    {
        .vendor = PST_VENDOR_NETEZZA,
        .name = "Netezza",
        .signs = "netezza|nzodbc",
        .quotes = "\"\"",
        .reserved = POSTGRESQL_WORDS "DECIMAL INDEX LOCK POSITION PRECISION PUBLIC ROWS TIME TIMESTAMP VIEW ",
        .name_marks = "$",
        .fold = toupper,
        .truncate = {"TRUNCATE TABLE ", ""},
        .session_start_format = "YYYY-MM-DD HH24:MI:SS",
        .date_literal = {"TIMESTAMP '", "'"},
        .fraction_digits = 6,
        .type_names = {"SMALLINT", "INTEGER", "BIGINT", "DOUBLE PRECISION", "NUMERIC(", "TIMESTAMP", "NVARCHAR(",
                       "VARBINARY("},
    },
    {
        .vendor = PST_VENDOR_MYSQL,
        .name = "MariaDB or MySQL",
        .signs = "mariadb|mysql|maodbc|myodbc",
        .quotes = "``",
        .reserved = MYSQL_WORDS,
        .name_marks = "$",
        STANDARD_SAVEPOINTS,
        .truncate = {"TRUNCATE TABLE ", ""},
        .session_start_format = "YYYY-MM-DD HH24:MI:SS",
        .date_literal = {"TIMESTAMP '", "'"},
        .fraction_digits = 6,
        .call_style = PST_CALL_WITH_VARIABLES,
        .type_names = {"SMALLINT", "INT", "BIGINT", "DOUBLE", "DECIMAL(", "DATETIME(6)", "VARCHAR(", "LONGBLOB"},
        .row_codes = RANGES(ONLY(1048), ONLY(1062), 1264, 1265, ONLY(1292), ONLY(1300), ONLY(1366), ONLY(1406), 1451,
                            1452, ONLY(1526), ONLY(1644), ONLY(3819), ONLY(4025)),
        .deadlock_codes = RANGES(ONLY(1213)),
    },
    {
        .vendor = PST_VENDOR_POSTGRESQL,
        .name = "PostgreSQL",
        .signs = "postgres|psqlodbc",
        .quotes = "\"\"",
        .reserved = POSTGRESQL_WORDS,
        .name_marks = "$",
        .fold = tolower,
        STANDARD_SAVEPOINTS,
        .release_savepoint = "RELEASE SAVEPOINT penstock",
        .truncate = {"TRUNCATE TABLE ", ""},
        .session_start_format = "MM/DD/YYYY HH24:MI:SS",
        .date_literal = {"TIMESTAMP '", "'"},
        .fraction_digits = 6,
        .call_style = PST_CALL_BY_QUERY,
        .type_names = {"SMALLINT", "INTEGER", "BIGINT", "DOUBLE PRECISION", "NUMERIC(", "TIMESTAMP", "VARCHAR(",
                       "BYTEA"},
    },
    {
        .vendor = PST_VENDOR_SQLITE,
        .name = "SQLite",
        .signs = "sqlite",
        .quotes = "``", /* a misspelt name in double quotes would be read as a string */
        .reserved =
            " ADD AUTOINCREMENT CAST COLLATE COMMIT DEFERRABLE ESCAPE IF INDEX ISNULL LIMIT NATURAL NOTHING NOTNULL"
            " RAISE RETURNING TRANSACTION USING ",
        .name_marks = "$",
        STANDARD_SAVEPOINTS,
        .release_savepoint = "RELEASE SAVEPOINT penstock",
        .truncate = {"DELETE FROM ", ""},
        .session_start_format = "YYYY-MM-DD HH24:MI:SS",
        .date_literal = {"'", "'"},
        .fraction_digits = 9,
        .call_style = PST_CALL_NEVER,
        .type_names = {"INTEGER", "INTEGER", "INTEGER", "REAL", "DECIMAL(", "TIMESTAMP", "VARCHAR(", "BLOB"},
    },
    {
        .vendor = PST_VENDOR_HIVE,
        .name = "Hive",
        .signs = "", /* it describes Penstock's own driver, whose savepoints are places in its staged rows */
        .quotes = "``",
        .reserved =
            " ARRAY AUTHORIZATION BIGINT BINARY BOOLEAN BOTH CACHE CAST CHAR COMMIT CONF CUBE CURRENT CURSOR"
            " DATABASE DATE DAYOFWEEK DECIMAL DESCRIBE DOUBLE EXCHANGE EXTENDED EXTERNAL EXTRACT FALSE FLOAT FLOOR"
            " FOLLOWING FUNCTION GROUPING IF IMPORT INT INTEGER INTERVAL LATERAL LESS LOCAL MACRO MAP MORE NONE"
            " NUMERIC OF ONLY OUT OVER PARTITION PERCENT PRECEDING PRECISION PRESERVE PROCEDURE RANGE READS REDUCE"
            " REGEXP REVOKE RLIKE ROLLBACK ROLLUP ROW ROWS SMALLINT START SYNC TABLESAMPLE TIME TIMESTAMP TRANSFORM"
            " TRIGGER TRUE TRUNCATE UNBOUNDED USER USING VARCHAR VIEWS WINDOW ",
        .name_marks = "",
        STANDARD_SAVEPOINTS,
        .truncate = {"TRUNCATE TABLE ", ""},
        .session_start_format = "YYYY-MM-DD HH24:MI:SS",
        .date_literal = {"TIMESTAMP '", "'"},
        .fraction_digits = 9,
        .call_style = PST_CALL_NEVER,
        .type_names = {"SMALLINT", "INT", "BIGINT", "DOUBLE", "DECIMAL(", "TIMESTAMP", "STRING", "BINARY"},
    },
    {
        .vendor = PST_VENDOR_OTHER,
        .name = "ODBC",
        .signs = "",
        .quotes = "\"\"",
        .reserved = " DATE INDEX KEY TIME TIMESTAMP USER ",
        .name_marks = "",
        STANDARD_SAVEPOINTS,
        .truncate = {"DELETE FROM ", ""},
        .session_start_format = "YYYY-MM-DD HH24:MI:SS",
        .date_literal = {"{ts '", "'}"},
        .fraction_digits = 6,
        .type_names = {"SMALLINT", "INTEGER", "BIGINT", "DOUBLE PRECISION", "DECIMAL(", "TIMESTAMP", "VARCHAR(",
                       "VARBINARY("},
    },
};

const pst_dialect *pst_dialect_of(pst_vendor vendor)
{
    return &dialects[vendor];
}
