/* The marks by which each framing is known, for those who read it and those who guess at it. */
#pragma once

#include "runtime/source/source.h"

/* Every header in which a serializer describes a key's or value's encoding. Ends with NULL. */
const char *const *ks_framing_headers(bool is_key);

enum ks_framing_header {
    KS_CONFLUENT_ID,
    KS_APICURIO_CONTENT_ID,
    KS_APICURIO_GLOBAL_ID,
    KS_APICURIO_ENCODING,
    KS_APICURIO_MESSAGE,
};

/* The last of that name; NULL if there is none, or it is null. */
const struct ks_value *ks_framing_header(const struct ks_message *message, bool is_key,
                                         enum ks_framing_header header);

/* Apicurio puts a Protobuf message's name before it, as a message of one string, after its size.
 * Returns how many bytes all that takes; 0 if they do not start so. */
size_t ks_apicurio_name_in(const struct ks_value *bytes, struct ks_value *name);

/* What a key or value looks like: "confluent", "apicurio", "glue", or NULL. A four-byte id is
 * Confluent's, unless Apicurio's name of a message follows. */
const char *ks_framing_guess(const struct ks_message *message, bool is_key);

/* Could it carry a schema id, in any framing? More cautious than a guess. */
bool ks_may_have_schema_id(const struct ks_message *message, bool is_key);
