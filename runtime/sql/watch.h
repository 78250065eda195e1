/* Makes an operation that takes long known as a wait, with the server's account of it. */
#pragma once

#include "runtime/base/wait.h"
#include "runtime/sql/dialect.h"

/* All that it takes to ask about a session over another connection. */
struct ks_sql_question {
    const struct ks_sql_dialect *dialect;
    const struct ks_sql_driver *driver;
    const struct ks_setting *settings;
    const char *group;
    int64_t session_id;
};

struct ks_sql_watch {
    struct ks_wait wait;
    struct ks_sql_question question;
};

/* Begins the sink's wait. */
void ks_sql_watch(struct ks_sink *sink);
