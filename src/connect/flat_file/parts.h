/* parts.h - byte ranges of a reader's files that start and end between records, for the tasks of a cluster.
 *
 * The ranges come from framing the files once, without cutting their fields. So quoted line breaks, headers and line
 * numbers come out as they do when the files are read whole.
 */
#pragma once

#include "connect/flat_file/header.h"

/* As the split of a pst_splitter. It leaves in the framer and the search only what they will report. */
bool pst_split_files(const pst_input *input, pst_framer *framer, pst_header_search *search, size_t count,
                     pst_arena *arena, pst_parts *parts);
/* Opens the input on that part alone, and brings the framer and the search to its start. */
PST_MUST_USE pst_status pst_open_file_part(pst_string part, pst_input *input, pst_framer *framer,
                                           pst_header_search *search, pst_error *error);
