/* The four fields that extract.c takes from a transaction. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct extracted {
    int64_t time;
    double cost;
    const char *customer, *city; /* the city may be NULL */
    size_t customer_size, city_size;
};

/* 64 readable bytes have to follow the text. The strings last until the next call. */
bool extract_with_simdjson(const char *text, size_t size, struct extracted *out);
