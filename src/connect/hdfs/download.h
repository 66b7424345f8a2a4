/* download.h - a file of HDFS as a stream, whose ranges are fetched ahead on several connections at once.
 *
 * Order: start, read the stream, end. The stream stops early when a range cannot be had, so only the status of the end
 * tells whether it was whole.
 */
#pragma once

#include "connect/hdfs/hdfs.h"

typedef struct pst_download pst_download;

/* Borrows the connection and the file. The caller closes the stream, after the end. */
PST_MUST_USE pst_status pst_download_start(const pst_connection *connection, const pst_hdfs_file *file,
                                           pst_download **download, pst_file *stream, pst_error *error);
/* May come at any point. Sets *download to NULL, and accepts that. Leaves the error alone unless it fails. */
PST_MUST_USE pst_status pst_download_end(pst_download **download, pst_error *error);
