/* hub_actions.h - what `penstock hub` can be asked to do. A call owns its arena, and its hub lives there. */
#pragma once

#include "cli/arguments.h"
#include "hub/hub.h"

#define PST_TOKEN_VARIABLE "PENSTOCK_HUB_TOKEN"

typedef struct {
    pst_arguments arguments;
    pst_hub hub;
    const char *name; /* what follows the action, or NULL */
    bool is_forced;
    const char *file;
    const char *last;
    const char *from;
    const char *format;
    const char *address;
    const char *token_file;
    const char *certificate_file;
    const char *key_file;
} pst_hub_call;

typedef enum {
    PST_TAKES_NOTHING,
    PST_MAY_TAKE_NAME,
    PST_TAKES_NAME,
    PST_TAKES_EVENT,
} pst_hub_operand;

typedef struct {
    const char *name;
    pst_status (*act)(pst_hub_call *call, pst_error *error);
    pst_hub_operand takes;
    bool opens; /* the repository, which must have been applied */
} pst_hub_action;

/* An action without a name ends it. */
extern const pst_hub_action pst_hub_actions[];

pst_hub_listener pst_hub_printer(pst_hub_call *call);
