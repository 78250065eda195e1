/* Runs single records through a spec's generated code and the real loop, with no server. */
#pragma once

#include "compiler/backend/backend.h"
#include "compiler/driver/job.h"
#include "runtime/source/source.h"

/* Appends what became of the messages, which are of one topic, each as a line of JSON: a row as
 * `--dry-run` prints it, or
 * {"op": "error", "error": ...}. Returns false when the program stopped, and has said why. */
bool rehearse(struct job *job, const struct module *module, struct ks_message *messages,
              size_t count, struct ks_strings *outcomes);
