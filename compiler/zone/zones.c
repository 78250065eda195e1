#include "compiler/zone/zones.h"

#include <string.h>

const struct zone *zones_add(struct compilation *c, const char *name, const char *file)
{
    const struct zone *zone = zone_read(c, name, file);
    if (zone)
        ks_push(&c->arena, &c->zones, zone);
    return zone;
}

const struct zone *zones_find(struct compilation *c, const char *name, struct span span)
{
    ks_each(zone, &c->zones)
        if (strcmp((*zone)->name, name) == 0)
            return *zone;
    if (strcmp(name, "UTC") == 0)
        return zones_add(c, name, "");
    if (c->load_zone)
        return c->load_zone(c, name, span);
    diag_error(c, span, DIAG_UNKNOWN_ZONE, "the program carries no time zone \"%s\"", name)->help =
        "build it again";
    return NULL;
}
