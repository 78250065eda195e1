#include "runtime/targets/odbc/manager.h"

#include <dlfcn.h>
#include <string.h>

#include "runtime/codecs/utf8.h"

enum {
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATE_BITS = 0x3ff,
    FIRST_ASTRAL = 0x10000,
    REPLACEMENT = 0xfffd,
};

/* It is never unloaded: drivers leave threads and exit handlers behind. */
enum ks_status ks_odbc_manager_load(struct ks_odbc_manager *out, struct ks_error *error)
{
    void *library = dlopen("libodbc.so.2", RTLD_NOW | RTLD_LOCAL);
    bool complete = library;
#define X(name) complete = complete && (out->name = dlsym(library, #name));
    KS_ODBC_FUNCTIONS(X)
#undef X
    if (!complete)
        return ks_fail(error, KS_FAULT,
                       "cannot load unixODBC: %s; install it (`apt-get install libodbc2`) and the "
                       "database's driver",
                       dlerror());
    return KS_OK;
}

size_t ks_odbc_widen(SQLWCHAR *out, const void *text, size_t size)
{
    SQLWCHAR *start = out;
    for (const ks_u8 *at = text, *end = at + size; at < end;) {
        if (*at < 0x80) {
            *out++ = *at++;
            continue;
        }
        size_t length = ks_utf8_character(at, end);
        uint32_t character = length ? ks_utf8_decode(at, length) : REPLACEMENT;
        at += length ? length : 1;
        if (character >= FIRST_ASTRAL) {
            *out++ = (SQLWCHAR)(HIGH_SURROGATE | (character - FIRST_ASTRAL) >> 10);
            character = LOW_SURROGATE | (character & SURROGATE_BITS);
        }
        *out++ = (SQLWCHAR)character;
    }
    return (size_t)(out - start);
}

char *ks_odbc_narrow(struct ks_arena *arena, const SQLWCHAR *text, size_t count)
{
    ks_u8 *start = ks_alloc(arena, 3 * count + 1), *at = start;
    for (size_t i = 0; i < count; i++) {
        uint32_t character = text[i];
        if ((character & ~SURROGATE_BITS) == HIGH_SURROGATE && i + 1 < count)
            character =
                FIRST_ASTRAL + ((character & SURROGATE_BITS) << 10 | (text[++i] & SURROGATE_BITS));
        at += ks_utf8_encode(character, at);
    }
    return (char *)start;
}

SQLWCHAR *ks_odbc_wide(struct ks_arena *arena, const char *text)
{
    SQLWCHAR *wide = ks_new_array(arena, SQLWCHAR, strlen(text) + 1);
    ks_odbc_widen(wide, text, strlen(text));
    return wide;
}
