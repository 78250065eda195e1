/* The `offsets` command: shows where the pipeline stands, after moving it if that was asked. */
#pragma once

#include "runtime/run/run.h"

enum ks_status ks_offsets_command(struct ks_run *run, struct ks_error *error);
