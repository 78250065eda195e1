#include "runtime/base/output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum ks_status ks_flush_output(struct ks_error *error)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return ks_fail(error, KS_FAULT, "cannot write to standard output: %s", strerror(errno));
    return KS_OK;
}
