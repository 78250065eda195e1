#include "compiler/connect/resources.h"

#include <string.h>

#include "compiler/connect/syntax.h"

static const char *text_at(const struct node *map, const char *key)
{
    const struct node *node = node_get(map, key);
    return node && node->kind == NODE_SCALAR ? node->text : "";
}

static bool has_value(const struct node *map, const char *key, const char *value)
{
    return strcmp(text_at(map, key), value) == 0;
}

bool resource_is_known(const struct node *node)
{
    return has_value(node, "kind", "KafkaConnector") || has_value(node, "kind", "KafkaConnect") ||
           (has_value(node, "kind", "Connector") && node_get(node_get(node, "spec"), "class"));
}

/* The member `key` of the map becomes the option `name`. */
static bool add_as(struct config_table *table, const struct node *map, const char *key,
                   const char *name)
{
    if (map)
        ks_each(member, &map->pairs)
            if (strcmp(member->key->text, key) == 0)
                return tree_add_option(table, name, member->key, member->value);
    return true;
}

static bool read_connector(struct config_table *table, const struct node *metadata,
                           const struct node *spec)
{
    table->cluster = text_at(node_get(metadata, "labels"), "strimzi.io/cluster");
    return tree_add_options(table, node_get(spec, "config")) &&
           tree_add_options(table, node_get(spec, "configs")) &&
           add_as(table, metadata, "name", "name") && add_as(table, spec, "name", "name") &&
           add_as(table, spec, "class", "connector.class") &&
           add_as(table, spec, "tasksMax", "tasks.max") &&
           add_as(table, spec, "taskMax", "tasks.max");
}

/* What the operator makes of `tls` and `authentication`. The secrets stay in Kubernetes, so only
 * their kinds matter. */
static void add_login(struct config_table *table, const struct node *spec)
{
    struct config consumer = {table, "consumer."};
    const struct node *tls = node_get(spec, "tls"), *login = node_get(spec, "authentication");
    const char *type = text_at(login, "type");
    bool has_password = strcmp(type, "plain") == 0 || config_after(type, "scram-");
    bool has_sasl = *type && strcmp(type, "tls") != 0;
    if (tls || has_sasl)
        config_imply(consumer, "security.protocol",
                     !has_sasl ? "SSL"
                     : tls     ? "SASL_SSL"
                               : "SASL_PLAINTEXT");
    const struct node *authorities = node_get(tls, "trustedCertificates");
    if (authorities && authorities->items.count)
        config_imply(consumer, "ssl.truststore.location", "trustedCertificates");
    if (*type && !has_sasl)
        config_imply(consumer, "ssl.keystore.location", "certificateAndKey");
    if (has_sasl)
        config_imply(consumer, "sasl.mechanism", type);
    if (has_password)
        config_imply(consumer, "sasl.jaas.config", "the KafkaConnect's authentication");
}

static bool read_worker(struct config_table *table, const struct node *metadata,
                        const struct node *spec)
{
    struct config worker = {table, ""};
    table->is_worker = true;
    table->cluster = text_at(metadata, "name");
    if (!tree_add_options(table, node_get(spec, "config")) ||
        !add_as(table, spec, "bootstrapServers", "bootstrap.servers"))
        return false;
    config_imply(worker, "key.converter", "org.apache.kafka.connect.json.JsonConverter");
    config_imply(worker, "value.converter", "org.apache.kafka.connect.json.JsonConverter");
    add_login(table, spec);
    return true;
}

bool resource_read(struct config_file *file, const struct node *resource)
{
    const struct node *metadata = node_get(resource, "metadata"),
                      *spec = node_get(resource, "spec");
    struct config_table *table = syntax_begin(file, file->text + resource->span.start);
    /* `kubectl get` repeats the whole resource, secrets and all, in one of them. */
    const struct node *annotations = node_get(metadata, "annotations");
    if (annotations)
        syntax_blot(file, annotations->span.start, annotations->span.end);
    if (!table)
        return false;
    return has_value(resource, "kind", "KafkaConnect") ? read_worker(table, metadata, spec)
                                                       : read_connector(table, metadata, spec);
}
