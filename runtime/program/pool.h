/* Runs the workers side by side, and tells the user how they get on. */
#pragma once

#include "runtime/run/run.h"

enum {
    KS_SECONDS_TO_STOP = 8 /* after a signal or a failure; Docker kills a container after 10 */
};

/* The first worker to fail stops the others, and its failure is the result. */
enum ks_status ks_pool_run(struct ks_run *run, struct ks_error *error);
