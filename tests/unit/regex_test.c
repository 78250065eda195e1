/* Regular expressions: their limits and their cache. */
#include <pthread.h>

#include "runtime/codecs/regex.h"
#include "tests/unit/unit.h"

#define TEXT(text) (&(struct ks_value){.p = (const ks_u8 *)(text), .size = strlen(text)})

static struct ks_regex_fault fault;

TEST(whole_or_part)
{
    CHECK_INT(ks_regex_match(TEXT("a|ab"), TEXT("ab"), true, &fault), KS_MATCH);
    CHECK_INT(ks_regex_match(TEXT("b"), TEXT("ab"), true, &fault), KS_NO_MATCH);
    CHECK_INT(ks_regex_match(TEXT("b"), TEXT("ab"), false, &fault), KS_MATCH);
    CHECK_INT(ks_regex_match(TEXT("."), TEXT("é"), true, &fault), KS_MATCH);
    CHECK_INT(ks_regex_match(TEXT(""), &(struct ks_value){0}, true, &fault), KS_MATCH);
}

TEST(failures_say_why)
{
    CHECK_INT(ks_regex_match(TEXT("."), TEXT("\xff"), false, &fault), KS_MATCH_FAILED);
    CHECK_HAS(fault.why, "UTF-8");
    CHECK_INT(ks_regex_match(TEXT("(a+)+$"), TEXT("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!"),
                             false, &fault),
              KS_MATCH_FAILED);
    CHECK_HAS(fault.why, "too many steps");
    CHECK_INT(ks_regex_groups(TEXT("ab)"), &fault), -1);
    CHECK_INT(fault.offset, 2);
}

/* More patterns than the cache holds, each with two replacements and two texts. */
static void *route_many(void *wrong)
{
    for (int i = 0; i < 1600; i++) {
        char pattern[32], text[32], expected[32];
        struct ks_regex_fault own;
        struct ks_value out;
        snprintf(pattern, sizeof pattern, "%d-(.)", i / 8 % 100);
        snprintf(text, sizeof text, "%d-%d", i / 8 % 100, i / 4 % 2);
        snprintf(expected, sizeof expected, "%s%d", i & 2 ? "x" : "y", i / 4 % 2);
        const char *replacement = i & 2 ? "x${1}" : "y${1}";
        *(int *)wrong +=
            !ks_regex_route(TEXT(pattern), TEXT(replacement), TEXT(text), &out, &own) ||
            out.size != 2 || memcmp(out.p, expected, 2) != 0;
    }
    return NULL;
}

TEST(threads_keep_their_own_patterns)
{
    pthread_t threads[3];
    int wrong[3] = {0};
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, route_many, &wrong[i]);
    for (int i = 0; i < 3; i++) {
        pthread_join(threads[i], NULL);
        CHECK_INT(wrong[i], 0);
    }
}
