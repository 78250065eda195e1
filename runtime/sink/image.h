/* An image is a value in a form that all databases share. Two values of a column have the same
 * image exactly when the column would hold the same for both, so 1.50 and 1.5 do, and so do two
 * spellings of one JSON document. An image is a byte for its kind, and then a word or
 * sized bytes. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "runtime/base/buffer.h"

enum ks_image_kind {
    KS_IMAGE_ABSENT, /* the row has no cell for the column */
    KS_IMAGE_UNCHANGED,
    KS_IMAGE_GUARDED,
    KS_IMAGE_NULL,
    KS_IMAGE_FALSE,
    KS_IMAGE_TRUE,

    /* With a word. Any number that is whole and fits is an integer. */
    KS_IMAGE_INTEGER,
    KS_IMAGE_FLOAT,
    KS_IMAGE_DATE,      /* days since 1970 */
    KS_IMAGE_TIME,      /* microseconds */
    KS_IMAGE_TIMESTAMP, /* microseconds since KS_IMAGE_EPOCH */

    /* With a uint32_t size, and that many bytes. */
    KS_IMAGE_DECIMAL,
    KS_IMAGE_TEXT,
    KS_IMAGE_BYTES,
    KS_IMAGE_JSON,
};

/* The year 2000, from which every database's timestamps fit in a word. */
#define KS_IMAGE_EPOCH 946684800000000L

static inline bool ks_image_has_value(const ks_u8 *image)
{
    return *image > KS_IMAGE_NULL;
}

static inline int64_t ks_image_word(const ks_u8 *image)
{
    int64_t word;
    memcpy(&word, image + 1, sizeof word);
    return word;
}

static inline struct ks_value ks_image_bytes(const ks_u8 *image)
{
    uint32_t size;
    memcpy(&size, image + 1, sizeof size);
    return (struct ks_value){.p = image + 1 + sizeof size, .size = size};
}

static inline size_t ks_image_size(const ks_u8 *image)
{
    return *image < KS_IMAGE_INTEGER   ? 1
           : *image < KS_IMAGE_DECIMAL ? 1 + sizeof(int64_t)
                                       : 1 + sizeof(uint32_t) + ks_image_bytes(image).size;
}

static inline bool ks_images_equal(const ks_u8 *a, const ks_u8 *b)
{
    size_t size = ks_image_size(a);
    return size == ks_image_size(b) && memcmp(a, b, size) == 0;
}

/* Points at each of `count` images that lie back to back. */
static inline void ks_images_split(const ks_u8 *row, size_t count, const ks_u8 **images)
{
    for (size_t i = 0; i < count; row += ks_image_size(row))
        images[i++] = row;
}

static inline void ks_image_put_kind(struct ks_buffer *out, enum ks_image_kind kind)
{
    *ks_buffer_room(out, 1) = (ks_u8)kind;
    out->at++;
}

static inline void ks_image_put_word(struct ks_buffer *out, enum ks_image_kind kind, int64_t word)
{
    ks_u8 *at = ks_buffer_room(out, 1 + sizeof word);
    *at = (ks_u8)kind;
    out->at = mempcpy(at + 1, &word, sizeof word);
}

static inline void ks_image_put_bytes(struct ks_buffer *out, enum ks_image_kind kind,
                                      const void *bytes, size_t size)
{
    ks_u8 *at = ks_buffer_room(out, 1 + sizeof(uint32_t) + size);
    *at = (ks_u8)kind;
    at = mempcpy(at + 1, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
    out->at = size ? mempcpy(at, bytes, size) : at;
}

/* The same for the bytes that are appended between the two. The first returns `start`. */
size_t ks_image_begin(struct ks_buffer *out, enum ks_image_kind kind);
void ks_image_end(struct ks_buffer *out, size_t start);

/* Both zeros are one number, and so are all NaNs. */
void ks_image_put_float(struct ks_buffer *out, double number);

/* digits × 10^-scale. */
void ks_image_put_digits(struct ks_buffer *out, bool negative, const char *digits, size_t count,
                         int64_t scale);

/* Each takes text. What is no number, or no JSON, stays text. */
void ks_image_put_numeral(struct ks_buffer *out, const void *text, size_t size);
void ks_image_put_json(struct ks_buffer *out, const void *text, size_t size);

/* Of two values of one column: negative, 0 or positive. Clears *is_sure where a collation may have
 * another view. */
int ks_image_compare(const ks_u8 *a, const ks_u8 *b, bool *is_sure);

/* Appends text that is the same for all that a usual collation takes for equal: it has no letter
 * case, no accents on Latin letters, and no spaces at its end. Other images are copied. */
void ks_image_fold(struct ks_buffer *out, const ks_u8 *image);

/* As JSON. */
void ks_image_print(struct ks_buffer *json, const ks_u8 *image);
