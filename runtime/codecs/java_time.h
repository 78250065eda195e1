/* Timestamps as text, by the letters of Java's SimpleDateFormat: in UTC, in English, with American
 * weeks. Unlike Java's, parsing is strict, and S is a fraction of a second.
 *
 * The compiler turns a pattern into a layout, in which a field is "%", the number of its letters
 * as one digit, and the letter; "%1%" is a percent sign. So yyyy-MM'T' becomes %4y-%2MT. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/abi/record.h"

#define KS_JAVA_TIME_LETTERS "GyYMLwWDdFEuaHkKhmsSzZX"
#define KS_JAVA_TIME_FIELD_SIZE 3

/* No field prints more than 27 bytes. */
#define KS_JAVA_TIME_ROOM(layout_size) (9 * (layout_size))

extern const char *const ks_month_names[12];
extern const char *const ks_weekday_names[7]; /* from Sunday */

/* From 0 for Sunday. */
int ks_weekday(int64_t days);

/* Returns the size; writes no NUL. */
size_t ks_java_time_print(char *out, struct ks_cursor layout, int64_t ticks, enum ks_unit unit);

/* Returns NULL, or the end of a sentence about the text. Digits finer than the unit have to be
 * zeros unless `cuts`. The layout has none of Y, w, W and F. */
const char *ks_java_time_parse(struct ks_cursor text, struct ks_cursor layout, enum ks_unit unit,
                               bool cuts, int64_t *ticks);
