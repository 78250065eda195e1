/* A member with a group.instance.id that restarts is given what it had, without a rebalance, even
 * if it now subscribes to other topics. Nobody would read the new ones, so it has to notice. */
#pragma once

#include "runtime/offsets/partitions.h"
#include "runtime/source/consumer.h"

bool ks_member_is_static(const struct ks_consumer *consumer);

/* During KS_ASSIGNING: was the group's assignment made for other partitions than those of `now`?
 * True also if the brokers do not tell, since a needless rebalance does no harm. */
bool ks_assignment_is_outdated(struct ks_consumer *consumer, const char *group,
                               const struct ks_partitions *now);
