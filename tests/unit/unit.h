/* The whole unit test framework. A file named *_test.c that includes this is a program:
 *
 *     TEST(sums_are_exact)
 *     {
 *         CHECK_INT(1 + 1, 2);
 *     }
 *
 * A failed check prints its place, returns false, and lets the test go on.
 * Arguments to the program name the tests to run; KSPEC_SEED changes the random numbers. */
#pragma once

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct unit_test {
    const char *name;
    void (*run)(void);
    struct unit_test *next;
};

static struct {
    struct unit_test *first, **end, *running;
    uint64_t seed, random;
    int failures;
} unit = {.end = &unit.first};

#define TEST(name)                                                 \
    static void test_##name(void);                                 \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        static struct unit_test test = {#name, test_##name, NULL}; \
        *unit.end = &test;                                         \
        unit.end = &test.next;                                     \
    }                                                              \
    static void test_##name(void)

#define FAIL(...) unit_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ({ (condition) ? true : (FAIL("%s is false", #condition), false); })
#define CHECK_INT(actual, expected) unit_int(__FILE__, __LINE__, #actual, (actual), (expected))
#define CHECK_STR(actual, expected) unit_str(__FILE__, __LINE__, #actual, (actual), (expected))
#define CHECK_HAS(actual, part) unit_has(__FILE__, __LINE__, #actual, (actual), (part))

__attribute__((format(printf, 3, 4))) static inline bool unit_fail(const char *file, int line,
                                                                   const char *format, ...)
{
    enum {
        MAX_SHOWN = 50
    };
    va_list arguments;

    if (++unit.failures > MAX_SHOWN)
        return false;
    fprintf(stderr, "%s:%d: %s: ", file, line, unit.running->name);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return false;
}

static inline bool unit_int(const char *file, int line, const char *what, int64_t actual,
                            int64_t expected)
{
    return actual == expected ||
           unit_fail(file, line, "%s is %" PRId64 ", not %" PRId64, what, actual, expected);
}

static inline const char *unit_shown(const char *text)
{
    return text ? text : "(null)";
}

static inline bool unit_str(const char *file, int line, const char *what, const char *actual,
                            const char *expected)
{
    return (actual && expected ? strcmp(actual, expected) == 0 : actual == expected) ||
           unit_fail(file, line, "%s\n   is: %s\n  not: %s", what, unit_shown(actual),
                     unit_shown(expected));
}

static inline bool unit_has(const char *file, int line, const char *what, const char *actual,
                            const char *part)
{
    return (actual && strstr(actual, part)) ||
           unit_fail(file, line, "%s\n     is: %s\n  lacks: %s", what, unit_shown(actual), part);
}

/* SplitMix64. Every test starts from the same seed, so it can be rerun alone. */
static inline uint64_t unit_random(void)
{
    uint64_t z = unit.random += 0x9e3779b97f4a7c15;

    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
}

static inline uint64_t unit_below(uint64_t bound)
{
    return unit_random() % bound;
}

static inline bool unit_is_chosen(const struct unit_test *test, int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], test->name) == 0)
            return true;
    return argc == 1;
}

int main(int argc, char **argv)
{
    const char *seed = getenv("KSPEC_SEED");
    int passed = 0, failed = 0;

    unit.seed = seed ? strtoull(seed, NULL, 0) : 1;
    for (unit.running = unit.first; unit.running; unit.running = unit.running->next) {
        if (!unit_is_chosen(unit.running, argc, argv))
            continue;
        unit.random = unit.seed;
        unit.failures = 0;
        unit.running->run();
        *(unit.failures ? &failed : &passed) += 1;
    }
    printf("  %-9s%s: %d of %d tests, seed %" PRIu64 "\n", failed || !passed ? "FAILED" : "OK",
           program_invocation_short_name, passed, passed + failed, unit.seed);
    return failed || !passed;
}
