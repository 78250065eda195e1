/* Samples a topic, and works out what it holds. It joins no group, and writes nothing. */
#pragma once

#include "compiler/init/setup.h"
#include "runtime/source/source.h"

/* Reads at most that many records. Returns false when the setup's job has failed. */
bool examine_topic(struct setup *setup, int most, struct ks_messages *sample,
                   struct findings *findings);
