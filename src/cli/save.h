/* save.h - writing a file that the user goes on to edit. */
#pragma once

#include "base/arena.h"

/* Makes its folder. Other content that it had is kept as PATH~, with a warning. */
PST_MUST_USE pst_status pst_save_text(const char *path, const char *text, pst_arena *arena, pst_error *error);
