#include "compiler/driver/zone_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/driver/files.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"

/* Zones start with a capital. Beside them lie files such as localtime, which is the machine's. */
static bool is_zone_name(const char *name)
{
    return isupper((unsigned char)*name) && !strchr(name, '.') && strcmp(name, "Factory") != 0;
}

static const struct zone *read_zone(struct compilation *c, const char *folder, const char *name)
{
    const struct source *file = file_read(&c->arena, ks_format(&c->arena, "%s/%s", folder, name));
    if (!file || !file->size)
        return NULL;

    struct ks_buffer base64 = {0};
    ks_base64_encode(&base64, file->text, file->size);
    return zones_add(c, name, ks_buffer_finish(&base64, &c->arena));
}

const struct zone *zone_file_read(struct compilation *c, const char *name, struct span span)
{
    const char *folder = getenv("TZDIR");
    if (!folder || !*folder)
        folder = "/usr/share/zoneinfo";

    const struct zone *zone = is_zone_name(name) ? read_zone(c, folder, name) : NULL;
    if (!zone)
        diag_error(c, span, DIAG_UNKNOWN_ZONE, "%s has no time zone \"%s\"", folder, name)->help =
            access(folder, F_OK) == 0
                ? "write a name from the IANA database, such as UTC or Europe/Oslo"
                : "install tzdata, or set TZDIR to the folder of its files";
    return zone;
}
