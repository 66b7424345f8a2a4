/* convert.h - exports to the text of a YAML job, which is read back and compared before anyone gets it. */
#pragma once

#include "model/repository.h"

/* Converts the folders of the file, or of all files if that is NULL; the others only supply what these refer to. name
 * is for messages. Fails if any object would differ. omissions tells of mappings that were too broken to be written. */
PST_MUST_USE pst_status pst_convert_exports(const pst_repository *repository, const char *file, const char *name,
                                            pst_arena *arena, const char **text, pst_text_list *omissions,
                                            pst_error *error);
