/* spool.h - holds the rows of an edge until another pipeline may take them.
 *
 * A Joiner needs all of its master before its first detail row, and a Union takes its inputs one after another. Where
 * two such inputs come from one source, the one that must wait goes through a spool. It keeps batches in memory while
 * there is ample room, and then in a scratch file.
 */
#pragma once

#include "engine/plan.h"
#include "engine/rows/codec.h"

/* Adds a step to from that keeps the layout's columns of the edge, and a pipeline that then plays them into to. */
void pst_plan_add_spool(pst_plan *plan, pst_tally *owner, pst_stream *from, size_t edge, pst_row_layout layout,
                        pst_stream *to);
