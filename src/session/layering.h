/* layering.h - the settings of one object while its layers are laid. A later layer wins.
 *
 * Order: fill job and owners, put and add from the lowest layer up, add the overrides, resolve. All of it lives in
 * the job's arena.
 */
#pragma once

#include "session/settings_internal.h"

typedef struct {
    const pst_job_settings *job;
    const pst_mapping *mapplet; /* that holds the object, or NULL */
    unsigned owners;
    pst_settings values; /* each under the property table's name for it */
} pst_layering;

void pst_layering_put(pst_layering *self, const char *name, const char *value);
void pst_layering_add(pst_layering *self, const pst_settings *layer);
/* The command line wins over the service file. In each, one that names the object wins over one for all. */
void pst_layering_add_overrides(pst_layering *self, const char *object);
/* Pastes the parameters in, and adds a finding for each setting that is unknown, malformed or refused. */
pst_properties *pst_layering_resolve(const pst_layering *self, pst_findings *findings);
