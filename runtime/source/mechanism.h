/* The SASL mechanism that a Kafka client's properties choose. */
#pragma once

#include "runtime/base/plain_text.h"

/* Java's name for MSK's login. To librdkafka, and on the wire, it is OAUTHBEARER. */
#define KS_MSK_IAM "AWS_MSK_IAM"
#define KS_MSK_JAVA_PACKAGE "software.amazon.msk.auth.iam."

/* Under either of its names. */
bool ks_is_mechanism(const char *property);

/* The mechanism of the source's clients, or of the sink's producer, whatever the protocol. It is ""
 * when none is set, and NULL when its variable cannot be resolved. */
const char *ks_mechanism_of(const struct ks_setting *settings, bool is_sink,
                            struct ks_arena *arena);

/* Finds one that this binary lacks, or that the protocol does not suit. */
struct ks_plain_text ks_mechanism_mistake(const struct ks_setting *settings, bool is_sink,
                                          struct ks_arena *arena);
