/* Rows for a C handler; runtime/targets/handler/shape.h has their format. */
#pragma once

#include "runtime/abi/record.h"

/* Writes the presence byte, and returns it. */
KS_API int ks_pack_presence(struct ks_record *rec, const struct ks_value *value);

KS_API void ks_pack_number(struct ks_record *rec, const struct ks_value *value);
KS_API void ks_pack_bytes(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_pack_text(struct ks_record *rec, const struct ks_value *value);

/* Starts a count of 0, and returns its place for ks_pack_item to raise it at. */
KS_API ks_size ks_pack_items(struct ks_record *rec);
KS_API void ks_pack_item(struct ks_record *rec, ks_size count_at);
