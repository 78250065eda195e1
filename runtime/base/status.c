#include "runtime/base/status.h"

#include <stdarg.h>
#include <stdio.h>

enum ks_status ks_fail(struct ks_error *error, enum ks_status status, const char *format, ...)
{
    /* By way of a copy, so that the old text can be one of the arguments. */
    struct ks_error next;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.text, sizeof next.text, format, arguments);
    va_end(arguments);
    *error = next;
    return status;
}

enum ks_exit ks_exit_for(enum ks_status status)
{
    if (status == KS_OK)
        return KS_EXIT_OK;
    return status == KS_OUTAGE || status == KS_DENIED ? KS_EXIT_UNREACHABLE : KS_EXIT_FAULT;
}
