#include "cli/hub_print.h"

#include "cli/command.h"

#include <inttypes.h>

static pst_colour colour_of(const pst_event *event)
{
    if (pst_event_is(event, PST_IN_ERROR))
        return PST_RED;
    return pst_event_is(event, PST_COMPLETE) ? PST_GREEN : PST_YELLOW;
}

static void print_details(pst_hub *hub, const pst_event *event)
{
    pst_text_rows steps = pst_event_history(&hub->book, event->id);
    PST_EACH (step, steps)
        printf("        %s  %s  %s\n", pst_event_time(pst_whole_number((*step)[0]), hub->arena), (*step)[1],
               (*step)[2]);
    pst_text_rows attributes = pst_event_attributes(&hub->book, event->id);
    PST_EACH (attribute, attributes)
        printf("        %s: %s\n", (*attribute)[0], (*attribute)[1]);
}

void pst_print_event(pst_hub *hub, const pst_event *event, bool with_details, bool as_json)
{
    if (as_json) {
        pst_print_json(pst_hub_event_json(hub, event, with_details));
        return;
    }
    printf("%6" PRId64 "  %s  ", event->id, pst_event_time(event->ended ? event->ended : event->started, hub->arena));
    pst_print_coloured(stdout, colour_of(event), (int)strlen(PST_REPROCESSED), event->status);
    printf("  %s %s", event->type, event->name);
    if (event->batch && event->batch != event->id)
        printf(", batch %" PRId64, event->batch);
    if (pst_event_is(event, PST_COMPLETE) && !event->run)
        printf(", %" PRId64 " row%s", event->rows_written, event->rows_written == 1 ? "" : "s");
    if (event->rows_failed)
        printf(", %" PRId64 " failed", event->rows_failed);
    printf("%s%s\n", *event->message ? ": " : "", event->message);
    if (with_details)
        print_details(hub, event);
}

static void print_backlog(pst_hub *hub, const pst_party *party, bool as_json)
{
    pst_backlog backlog = pst_hub_backlog(hub, party);
    if (hub->book.status != PST_OK)
        return;
    if (as_json) {
        pst_print_json(json_pack("{s:s, s:s, s:I, s:I, s:I, s:I}", "subscription", party->name, "state", backlog.state,
                                 "waiting", (json_int_t)backlog.waiting, "running", (json_int_t)backlog.running,
                                 "failed", (json_int_t)backlog.failed, "rows", (json_int_t)backlog.waiting_rows));
        return;
    }
    printf("subscription %s (%s): %" PRId64 " waiting, %" PRId64 " running, %" PRId64 " failed%s%s\n", party->name,
           backlog.state, backlog.waiting, backlog.running, backlog.failed, backlog.waiting_since ? ", since " : "",
           pst_event_time(backlog.waiting_since, hub->arena));
}

void pst_print_hub_status(pst_hub *hub, bool as_json)
{
    PST_EACH (topic, hub->plan.topics) {
        int64_t batches;
        int64_t rows;
        pst_hub_measure_topic(hub, *topic, &batches, &rows);
        if (hub->book.status != PST_OK)
            return;
        if (as_json)
            pst_print_json(json_pack("{s:s, s:I, s:I}", "topic", (*topic)->name, "batches", (json_int_t)batches, "rows",
                                     (json_int_t)rows));
        else
            printf("topic %s: batches kept %" PRId64 ", rows kept %" PRId64 "\n", (*topic)->name, batches, rows);
    }
    PST_EACH (party, hub->plan.parties) {
        if (!(*party)->is_publication)
            print_backlog(hub, *party, as_json);
    }
}
