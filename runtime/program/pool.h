/* Runs the workers side by side, and tells the user how they get on. */
#pragma once

#include "runtime/run/run.h"

/* The first worker to fail stops the others, and its failure is the result. */
enum ks_status ks_pool_run(struct ks_run *run, struct ks_error *error);
