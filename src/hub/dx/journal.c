/* An entry is its effect's digit and two texts, each of which ends in a NUL. One write appends it whole. */
#include "hub/dx/scene.h"

pst_status pst_dx_write(const pst_dx_scene *scene, pst_dx_effect effect, const char *name, const char *value,
                        pst_error *error)
{
    pst_buffer entry = {0};
    pst_buffer_add_byte(&entry, (char)('0' + effect));
    pst_buffer_add(&entry, name, strlen(name) + 1);
    pst_buffer_add(&entry, value, strlen(value) + 1);
    pst_status status = pst_file_write(&scene->journal, PST_NEXT_BYTES, entry.bytes, entry.length, error);
    pst_buffer_free(&entry);
    return status;
}

static pst_settings read_parameters(const char *text, pst_arena *arena)
{
    pst_settings parameters = {0};
    pst_text_list lines = pst_split_text(pst_replace_all(text, "\r", "", arena), '\n', arena);
    PST_EACH (each, lines) {
        const char *line = *each + strspn(*each, " \t");
        const char *equals = strchr(line, '=');
        if (equals && *line == '$')
            pst_settings_put(&parameters, pst_trimmed_of_length(line, (size_t)(equals - line), arena), equals + 1,
                             arena);
    }
    return parameters;
}

/* No later row takes an error back. */
static void set_status(pst_dx_calls *calls, const char *status, const char *message)
{
    if (strcmp(calls->status, PST_IN_ERROR) == 0)
        return;
    calls->status = status;
    calls->message = message;
}

pst_status pst_dx_replay(const pst_dx_scene *scene, pst_arena *arena, pst_dx_calls *calls, pst_error *error)
{
    pst_string journal;
    PST_TRY(pst_file_read_whole(&scene->journal, arena, &journal, error));
    bool was_told_to = false;
    const char *end = journal.bytes + journal.length;
    for (const char *entry = journal.bytes; entry < end && entry + strlen(entry) < end;) {
        const char *name = entry + 1;
        const char *value = name + strlen(name) + 1;
        pst_dx_effect effect = (pst_dx_effect)(*entry - '0');
        if (effect == PST_DX_STATUS)
            set_status(calls, name, value);
        else if (effect == PST_DX_ATTRIBUTE)
            pst_settings_put(&calls->attributes, name, value, arena);
        else if (effect == PST_DX_START)
            *PST_APPEND(arena, calls->starts) = (pst_dx_start){name, read_parameters(value, arena)};
        else
            calls->notifies = was_told_to = was_told_to || pst_same_name(name, "true");
        entry = value + strlen(value) + 1;
    }
    return PST_OK;
}
