/* Names that people would take for one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Do they differ in no more than letter case and separators, as taxId and TAX_ID do? */
bool ks_same_letters(const char *a, size_t a_size, const char *b, size_t b_size);

bool ks_is_separator(char character);
