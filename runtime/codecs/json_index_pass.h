/* The indexer's pass, for any instruction set. Comparisons turn a block of 64 bytes into masks with
 * a bit for each byte, and all else is arithmetic on those. A block of ASCII without escapes needs
 * only the mask of its quotes.
 *
 * The file that includes this has defined `struct block`, and these, all marked VECTOR_CODE:
 *
 *     load(at)             the block there
 *     equal(block, byte)   the mask of such bytes
 *     less(block, byte)    that of the lesser ones, with a sign, so that 0x80 is the least
 *     is_plain(block)      has it only ASCII from the space up, and no backslash?
 *     running_parity(mask) each bit is the exclusive or of those up to it
 *     lowest(mask)         the number of its lowest bit; anything if it has none
 *     count(mask)          how many bits it has */
#pragma once

#include "runtime/base/character.h"
#include "runtime/codecs/json_index.h"
#include "runtime/codecs/json_token.h"

struct pass {
    const ks_u8 *at, *end; /* of the block, and of the text */

    /* The last block is loaded from this much earlier, so that it ends with the text. */
    unsigned overlap;

    /* What the blocks before have left open, as masks of this one. */
    uint64_t in_string, escaped, continuations;
};

/* Each lead byte says how many continuation bytes follow, and those must be just where the
 * continuation bytes are. After a few leads not all of them are allowed, which takes a
 * closer look. */
VECTOR_CODE bool check_characters(struct pass *p, struct block block, uint64_t high)
{
    uint64_t continuations = less(block, 0xc0) >> p->overlap;
    uint64_t two_up = high & ~continuations, three_up = high & ~(less(block, 0xe0) >> p->overlap);
    uint64_t four_up = three_up ? high & ~(less(block, 0xf0) >> p->overlap) : 0;
    if (continuations != (p->continuations | two_up << 1 | three_up << 2 | four_up << 3))
        return false;
    p->continuations = two_up >> 63 | three_up >> 62 | four_up >> 61;

    uint64_t limited = two_up & less(block, 0xc2) >> p->overlap;
    if (three_up)
        limited |= four_up | (equal(block, 0xe0) | equal(block, 0xed)) >> p->overlap;
    for (; limited; limited &= limited - 1)
        if (!ks_utf8_character(p->at + lowest(limited), p->end))
            return false;
    return true;
}

/* Takes the escaped quotes out of *quotes. */
VECTOR_CODE bool check_escapes(struct pass *p, uint64_t backslashes, uint64_t *quotes)
{
    uint64_t escaped = p->escaped;
    p->escaped = 0;
    for (; (backslashes &= ~escaped); backslashes &= backslashes - 1) {
        unsigned place = lowest(backslashes);
        if (!ks_json_escape_size(p->at + place, p->end))
            return false;
        escaped |= UINT64_C(2) << place;
        p->escaped = place == KS_JSON_BLOCK - 1;
    }
    *quotes &= ~escaped;
    return true;
}

VECTOR_CODE uint64_t strings_of(const struct pass *p, uint64_t quotes)
{
    return running_parity(quotes) ^ p->in_string;
}

VECTOR_CODE bool check_unusual(struct pass *p, struct block block, uint64_t *quotes,
                               struct ks_json_index *index)
{
    uint64_t high = less(block, 0) >> p->overlap;
    if (!check_characters(p, block, high))
        return false;

    uint64_t backslashes = equal(block, '\\') >> p->overlap;
    if (backslashes && index->first_escape == p->end)
        index->first_escape = p->at + lowest(backslashes);
    if (backslashes | p->escaped && !check_escapes(p, backslashes, quotes))
        return false;

    uint64_t controls = less(block, ' ') >> p->overlap & ~high;
    if (!controls)
        return true;
    uint64_t spaces = (equal(block, '\n') | equal(block, '\r') | equal(block, '\t')) >> p->overlap;
    return controls == (spaces & ~strings_of(p, *quotes));
}

/* A branch for each bit would be mispredicted, so it writes eight whether or not they are there. */
VECTOR_CODE uint32_t *list_bits(uint32_t *out, uint32_t offset, uint64_t mask)
{
    uint32_t *end = out + count(mask);
    do {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++, mask &= mask - 1)
            *out++ = offset + lowest(mask);
    } while (mask);
    return end;
}

VECTOR_CODE bool index_strings(const ks_u8 *text, size_t size, struct ks_json_index *index)
{
    struct pass p = {.end = text + size};
    uint32_t *ends = index->ends;
    index->first_escape = p.end;
    for (size_t offset = 0; offset < size; offset += KS_JSON_BLOCK) {
        p.at = text + offset;
        p.overlap = offset + KS_JSON_BLOCK > size ? (unsigned)(offset + KS_JSON_BLOCK - size) : 0;
        struct block block = load(p.at - p.overlap);
        uint64_t quotes = equal(block, '"') >> p.overlap;
        bool is_usual = is_plain(block) && !(p.escaped | p.continuations);
        if (!is_usual && !check_unusual(&p, block, &quotes, index))
            return false;

        /* A string's bits run from its opening quote to just before its closing one. */
        uint64_t strings = strings_of(&p, quotes);
        p.in_string = (uint64_t)((int64_t)strings >> 63);
        ends = list_bits(ends, (uint32_t)offset, quotes & ~strings);
        if (ends > index->ends + KS_JSON_MOST_STRINGS)
            return false;
    }
    return !(p.in_string | p.continuations);
}
