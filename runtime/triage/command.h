/* The `letters` command: counts and shows the dead letters, and discards some if that was asked. */
#pragma once

#include "runtime/run/run.h"

enum ks_status ks_letters_command(struct ks_run *run, struct ks_error *error);
