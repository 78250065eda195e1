/* The results that a command prints. */
#pragma once

#include "runtime/base/status.h"

/* Fails if anything that was printed so far has not arrived, as on a full disk. */
enum ks_status ks_flush_output(struct ks_error *error);
