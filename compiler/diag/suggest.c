/* "Did you mean": finds the name that a slip was meant to be. */
#include <ctype.h>
#include <string.h>

#include "compiler/diag/compilation.h"
#include "runtime/base/letters.h"

enum {
    MAX_COMPARED = 64, /* letters of a name */
    MAX_LISTED = 20,
    SHORTEST_PREFIX = 4,
};

/* Letter case and separators are no difference at all: TimestampRouter is timestamp_router. */
static size_t letters_of(const char *name, char letters[MAX_COMPARED])
{
    size_t count = 0;
    for (; *name && count < MAX_COMPARED; name++)
        if (!ks_is_separator(*name))
            letters[count++] = (char)tolower((unsigned char)*name);
    return count;
}

bool diag_same_letters(const char *a, const char *b)
{
    return ks_same_letters(a, strlen(a), b, strlen(b));
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The number of insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size)
{
    unsigned char cost[MAX_COMPARED + 1][MAX_COMPARED + 1];
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            size_t best = i + j;
            if (i && j)
                best = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                             cost[i - 1][j - 1] + (size_t)(a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = least(best, (size_t)cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_size][b_size];
}

const char *diag_closest(const char *name, const struct ks_strings *choices)
{
    char typed[MAX_COMPARED], meant[MAX_COMPARED];
    size_t typed_size = letters_of(name, typed);
    size_t tolerance = typed_size / 3;
    size_t best = tolerance + 1;
    const char *closest = NULL;

    ks_each(choice, choices) {
        size_t meant_size = letters_of(*choice, meant);
        size_t distance = edit_distance(typed, typed_size, meant, meant_size);
        size_t shared = least(typed_size, meant_size);
        if (shared >= SHORTEST_PREFIX && memcmp(typed, meant, shared) == 0)
            distance = least(distance, tolerance);
        if (distance < best) {
            best = distance;
            closest = *choice;
        }
    }
    return closest;
}

const char *diag_near_miss(const char *name, const struct ks_strings *choices)
{
    static const char digits[] = "0123456789";
    char typed[MAX_COMPARED], meant[MAX_COMPARED];
    size_t typed_size = letters_of(name, typed);
    ks_each(choice, choices) {
        size_t meant_size = letters_of(*choice, meant);
        bool are_short = typed_size < SHORTEST_PREFIX && meant_size < SHORTEST_PREFIX;
        bool are_numbered = strpbrk(name, digits) || strpbrk(*choice, digits); /* line1, line2 */
        if (edit_distance(typed, typed_size, meant, meant_size) <= !(are_short || are_numbered))
            return *choice;
    }
    return NULL;
}

void diag_suggest(struct compilation *c, struct diagnostic *diagnostic, const char *name,
                  const struct ks_strings *choices)
{
    const char *closest = diag_closest(name, choices);
    struct ks_strings listed = {.items = choices->items,
                                .count = least(choices->count, MAX_LISTED)};
    if (closest)
        diag_help(c, diagnostic, "did you mean \"%s\"?", closest);
    else if (listed.count == 1)
        diag_help(c, diagnostic, "the only choice is %s", ks_join(&c->arena, &listed, ""));
    else if (listed.count < choices->count)
        diag_help(c, diagnostic, "the choices are %s and %zu more",
                  ks_join(&c->arena, &listed, ", "), choices->count - listed.count);
    else if (listed.count)
        diag_help(c, diagnostic, "the choices are %s", ks_join(&c->arena, &listed, ", "));
}
