/* unixODBC's driver manager. It is loaded at the first connection, so that only a program that
 * writes to Oracle or Netezza needs it. */
#pragma once

#include <sql.h>
#include <sqlext.h>

#include "runtime/base/arena.h"
#include "runtime/base/status.h"

/* clang-format off */
#define KS_ODBC_FUNCTIONS(X)                                                                  \
    X(SQLAllocHandle) X(SQLBindParameter) X(SQLDisconnect) X(SQLDriverConnectW) X(SQLEndTran) \
    X(SQLExecDirectW) X(SQLFetch) X(SQLFreeHandle) X(SQLGetConnectAttrW) X(SQLGetData)        \
    X(SQLGetDiagRecW) X(SQLGetInfoW) X(SQLMoreResults) X(SQLRowCount) X(SQLSetConnectAttrW)   \
    X(SQLSetEnvAttr) X(SQLSetStmtAttrW)
/* clang-format on */

struct ks_odbc_manager {
#define X(name) __typeof__(name) *(name);
    KS_ODBC_FUNCTIONS(X)
#undef X
};

enum ks_status ks_odbc_manager_load(struct ks_odbc_manager *out, struct ks_error *error);

/* All text crosses as UTF-16, which no locale affects. Both count units, not bytes.
 * The first takes well-formed UTF-8, and room for as many units as that has bytes. */
size_t ks_odbc_widen(SQLWCHAR *out, const void *text, size_t size);
char *ks_odbc_narrow(struct ks_arena *arena, const SQLWCHAR *text, size_t count);

/* With a zero at its end. */
SQLWCHAR *ks_odbc_wide(struct ks_arena *arena, const char *text);
