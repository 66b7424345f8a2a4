#include "base/spelling.h"
#include "base/text.h"
#include "model/property_table.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

struct pst_properties {
    unsigned owners;
    pst_arena *arena;
    pst_settings values;
    pst_settings defaults;
};

const pst_property_area *const pst_property_areas[] = {
    &pst_session_area,        &pst_configuration_area,   &pst_workflow_area,  &pst_task_area,
    &pst_flat_file_area,      &pst_source_area,          &pst_target_area,    &pst_relational_writer_area,
    &pst_netezza_writer_area, &pst_teradata_writer_area, &pst_mainframe_area, &pst_xml_area,
    &pst_transformation_area, &pst_lookup_area,          &pst_procedure_area, NULL,
};

enum {
    SLOT_COUNT = 4096,
};

/* By name and by alias. Properties of one name follow each other in the order of the table. */
static const pst_property *slots[SLOT_COUNT];

static void add_to_slots(const char *name, const pst_property *property)
{
    static size_t used;
    used++;
    assert(used < SLOT_COUNT / 2);
    size_t slot = pst_name_hash(name) % SLOT_COUNT;
    while (slots[slot])
        slot = (slot + 1) % SLOT_COUNT;
    slots[slot] = property;
}

static void fill_slots(void)
{
    for (const pst_property_area *const *area = pst_property_areas; *area; area++) {
        for (const pst_property *property = (*area)->entries; property < (*area)->entries + (*area)->count;
             property++) {
            add_to_slots(property->name, property);
            if (property->alias)
                add_to_slots(property->alias, property);
        }
    }
}

const pst_property *pst_property_find(const char *name, unsigned owners)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_slots);
    for (size_t slot = pst_name_hash(name) % SLOT_COUNT; slots[slot]; slot = (slot + 1) % SLOT_COUNT) {
        const pst_property *property = slots[slot];
        if ((property->owners & owners) &&
            (pst_same_name(property->name, name) || (property->alias && pst_same_name(property->alias, name))))
            return property;
    }
    return NULL;
}

pst_status pst_property_require(const char *name, pst_arena *arena, pst_error *error)
{
    if (pst_property_find(name, PST_OF_ANYTHING))
        return PST_OK;
    pst_text_list names = {0};
    for (const pst_property_area *const *area = pst_property_areas; *area; area++) {
        for (size_t i = 0; i < (*area)->count; i++)
            *PST_APPEND(arena, names) = (*area)->entries[i].name;
    }
    const char *suggestion = pst_suggestion(name, &names, arena);
    return pst_fail(error, PST_INVALID, "'%s' is not a setting%s", name,
                    *suggestion ? suggestion : "; 'penstock settings' lists them");
}

bool pst_property_is_file_layout(const pst_property *property)
{
    return property->owners == PST_OF_FLAT_FILE;
}

pst_properties *pst_properties_new(unsigned owners, pst_arena *arena)
{
    pst_properties *properties = PST_NEW(arena, pst_properties);
    properties->owners = owners;
    properties->arena = arena;
    return properties;
}

/* The choice as the table spells it, or a string without bytes. */
static pst_string find_choice(const char *choices, const char *value)
{
    while (choices && *choices) {
        size_t length = strcspn(choices, "|");
        if (length == strlen(value) && strncasecmp(choices, value, length) == 0)
            return (pst_string){choices, length};
        choices += length + (choices[length] == '|');
    }
    return (pst_string){0};
}

static pst_status read_choice(const pst_property *property, pst_arena *arena, const char **value, pst_error *error)
{
    if (find_choice(property->refused_choices, *value).bytes)
        return pst_fail(error, PST_UNSUPPORTED, "'%s' = %s is not supported yet", property->name, *value);
    pst_string choice = find_choice(property->choices, *value);
    if (!choice.bytes)
        return pst_fail(error, PST_INVALID, "'%s' is '%s', but must be one of %s", property->name, *value,
                        property->choices);
    *value = pst_arena_text_of_length(arena, choice.bytes, choice.length);
    return PST_OK;
}

static pst_status read_flag(const pst_property *property, const char **value, pst_error *error)
{
    if (find_choice("YES|TRUE|1", *value).bytes)
        *value = "YES";
    else if (find_choice("NO|FALSE|0", *value).bytes)
        *value = "NO";
    else
        return pst_fail(error, PST_INVALID, "'%s' is '%s', but must be YES or NO", property->name, *value);
    return PST_OK;
}

static pst_status check_number(const pst_property *property, const char *value, pst_error *error)
{
    bool is_count = property->type == PST_PROPERTY_COUNT;
    char *end;
    errno = 0;
    long long number = strtoll(value, &end, 10);
    if (errno == 0 && end != value && pst_text_is_blank(end) && (number >= 0 || !is_count))
        return PST_OK;
    return pst_fail(error, PST_INVALID, "'%s' is '%s', but must be a whole number %s", property->name, value,
                    is_count ? "from 0 up" : "that fits in 64 bits");
}

static bool read_size(const char *text, uint64_t *bytes)
{
    static const char *const units[] = {"", "KB", "MB", "GB"};
    *bytes = PST_AUTO_SIZE;
    if (pst_same_name(text, "Auto"))
        return true;
    char *unit;
    uint64_t number = strtoull(text, &unit, 10);
    unit += strspn(unit, " ");
    for (size_t i = 0; i < PST_COUNT_OF(units) && isdigit((unsigned char)*text); i++) {
        *bytes = number << (10 * i);
        if (pst_same_name(unit, units[i]))
            return number <= (uint64_t)INT64_MAX >> (10 * i);
    }
    return false;
}

static pst_status check_size(const pst_property *property, const char *value, pst_error *error)
{
    uint64_t bytes;
    if (read_size(value, &bytes))
        return PST_OK;
    return pst_fail(error, PST_INVALID, "'%s' is '%s', but must be Auto or a size such as 1048576, 1024KB, 1MB or 2GB",
                    property->name, value);
}

static pst_status check_percent(const pst_property *property, const char *value, pst_error *error)
{
    char *end;
    if (strtoull(value, &end, 10) <= 100 && isdigit((unsigned char)*value) && pst_text_is_blank(end + (*end == '%')))
        return PST_OK;
    return pst_fail(error, PST_INVALID, "'%s' is '%s', but must be a whole number from 0 to 100", property->name,
                    value);
}

static pst_status read_value(const pst_property *property, pst_arena *arena, const char **value, pst_error *error)
{
    switch (property->type) {
    case PST_PROPERTY_FLAG:
        return read_flag(property, value, error);
    case PST_PROPERTY_COUNT:
    case PST_PROPERTY_INTEGER:
        return check_number(property, *value, error);
    case PST_PROPERTY_SIZE:
        return check_size(property, *value, error);
    case PST_PROPERTY_PERCENT:
        return check_percent(property, *value, error);
    case PST_PROPERTY_CHOICE:
        return read_choice(property, arena, value, error);
    default:
        return PST_OK;
    }
}

/* Free text, such as a command, may hold a password, so messages leave it out. */
static pst_status refuse(const pst_property *property, const char *value, pst_error *error)
{
    if (property->type == PST_PROPERTY_TEXT)
        return pst_fail(error, PST_UNSUPPORTED, "'%s' is set, but there is no support yet for %s", property->name,
                        property->note);
    return pst_fail(error, PST_UNSUPPORTED, "'%s' is %s, but there is no support yet for %s", property->name, value,
                    property->note);
}

pst_status pst_property_read(const pst_property *property, pst_arena *arena, const char **value, pst_error *error)
{
    PST_TRY(read_value(property, arena, value, error));
    if (property->support == PST_REFUSED && !pst_same_name(*value, property->default_value))
        return refuse(property, *value, error);
    return PST_OK;
}

pst_status pst_properties_set(pst_properties *properties, const char *name, const char *value, pst_error *error)
{
    const pst_property *property = pst_property_find(name, properties->owners);
    if (!property && pst_text_is_blank(value))
        return PST_OK;
    if (!property)
        return pst_fail(error, PST_UNSUPPORTED, "the setting '%s' is unknown, so its effect cannot be honoured", name);
    if (!*value && property->type != PST_PROPERTY_TEXT)
        value = NULL;
    else
        PST_TRY(pst_property_read(property, properties->arena, &value, error));
    pst_settings_put(&properties->values, property->name, value, properties->arena);
    return PST_OK;
}

void pst_properties_set_default(pst_properties *properties, const char *name, const char *value)
{
    if (pst_property_find(name, properties->owners))
        pst_settings_put(&properties->defaults, name, value, properties->arena);
}

static const pst_property *own_property(const pst_properties *properties, const char *name)
{
    const pst_property *property = pst_property_find(name, properties->owners);
    assert(property);
    return property;
}

const char *pst_property_text(const pst_properties *properties, const char *name)
{
    const pst_property *property = own_property(properties, name);
    const char *value = pst_settings_find(&properties->values, property->name);
    if (!value)
        value = pst_settings_find(&properties->defaults, property->name);
    return value ? value : property->default_value;
}

bool pst_property_flag(const pst_properties *properties, const char *name)
{
    return pst_property_is(properties, name, "YES");
}

int64_t pst_property_integer(const pst_properties *properties, const char *name)
{
    return strtoll(pst_property_text(properties, name), NULL, 10);
}

uint64_t pst_property_size(const pst_properties *properties, const char *name)
{
    uint64_t bytes;
    read_size(pst_property_text(properties, name), &bytes);
    return bytes;
}

bool pst_property_is(const pst_properties *properties, const char *name, const char *choice)
{
    return pst_same_name(pst_property_text(properties, name), choice);
}

bool pst_property_is_set(const pst_properties *properties, const char *name)
{
    return pst_settings_find(&properties->values, own_property(properties, name)->name) != NULL;
}

bool pst_property_is_cleared(const pst_properties *properties, const char *name)
{
    const pst_property *property = own_property(properties, name);
    PST_EACH (setting, properties->values) {
        if (setting->name == property->name)
            return !setting->value;
    }
    return false;
}
