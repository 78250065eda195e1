/* Which records of a schema that defines several, as a .proto file does, a topic is taken to hold
 * before any is seen. The others are compiled when they come. */
#pragma once

#include "compiler/driver/job.h"

/* The one that the part's `message` names, if the schema has it. Without that option, those that
 * the subject or a route names, or else the first. `subject` may be NULL. Adds the name of every
 * record to `names`. */
struct ks_schemas records_choose(struct job *job, const struct spec_part *part,
                                 const struct ks_schema *schema, const char *subject,
                                 struct ks_strings *names);
