/* The lists of the index, and finding an item in them again. */
#include "migrate/report/internal.h"

#include <stdio.h>

enum {
    ADDRESS_CAPACITY = 32,
};

static json_t *member(json_t *object, const char *name, json_t *(*make)(void))
{
    if (!json_object_get(object, name))
        json_object_set_new(object, name, make());
    return json_object_get(object, name);
}

json_t *pst_report_list(pst_reporting *self, const char *name)
{
    return member(self->index, name, json_array);
}

json_int_t pst_report_position(const pst_reporting *self, const char *list, const char *key)
{
    const json_t *position = json_object_get(json_object_get(self->positions, list), key);
    return position ? json_integer_value(position) : -1;
}

json_int_t pst_report_position_of(const pst_reporting *self, const char *list, const void *object)
{
    char key[ADDRESS_CAPACITY];
    snprintf(key, sizeof key, "%p", object);
    return pst_report_position(self, list, key);
}

json_int_t pst_report_add(pst_reporting *self, const char *list, const char *key, json_t *item)
{
    json_t *items = pst_report_list(self, list);
    json_int_t position = (json_int_t)json_array_size(items);
    json_array_append_new(items, item);
    json_object_set_new_nocheck(member(self->positions, list, json_object), key, json_integer(position));
    return position;
}

json_int_t pst_report_add_for(pst_reporting *self, const char *list, const void *object, json_t *item)
{
    char key[ADDRESS_CAPACITY];
    snprintf(key, sizeof key, "%p", object);
    return pst_report_add(self, list, key, item);
}

json_t *pst_report_item(pst_reporting *self, const char *list, json_int_t position)
{
    return json_array_get(pst_report_list(self, list), (size_t)position);
}

void pst_report_note(json_t *item, const char *name, json_t *value)
{
    json_t *values = member(item, name, json_array);
    for (size_t i = json_array_size(values); i-- > 0;) {
        if (json_equal(json_array_get(values, i), value)) {
            json_decref(value);
            return;
        }
    }
    json_array_append_new(values, value);
}
