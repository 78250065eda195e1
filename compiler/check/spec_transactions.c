#include "compiler/check/spec_transactions.h"

#include <string.h>

#include "compiler/plan/target.h"

static const struct node *options_of(const struct spec *spec)
{
    const struct node *list = spec->transforms;
    return node_get(list && list->items.count ? list->items.items[0] : list, "debezium");
}

const struct debezium *spec_transactions(struct compilation *c, const struct spec *spec)
{
    if (!node_get(options_of(spec), "transactions"))
        return NULL;
    struct debezium *options = ks_new(&c->arena, struct debezium);
    bool is_sound =
        options_read(c, debezium_transform.options, options_of(spec), "debezium", options);
    return is_sound && options->transactions.value ? options : NULL;
}

const char *spec_deletes(const struct spec *spec)
{
    const struct node *node = node_get(options_of(spec), "deletes");
    return node ? node->text : NULL;
}

static void refuse(struct compilation *c, const struct node *at, const char *why, const char *help)
{
    diag_error(c, at->span, DIAG_OPTION_CONFLICT, "%s", why)->help = help;
}

void spec_check_transactions(struct compilation *c, const struct spec *spec)
{
    const struct debezium *options = spec_transactions(c, spec);
    const struct node *torn = node_get(options_of(spec), "torn_transactions");
    if (torn && !node_get(options_of(spec), "transactions"))
        diag_warning(c, node_label(torn), DIAG_OPTION_UNUSED,
                     "torn_transactions has no effect without transactions")
            ->help = "remove it";
    if (!options)
        return;

    const struct node *topic = options->transactions.node;
    spec_check_topic(c, options->transactions);
    ks_each(listed, &spec->source.topics)
        if (strcmp(listed->value, options->transactions.value) == 0)
            refuse(c, listed->node, "the transaction topic holds no rows",
                   "remove it from source.topics; kspec reads it all the same");
    if (!spec->target->has_tables)
        refuse(c, topic, "only a SQL database can be given whole transactions",
               "remove `transactions`");
    else if (spec->sink.delivery.value != DELIVERY_EXACTLY_ONCE)
        refuse(c, spec->sink.delivery.node,
               "whole transactions need their offsets to be stored with them", "remove `delivery`");
    const char *format = spec->source.value.format.value;
    if (spec->source.value.schema.value && (!strcmp(format, "avro") || !strcmp(format, "protobuf")))
        refuse(c, spec->source.value.schema.node,
               "the transaction topic has a schema of its own, which a file cannot stand for",
               "remove `schema`, and set source.registry");
    if (spec->errors.action.value != ACTION_STOP && options->torn_transactions.value == TORN_STOP)
        diag_warning(c, spec->errors.action.node->span, DIAG_OPTION_UNUSED,
                     "a bad record stops the program all the same, since its transaction would be "
                     "torn without it")
            ->help = "add `torn_transactions: accept` beside `transactions`, or remove `errors`";
}
