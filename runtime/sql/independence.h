/* Whether parts of a batch can be written side by side. */
#pragma once

#include "runtime/sql/session.h"

KS_SQL_PART(ks_sql_can_share, can_share);
