/* How a key or value of each format is shown to a person. */
#pragma once

#include <string.h>

enum ks_shown {
    KS_SHOWN_AS_JSON, /* as it came, whether or not it fits its declared types */
    KS_SHOWN_AS_IS,   /* as text, if it is that */
    KS_SHOWN_BY_VIEW,
};

static inline enum ks_shown ks_shown_as(const char *format)
{
    if (strstr(format, "json"))
        return KS_SHOWN_AS_JSON;
    return !strcmp(format, "string") || !strcmp(format, "bytes") ? KS_SHOWN_AS_IS
                                                                 : KS_SHOWN_BY_VIEW;
}
