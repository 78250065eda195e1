/* Avro's decoder in parts, for code that does other things between the fields of a record. */
#pragma once

#include "compiler/emit/emit.h"
#include "compiler/formats/avro/avro.h"
#include "runtime/abi/avro.h"

/* Each works on the local `in`. The root is a record. */
void avro_emit_open(struct emitter *e, const char *bytes);
void avro_emit_field(struct emitter *e, const struct slot *root, size_t index);
void avro_emit_close(struct emitter *e, const struct slot *root);

/* Where null is in the schema, if that is a union; and the name of that constant. */
enum ks_avro_null avro_null_place(const struct avro *schema);
const char *avro_null_name(enum ks_avro_null null);
