/* sink.commands: a SET template for each topic, with each word's place in Tile38's grammar. */
#pragma once

#include "compiler/spec/spec.h"
#include "compiler/sql/sql.h"

enum role {
    ROLE_KEYWORD,
    ROLE_KEY,
    ROLE_ID,
    ROLE_FIELD_NAME,
    ROLE_FIELD_VALUE,
    ROLE_LIFETIME,
    ROLE_LATITUDE,
    ROLE_LONGITUDE,
    ROLE_ALTITUDE,
    ROLE_MAX_LATITUDE, /* of BOUNDS; the minimum is two words before */
    ROLE_MAX_LONGITUDE,
    ROLE_GEOHASH,
    ROLE_GEOJSON,
    ROLE_STRING,
};

/* A word stands for itself, unless it has a path or an expression. */
struct word {
    enum role role;
    const struct node *node;
    const char *text;
    const char *path;      /* what follows "event." */
    const struct sql *sql; /* $key and the like */
};

struct set_template {
    struct text topic;
    KS_LIST(struct word) words; /* from the key on */
    bool used;
};

struct templates {
    struct set_template *items;
    size_t count, capacity;
};

struct templates templates_read(struct compilation *c, const struct node *commands);

extern const struct option template_options[];
