/* scene.h - what the files behind calls.h share. A session's process has a copy of the scene, and the same journal. */
#pragma once

#include "base/file.h"
#include "hub/dx/calls.h"
#include "transform/node.h"

typedef struct {
    pst_transform_type type; /* first, so that a node finds its scene */
    const pst_hub *hub;
    const pst_event *event;
    const pst_hub_batch *batch;
    pst_file journal;
    atomic_bool can_start;
} pst_dx_scene;

/* One row. Names of ports have no DX before them. */
typedef struct {
    const pst_dx_scene *scene;
    const pst_transformation *transformation;
    pst_arena *arena;
    pst_settings inputs; /* the linked ones that are not NULL */
    pst_string data;     /* of the port Data, which may be binary */
    pst_text_list asked; /* the outputs that no input feeds */
    pst_settings outputs;
} pst_dx_row;

typedef struct {
    const char *name;
    pst_status (*act)(pst_dx_row *row, pst_error *error);
} pst_dx_action;

/* actions.c. NULL for an unknown name, which may go on as Designer's copies do. */
const pst_dx_action *pst_dx_find_action(const char *name);
/* transformation.c */
extern const pst_transform_type pst_dx_type;

/* journal.c */
typedef enum {
    PST_DX_STATUS,    /* and a message */
    PST_DX_NOTIFY,    /* true or false */
    PST_DX_ATTRIBUTE, /* a name and a value */
    PST_DX_START,     /* a publication, and its parameters as lines of NAME=VALUE */
} pst_dx_effect;

PST_MUST_USE pst_status pst_dx_write(const pst_dx_scene *scene, pst_dx_effect effect, const char *name,
                                     const char *value, pst_error *error);
PST_MUST_USE pst_status pst_dx_replay(const pst_dx_scene *scene, pst_arena *arena, pst_dx_calls *calls,
                                      pst_error *error);
