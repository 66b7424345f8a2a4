/* hadoop.h - the part of planning that concerns HDFS and Hive: which cluster a path leads to, and what is refused. */
#pragma once

#include "session/plan/blueprint.h"

/* PowerExchange for Hadoop's names for the File Reader and the File Writer. */
#define PST_HDFS_READER "HDFS Flat File Reader"
#define PST_HDFS_WRITER "HDFS Flat File Writer"

/* The file of one of those two, from its own settings and its connection. */
PST_MUST_USE pst_status pst_find_exported_hdfs_file(const pst_blueprint *blueprint, pst_node *node, pst_error *error);
/* Once an endpoint has its path: if that is on HDFS, gives it the connection. */
PST_MUST_USE pst_status pst_attach_hdfs(const pst_blueprint *blueprint, pst_node *node, pst_error *error);
/* Adds a finding for each Hive target that asks more than Hive can do. */
void pst_check_hive_targets(pst_blueprint *blueprint);
