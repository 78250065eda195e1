/* An Avro container file as a source of record bodies, for `--input`. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "runtime/abi/program.h"
#include "runtime/base/arena.h"
#include "runtime/base/status.h"

struct container;

/* Does the stream's next byte start a container, and so no line of JSON? Consumes nothing. */
bool container_is_next(FILE *file);

/* Reads the header. `name` is for messages; the file stays the caller's, and need not seek. */
enum ks_status container_open(FILE *file, const char *name, struct container **out,
                              struct ks_error *error);
void container_close(struct container *container);

/* With its fingerprint. It lives as long as the container. */
const struct ks_schema *container_schema(const struct container *container);

/* Sets *body to the next record, in `arena` and without framing; to null at the end. */
enum ks_status container_next(struct container *container, struct ks_arena *arena,
                              struct ks_value *body, struct ks_error *error);
