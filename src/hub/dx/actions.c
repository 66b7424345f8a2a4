/* What each DX_ transformation does with a row. */
#include "hub/dx/scene.h"

#include <fcntl.h>
#include <openssl/rand.h>

static const char *input(const pst_dx_row *row, const char *name)
{
    return pst_settings_find(&row->inputs, name);
}

static void output(pst_dx_row *row, const char *name, const char *value)
{
    if (value)
        pst_settings_put(&row->outputs, name, value, row->arena);
}

static bool is_true(const char *text)
{
    return text && (pst_same_name(text, "true") || strcmp(text, "1") == 0);
}

static bool is_own_event(const pst_dx_row *row)
{
    const char *id = input(row, "EventId");
    return !id || pst_whole_number(id) == row->scene->event->id;
}

static pst_status change(const pst_dx_row *row, pst_dx_effect effect, const char *name, const char *value,
                         pst_error *error)
{
    if (!is_own_event(row))
        return pst_fail(error, PST_FAILED,
                        "DXEventId is '%s', but the workflow can change only its own event, %" PRId64,
                        input(row, "EventId"), row->scene->event->id);
    return pst_dx_write(row->scene, effect, name, value, error);
}

/* Any other status is a stage on the way, which is only noted. */
static pst_status set_status(const pst_dx_row *row, const char *status, pst_error *error)
{
    const char *message = pst_arena_format(row->arena, "set by %s", row->transformation->name);
    if (pst_is_one_of(status, (const char *const[]){PST_COMPLETE, "Completed"}, 2))
        return change(row, PST_DX_STATUS, PST_COMPLETE, "", error);
    if (pst_same_name(status, PST_DISCARDED))
        return change(row, PST_DX_STATUS, PST_DISCARDED, message, error);
    if (strcasestr(status, "error") ||
        pst_is_one_of(status, (const char *const[]){"Critical", "Rejected", "Failed"}, 3))
        return change(row, PST_DX_STATUS, PST_IN_ERROR, message, error);
    return change(row, PST_DX_ATTRIBUTE, "Status", status, error);
}

static pst_status notify(pst_dx_row *row, pst_error *error)
{
    const char *status = input(row, "StatusName");
    PST_EACH (property, row->transformation->extensions) {
        if (!status && strcasestr(property->name, "status") && *property->value)
            status = property->value;
    }
    const char *notifies = input(row, "NotifySubscribers");
    if (notifies)
        PST_TRY(change(row, PST_DX_NOTIFY, is_true(notifies) ? "true" : "false", "", error));
    return set_status(row, status ? status : PST_COMPLETE, error);
}

static bool is_standard_port(const char *name)
{
    static const char *const names[] = {"EventId",        "PublicationName", "ParameterFileContents", "AttributeName",
                                        "AttributeValue", "ErrorCode",       "ErrorMessage"};
    return pst_is_one_of(name, names, PST_COUNT_OF(names));
}

static pst_status start_publication(pst_dx_row *row, pst_error *error)
{
    const pst_event *event = row->scene->event;
    const char *name = input(row, "PublicationName");
    if (!name && !(input(row, "EventId") && is_own_event(row) && pst_event_is(event, PST_PRE_PROCESSING)))
        return pst_fail(error, PST_FAILED, "it needs DXPublicationName, or in a pre-process that event's DXEventId");
    const pst_party *party;
    PST_TRY(pst_require_party(&row->scene->hub->plan, true, name ? name : event->name, row->arena, &party, error));
    const char *lines = input(row, "ParameterFileContents") ? input(row, "ParameterFileContents") : "";
    PST_EACH (port, row->inputs) {
        if (is_standard_port(port->name))
            continue;
        if (strpbrk(port->value, "\r\n"))
            return pst_fail(error, PST_FAILED, "the parameter %s has a line break", port->name);
        lines = pst_arena_format(row->arena, "%s\n$$%s=%s", lines, port->name, port->value);
    }
    return pst_dx_write(row->scene, PST_DX_START, party->name, lines, error);
}

static pst_status give_batch(pst_dx_row *row, pst_error *error)
{
    const pst_dx_scene *scene = row->scene;
    const char *name = input(row, "PublicationName");
    if (!scene->batch || (name && !pst_same_name(name, scene->event->name)))
        return pst_fail(error, PST_FAILED, "the hub is not running this workflow as the publication %s",
                        name ? name : "of a topic");
    output(row, "PublicationInstanceId", pst_arena_format(row->arena, "%" PRId64, scene->batch->id));
    output(row, "PublicationInstanceDate", scene->batch->date);
    return PST_OK;
}

static pst_status new_document_path(const pst_dx_row *row, const char **path, pst_error *error)
{
    const char *home = pst_path_whole(row->arena, pst_path_folder(row->arena, row->scene->hub->plan.path));
    const char *folder = pst_arena_format(row->arena, "%s/Documents/%" PRId64, home, row->scene->event->id);
    uint64_t name = 0;
    RAND_bytes((unsigned char *)&name, sizeof name);
    *path = pst_arena_format(row->arena, "%s/%016" PRIx64, folder, name);
    return pst_make_folders(folder, error);
}

static pst_status make_file_name(pst_dx_row *row, pst_error *error)
{
    const char *path;
    PST_TRY(new_document_path(row, &path, error));
    output(row, "TemporaryFilePath", path);
    return PST_OK;
}

static pst_status add_document(pst_dx_row *row, pst_error *error)
{
    pst_string content = row->data;
    if (is_true(input(row, "DataByReference")))
        PST_TRY(pst_file_load(input(row, "Data") ? input(row, "Data") : "", row->arena, &content, error));
    const char *path;
    pst_file file;
    PST_TRY(new_document_path(row, &path, error));
    PST_TRY(change(row, PST_DX_ATTRIBUTE, pst_arena_format(row->arena, "Document %s", pst_path_base_name(path)), path,
                   error));
    PST_TRY(pst_file_open(&file, path, O_WRONLY | O_CREAT | O_EXCL, error));
    pst_status status = pst_file_write(&file, 0, content.bytes, content.length, error);
    if (status == PST_OK)
        status = pst_file_finish(&file, error);
    pst_file_close(&file);
    output(row, "DocumentId", pst_path_base_name(path));
    return status;
}

static pst_status throw_error(pst_dx_row *row, pst_error *error)
{
    const char *message = input(row, "Description");
    PST_TRY(change(row, PST_DX_STATUS, PST_IN_ERROR,
                   message ? message : pst_arena_format(row->arena, "thrown by %s", row->transformation->name), error));
    return add_document(row, error);
}

/* The event as it is stored, and for the workflow's own, with what it has asked for so far. */
static pst_status look_up(const pst_dx_row *row, pst_event *event, pst_dx_calls *state, pst_error *error)
{
    const pst_hub *hub = row->scene->hub;
    pst_book book = {.connection = hub->book.connection, .clock = hub->book.clock, .arena = row->arena};
    *event = pst_event_get(&book, is_own_event(row) ? row->scene->event->id : pst_whole_number(input(row, "EventId")));
    pst_text_rows attributes = pst_event_attributes(&book, event->id);
    pst_status status = pst_book_end(&book, error);
    pst_book_close(&book);
    PST_TRY(status);
    *state = (pst_dx_calls){.status = event->status, .message = event->message};
    PST_EACH (attribute, attributes)
        pst_settings_put(&state->attributes, (*attribute)[0], (*attribute)[1], row->arena);
    return is_own_event(row) ? pst_dx_replay(row->scene, row->arena, state, error) : PST_OK;
}

static void give_details(pst_dx_row *row, const pst_event *event, const pst_dx_calls *state)
{
    const char *name = input(row, "AttributeName");
    PST_EACH (port, row->asked)
        output(row, *port,
               pst_settings_find(&state->attributes, name && pst_same_name(*port, "AttributeValue") ? name : *port));
    output(row, "EventId", pst_arena_format(row->arena, "%" PRId64, event->id));
    output(row, "EventType", event->type);
    output(row, "EventStatus", state->status);
    output(row, "TopicName", event->topic);
    output(row, strcmp(event->type, PST_PUBLICATION_EVENT) == 0 ? "PublicationName" : "SubscriptionName", event->name);
    output(row, "ParentEventId", event->parent ? pst_arena_format(row->arena, "%" PRId64, event->parent) : NULL);
}

/* A linked port sets what it is named after, and another port gets it. */
static pst_status exchange_details(pst_dx_row *row, pst_error *error)
{
    if (input(row, "AttributeName") && input(row, "AttributeValue"))
        PST_TRY(change(row, PST_DX_ATTRIBUTE, input(row, "AttributeName"), input(row, "AttributeValue"), error));
    PST_EACH (port, row->inputs) {
        if (pst_same_name(port->name, "EventStatus"))
            PST_TRY(set_status(row, port->value, error));
        else if (!is_standard_port(port->name))
            PST_TRY(change(row, PST_DX_ATTRIBUTE, port->name, port->value, error));
    }
    if (row->asked.count == 0)
        return PST_OK;
    pst_event event;
    pst_dx_calls state;
    PST_TRY(look_up(row, &event, &state, error));
    give_details(row, &event, &state);
    return PST_OK;
}

static const pst_dx_action actions[] = {
    {"DX_Notification", notify},
    {"DX_Start_Publication", start_publication},
    {"DX_Publication_Parameters", give_batch},
    {"DX_Throw_Error", throw_error},
    {"DX_Event_Details", exchange_details},
    {"DX_Event_Attribute", exchange_details},
    {"DX_Add_Document_To_Event", add_document},
    {"DX_Generate_Temporary_File", make_file_name},
};

const pst_dx_action *pst_dx_find_action(const char *name)
{
    for (const pst_dx_action *action = actions; action < actions + PST_COUNT_OF(actions); action++) {
        if (strncasecmp(name, action->name, strlen(action->name)) == 0)
            return action;
    }
    return NULL;
}
