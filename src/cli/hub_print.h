/* hub_print.h - events and backlogs on the terminal. A failure to read them stays in the hub's book. */
#pragma once

#include "hub/hub.h"

/* With details come its history and its attributes. */
void pst_print_event(pst_hub *hub, const pst_event *event, bool with_details, bool as_json);
void pst_print_hub_status(pst_hub *hub, bool as_json);
