/* Tells the format of a topic's keys or values from their bytes alone. */
#pragma once

#include "compiler/init/findings.h"
#include "runtime/source/source.h"

/* The window that every key ends with. */
enum ks_window_kind bytes_window(const struct ks_messages *sample);

/* The framing that most of them seem to have, or NULL. Only its registry can confirm that. */
const char *bytes_framing(const struct ks_messages *sample, const struct part_findings *part);

/* Are all of them as long as a 64-bit number? */
bool bytes_may_be_numbers(const struct ks_messages *sample, const struct part_findings *part);

/* Fills in a format that needs no registry, with its columns. */
void bytes_recognise(struct ks_arena *arena, const struct ks_messages *sample,
                     struct part_findings *part);

/* Does each value have all that its key says? */
bool bytes_value_repeats_key(const struct ks_messages *sample, const struct findings *findings);
