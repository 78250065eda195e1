/* Keeps a Kafka client supplied with OAUTHBEARER tokens, from a thread of its own. They come from
 * an OAuth server (runtime/http/token.h), or are signed here for MSK (msk.h).
 *
 * The properties have librdkafka's names, but not its code, which reads its secret only once, and
 * does not tell a refusal from an outage. */
#pragma once

#include <stdbool.h>

#include "runtime/source/kafka.h"

/* Is it a property that is read here, and kept from librdkafka? */
bool ks_oauth_reads(const char *property);

/* Sets kafka->oauth, if the client logs in that way. */
enum ks_status ks_oauth_start(struct ks_kafka *kafka, struct ks_error *error);
void ks_oauth_stop(struct ks_kafka *kafka);

/* Fails while the client has no valid token because fetching one has failed. */
enum ks_status ks_oauth_check(const struct ks_kafka *kafka, struct ks_error *error);

/* Could a refusal that is heard of now be that of a token which has run out? */
bool ks_oauth_has_lapsed(const struct ks_kafka *kafka);

/* Whose the token is, to follow a refusal; "" unless it is MSK's. */
void ks_oauth_signer(const struct ks_kafka *kafka, char *text, size_t size);
