/* portrait.h - all that the engine can see of an object, as sorted lines of text.
 *
 * Two objects with one portrait run alike. It shares nothing with the YAML writer but the spelling of single values:
 * settings go through the session's own layering, so it tells whether what a job file leaves out was safe to leave out.
 */
#pragma once

#include "model/repository.h"

/* The lines live in the arena. */
pst_text_list pst_portrait(const pst_repository *repository, const pst_object *object, pst_arena *arena);
