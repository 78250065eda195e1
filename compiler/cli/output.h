/* The file that a command's -o names. "-" is standard output. */
#pragma once

#include <stdbool.h>

#include "runtime/base/status.h"

enum ks_status output_write(const char *path, const char *text, struct ks_error *error);

/* Are the two the same file, under whatever names? */
bool output_would_replace(const char *path, const char *input);
