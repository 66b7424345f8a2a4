/* alm.h - attaching a plan's result files to an entity of an HP ALM project, over its REST API.
 *
 * A destination lives in its arena. No message holds its password.
 */
#pragma once

#include "testdata/plan_file.h"

typedef struct {
    const pst_yaml *node;
    const char *url; /* ends with /qcbin */
    const char *domain;
    const char *project;
    const char *user;
    const char *password;
    const char *collection; /* such as tests or test-folders */
    const char *entity_id;
    const char *description;
} pst_alm_destination;

/* From the alm sections of the level and those around it, the narrowest winning key by key. *destination is NULL where
 * there is none, or where it says "attach: false". Variables in the form ${NAME} are replaced only if expands is set.
 */
PST_MUST_USE pst_status pst_alm_read(const pst_level *level, bool expands, pst_arena *arena,
                                     const pst_alm_destination **destination, pst_error *error);

/* Signs in, attaches each file under its base name in place of any older one, and signs out. */
PST_MUST_USE pst_status pst_alm_attach(const pst_alm_destination *destination, const pst_text_list *paths,
                                       pst_error *error);
