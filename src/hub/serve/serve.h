/* serve.h - the hub as a service: its schedules, its REST calls and its page.
 *
 * Each connection and each run is a process of its own, which reads the hub file anew and dies with the server. So a
 * crash is one failed event, and a file that has been applied needs no restart.
 */
#pragma once

#include "hub/hub.h"

typedef struct {
    const char *address; /* HOST:PORT */
    const char *token;
    const char *certificate; /* PEM, as the key; both are NULL without TLS */
    const char *key;
} pst_hub_service;

/* Returns after SIGTERM or SIGINT, once the runs have stopped. The hub has been opened. */
PST_MUST_USE pst_status pst_hub_serve(pst_hub *hub, const pst_hub_service *service, pst_error *error);
