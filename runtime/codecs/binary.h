/* Bytes as text: uuids, hexadecimal and base64. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/abi/record.h"

enum {
    KS_UUID_SIZE = 16,
    KS_UUID_TEXT = 36
};

/* 32 hexadecimal digits in either case, with all four hyphens or none, perhaps in braces. */
bool ks_parse_uuid(const void *text, size_t size, ks_u8 out[KS_UUID_SIZE]);
void ks_print_uuid(char out[KS_UUID_TEXT], const ks_u8 uuid[KS_UUID_SIZE]);

/* -1 for anything but a hexadecimal digit. */
int ks_hex_digit(int character);

/* These append. Base64 is the standard alphabet; its padding is optional when decoding. */
void ks_hex_encode(struct ks_buffer *out, const void *bytes, size_t size);
bool ks_hex_decode(struct ks_buffer *out, const void *text, size_t size);
void ks_base64_encode(struct ks_buffer *out, const void *bytes, size_t size);
bool ks_base64_decode(struct ks_buffer *out, const void *text, size_t size);
