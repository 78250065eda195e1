/* UTF-8 as RFC 3629 has it: no overlong forms, no surrogates, nothing past U+10FFFF. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/abi/record.h"
#include "runtime/base/character.h"

/* The size of the longest well-formed prefix. A NUL is well-formed. */
size_t ks_utf8_prefix(const void *bytes, size_t size);
bool ks_utf8_valid(const void *bytes, size_t size);

/* Refuses a string that is not well-formed, and says at which byte. */
int ks_utf8_check(struct ks_record *rec, const struct ks_value *text);

/* Of well-formed text: its characters, and the bytes that the first `count` of them take. */
size_t ks_utf8_length(const void *bytes, size_t size);
size_t ks_utf8_skip(const void *bytes, size_t size, size_t count);

/* Writes one to four bytes, and returns how many. */
size_t ks_utf8_encode(uint32_t code_point, ks_u8 *out);
