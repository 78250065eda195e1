/* A record that several routes take, because the earlier ones `continue`. */
#pragma once

#include "compiler/plan/lowering.h"

/* Each route's part in a record, in the order of the routes. */
struct route_steps {
    struct route_step {
        const struct route *route;
        const struct step *step;
    } * items;
    size_t count, capacity;
};

bool routes_fan_out(const struct routes *routes);

/* The steps of the routes from `first` on. */
const struct step *lower_fan_out(struct lowering *l, struct route *first,
                                 const struct record *record);

/* All the deletes, in an order that foreign keys between the routes' tables allow. */
const struct step *children_first(struct lowering *l, const struct route_steps *deletes);
