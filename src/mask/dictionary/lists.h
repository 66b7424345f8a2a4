/* lists.h - the words that the built-in dictionaries are made of. Each ends with a bar.
 *
 * Masks depend on their order, so a change here changes the masks that users already have.
 */
#pragma once

extern const char pst_female_names[];
extern const char pst_male_names[];
extern const char pst_last_names[];
extern const char pst_street_names[];
extern const char pst_street_kinds[];
extern const char pst_cities[];    /* name, state code, ZIP code */
extern const char pst_states[];    /* name, code */
extern const char pst_countries[]; /* name, code */
extern const char pst_trades[];
extern const char pst_job_fields[];
extern const char pst_job_roles[];
extern const char pst_words[];
