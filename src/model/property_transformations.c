/* The property table: transformations. */
#include "model/property_table.h"

#define QUALIFIER PST_OF_QUALIFIER
#define LOOKUP PST_OF_LOOKUP
#define JOINER PST_OF_JOINER
#define AGGREGATOR PST_OF_AGGREGATOR
#define SORTER PST_OF_SORTER
#define RANK PST_OF_RANK
#define UNION PST_OF_UNION
#define SEQUENCE PST_OF_SEQUENCE
#define ALL                                                                                                            \
    (QUALIFIER | PST_OF_EXPRESSION | PST_OF_FILTER | PST_OF_ROUTER | LOOKUP | JOINER | AGGREGATOR | SORTER | RANK |    \
     UNION | SEQUENCE | PST_OF_UPDATE_STRATEGY | PST_OF_TRANSACTION_CONTROL | PST_OF_PROCEDURE | PST_OF_SQL |          \
     PST_OF_NORMALIZER | PST_OF_SEQUENTIAL_FILE | PST_OF_XML_TRANSFORMATION)
#define KEY_MAKERS (PST_OF_NORMALIZER | PST_OF_XML_TRANSFORMATION)
#define CUSTOM (UNION | PST_OF_SQL | PST_OF_XML_TRANSFORMATION)

#define NULL_ORDERS "Null Is Highest Value|Null Is Lowest Value"

#define BECAUSE_LINKS "The links say which source is read."
#define BECAUSE_SCRATCH "Scratch files go to $PMTempDir."
#define BECAUSE_PLUG_IN "It tells PowerCenter how to load its own code for the transformation."
#define BECAUSE_REPEATABLE "The same input always gives the same output."

/* clang-format off */
static const pst_property transformation[] = {
    HONOURED("Filter Condition", "condition", PST_OF_FILTER, EXPRESSION, "TRUE", "Rows pass when it is neither 0 nor NULL."),
    HONOURED("Join Condition", "condition", JOINER, EXPRESSION, "", "Equalities joined by AND."),
    CHOICE("Join Type", "join", JOINER, "Normal Join", "Normal Join|Master Outer Join|Detail Outer Join|Full Outer Join",
           NULL, "A master outer join keeps every detail row."),
    CHOICE("Null ordering in master", "master_null_order", JOINER, "Null Is Highest Value", NULL_ORDERS, NULL,
           "Where NULL stands in sorted input."),
    CHOICE("Null ordering in detail", "detail_null_order", JOINER, "Null Is Highest Value", NULL_ORDERS, NULL,
           "Where NULL stands in sorted input."),
    CHOICE("Master Sort Order", "master_order", JOINER, "Auto", "Auto|Ascending", NULL, "The direction of sorted input."),
    HONOURED("Sorted Input", "sorted_input", JOINER | AGGREGATOR | LOOKUP, FLAG, "NO", "The rows arrive in key order."),
    HONOURED("Case Sensitive String Comparison", "case_sensitive", JOINER | RANK | LOOKUP, FLAG, "YES",
             "Keys that differ in case are different."),
    HONOURED("Case Sensitive", "case_sensitive", SORTER, FLAG, "YES", "Keys that differ in case are different."),
    HONOURED("Distinct", "distinct", SORTER, FLAG, "NO", "Every port is a key, and repeated rows are dropped."),
    HONOURED("Null Treated Low", "nulls_low", SORTER, FLAG, "NO", "NULL sorts before every value, not after."),
    REFUSED("Merge Only", "merge_only", SORTER, FLAG, "NO", "merging sorted partitions"),
    CHOICE("Top/Bottom", "rank_from", RANK, "Top", "Top|Bottom", NULL, "Which end is kept."),
    HONOURED("Number of Ranks", "ranks", RANK, COUNT, "1", "Rows kept for each group."),
    CHOICE("Transformation Scope", "scope", JOINER | AGGREGATOR | SORTER | RANK | UNION, "All Input",
           "All Input|Transaction|Row", NULL, "All Input drops incoming transactions; the others keep them."),
    HONOURED("Update Strategy Expression", "row_type", PST_OF_UPDATE_STRATEGY, EXPRESSION, "", "Gives each row its type."),
    HONOURED("Forward Rejected Rows", "forward_rejects", PST_OF_UPDATE_STRATEGY, FLAG, "YES", "Rows flagged DD_REJECT go on to the reject file; otherwise to the log."),
    HONOURED("Transaction Control Condition", "transaction", PST_OF_TRANSACTION_CONTROL, EXPRESSION, "", "Commits or rolls back before or after a row."),
    HONOURED("Current Value", "current_value", SEQUENCE, INTEGER, "1", "The first value, until the state holds a later one."),
    HONOURED("Start Value", "start_value", SEQUENCE, INTEGER, "0", "Where a cycle starts again."),
    HONOURED("Increment By", "increment", SEQUENCE, INTEGER, "1", "The step between values."),
    HONOURED("End Value", "end_value", SEQUENCE, INTEGER, "9223372036854775807", "The last value."),
    HONOURED("Cycle", "cycle", SEQUENCE, FLAG, "NO", "After End Value comes Start Value. Otherwise the session fails."),
    HONOURED("Reset", "reset", SEQUENCE, FLAG, "NO", "Every run starts at Current Value."),
    HONOURED("Number of Cached Values", "cached_values", SEQUENCE, COUNT, "0", "Values reserved in the state at a time."),
    NO_EFFECT("Is Current Value Shared", SEQUENCE, "A reusable sequence has one value; any other has its own."),
    HONOURED("Reset", "reset", KEY_MAKERS, FLAG, "NO", "The generated keys that a run uses are not stored as used."),
    HONOURED("Restart", "restart", KEY_MAKERS, FLAG, "NO", "Generated keys start at 1 in every run."),
    HONOURED("ISVSAM_NORMALIZER", "reads_cobol", PST_OF_NORMALIZER, FLAG, "NO", "It reads a COBOL source, in place of a Source Qualifier."),
    NO_EFFECT("REF_SOURCE_NAME", PST_OF_NORMALIZER, BECAUSE_LINKS),
    NO_EFFECT("REF_DBD_NAME", PST_OF_NORMALIZER, BECAUSE_LINKS),
    HONOURED("Sql Query", "query", QUALIFIER, TEXT, "", "Replaces the whole query. Its columns go by position to the ports that are linked onward."),
    HONOURED("User Defined Join", "join", QUALIFIER, TEXT, "", "Joins the tables, in place of their keys."),
    HONOURED("Source Filter", "filter", QUALIFIER, TEXT, "", "A condition for the query's WHERE clause."),
    HONOURED("Number Of Sorted Ports", "sorted_ports", QUALIFIER, COUNT, "0", "The query is ordered by this many of its columns."),
    HONOURED("Select Distinct", "distinct", QUALIFIER, FLAG, "NO", "The query drops repeated rows."),
    HONOURED("Pre SQL", "pre_sql", QUALIFIER, TEXT, "", "Statements to run before the targets are opened."),
    HONOURED("Post SQL", "post_sql", QUALIFIER, TEXT, "", "Statements to run after the targets have committed."),
    HONOURED("Performance Hint", "hint", QUALIFIER, TEXT, "", "An Oracle hint for the default query."),
    HONOURED("Split Key", "split_key", QUALIFIER, TEXT, "", "A numeric column that orders the rows. On a cluster, each task reads a range of it."),
    NO_EFFECT("Output is deterministic", ALL, BECAUSE_REPEATABLE),
    NO_EFFECT("Output is repeatable", ALL, BECAUSE_REPEATABLE),
    CHOICE("Tracing Level", "tracing", ALL, "Normal", TRACING_LEVELS, NULL, "How much the session log says of the transformation."),
    NO_EFFECT("Is Partitionable", ALL, BECAUSE_PARTITIONS),
    NO_EFFECT("Partitioning", SORTER, BECAUSE_PARTITIONS),
    HONOURED("Cache Directory", "cache_directory", AGGREGATOR, NAME, "$PMCacheDir", "The folder of the groups that incremental aggregation saves."),
    NO_EFFECT("Cache Directory", JOINER | RANK, BECAUSE_SCRATCH),
    NO_EFFECT("Work Directory", SORTER, BECAUSE_SCRATCH),
    NO_EFFECT("Joiner Data Cache Size", JOINER, BECAUSE_MEMORY),
    NO_EFFECT("Joiner Index Cache Size", JOINER, BECAUSE_MEMORY),
    NO_EFFECT("Aggregator Data Cache Size", AGGREGATOR, BECAUSE_MEMORY),
    NO_EFFECT("Aggregator Index Cache Size", AGGREGATOR, BECAUSE_MEMORY),
    NO_EFFECT("Rank Data Cache Size", RANK, BECAUSE_MEMORY),
    NO_EFFECT("Rank Index Cache Size", RANK, BECAUSE_MEMORY),
    NO_EFFECT("Sorter Cache Size", SORTER, BECAUSE_MEMORY),
    NO_EFFECT("Language", CUSTOM, BECAUSE_PLUG_IN),
    NO_EFFECT("Module Identifier", CUSTOM, BECAUSE_PLUG_IN),
    NO_EFFECT("Class Name", CUSTOM, BECAUSE_PLUG_IN),
    NO_EFFECT("Function Identifier", CUSTOM, BECAUSE_PLUG_IN),
    NO_EFFECT("Runtime Location", CUSTOM, BECAUSE_PLUG_IN),
    NO_EFFECT("Inputs Must Block", CUSTOM, BECAUSE_PLUG_IN),
    NO_EFFECT("Is Active", UNION | PST_OF_XML_TRANSFORMATION, BECAUSE_PLUG_IN),
    NO_EFFECT("Update Strategy Transformation", CUSTOM, BECAUSE_PLUG_IN),
    NO_EFFECT("Generate Transaction", CUSTOM, BECAUSE_PLUG_IN),
    NO_EFFECT("Requires Single Thread Per Partition", CUSTOM, BECAUSE_PLUG_IN),
    NO_EFFECT("Preserves Data Set Boundary", CUSTOM, BECAUSE_PLUG_IN),
};

static const pst_property lookup[] = {
    CHOICE("Source Type", "source_type", LOOKUP, "Database", "Flat File|Database|Source Qualifier", NULL,
           "What the Lookup reads."),
    HONOURED("Lookup condition", "condition", LOOKUP, EXPRESSION, "", "Comparisons joined by AND, lookup port first."),
    CHOICE("Lookup policy on multiple match", "on_multiple_match", LOOKUP, "Use Any Value",
           "Use Any Value|Use First Value|Use Last Value|Use All Values|Report Error", NULL,
           "First and last are by the order of the cache, not of the file."),
    CHOICE("Null ordering", "null_order", LOOKUP, "Null Is Highest Value", NULL_ORDERS, NULL,
           "Where NULL stands in an inequality. For a table, the database decides."),
    HONOURED("Lookup table name", "table", LOOKUP, TEXT, "", "The table, or the Source Qualifier. For a file, the default of its name, before .dat."),
    HONOURED("Lookup source file directory", "source_directory", PST_OF_FILE_LOOKUP, TEXT, "$PMLookupFileDir",
             "The file's folder."),
    HONOURED("Lookup source filename", "source_file", PST_OF_FILE_LOOKUP, NAME, "",
             "By default the table's name, or else the instance's, and .dat."),
    CHOICE("Lookup source filetype", "source_file_type", PST_OF_FILE_LOOKUP, "Direct", "Direct|Indirect", NULL,
           "An indirect file lists the files to read."),
    HONOURED("Dynamic Lookup Cache", "dynamic", LOOKUP, FLAG, "NO", "Rows insert into the cache and update it."),
    HONOURED("Insert Else Update", "insert_else_update", LOOKUP, FLAG, "NO", "An insert whose key is in a dynamic cache updates it."),
    HONOURED("Update Else Insert", "update_else_insert", LOOKUP, FLAG, "NO", "An update whose key is not in a dynamic cache is inserted."),
    HONOURED("Output Old Value On Update", "output_old_values", LOOKUP, FLAG, "NO", "An update gives the values that it replaced."),
    HONOURED("Update Dynamic Cache Condition", "update_condition", LOOKUP, EXPRESSION, "TRUE", "A row updates a dynamic cache only where this holds."),
    HONOURED("Synchronize Dynamic Cache", "synchronize", LOOKUP, FLAG, "NO", "The Lookup inserts each new row into its table."),
    HONOURED("Lookup cache persistent", "persistent", LOOKUP, FLAG, "NO", "The cache is saved, and later runs use it without reading the source."),
    HONOURED("Cache File Name Prefix", "cache_name", LOOKUP, TEXT, "", "Names a persistent cache, so that Lookups and sessions can share it."),
    HONOURED("Lookup cache directory name", "cache_directory", LOOKUP, NAME, "$PMCacheDir", "The folder of a persistent cache."),
    HONOURED("Re-cache from lookup source", "recache", LOOKUP, FLAG, "NO", "The source is read, whatever cache there is."),
    REFUSED("Recache if Stale", "recache_if_stale", LOOKUP, FLAG, "NO", "telling whether a cache is stale; set Re-cache from lookup source"),
    REFUSED("Lookup cache initialize", "initialize_cache", LOOKUP, FLAG, "NO", "this way to start a cache afresh; set Re-cache from lookup source"),
    HONOURED("Lookup caching enabled", "cached", LOOKUP, FLAG, "YES", "Otherwise a table is queried for each row. A file is always cached."),
    HONOURED("Lookup Sql Override", "query", LOOKUP, TEXT, "", "Replaces the query. Its columns are named after the ports."),
    HONOURED("Lookup Source Filter", "filter", LOOKUP, TEXT, "", "A condition on the table's rows."),
    HONOURED("Connection Information", "connection", LOOKUP, EXPRESSION, "", "A connection's name, $Source, $Target or a parameter."),
    NO_EFFECT("Subsecond Precision", LOOKUP, "A date keeps the digits that its column has."),
    NO_EFFECT("Lookup source is static", LOOKUP, "It acts only when a run is recovered."),
    NO_EFFECT("Lookup Data Cache Size", LOOKUP, BECAUSE_MEMORY),
    NO_EFFECT("Lookup Index Cache Size", LOOKUP, BECAUSE_MEMORY),
};
/* clang-format on */

AREA(pst_transformation_area, "Transformations", transformation);
AREA(pst_lookup_area, "Lookup", lookup);
