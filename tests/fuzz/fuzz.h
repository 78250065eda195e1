/* What libFuzzer calls, and what all its targets share. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/diag/compilation.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A broken property is a finding, as a crash is. */
#define REQUIRE(condition, ...)                                                     \
    do {                                                                            \
        if (!(condition)) {                                                         \
            fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition); \
            fprintf(stderr, __VA_ARGS__);                                           \
            abort();                                                                \
        }                                                                           \
    } while (0)

/* Takes the bytes before the next NUL, or all that are left, and passes that NUL. */
static inline const struct source *fuzz_file(struct compilation *c, struct ks_cursor *input)
{
    size_t size = strnlen((const char *)input->at, (size_t)(input->end - input->at));
    struct source file = {"fuzz.yaml", ks_strndup(&c->arena, input->at, size), size};
    input->at += size + (input->at + size < input->end);
    return ks_copy(&c->arena, &file, sizeof file);
}

static inline const struct source *fuzz_source(struct compilation *c, const char *text)
{
    return ks_copy(&c->arena, &(struct source){"fuzz.yaml", text, strlen(text)},
                   sizeof(struct source));
}
