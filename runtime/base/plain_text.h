/* Finds a certificate or a login that is set up for a connection that would not use it. Whoever
 * wrote it expects TLS, and the libraries would go on in plain text without a word. */
#pragma once

#include "runtime/base/settings.h"

struct ks_plain_text {
    const char *path; /* of the unused setting; NULL when there is none */
    const char *message, *help;
};

/* A setting whose variables cannot be resolved is passed over: its own reader reports that. */
struct ks_plain_text ks_plain_text_find(const struct ks_setting *settings, struct ks_arena *arena);
