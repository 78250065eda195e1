/* Uuids, hexadecimal and base64. */
#include "runtime/codecs/binary.h"

#include <limits.h>
#include <openssl/evp.h>
#include <string.h>

#include "runtime/base/buffer.h"

int ks_hex_digit(int character)
{
    if (character >= '0' && character <= '9')
        return character - '0';
    character |= 0x20;
    return character >= 'a' && character <= 'f' ? character - 'a' + 10 : -1;
}

static bool read_hex(const ks_u8 *text, size_t count, ks_u8 *out)
{
    for (size_t i = 0; i < count; i++) {
        int high = ks_hex_digit(text[2 * i]), low = ks_hex_digit(text[2 * i + 1]);
        if (high < 0 || low < 0)
            return false;
        out[i] = (ks_u8)(high << 4 | low);
    }
    return true;
}

static char *write_hex(char *out, const ks_u8 *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        *out++ = "0123456789abcdef"[bytes[i] >> 4];
        *out++ = "0123456789abcdef"[bytes[i] & 15];
    }
    return out;
}

/* The bytes between hyphens. */
static const size_t uuid_groups[] = {4, 2, 2, 2, 6, 0};

bool ks_parse_uuid(const void *text, size_t size, ks_u8 out[KS_UUID_SIZE])
{
    const ks_u8 *at = text;

    if (size > 2 && at[0] == '{' && at[size - 1] == '}') {
        at++;
        size -= 2;
    }
    if (size != KS_UUID_TEXT)
        return size == 2 * (size_t)KS_UUID_SIZE && read_hex(at, KS_UUID_SIZE, out);

    for (const size_t *group = uuid_groups; *group; group++) {
        if ((group > uuid_groups && *at++ != '-') || !read_hex(at, *group, out))
            return false;
        at += 2 * *group;
        out += *group;
    }
    return true;
}

void ks_print_uuid(char out[KS_UUID_TEXT], const ks_u8 uuid[KS_UUID_SIZE])
{
    for (const size_t *group = uuid_groups; *group; uuid += *group++) {
        if (group > uuid_groups)
            *out++ = '-';
        out = write_hex(out, uuid, *group);
    }
}

void ks_hex_encode(struct ks_buffer *out, const void *bytes, size_t size)
{
    write_hex((char *)ks_buffer_room(out, 2 * size), bytes, size);
    out->at += 2 * size;
}

bool ks_hex_decode(struct ks_buffer *out, const void *text, size_t size)
{
    if (size % 2 || !read_hex(text, size / 2, ks_buffer_room(out, size / 2)))
        return false;
    out->at += size / 2;
    return true;
}

void ks_base64_encode(struct ks_buffer *out, const void *bytes, size_t size)
{
    ks_u8 *at = ks_buffer_room(out, size / 3 * 4 + 5);
    out->at += EVP_EncodeBlock(at, bytes, (int)size);
}

static bool is_base64_digit(int character)
{
    int letter = character | 0x20;
    return (letter >= 'a' && letter <= 'z') || (character >= '/' && character <= '9') ||
           character == '+';
}

/* OpenSSL wants whole groups of four, and takes `=` anywhere as zero bits. */
bool ks_base64_decode(struct ks_buffer *out, const void *text, size_t size)
{
    const ks_u8 *digits = text;
    size_t count = 0;

    while (count < size && is_base64_digit(digits[count]))
        count++;
    size_t rest = count % 4, whole = count - rest, padding = size - count;
    if (rest == 1 || size > INT_MAX)
        return false;
    if (padding && (!rest || rest + padding != 4 || memcmp(digits + count, "==", padding) != 0))
        return false;

    ks_u8 *at = ks_buffer_room(out, whole / 4 * 3 + 3);
    if (whole)
        at += EVP_DecodeBlock(at, digits, (int)whole);
    if (rest) {
        ks_u8 last[] = "AAAA";
        EVP_DecodeBlock(at, memcpy(last, digits + whole, rest), 4);
        at += rest - 1;
    }
    out->at = at;
    return true;
}
