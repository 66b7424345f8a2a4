/* What a preview says of a table's settings and of its target. */
#include "connect/database/url.h"
#include "testdata/files/files.h"
#include "testdata/run.h"

static bool matters(const pst_plan_setting *setting, const pst_test_table *table)
{
    bool is_to_file = table->to && table->to->folder;
    switch (setting->subject) {
    case PST_ABOUT_SOURCE_DATABASE:
        return table->form == PST_FORM_TABLE;
    case PST_ABOUT_TARGET_DATABASE:
        return table->to && !is_to_file;
    case PST_ABOUT_SOURCE_FILE:
        return table->form != PST_FORM_TABLE;
    case PST_ABOUT_TARGET_FILE:
        return is_to_file;
    case PST_ABOUT_FLAT_FILE:
        return table->form == PST_FORM_FLAT || (is_to_file && !pst_keeps_its_form(table));
    case PST_ABOUT_RECORDS:
        return table->form == PST_FORM_RECORDS;
    case PST_ABOUT_XML:
        return table->form == PST_FORM_XML;
    case PST_ABOUT_IN_PLACE:
        return pst_table_is_in_place(table);
    default:
        return true;
    }
}

/* A server's URL may hold a password in many ways, so only its scheme, host and database are shown. */
static const char *without_secrets(const char *url, pst_arena *arena)
{
    if (pst_url_scheme(url) == PST_SCHEME_ODBC)
        return "odbc:...";
    if (pst_url_scheme(url) != PST_SCHEME_POSTGRESQL)
        return url;
    const char *rest = pst_url_rest(url);
    const char *sign = strrchr(rest, '@');
    const char *place = sign ? sign + 1 : rest;
    bool is_in_options = sign && memchr(rest, '?', (size_t)(sign - rest));
    return pst_arena_format(arena, "postgresql://%.*s", is_in_options ? 0 : (int)strcspn(place, "?"), place);
}

pst_plan_values pst_effective_settings(const pst_test_plan *plan, const pst_test_table *table)
{
    pst_plan_values values = {0};
    for (const pst_plan_setting *setting = pst_plan_settings; setting->key; setting++) {
        pst_plan_value value = pst_level_value(table->level, setting->key);
        bool is_iso = strcmp(setting->key, "datetime_format") == 0 && table->to &&
                      (pst_has_iso_dates(table, table->to) || pst_has_iso_dates(table, table->from));
        if (is_iso)
            value = (pst_plan_value){setting, "ISO 8601", NULL, "csv:"};
        if (setting->is_connection)
            value.text = without_secrets(value.text, plan->arena);
        if (matters(setting, table))
            *PST_APPEND(plan->arena, values) = value;
    }
    return values;
}

const char *pst_destination_of(const pst_test_plan *plan, const pst_test_table *table)
{
    if (!table->to)
        return NULL;
    if (pst_table_is_in_place(table))
        return table->is_updated_in_batches ? "in place, in batches" : "in place, all at once";
    if (table->to->folder)
        return pst_join_texts(&(pst_keeps_its_form(table) ? table->holder : table)->target_paths, ", ", plan->arena);
    const char *schema = table->target->schema;
    return pst_arena_format(plan->arena, "%stable %s%s%s", table->is_new ? "new " : "", schema, *schema ? "." : "",
                            table->target->name);
}
