/* Gives a Kafka client a rotated SASL password, which it would otherwise never read. */
#pragma once

#include "runtime/source/kafka.h"

/* Call it when a login is refused. Returns whether another may fare better. */
bool ks_login_renew(struct ks_kafka *kafka);
