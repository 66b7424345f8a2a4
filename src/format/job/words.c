#include "format/job/words.h"

#include "base/text.h"
#include "value/date_format.h"

/* clang-format off */
const pst_word pst_step_words[] = {
    {"source", "Source Definition", PST_OF_SOURCE},
    {"target", "Target Definition", PST_OF_TARGET},
    {"qualifier", "Source Qualifier", PST_OF_QUALIFIER},
    {"application_qualifier", "App Multi-Group Source Qualifier", PST_OF_SEQUENTIAL_FILE},
    {"xml_qualifier", "XML Source Qualifier", PST_OF_XML_TRANSFORMATION},
    {"expression", "Expression", PST_OF_EXPRESSION},
    {"filter", "Filter", PST_OF_FILTER},
    {"router", "Router", PST_OF_ROUTER},
    {"lookup", "Lookup Procedure", PST_OF_LOOKUP | PST_OF_FILE_LOOKUP | PST_OF_FLAT_FILE},
    {"joiner", "Joiner", PST_OF_JOINER},
    {"aggregator", "Aggregator", PST_OF_AGGREGATOR},
    {"sorter", "Sorter", PST_OF_SORTER},
    {"rank", "Rank", PST_OF_RANK},
    {"union", "Union Transformation", PST_OF_UNION},
    {"sequence", "Sequence", PST_OF_SEQUENCE},
    {"normalizer", "Normalizer", PST_OF_NORMALIZER},
    {"update_strategy", "Update Strategy", PST_OF_UPDATE_STRATEGY},
    {"transaction_control", "Transaction Control", PST_OF_TRANSACTION_CONTROL},
    {"procedure", "Stored Procedure", PST_OF_PROCEDURE},
    {"sql", "SQL Transform", PST_OF_SQL},
    {"xml_parser", "XML Parser", PST_OF_XML_TRANSFORMATION | PST_OF_XML_READER},
    {"xml_generator", "XML Generator", PST_OF_XML_TRANSFORMATION | PST_OF_XML_WRITER},
    {"masking", "Data Masking", PST_OF_EXPRESSION},
    {"mapplet", "Mapplet", 0},
    {"input", "Input Transformation", PST_OF_EXPRESSION},
    {"output", "Output Transformation", PST_OF_EXPRESSION},
    {0},
};

const pst_word pst_task_words[] = {
    {"start", "Start", PST_OF_TASK},
    {"session", "Session", PST_OF_SESSION},
    {"worklet", "Worklet", PST_OF_WORKFLOW},
    {"command", "Command", PST_OF_TASK},
    {"mail", "Email", PST_OF_TASK},
    {"decision", "Decision", PST_OF_TASK},
    {"assignment", "Assignment", PST_OF_TASK},
    {"control", "Control", PST_OF_TASK},
    {"timer", "Timer", PST_OF_TASK},
    {"event_wait", "Event Wait", PST_OF_TASK},
    {"event_raise", "Event Raise", PST_OF_TASK},
    {0},
};

/* Assignments have no settings. */
const pst_word pst_component_words[] = {
    {"pre_assignments", "Pre-session variable assignment", 0},
    {"success_assignments", "Post-session success variable assignment", 0},
    {"failure_assignments", "Post-session failure variable assignment", 0},
    {"pre_command", "Pre-session command", PST_OF_TASK},
    {"success_command", "Post-session success command", PST_OF_TASK},
    {"failure_command", "Post-session failure command", PST_OF_TASK},
    {"success_mail", "Success Email", PST_OF_TASK},
    {"failure_mail", "Failure Email", PST_OF_TASK},
    {0},
};

const pst_word pst_schedule_words[] = {
    {"runs", "SCHEDULEINFO.SCHEDULETYPE", 0},
    {"starts", "TIMER.TIMERTYPE", 0},
    {"pattern", "SCHEDULEOPTIONS.SCHEDULETYPE", 0},
    {"start_date", "STARTOPTIONS.STARTDATE", 0},
    {"start_time", "STARTOPTIONS.STARTTIME", 0},
    {"days", "RECURRING.DAYS", 0},
    {"hours", "RECURRING.HOURS", 0},
    {"minutes", "RECURRING.MINUTES", 0},
    {"seconds", "RECURRING.SECONDS", 0},
    {"repeat", "REPEAT.TYPE", 0},
    {"interval", "REPEAT.INTERVAL", 0},
    {"weekdays", "FILTER.DAY", 0},
    {"weeks", "FILTER.OCCURRENCE", 0},
    {"days_of_month", "FILTER.DAYOFMONTH", 0},
    {"once_a_day", "DAILYFREQUENCY.RUNONCE", 0},
    {"every_hours", "DAILYFREQUENCY.HOURS", 0},
    {"every_minutes", "DAILYFREQUENCY.MINUTES", 0},
    {"ends", "ENDOPTIONS.ENDTYPE", 0},
    {"end_date", "ENDOPTIONS.ENDON", 0},
    {"end_after", "ENDOPTIONS.ENDAFTER", 0},
    {0},
};

static const pst_setting own_defaults[] = {
    {"Enable high precision", "YES"},
    {"Exact Division", "YES"},
    {"Stop on errors", "1"},
    {"DateTime Format String", PST_ISO_DATE_FORMAT},
    {"Datetime Format", PST_ISO_DATE_FORMAT},
    {"QUOTE_CHARACTER", "DOUBLE"},
    {"MULTIDELIMITERSASAND", "YES"},
    {"Standard Quoting", "YES"},
    {"Plain Header", "YES"},
    {"Strict Rows", "YES"},
    {"Compression By Name", "YES"},
    {"Create Target Directory", "YES"},
    {"Reject Truncated/Overflow Rows", "YES"},
    {"Lookup policy on multiple match", "Report Error"},
    {"Fail task if any command fails", "YES"},
};
/* clang-format on */

const pst_word *pst_word_find(const pst_word *table, const char *word)
{
    while (table->word && !pst_same_name(table->word, word))
        table++;
    return table->word ? table : NULL;
}

const pst_word *pst_word_for(const pst_word *table, const char *powercenter)
{
    while (table->word && !pst_same_name(table->powercenter, powercenter))
        table++;
    return table->word ? table : NULL;
}

const char *pst_section_key(pst_object_kind kind)
{
    static const char *const keys[] = {
        [PST_OBJECT_SOURCE] = "sources",
        [PST_OBJECT_TARGET] = "targets",
        [PST_OBJECT_TRANSFORMATION] = "transformations",
        [PST_OBJECT_MAPPLET] = "mapplets",
        [PST_OBJECT_MAPPING] = "mappings",
        [PST_OBJECT_FUNCTION] = "functions",
        [PST_OBJECT_CONFIG] = "configurations",
        [PST_OBJECT_SCHEDULER] = "schedulers",
        [PST_OBJECT_TASK] = "tasks",
        [PST_OBJECT_SESSION] = "sessions",
        [PST_OBJECT_WORKLET] = "worklets",
        [PST_OBJECT_WORKFLOW] = "workflows",
    };
    return keys[kind];
}

unsigned pst_step_owners(const char *type)
{
    const pst_word *word = pst_word_for(pst_step_words, type);
    return word ? word->owners : 0;
}

unsigned pst_connector_owners(const char *connector, bool is_source)
{
    static const struct {
        const char *part;
        unsigned reader;
        unsigned writer;
    } kinds[] = {
        {"Sequential", PST_OF_SEQUENTIAL_FILE, PST_OF_SEQUENTIAL_FILE},
        {"File", PST_OF_FLAT_FILE | PST_OF_FILE_READER, PST_OF_FLAT_FILE | PST_OF_FILE_WRITER},
        {"XML", PST_OF_FLAT_FILE | PST_OF_XML_READER | PST_OF_FILE_READER, PST_OF_FLAT_FILE | PST_OF_XML_WRITER},
        {"Netezza", 0, PST_OF_NETEZZA_WRITER},
        {"Teradata", 0, PST_OF_TERADATA_WRITER},
        {"Relational", 0, PST_OF_RELATIONAL_WRITER},
    };
    unsigned own = is_source ? PST_OF_SOURCE : PST_OF_TARGET;
    for (size_t i = 0; i < PST_COUNT_OF(kinds); i++) {
        if (strcasestr(connector, kinds[i].part))
            return own | (is_source ? kinds[i].reader : kinds[i].writer);
    }
    return own;
}

unsigned pst_changes_owners(const char *type, const char *connector)
{
    unsigned owners = pst_step_owners(type);
    return owners & (PST_OF_SOURCE | PST_OF_TARGET) ? pst_connector_owners(connector, owners == PST_OF_SOURCE) : owners;
}

bool pst_belongs_to_connector(const pst_property *property)
{
    const unsigned connectors = PST_OF_FILE_READER | PST_OF_FILE_WRITER | PST_OF_FILE_LOOKUP | PST_OF_SEQUENTIAL_FILE |
                                PST_OF_XML_READER | PST_OF_XML_WRITER | PST_OF_RELATIONAL_WRITER |
                                PST_OF_NETEZZA_WRITER | PST_OF_TERADATA_WRITER;
    return !(property->owners & ~connectors) || strncmp(property->name, "Reject file", strlen("Reject file")) == 0;
}

const pst_property *pst_property_of_key(const char *key, unsigned owners)
{
    for (const pst_property_area *const *area = pst_property_areas; *area; area++) {
        for (const pst_property *entry = (*area)->entries; entry < (*area)->entries + (*area)->count; entry++) {
            if ((entry->owners & owners) && entry->yaml_name && pst_same_name(entry->yaml_name, key))
                return entry;
        }
    }
    return NULL;
}

pst_property_list pst_properties_with_keys(unsigned owners, pst_arena *arena)
{
    pst_property_list found = {0};
    for (const pst_property_area *const *area = pst_property_areas; *area; area++) {
        for (const pst_property *entry = (*area)->entries; entry < (*area)->entries + (*area)->count; entry++) {
            if ((entry->owners & owners) && entry->yaml_name)
                *PST_APPEND(arena, found) = entry;
        }
    }
    return found;
}

void pst_add_own_defaults(pst_settings *settings, unsigned owners, pst_arena *arena)
{
    if (owners & (PST_OF_XML_READER | PST_OF_XML_WRITER))
        owners &= PST_OF_TARGET;
    const char *delimited = pst_settings_find(settings, "DELIMITED");
    bool has_other_header =
        (delimited && pst_same_name(delimited, "NO")) || pst_settings_find(settings, "Header Options");
    for (const pst_setting *own = own_defaults; own < own_defaults + PST_COUNT_OF(own_defaults); own++) {
        bool is_displaced = has_other_header && strcmp(own->name, "Plain Header") == 0;
        if (!is_displaced && pst_property_find(own->name, owners) && !pst_settings_find(settings, own->name))
            *PST_APPEND(arena, *settings) = *own;
    }
}

bool pst_means_tab(const char *text)
{
    return pst_same_name(text, "tab") || strcmp(text, "\\t") == 0;
}
