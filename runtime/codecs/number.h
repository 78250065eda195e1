/* Integers and floats as text, whatever the locale. Printers write no NUL and return the size.
 * Parsers take the whole text, and return NULL or the end of a sentence about it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Room for any of these. */
#define KS_NUMBER_TEXT 32

size_t ks_print_integer(char *out, int64_t number);

/* At least `width` digits. */
size_t ks_print_padded(char *out, uint64_t number, int width);

/* The fewest digits that read back as the same float: 0.1, 100, -0, 1e+21, NaN, -Infinity. */
size_t ks_print_float64(char *out, double number);
size_t ks_print_float32(char *out, float number);

/* Takes any spelling of a whole number: 12, +12, 12.0, 1.2e1. */
const char *ks_parse_integer(const void *text, size_t size, int64_t *out);

/* The nearest float. Takes NaN and [+-]Infinity; refuses what overflows or underflows to 0. */
const char *ks_parse_float64(const void *text, size_t size, double *out);
const char *ks_parse_float32(const void *text, size_t size, double *out);
