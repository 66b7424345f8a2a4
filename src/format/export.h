/* export.h - PowerCenter's XML exports, read into a repository.
 *
 * A file that fails adds no folder. Its message names the file, the line and the cause.
 */
#pragma once

#include "base/text.h"
#include "model/repository.h"

/* Adds path itself or, for a folder, every export and YAML job below it in order of name. Exports are known by their
 * content, since many have no extension. Fails for a path that cannot be read and for a folder without exports. */
PST_MUST_USE pst_status pst_export_list(const char *path, pst_arena *arena, pst_text_list *files, pst_error *error);

PST_MUST_USE pst_status pst_export_load(pst_repository *repository, const char *file, pst_error *error);
/* The same for each file, on several threads and with the result of one. Adds a message for each that fails. */
void pst_export_load_all(pst_repository *repository, const pst_text_list *files, size_t threads, pst_arena *arena,
                         pst_text_list *problems);
/* file is only a name, for messages and for resolving references. */
PST_MUST_USE pst_status pst_export_read(pst_repository *repository, const char *file, pst_string content,
                                        pst_error *error);

/* Loads only the workflows of that name and what they need, which is quick however large the files are. Returns false,
 * having loaded nothing, when it finds none or meets anything unusual; loading every file then tells why. */
bool pst_export_load_workflow(pst_repository *repository, const pst_text_list *files, const char *name);
