/* The page: topics, backlogs and the latest events. It is built as a tree, so text stays text, and it has no script. */
#include "hub/serve/internal.h"

#include <libxml/HTMLtree.h>

enum {
    EVENTS_SHOWN = 100,
};

#define CELLS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char style[] =
    ":root{color-scheme:light dark}body{font:15px/1.45 system-ui,sans-serif;margin:2rem auto;max-width:78rem;padding:0 "
    "1rem}"
    "h2{margin:2rem 0 .4rem;font-size:1.15rem}table{border-collapse:collapse;width:100%}"
    "th,td{text-align:left;padding:.3rem .7rem;border-bottom:1px solid #8884;vertical-align:top;white-space:nowrap}"
    "td:last-child{white-space:normal;overflow-wrap:anywhere}.number{text-align:right;font-variant-numeric:tabular-"
    "nums}"
    ".bad{background:#e5484d26}.waiting{background:#f5a52421}";

static xmlNode *add(xmlNode *parent, const char *name, const char *text)
{
    return xmlNewTextChild(parent, NULL, (const xmlChar *)name, (const xmlChar *)text);
}

static void set(xmlNode *element, const char *name, const char *value)
{
    xmlNewProp(element, (const xmlChar *)name, (const xmlChar *)value);
}

typedef struct {
    xmlNode *element;
    const char *const *headings; /* one that starts with # is of numbers */
} table;

static void add_row(const table *self, const char *cell_name, const char *kind, const char *const *cells)
{
    xmlNode *row = add(self->element, "tr", NULL);
    if (kind)
        set(row, "class", kind);
    for (size_t i = 0; cells[i]; i++) {
        bool is_number = *self->headings[i] == '#';
        xmlNode *cell = add(row, cell_name, cells[i] + (cells == self->headings && is_number));
        if (is_number)
            set(cell, "class", "number");
    }
}

static table add_table(xmlNode *body, const char *title, const char *id, const char *const *headings)
{
    add(body, "h2", title);
    table added = {add(body, "table", NULL), headings};
    set(added.element, "id", id);
    add_row(&added, "th", NULL, headings);
    return added;
}

static const char *number(const pst_hub *hub, int64_t value)
{
    return pst_arena_format(hub->arena, "%" PRId64, value);
}

static const char *names_of(const pst_hub *hub, const pst_topic *topic, bool are_publications)
{
    pst_text_list names = {0};
    PST_EACH (party, hub->plan.parties) {
        if ((*party)->is_publication == are_publications && pst_find_topic(&(*party)->topics, topic->name))
            *PST_APPEND(hub->arena, names) = (*party)->name;
    }
    return pst_join_texts(&names, ", ", hub->arena);
}

static void add_topics(pst_hub *hub, xmlNode *body)
{
    table topics = add_table(body, "Topics", "topics",
                             CELLS("Topic", "Tables", "#Batches kept", "#Rows kept", "Publications", "Subscriptions"));
    PST_EACH (each, hub->plan.topics) {
        const pst_topic *topic = *each;
        pst_text_list names = {0};
        PST_EACH (part, topic->tables)
            *PST_APPEND(hub->arena, names) = part->name;
        int64_t batches;
        int64_t rows;
        pst_hub_measure_topic(hub, topic, &batches, &rows);
        add_row(&topics, "td", NULL,
                CELLS(topic->name, pst_join_texts(&names, ", ", hub->arena), number(hub, batches), number(hub, rows),
                      names_of(hub, topic, true), names_of(hub, topic, false)));
    }
}

static const char *kind_of(bool is_bad, bool is_waiting)
{
    if (is_bad)
        return "bad";
    return is_waiting ? "waiting" : NULL;
}

static void add_backlogs(pst_hub *hub, xmlNode *body)
{
    table backlogs =
        add_table(body, "Backlog", "backlog",
                  CELLS("Subscription", "State", "#Waiting", "#Running", "#Failed", "#Rows owed", "Oldest"));
    PST_EACH (party, hub->plan.parties) {
        if ((*party)->is_publication)
            continue;
        pst_backlog backlog = pst_hub_backlog(hub, *party);
        add_row(&backlogs, "td", kind_of(backlog.failed > 0, backlog.waiting > 0),
                CELLS((*party)->name, backlog.state, number(hub, backlog.waiting), number(hub, backlog.running),
                      number(hub, backlog.failed), number(hub, backlog.waiting_rows),
                      pst_event_time(backlog.waiting_since, hub->arena)));
    }
}

static void add_events(pst_hub *hub, xmlNode *body)
{
    table shown = add_table(body, "Latest events", "events",
                            CELLS("#Event", "Type", "Name", "Status", "#Batch", "#Rows", "Started", "Message"));
    pst_events events = pst_events_latest(&hub->book, NULL, EVENTS_SHOWN);
    for (size_t i = events.count; i-- > 0;) {
        const pst_event *event = &events.items[i];
        add_row(&shown, "td", kind_of(pst_event_is(event, PST_IN_ERROR), !pst_event_is_final(event)),
                CELLS(number(hub, event->id), event->type, event->name, event->status,
                      event->batch ? number(hub, event->batch) : "", number(hub, event->rows_written),
                      pst_event_time(event->started, hub->arena), event->message));
    }
}

const char *pst_hub_page(pst_hub *hub)
{
    htmlDocPtr document = htmlNewDocNoDtD(NULL, NULL);
    xmlCreateIntSubset(document, (const xmlChar *)"html", NULL, NULL);
    xmlNode *root = xmlNewDocNode(document, NULL, (const xmlChar *)"html", NULL);
    xmlDocSetRootElement(document, root);
    set(root, "lang", "en");
    xmlNode *head = add(root, "head", NULL);
    xmlNode *refresh = add(head, "meta", NULL);
    set(refresh, "http-equiv", "refresh");
    set(refresh, "content", "15");
    add(head, "title", "Penstock hub");
    add(head, "style", style);
    xmlNode *body = add(root, "body", NULL);
    add(body, "h1", "Penstock hub");
    add_topics(hub, body);
    add_backlogs(hub, body);
    add_events(hub, body);
    xmlChar *bytes = NULL;
    int length = 0;
    htmlDocDumpMemory(document, &bytes, &length);
    const char *text = pst_arena_text(hub->arena, bytes ? (const char *)bytes : "");
    xmlFree(bytes);
    xmlFreeDoc(document);
    return text;
}
