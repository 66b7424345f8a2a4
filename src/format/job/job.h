/* job.h - jobs in YAML: files to the model that exports also make, and a model to YAML.
 *
 * docs/jobs.md describes the form. A message about a file names the file and the line.
 */
#pragma once

#include "format/yaml_tree.h"
#include "model/repository.h"

enum {
    PST_JOB_VERSION = 1
};

/* Whether text, which starts a YAML file, has the keys of a job and not those of a plan, a hub or anything else. */
bool pst_job_is_recognised(const char *text);
bool pst_job_has_extension(const char *path);

/* Adds the files' folders, and a message for each file that fails, which then adds none. Links are implied from
 * definitions in any file, so the exports must be loaded first, and all the jobs in one call. */
void pst_job_files_load(pst_repository *repository, const pst_text_list *files, pst_text_list *problems);
/* The same for one job that is in memory. It borrows name and text. */
PST_MUST_USE pst_status pst_job_read(pst_repository *repository, const char *name, const char *text, pst_error *error);

/* The text of one job file with these folders of the repository. Those of one name are merged; it fails when they
 * hold two versions of an object. Adds a line to omissions for each mapping that is too broken to be written. */
PST_MUST_USE pst_status pst_job_file_write(const pst_repository *repository, const pst_folder *const *folders,
                                           size_t count, pst_arena *arena, const char **text, pst_text_list *omissions,
                                           pst_error *error);

/* For other files that describe data as a job does. The second reads the settings that owners have, and refuses any
 * other key unless it is among keys, which end in NULL. */
PST_MUST_USE pst_status pst_job_read_columns(const pst_yaml *node, pst_arena *arena, pst_fields *fields,
                                             pst_error *error);
PST_MUST_USE pst_status pst_job_read_settings(const pst_yaml *node, const char *const *keys, unsigned owners,
                                              pst_arena *arena, pst_settings *settings, pst_error *error);

/* The JSON Schema of a job file. */
const char *pst_job_schema(pst_arena *arena);
