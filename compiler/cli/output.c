#include "compiler/cli/output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "compiler/driver/files.h"

enum ks_status output_write(const char *path, const char *text, struct ks_error *error)
{
    FILE *file = strcmp(path, "-") == 0 ? stdout : fopen(path, "w");
    bool written = file && fputs(text, file) >= 0;
    if (file && (file == stdout ? fflush(file) : fclose(file)) != 0)
        written = false;
    return written ? KS_OK : ks_fail(error, KS_FAULT, "cannot write %s: %s", path, strerror(errno));
}

bool output_would_replace(const char *path, const char *input)
{
    return file_is_same(path, input);
}
