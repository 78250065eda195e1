/* Sends a batch's rows in their order, as many at a time as share their statements. */
#pragma once

#include "runtime/base/map.h"
#include "runtime/sink/batch.h"
#include "runtime/targets/odbc/link.h"

struct ks_odbc_sender {
    struct ks_odbc_link *link;
    const struct ks_batch *batch;
    struct ks_map by_target, by_text; /* statements, in the link's arena */
};

/* Rows from `start` to before `end`. Returns how many were updates that matched no row. */
size_t ks_odbc_send(struct ks_odbc_sender *sender, size_t start, size_t end);
