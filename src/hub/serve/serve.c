/* The process that listens. It never touches the repository, so a slow database holds up no refusal. */
#include "hub/serve/internal.h"
#include "workflow/process.h"

#include <netdb.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MILLISECONDS_PER_TURN = 100,
};

static pst_status bind_to(const struct addrinfo *address, int *listener, pst_error *error)
{
    *listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (*listener < 0 || setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(*listener, address->ai_addr, address->ai_addrlen) != 0 || listen(*listener, SOMAXCONN) != 0)
        return pst_fail_system(error, "cannot listen");
    return PST_OK;
}

static pst_status open_listener(const char *text, pst_arena *arena, int *listener, pst_error *error)
{
    const char *colon = strrchr(text, ':');
    pst_string host =
        colon ? pst_string_trim((pst_string){text, (size_t)(colon - text)}, "[]") : pst_string_of("127.0.0.1");
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    int fault =
        getaddrinfo(pst_arena_text_of_length(arena, host.bytes, host.length), colon ? colon + 1 : text, &hints, &found);
    if (fault != 0)
        return pst_fail(error, PST_INVALID, "it must be PORT or HOST:PORT (%s)", gai_strerror(fault));
    pst_status status = bind_to(found, listener, error);
    freeaddrinfo(found);
    return status;
}

static void announce(const pst_hub *hub, const pst_hub_service *service, int listener)
{
    struct sockaddr_storage address = {0};
    socklen_t length = sizeof address;
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    if (getsockname(listener, (struct sockaddr *)&address, &length) == 0)
        getnameinfo((struct sockaddr *)&address, length, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    bool has_colon = strchr(host, ':') != NULL;
    if (!service->key && strncmp(host, "127.", strlen("127.")) != 0 && strcmp(host, "::1") != 0)
        pst_hub_warn(hub, "without --tls-certificate, the token and the rows cross the network in the clear");
    pst_hub_note(hub, "Serving %s://%s%s%s:%s/", service->key ? "https" : "http", has_colon ? "[" : "", host,
                 has_colon ? "]" : "", port);
}

static void accept_call(const pst_hub *hub, const pst_hub_service *service, int listener, pst_children *children)
{
    int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (connection < 0)
        return;
    if (pst_children_add(children) != 0) {
        close(connection);
        return;
    }
    close(listener);
    pst_http http;
    if (pst_http_receive(&http, service, connection))
        pst_hub_answer(hub, &http);
    pst_http_close(&http);
    exit(EXIT_SUCCESS);
}

static pst_status accept_calls(const pst_hub *hub, const pst_hub_service *service, int listener, pst_children *children,
                               pst_error *error)
{
    pid_t scheduler = pst_children_add(children);
    if (scheduler == 0) {
        close(listener);
        pst_hub_keep_schedules(hub);
        exit(EXIT_SUCCESS);
    }
    for (int number = 0; number != SIGTERM && number != SIGINT; number = pst_signals_await(0)) {
        if (!pst_children_has(children, scheduler))
            return pst_fail(error, PST_FAILED, "the process that keeps the schedules has ended");
        /* While all places are taken, callers wait in the kernel's queue. */
        bool has_room = pst_children_has(children, 0);
        if (poll(&(struct pollfd){.fd = listener, .events = POLLIN}, has_room, MILLISECONDS_PER_TURN) > 0)
            accept_call(hub, service, listener, children);
        pst_children_reap(children);
    }
    return PST_OK;
}

pst_status pst_hub_serve(pst_hub *hub, const pst_hub_service *service, pst_error *error)
{
    pst_hub_close(hub);
    PST_TRY(pst_http_try(service, error));
    pst_signals_hold();
    int listener = -1;
    pst_children children = {0};
    pst_status status = pst_in_context(open_listener(service->address, hub->arena, &listener, error), error,
                                       "--listen %s", service->address);
    if (status == PST_OK) {
        announce(hub, service, listener);
        status = accept_calls(hub, service, listener, &children, error);
    }
    if (listener >= 0)
        close(listener);
    pst_children_stop(&children);
    return status;
}
