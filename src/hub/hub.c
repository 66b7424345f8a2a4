/* Opening a hub, and the small things that all its work needs. */
#include "base/file.h"
#include "format/job/declaration.h"
#include "hub/book/tables.h"
#include "hub/internal.h"
#include "session/connections.h"
#include "workflow/process.h"

#include <unistd.h>
#include <xxhash.h>

static void say(const pst_hub *hub, void (*listen)(void *self, const char *message), const char *format,
                va_list arguments) PST_PRINTF(3, 0);

static void say(const pst_hub *hub, void (*listen)(void *self, const char *message), const char *format,
                va_list arguments)
{
    if (listen)
        listen(hub->listener.self, pst_arena_format_list(hub->arena, format, arguments));
}

void pst_hub_note(const pst_hub *hub, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(hub, hub->listener.note, format, arguments);
    va_end(arguments);
}

void pst_hub_warn(const pst_hub *hub, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(hub, hub->listener.warn, format, arguments);
    va_end(arguments);
}

void pst_hub_tell(const pst_hub *hub, const pst_event *event)
{
    void (*listen)(void *self, const pst_event *event) =
        pst_event_is_final(event) ? hub->listener.ended : hub->listener.started;
    if (listen)
        listen(hub->listener.self, event);
}

const char *pst_hub_key(pst_hub *hub, const pst_party *party)
{
    return pst_book_text(&hub->book, pst_party_key(party->is_publication, party->name, hub->arena));
}

pst_event pst_hub_event(pst_hub *hub, const pst_party *party, const char *type, const char *status)
{
    return (pst_event){
        .type = type,
        .party = pst_party_key(party->is_publication, party->name, hub->arena),
        .name = party->name,
        .topic = party->topics.count == 1 ? party->topics.items[0]->name : "",
        .status = status,
    };
}

pst_status pst_hub_connection(const pst_hub *hub, const char *text, const char *name, pst_connection *connection,
                              pst_error *error)
{
    const pst_connection *given = pst_connections_find(&hub->options.connections, name);
    if (given) {
        *connection = *given;
    } else if (strpbrk(text, ":$")) {
        const pst_service as_if = {.path = pst_path_whole(hub->arena, hub->plan.path)};
        PST_TRY(pst_service_connection(&as_if, &(pst_connection){name, text, "", "", .code_page = NULL}, hub->arena,
                                       connection, error));
        PST_TRY(pst_in_context(pst_url_check(connection->url, error), error, "%s: %s", hub->plan.path, name));
    } else {
        pst_connection_route route = {.names = {&text, 1, 1}, .vendor = ""};
        PST_TRY(pst_choose_connection(&hub->options, &route, hub->arena, connection, error));
        if (!connection->url)
            return pst_refuse_connection(&hub->options, &route, hub->arena, error);
    }
    connection->name = name;
    return PST_OK;
}

pst_status pst_hub_prepare(pst_hub *hub, pst_error *error)
{
    hub->book = (pst_book){.clock = &hub->options.clock, .arena = hub->arena};
    return pst_hub_connection(hub, hub->plan.repository, PST_STAGING_CONNECTION, &hub->book.connection, error);
}

static uint64_t hash_line(const pst_hub *hub, const char *format, ...) PST_PRINTF(2, 3);

static uint64_t hash_line(const pst_hub *hub, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *line = pst_arena_format_list(hub->arena, format, arguments);
    va_end(arguments);
    return XXH3_64bits(line, strlen(line));
}

/* A sum, so that the order of the file does not count. */
const char *pst_hub_digest(const pst_hub *hub)
{
    uint64_t digest = hub->plan.is_partitioned;
    PST_EACH (topic, hub->plan.topics) {
        PST_EACH (table, (*topic)->tables) {
            PST_EACH (field, table->fields)
                digest +=
                    hash_line(hub, "%s %s %s %s %d %d %d", (*topic)->name, table->name, field->name, field->datatype,
                              field->precision, field->scale, field->is_not_null || field->is_primary_key);
        }
    }
    PST_EACH (each, hub->plan.parties) {
        const pst_party *party = *each;
        PST_EACH (topic, party->topics)
            digest += hash_line(hub, "%d %s %s %d", party->is_publication, party->name, (*topic)->name,
                                !party->is_publication && party->is_enabled && party->delivery != PST_DELIVER_UNBOUND);
    }
    return pst_arena_format(hub->arena, "%016" PRIx64, digest);
}

pst_status pst_hub_open(pst_hub *hub, pst_error *error)
{
    pst_book *book = &hub->book;
    const char *url = book->connection.url;
    if (pst_url_scheme(url) == PST_SCHEME_SQLITE && access(pst_url_rest(url), F_OK) != 0)
        return pst_fail(error, PST_INVALID, "there is no %s yet; run 'penstock hub apply'", pst_url_rest(url));
    hub->id = pst_book_identify(book);
    if (pst_book_number(book, "SELECT COUNT(*) FROM penstock_hub WHERE digest = '%s'", pst_hub_digest(hub)) == 0)
        pst_book_fail(book, PST_INVALID, "%s differs from what the repository has; run 'penstock hub apply'",
                      hub->plan.path);
    PST_TRY(pst_book_end(book, error));
    return pst_hub_recover(hub, error);
}

void pst_hub_close(pst_hub *hub)
{
    pst_book_close(&hub->book);
}

bool pst_hub_is_paused(pst_hub *hub, const pst_party *party)
{
    return pst_book_number(&hub->book, "SELECT is_paused FROM penstock_hub_parties WHERE party = %s",
                           pst_hub_key(hub, party)) != 0;
}

pst_settings pst_hub_parameters(pst_hub *hub, const pst_party *party, const pst_hub_request *request, int64_t event)
{
    const pst_settings *layers[] = {&party->parameters, &hub->options.parameters, &request->parameters};
    pst_settings parameters = {0};
    for (size_t i = 0; i < PST_COUNT_OF(layers); i++) {
        PST_EACH (parameter, *layers[i])
            pst_settings_put(&parameters, parameter->name, parameter->value, hub->arena);
    }
    pst_settings_put(&parameters, "$$DXEventId", pst_arena_format(hub->arena, "%" PRId64, event), hub->arena);
    return parameters;
}

bool pst_hub_is_stopping(void)
{
    return *pst_signals_to_flag();
}
