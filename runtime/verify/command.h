/* `kspec verify`: compares the tables with what their topics say that they should hold. */
#pragma once

#include "runtime/run/run.h"

/* Prints its report, and returns KS_FAULT if they differ. */
enum ks_status ks_verify_command(struct ks_run *run, struct ks_error *error);
