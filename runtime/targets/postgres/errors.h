/* What a failure means. Codes decide that, never wording, which the server may translate. */
#pragma once

#include <libpq-fe.h>
#include <stdbool.h>

#include "runtime/base/arena.h"
#include "runtime/base/status.h"

/* KS_OUTAGE, KS_FAULT, or KS_REFUSED for whatever a record's values could have caused. */
enum ks_status ks_pg_class(const PGresult *failure);

/* The SQLSTATE, or another PG_DIAG field; empty when there is none. */
const char *ks_pg_field(const PGresult *failure, int field);
bool ks_pg_state_is(const PGresult *failure, const char *prefix);

bool ks_pg_table_is_gone(const PGresult *failure);

/* The server's message, detail and code, as one line. A `discreet` one quotes no value. */
const char *ks_pg_explanation(struct ks_arena *arena, const PGresult *failure, bool discreet);

/* One of libpq's messages, without its line breaks and source locations. */
const char *ks_pg_one_line(struct ks_arena *arena, const char *message);
