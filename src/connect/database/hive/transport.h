/* transport.h - messages to HiveServer2 and back: in frames after SASL PLAIN, or as posts over HTTP.
 *
 * libcurl makes the connection in both cases, and so provides TLS. A zeroed transport is closed.
 */
#pragma once

#include "base/text.h"
#include "connect/hdfs/address.h"

typedef struct {
    const pst_hadoop_address *address;
    CURL *curl;
    const char *url;
    bool is_broken; /* a message was cut short, so no other can follow */
} pst_hive_transport;

/* Borrows the address. */
PST_MUST_USE pst_status pst_hive_connect(pst_hive_transport *transport, const pst_hadoop_address *address,
                                         pst_arena *arena, pst_error *error);
/* The reply replaces the buffer's content. */
PST_MUST_USE pst_status pst_hive_exchange(pst_hive_transport *transport, const pst_buffer *message, pst_buffer *reply,
                                          pst_error *error);
void pst_hive_disconnect(pst_hive_transport *transport);
