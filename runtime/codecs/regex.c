#include "runtime/codecs/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/arena.h"
#include "runtime/base/buffer.h"

enum {
    CACHED_PATTERNS = 64,
    STEPS = 5000000, /* and, for each byte of the text: */
    STEPS_A_BYTE = 32,
    BYTES_A_STEP = 8, /* that a repeat passes over */
    MAX_HEAP_KIB = 16384,
    LONGEST_ROUTE = 1024,
};

/* PCRE2's own JIT is not used: a frozen binary promises to have no executable heap. */
struct regex {
    struct ks_buffer pattern;
    pcre2_code *code;
    pcre2_match_data *match;

    /* The last routing: records of one topic come in long runs. */
    bool has_route;
    struct ks_buffer replacement, from, to;
};

struct cache {
    struct regex entries[CACHED_PATTERNS];
    size_t compiled; /* ever; the oldest entry makes room */
    pcre2_match_context *limits;
    int64_t steps_left; /* of the match under way */
    size_t position;
};

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t cache_key;

static void release(struct regex *regex)
{
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
    ks_buffer_free(&regex->pattern);
    ks_buffer_free(&regex->replacement);
    ks_buffer_free(&regex->from);
    ks_buffer_free(&regex->to);
    *regex = (struct regex){0};
}

static void free_cache(void *memory)
{
    struct cache *cache = memory;
    for (size_t i = 0; i < CACHED_PATTERNS; i++)
        release(&cache->entries[i]);
    pcre2_match_context_free(cache->limits);
    free(cache);
}

static void create_key(void)
{
    pthread_key_create(&cache_key, free_cache);
}

/* PCRE2 calls this before each item of the pattern. Its own limit starts afresh at every position
 * of the text, and takes a repeat of any length for one step. */
static int count_step(pcre2_callout_block *step, void *data)
{
    struct cache *cache = data;
    size_t from = cache->position, to = cache->position = step->current_position;
    cache->steps_left -= 1 + (int64_t)(to > from ? to - from : 0) / BYTES_A_STEP;
    return cache->steps_left < 0 ? PCRE2_ERROR_MATCHLIMIT : 0;
}

static struct cache *own_cache(void)
{
    pthread_once(&key_once, create_key);
    struct cache *cache = pthread_getspecific(cache_key);
    if (cache)
        return cache;
    cache = memset(ks_resize(NULL, sizeof *cache), 0, sizeof *cache);
    cache->limits = pcre2_match_context_create(NULL);
    pcre2_set_match_limit(cache->limits, UINT32_MAX);
    pcre2_set_callout(cache->limits, count_step, cache);
    pcre2_set_heap_limit(cache->limits, MAX_HEAP_KIB);
    pthread_setspecific(cache_key, cache);
    return cache;
}

static bool holds(const struct ks_buffer *buffer, const struct ks_value *text)
{
    return ks_buffer_size(buffer) == text->size &&
           (!text->size || memcmp(buffer->start, text->p, text->size) == 0);
}

static void keep(struct ks_buffer *buffer, const struct ks_value *text)
{
    ks_buffer_truncate(buffer, 0);
    ks_put(buffer, text->p, text->size);
}

static PCRE2_SPTR bytes_of(const struct ks_value *text)
{
    return text->size ? text->p : (PCRE2_SPTR) "";
}

static void explain(struct ks_regex_fault *fault, int code)
{
    if (code == PCRE2_ERROR_MATCHLIMIT)
        snprintf(fault->why, sizeof fault->why, "the pattern takes too many steps on this text");
    else
        pcre2_get_error_message(code, (PCRE2_UCHAR *)fault->why, sizeof fault->why);
}

static struct regex *compile(struct cache *cache, const struct ks_value *pattern,
                             struct ks_regex_fault *fault)
{
    for (size_t i = 0; i < CACHED_PATTERNS && cache->entries[i].code; i++)
        if (holds(&cache->entries[i].pattern, pattern))
            return &cache->entries[i];

    int error;
    pcre2_code *code = pcre2_compile(bytes_of(pattern), pattern->size,
                                     PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C | PCRE2_AUTO_CALLOUT,
                                     &error, &fault->offset, NULL);
    if (!code) {
        explain(fault, error);
        return NULL;
    }
    struct regex *regex = &cache->entries[cache->compiled++ % CACHED_PATTERNS];
    release(regex);
    keep(&regex->pattern, pattern);
    regex->code = code;
    regex->match = pcre2_match_data_create_from_pattern(code, NULL);
    return regex;
}

int ks_regex_groups(const struct ks_value *pattern, struct ks_regex_fault *fault)
{
    const struct regex *regex = compile(own_cache(), pattern, fault);
    return regex ? (int)pcre2_get_ovector_count(regex->match) - 1 : -1;
}

bool ks_regex_has_group(const struct ks_value *pattern, const char *name)
{
    struct ks_regex_fault fault;
    const struct regex *regex = compile(own_cache(), pattern, &fault);
    return regex && pcre2_substring_number_from_name(regex->code, (PCRE2_SPTR)name) > 0;
}

static void allow_steps(struct cache *cache, const struct ks_value *text)
{
    cache->steps_left = STEPS + STEPS_A_BYTE * (int64_t)text->size;
    cache->position = 0;
}

static enum ks_match match(struct cache *cache, const struct regex *regex,
                           const struct ks_value *text, bool whole, struct ks_regex_fault *fault)
{
    allow_steps(cache, text);
    int result =
        pcre2_match(regex->code, bytes_of(text), text->size, 0,
                    whole ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0, regex->match, cache->limits);
    if (result >= PCRE2_ERROR_NOMATCH)
        return result == PCRE2_ERROR_NOMATCH ? KS_NO_MATCH : KS_MATCH;
    explain(fault, result);
    return KS_MATCH_FAILED;
}

enum ks_match ks_regex_match(const struct ks_value *pattern, const struct ks_value *text,
                             bool whole, struct ks_regex_fault *fault)
{
    struct cache *cache = own_cache();
    const struct regex *regex = compile(cache, pattern, fault);
    return regex ? match(cache, regex, text, whole, fault) : KS_MATCH_FAILED;
}

bool ks_regex_replace(const struct ks_value *pattern, const struct ks_value *replacement,
                      const struct ks_value *text, bool every, size_t most, struct ks_buffer *out,
                      struct ks_regex_fault *fault)
{
    struct cache *cache = own_cache();
    const struct regex *regex = compile(cache, pattern, fault);
    if (!regex)
        return false;

    uint32_t options = PCRE2_SUBSTITUTE_UNSET_EMPTY | PCRE2_SUBSTITUTE_UNKNOWN_UNSET |
                       PCRE2_SUBSTITUTE_OVERFLOW_LENGTH | (every ? PCRE2_SUBSTITUTE_GLOBAL : 0);
    /* When there is too little room, it says how much it needs. */
    PCRE2_SIZE size = text->size + 1;
    int result;
    do {
        allow_steps(cache, text);
        result = pcre2_substitute(regex->code, bytes_of(text), text->size, 0, options, regex->match,
                                  cache->limits, bytes_of(replacement), replacement->size,
                                  ks_buffer_room(out, size), &size);
    } while (result == PCRE2_ERROR_NOMEMORY && size <= most);

    if (result >= 0)
        out->at += size;
    else if (result == PCRE2_ERROR_NOMEMORY)
        snprintf(fault->why, sizeof fault->why, "the result is over %zu MiB long", most >> 20);
    else
        explain(fault, result);
    return result >= 0;
}

static bool route(struct cache *cache, struct regex *regex, const struct ks_value *replacement,
                  const struct ks_value *text, struct ks_regex_fault *fault)
{
    enum ks_match outcome = match(cache, regex, text, true, fault);
    keep(&regex->to, text);
    if (outcome != KS_MATCH)
        return outcome == KS_NO_MATCH;

    ks_u8 routed[LONGEST_ROUTE + 1];
    PCRE2_SIZE size = sizeof routed;
    int result = pcre2_substitute(regex->code, bytes_of(text), text->size, 0,
                                  PCRE2_SUBSTITUTE_UNSET_EMPTY, regex->match, cache->limits,
                                  bytes_of(replacement), replacement->size, routed, &size);
    if (result == PCRE2_ERROR_NOMEMORY)
        snprintf(fault->why, sizeof fault->why, "the result is over %d bytes long", LONGEST_ROUTE);
    else if (result < 0)
        explain(fault, result);
    else
        keep(&regex->to, &(struct ks_value){.p = routed, .size = size});
    return result >= 0;
}

bool ks_regex_route(const struct ks_value *pattern, const struct ks_value *replacement,
                    const struct ks_value *text, struct ks_value *out, struct ks_regex_fault *fault)
{
    struct cache *cache = own_cache();
    struct regex *regex = compile(cache, pattern, fault);
    if (!regex)
        return false;
    if (!regex->has_route || !holds(&regex->from, text) ||
        !holds(&regex->replacement, replacement)) {
        keep(&regex->from, text);
        keep(&regex->replacement, replacement);
        regex->has_route = route(cache, regex, replacement, text, fault);
    }
    out->p = regex->to.start;
    out->size = ks_buffer_size(&regex->to);
    return regex->has_route;
}
