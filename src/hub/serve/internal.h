/* internal.h - what the files behind serve.h share. */
#pragma once

#include "hub/internal.h"
#include "hub/serve/http.h"

#include <sys/types.h>

/* children.c: the processes that one process has started. */
enum {
    PST_MOST_CHILDREN = 64,
};

typedef struct {
    pid_t ids[PST_MOST_CHILDREN]; /* 0 for a free place */
} pst_children;

/* As fork. Without a free place it gives -1. The book must be closed. */
pid_t pst_children_add(pst_children *children);
/* With 0: whether a place is free. */
bool pst_children_has(const pst_children *children, pid_t id);
void pst_children_reap(pst_children *children);
/* Asks them all to stop, and waits. */
void pst_children_stop(pst_children *children);
/* A hub like the model, from today's file, in the arena. It is not open yet. */
PST_MUST_USE pst_status pst_hub_reload(const pst_hub *model, pst_arena *arena, pst_hub *hub, pst_error *error);

/* scheduler.c. Runs until a signal asks it to stop. */
void pst_hub_keep_schedules(const pst_hub *model);

/* routes.c. Answers the request, and then finishes any run that it started. */
void pst_hub_answer(const pst_hub *model, pst_http *http);

/* posted_rows.c. Puts the body's rows in files that have no name, and describes them. */
PST_MUST_USE pst_status pst_hub_take_rows(pst_hub *hub, const pst_party *party, json_t *body, pst_hub_ends *ends,
                                          pst_error *error);

/* page.c. It leaves a failure in the book. */
const char *pst_hub_page(pst_hub *hub);
