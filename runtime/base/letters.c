#include "runtime/base/letters.h"

#include <ctype.h>

bool ks_is_separator(char character)
{
    return character == '_' || character == '-' || character == '.' || character == ' ';
}

bool ks_same_letters(const char *a, size_t a_size, const char *b, size_t b_size)
{
    for (size_t i = 0, j = 0;; i++, j++) {
        while (i < a_size && ks_is_separator(a[i]))
            i++;
        while (j < b_size && ks_is_separator(b[j]))
            j++;
        if (i == a_size || j == b_size)
            return i == a_size && j == b_size;
        if (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]))
            return false;
    }
}
