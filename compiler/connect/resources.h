/* Kubernetes resources as configs: Strimzi's KafkaConnector and KafkaConnect, which is a worker's,
 * and the Connector of Confluent's operator. */
#pragma once

#include "compiler/connect/config.h"
#include "compiler/spec/node.h"

bool resource_is_known(const struct node *node);

/* These return false after a diagnostic. */
bool resource_read(struct config_file *file, const struct node *resource);

/* syntax_tree.c. `value` and `map` may be NULL. */
bool tree_add_option(struct config_table *table, const char *name, const struct node *key,
                     const struct node *value);
bool tree_add_options(struct config_table *table, const struct node *map);
