/* The schema registries that converters name. Each function takes a converter's options. */
#pragma once

#include "compiler/connect/importer.h"

struct registry_kind {
    const char *package; /* of its converters */
    const char *framing; /* NULL for the default */
    const char *address; /* the option that tells one such registry from another */

    void (*connect)(struct importer *im, struct config options);

    /* Adds what names the schemas of "key" or "value" to that part of the spec. */
    void (*name_subjects)(struct importer *im, struct config options, const char *name,
                          struct draft *part);

    const char *const *connection; /* the options that `connect` is about */
    const char *const *needless;
};

extern const struct registry_kind confluent_registry, apicurio_registry, glue_registry;

/* registry.c: what they have in common. */

/* Starts source.registry with its URLs, and any login that they hold. */
struct draft *registry_begin(struct importer *im, struct config options, const char *option);
void registry_end(struct importer *im, struct draft *registry);

void registry_add_login(struct importer *im, struct draft *registry, const char *origin);

/* From the trust store and key store that those options name. */
void registry_add_tls(struct importer *im, struct draft *registry, struct config stores);

/* The names of the options of OAuth's client credentials. */
struct oauth_names {
    const char *url, *client, *secret, *scope;
};
void registry_add_oauth(struct importer *im, struct draft *registry, struct config options,
                        struct oauth_names names);

/* The class that an option names, without its package. */
const char *registry_class(struct config options, const char *option, const char *fallback);
void registry_refuse_strategy(struct importer *im, struct config options, const char *option,
                              const char *name, const struct draft *part);
