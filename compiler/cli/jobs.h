/* From a command's arguments to jobs for the driver. */
#pragma once

#include "compiler/cli/command.h"
#include "compiler/driver/job.h"

/* Each path that was given or, for a folder, the YAML files below it that are not hidden, without
 * those that are only extended. None, after a message about wrong usage, when a folder has none. */
struct ks_strings jobs_find_specs(struct arguments *arguments);

/* A job for the spec, with the flags that commands share: --target and --offline. */
struct job job_new(const struct arguments *arguments, const char *path);
