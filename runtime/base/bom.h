/* The byte order mark that some editors put in front of UTF-8. It is no part of the text. */
#pragma once

#include <string.h>

/* 0 when the bytes do not start with one. */
static inline size_t ks_bom_size(const void *bytes, size_t size)
{
    return size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static inline const char *ks_after_bom(const char *text)
{
    return text + ks_bom_size(text, strnlen(text, 3));
}
