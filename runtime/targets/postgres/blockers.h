/* What holds a backend up, as pg_locks and pg_stat_activity tell it. */
#pragma once

#include "runtime/targets/postgres/link.h"

KS_PG_PART(ks_sql_driver, explain_wait);
