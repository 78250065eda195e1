/* A spec's `tests`, and how what one expects is compared with what happened. */
#pragma once

#include "compiler/spec/spec.h"

struct nodes {
    const struct node **items;
    size_t count, capacity;
};

struct test {
    const char *name;
    struct span span;
    struct nodes given, expect;
};

struct tests {
    struct test *items;
    size_t count, capacity;
};

struct tests tests_read(struct compilation *c, const struct spec *spec);

/* Reports each difference, at the expected value. `outcomes` are JSON objects, in order. */
void test_compare(struct compilation *c, const struct test *test,
                  const struct ks_strings *outcomes);

extern const struct option test_options[], expectation_options[];
