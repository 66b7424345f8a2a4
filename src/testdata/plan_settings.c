/* The settings of a plan, and how a level finds the value of one. */
#include "testdata/plan_file.h"

#include "base/text.h"

#include <assert.h>
#include <stdlib.h>

#define WIDE (PST_AT_PLAN | PST_AT_SOURCE)
#define ALL (WIDE | PST_AT_TABLE)

#define TEXT(default) .type = PST_PROPERTY_TEXT, .default_value = (default)
#define FLAG(default) .type = PST_PROPERTY_FLAG, .default_value = (default)
#define COUNT(default) .type = PST_PROPERTY_COUNT, .default_value = (default)
#define CHOICE(default, all) .type = PST_PROPERTY_CHOICE, .default_value = (default), .choices = (all)
#define CONNECTION TEXT(""), .is_connection = true

/* clang-format off */
const pst_plan_setting pst_plan_settings[] = {
    {"source", "Source Connection", ALL, PST_ABOUT_ANY, CONNECTION, .alias = "connection"},
    {"target", "Target Connection", ALL, PST_ABOUT_ANY, CONNECTION},
    {"in_place", "Use Source Connection as Target Connection", WIDE, PST_ABOUT_ANY, FLAG("NO")},
    {"target_jdbc_connection", "Target JDBC Connection", ALL, PST_ABOUT_TARGET_DATABASE, CONNECTION},
    {"teradata_odbc_connection", "Teradata ODBC Connection", ALL, PST_ABOUT_TARGET_DATABASE, CONNECTION},
    {"lookup_connection", "Lookup Connection", ALL, PST_ABOUT_ANY, CONNECTION},
    {"dictionary_connection", "Dictionary Connection", ALL, PST_ABOUT_ANY, CONNECTION},
    {"email_dictionary_connection", "Email Dictionary Connection", ALL, PST_ABOUT_ANY, CONNECTION},
    {"storage_connection", "Storage Connection", ALL, PST_ABOUT_ANY, CONNECTION},
    {"parameter_file", "", PST_AT_PLAN, PST_ABOUT_ANY, TEXT("")},
    {"max_parallel_sessions", "Max Parallel Sessions", PST_AT_PLAN, PST_ABOUT_ANY, COUNT("0")},
    {"exclude", "", ALL, PST_ABOUT_ANY, FLAG("NO")},
    {"strict", "", ALL, PST_ABOUT_ANY, FLAG("NO")},
    {"seed", "Central Seed", PST_AT_PLAN, PST_ABOUT_ANY, TEXT("")},
    {"auto_cascade", "", PST_AT_PLAN, PST_ABOUT_ANY, FLAG("YES")},
    {"integrity", "", PST_AT_PLAN, PST_ABOUT_ANY, CHOICE("Referential", "Referential|Transactional")},
    {"severity", "", PST_AT_PLAN, PST_ABOUT_ANY, CHOICE("Major", "Major|Minor")},
    {"optimize_relations", "", PST_AT_PLAN, PST_ABOUT_ANY, FLAG("NO")},

    {"imported_owner", "Imported Source Owner Name", WIDE, PST_ABOUT_SOURCE_DATABASE, TEXT("")},
    {"runtime_owner", "Runtime Source Owner Name", WIDE, PST_ABOUT_SOURCE_DATABASE, TEXT("")},
    {"source_schema", "Source Schema Name", ALL, PST_ABOUT_SOURCE_DATABASE, TEXT("")},
    {"pre_sql", "Source Pre SQL", ALL, PST_ABOUT_SOURCE_DATABASE, TEXT("")},
    {"post_sql", "Source Post SQL", ALL, PST_ABOUT_SOURCE_DATABASE, TEXT("")},
    {"hint", "Performance Hint", ALL, PST_ABOUT_SOURCE_DATABASE, TEXT("")},
    {"partitioning", "Enable Partitioning", ALL, PST_ABOUT_SOURCE_DATABASE, FLAG("NO")},
    {"partition_type", "Partition Type", ALL, PST_ABOUT_SOURCE_DATABASE,
     CHOICE("Pass Through", "Pass Through|Key Range|Database Partitioning")},
    {"partitions", "Number of partitions", ALL, PST_ABOUT_SOURCE_DATABASE, COUNT("1")},
    {"partition_key", "", PST_AT_TABLE, PST_ABOUT_SOURCE_DATABASE, TEXT("")},

    {"target_prefix", "Target Prefix Name", WIDE, PST_ABOUT_TARGET_DATABASE, TEXT("")},
    {"target_schema", "Target Schema Name", ALL, PST_ABOUT_TARGET_DATABASE, TEXT("")},
    {"target_table", "", PST_AT_TABLE, PST_ABOUT_TARGET_DATABASE, TEXT("")},
    {"truncate", "Truncate Table", ALL, PST_ABOUT_TARGET_DATABASE, .property = "Truncate target table option"},
    {"treat_rows_as", "Treat source rows as", ALL, PST_ABOUT_TARGET_DATABASE, CHOICE("Insert", "Insert|Update")},
    {"update_as", "Update as", ALL, PST_ABOUT_TARGET_DATABASE, CHOICE("Update", "Update|Insert|Update else Insert")},
    {"commit_type", "Commit Type", ALL, PST_ABOUT_TARGET_DATABASE, CHOICE("Target", "Target|Source")},
    {"commit_interval", "Commit Interval", ALL, PST_ABOUT_TARGET_DATABASE, .property = "Commit Interval"},
    {"load_type", "Target Load Type", ALL, PST_ABOUT_TARGET_DATABASE, .property = "Target load type"},
    {"disable_constraints", "Disable Constraints", ALL, PST_ABOUT_TARGET_DATABASE, FLAG("NO")},
    {"disable_indexes", "Disable Indexes", ALL, PST_ABOUT_TARGET_DATABASE, FLAG("NO")},
    {"disable_triggers", "", ALL, PST_ABOUT_TARGET_DATABASE, FLAG("YES")},
    {"work_tables", "", WIDE, PST_ABOUT_TARGET_DATABASE, FLAG("YES")},
    {"target_pre_sql", "Target Pre SQL", ALL, PST_ABOUT_TARGET_DATABASE, TEXT("")},
    {"target_post_sql", "Target Post SQL", ALL, PST_ABOUT_TARGET_DATABASE, TEXT("")},

    {"batch_update", "Batch Update", ALL, PST_ABOUT_IN_PLACE, FLAG("YES")},
    {"batch_size", "Batch Size", ALL, PST_ABOUT_IN_PLACE, COUNT("10000")},
    {"use_rowid", "Use Oracle ROWID in Source", ALL, PST_ABOUT_IN_PLACE, FLAG("NO")},

    {"source_directory", "Source Connection Directory Path", ALL, PST_ABOUT_SOURCE_FILE, TEXT(""), .alias = "Source File Directory"},
    {"source_file", "Source Filename", ALL, PST_ABOUT_SOURCE_FILE, TEXT(""), .alias = "Source File Name"},
    {"source_type", "Source Type", ALL, PST_ABOUT_SOURCE_FILE, .property = "Source filetype"},
    {"source_encoding", "", ALL, PST_ABOUT_SOURCE_FILE, TEXT("UTF-8")},
    {"target_directory", "Target File Directory", ALL, PST_ABOUT_TARGET_FILE, TEXT(""), .alias = "Output File Directory"},
    {"output_file", "Output Filename", ALL, PST_ABOUT_TARGET_FILE, TEXT(""), .alias = "Output File Name"},
    {"target_file", "Target File Name", ALL, PST_ABOUT_RECORDS, TEXT("")},
    {"encoding", "File Encoding", ALL, PST_ABOUT_TARGET_FILE, TEXT("MS1252")},
    {"format", "File Format", ALL, PST_ABOUT_FLAT_FILE, CHOICE("Delimited", "Delimited|Fixed Width")},
    {"delimiter", "Column Delimiter", ALL, PST_ABOUT_FLAT_FILE, .property = "DELIMITERS"},
    {"row_separator", "Row Separator", ALL, PST_ABOUT_FLAT_FILE, TEXT("\\012")},
    {"quotes", "Optional Quotes", ALL, PST_ABOUT_FLAT_FILE, CHOICE("None", "None|Single|Double")},
    {"header", "Include Headers", ALL, PST_ABOUT_FLAT_FILE, FLAG("YES")},
    {"datetime_format", "Datetime Format String", ALL, PST_ABOUT_ANY, .property = "DateTime Format String"},

    {"copybook", "", PST_AT_TABLE, PST_ABOUT_RECORDS, TEXT("")},
    {"record_end", "", ALL, PST_ABOUT_RECORDS, CHOICE("None", "None|LF|CRLF|RDW")},
    {"unload_file", "", WIDE, PST_ABOUT_RECORDS, FLAG("NO")},
    {"segment_name_offset", "", WIDE, PST_ABOUT_RECORDS, COUNT("0")},
    {"segment_data_offset", "", WIDE, PST_ABOUT_RECORDS, COUNT("8")},
    {"parent", "", PST_AT_TABLE, PST_ABOUT_RECORDS, TEXT("")},

    {"xsd", "", PST_AT_TABLE, PST_ABOUT_XML, TEXT("")},
    {"root", "", PST_AT_TABLE, PST_ABOUT_XML, TEXT("")},
    {"xml_datetime_format", "XML date-time format", ALL, PST_ABOUT_XML, .property = "XML Datetime Format"},
    {"empty_is_null", "Treat empty content as NULL", ALL, PST_ABOUT_XML, .property = "Treat empty content as NULL"},
    {"format_output", "Format Output", ALL, PST_ABOUT_XML, .property = "Format Output"},
    {"null_content", "NULL content representation", ALL, PST_ABOUT_XML, .property = "Null Content Representation"},
    {"empty_content", "Empty String content representation", ALL, PST_ABOUT_XML, .property = "Empty String Content Representation"},
    {"null_attribute", "NULL attribute representation", ALL, PST_ABOUT_XML, .property = "Null Attribute Representation"},
    {"empty_attribute", "Empty String attribute representation", ALL, PST_ABOUT_XML, .property = "Empty String Attribute Representation"},
    {0},
};
/* clang-format on */

static const pst_plan_setting *setting_named(const char *key)
{
    const pst_plan_setting *setting = pst_plan_settings;
    while (setting->key && strcmp(setting->key, key) != 0)
        setting++;
    assert(setting->key);
    return setting;
}

pst_plan_value pst_level_value(const pst_level *level, const char *key)
{
    const pst_plan_setting *setting = setting_named(key);
    for (; level; level = level->outer) {
        PST_EACH (value, level->values) {
            if (value->setting == setting)
                return *value;
        }
    }
    const char *text = setting->property ? pst_property_find(setting->property, PST_OF_ANYTHING)->default_value
                                         : setting->default_value;
    return (pst_plan_value){setting, text, NULL, "default"};
}

const char *pst_level_text(const pst_level *level, const char *key)
{
    return pst_level_value(level, key).text;
}

bool pst_level_flag(const pst_level *level, const char *key)
{
    return pst_level_is(level, key, "YES");
}

size_t pst_level_count(const pst_level *level, const char *key)
{
    return strtoull(pst_level_text(level, key), NULL, 10);
}

bool pst_level_is(const pst_level *level, const char *key, const char *choice)
{
    return pst_same_name(pst_level_text(level, key), choice);
}

const pst_yaml *pst_level_section(const pst_level *level, const char *key)
{
    for (; level; level = level->outer) {
        const pst_yaml *section = level->node ? pst_yaml_find(level->node, key) : NULL;
        if (section)
            return section;
    }
    return NULL;
}

void pst_level_imply(pst_level *level, const char *key, const char *text, const char *origin, pst_arena *arena)
{
    pst_plan_value value = pst_level_value(level, key);
    if (value.node)
        return;
    PST_EACH (known, level->values) {
        if (known->setting == value.setting)
            return;
    }
    *PST_APPEND(arena, level->values) = (pst_plan_value){value.setting, text, NULL, origin};
}
