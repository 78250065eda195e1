/* The pages that show how a run is doing: /metrics, /healthz and /readyz. */
#pragma once

#include "runtime/run/run.h"

/* Serves them until the run is closed, if runtime.metrics asks for that. */
enum ks_status ks_pages_serve(struct ks_run *run, struct ks_error *error);
