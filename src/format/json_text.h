/* json_text.h - any text as a JSON string, which the caller owns. */
#pragma once

#include "base/arena.h"

#include <jansson.h>

/* Bytes that are not UTF-8, as a file's name may hold, become U+FFFD. */
json_t *pst_json_text(const char *text);
json_t *pst_json_texts(const pst_text_list *texts);
