/* The subjects that a sink writes to, in sink.registry or else in source.registry. Sinks write
 * Confluent's framing alone, so that registry has Confluent's API. */
#pragma once

#include <stdint.h>

#include "runtime/abi/program.h"
#include "runtime/base/arena.h"
#include "runtime/base/status.h"

/* The id of an Avro schema under a subject, registered if need be and if sink.register allows. */
enum ks_status ks_subject_id(const struct ks_setting *settings, const char *subject,
                             const char *schema, uint32_t *id, struct ks_error *error);

/* Changes nothing. Sets *objection to why ks_subject_id would fail, or to NULL. */
enum ks_status ks_subject_check(const struct ks_setting *settings, const char *subject,
                                const char *schema, struct ks_arena *arena, const char **objection,
                                struct ks_error *error);
