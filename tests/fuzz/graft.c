/* A mutation that keeps text well-formed: a word, line or bracketed group gives way to one of
 * the same kind from another input. Changes of single bytes seldom get past JSON and YAML. */
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    TRIES = 200
};

struct piece {
    size_t start, end;
};

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static bool is_among(const char *set, uint8_t byte)
{
    return byte && strchr(set, byte);
}

static bool in_word(uint8_t byte)
{
    return isalnum(byte) || byte == '_' || byte == '-' || byte == '.';
}

/* 0 for a byte that starts no piece. */
static int kind_of(uint8_t byte)
{
    return isdigit(byte) ? '0' : in_word(byte) ? 'a' : is_among("{[(\n", byte) ? byte : 0;
}

static struct piece piece_at(const uint8_t *text, size_t size, size_t at)
{
    struct piece piece = {at, at + 1};
    if (in_word(text[at])) {
        while (piece.start > 0 && in_word(text[piece.start - 1]))
            piece.start--;
        while (piece.end < size && in_word(text[piece.end]))
            piece.end++;
    } else if (text[at] == '\n') {
        while (piece.end < size && text[piece.end] != '\n' && text[piece.end])
            piece.end++;
    } else {
        for (int depth = 1; piece.end < size && depth > 0; piece.end++)
            depth += is_among("{[(", text[piece.end]) - is_among("}])", text[piece.end]);
    }
    return piece;
}

/* Of any kind, if `kind` is 0. Empty when it finds none. */
static struct piece choose(const uint8_t *text, size_t size, int kind, unsigned *seed)
{
    for (int i = 0; size && i < TRIES; i++) {
        size_t at = (size_t)rand_r(seed) % size;
        if (kind ? kind_of(text[at]) == kind : kind_of(text[at]))
            return piece_at(text, size, at);
    }
    return (struct piece){0};
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *stock, size_t stock_size, const uint8_t *donor,
                                 size_t donor_size, uint8_t *out, size_t room, unsigned seed)
{
    static const uint8_t kinds[] = "aa0{[(\n";
    int kind = kinds[(size_t)rand_r(&seed) % (sizeof kinds - 1)];
    struct piece cut = choose(stock, stock_size, kind, &seed);
    struct piece scion = choose(donor, donor_size, rand_r(&seed) % 8 ? kind : 0, &seed);
    size_t added = scion.end - scion.start, rest = stock_size - cut.end;
    if (!cut.end || !added || cut.start + added + rest > room)
        return 0;

    memcpy(out, stock, cut.start);
    memcpy(out + cut.start, donor + scion.start, added);
    memcpy(out + cut.start + added, stock + cut.end, rest);
    return cut.start + added + rest;
}

/* With this, libFuzzer's own mutations together are as likely as a graft. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    (void)seed;
    return LLVMFuzzerMutate(data, size, room);
}
