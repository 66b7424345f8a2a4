/* tidy.h - the one spelling that a job file gives to texts and settings that mean the same. Results live in the arena.
 */
#pragma once

#include "model/property.h"

/* An expression or SQL with LF for CR LF, blanks for tabs, and no blanks at the ends of lines, so that YAML can show
 * its lines as lines. What is in quotes stays as it is. */
const char *pst_tidy_code(const char *text, pst_arena *arena);
/* The same for a description, where quotes mean nothing. */
const char *pst_tidy_prose(const char *text, pst_arena *arena);
/* The value as the table spells it. An empty one that means the default becomes the default. */
const char *pst_tidy_setting(const pst_property *property, const char *value, pst_arena *arena);

/* These two are empty where the port's text has no effect. */
const char *pst_tidy_expression(const pst_port *port, pst_arena *arena);
const char *pst_tidy_default(const pst_port *port, pst_arena *arena);
/* Whether anything reads this property of a field or a port. */
bool pst_is_live_property(const pst_setting *property);
