/* Netezza, as a dialect of the ODBC driver. */
#pragma once

#include "runtime/targets/odbc/dialect.h"

extern const struct ks_odbc_dialect ks_netezza_dialect;
