#include "runtime/base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/buffer.h"

/* For the fuzzers, ASan is told which bytes of a block are in use, with a gap after each use. */
#ifdef KS_FUZZ
#include <sanitizer/asan_interface.h>
#define GAP 1
#else
#define GAP 0
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
#endif

enum {
    FIRST_BLOCK = 4096,
    LARGEST_BLOCK = 1 << 20
};

struct ks_block {
    struct ks_block *older, *newer; /* those past the arena's current one are spare */
    size_t size, before;            /* its own, and that of all the older ones */
    alignas(max_align_t) char bytes[];
};

void *ks_resize(void *memory, size_t size)
{
    void *resized = realloc(memory, size ? size : 1);
    if (!resized) {
        fputs("kspec: out of memory\n", stderr);
        abort();
    }
    return resized;
}

static void free_from(struct ks_block *block)
{
    while (block) {
        struct ks_block *newer = block->newer;
        free(block);
        block = newer;
    }
}

static void enter(struct ks_arena *arena, struct ks_block *block)
{
    *arena =
        (struct ks_arena){.block = block, .at = block->bytes, .end = block->bytes + block->size};
}

static void add_block(struct ks_arena *arena, size_t need)
{
    struct ks_block *last = arena->block, *spare = last ? last->newer : NULL;
    if (spare && spare->size >= need) {
        enter(arena, spare);
        return;
    }
    free_from(spare);

    size_t size = last ? 2 * last->size : FIRST_BLOCK;
    if (size > LARGEST_BLOCK)
        size = LARGEST_BLOCK;
    if (size < need)
        size = need;
    struct ks_block *block = ks_resize(NULL, sizeof *block + size);
    *block = (struct ks_block){
        .older = last, .size = size, .before = last ? last->before + last->size : 0};
    if (last)
        last->newer = block;
    enter(arena, block);
}

void *ks_take(struct ks_arena *arena, size_t size)
{
    size_t rounded = (size + GAP + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!arena->block || rounded > (size_t)(arena->end - arena->at))
        add_block(arena, rounded);

    void *memory = arena->at;
    arena->at += rounded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *ks_alloc(struct ks_arena *arena, size_t size)
{
    return memset(ks_take(arena, size), 0, size);
}

void *ks_copy(struct ks_arena *arena, const void *bytes, size_t size)
{
    void *copy = ks_take(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *ks_strndup(struct ks_arena *arena, const void *bytes, size_t size)
{
    char *copy = ks_alloc(arena, size + 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *ks_strdup(struct ks_arena *arena, const char *text)
{
    return ks_strndup(arena, text, strlen(text));
}

char *ks_vformat(struct ks_arena *arena, const char *format, va_list arguments)
{
    struct ks_buffer text = {0};
    ks_vprintf(&text, format, arguments);
    return ks_buffer_finish(&text, arena);
}

char *ks_format(struct ks_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = ks_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

size_t ks_arena_size(const struct ks_arena *arena)
{
    return arena->block ? arena->block->before + (size_t)(arena->at - arena->block->bytes) : 0;
}

void ks_arena_reset(struct ks_arena *arena)
{
    struct ks_block *first = arena->block;
    while (first && first->older)
        first = first->older;
    if (first)
        enter(arena, first);
}

void ks_arena_free(struct ks_arena *arena)
{
    ks_arena_reset(arena);
    free_from(arena->block);
    *arena = (struct ks_arena){0};
}

void *ks_list_room(struct ks_arena *arena, void *items, size_t count, size_t *capacity,
                   size_t item_size)
{
    if (items && count < *capacity)
        return items;
    *capacity = count ? 2 * count : 4;
    if (!arena)
        return ks_resize(items, *capacity * item_size);
    void *larger = ks_alloc(arena, *capacity * item_size);
    return items ? memcpy(larger, items, count * item_size) : larger;
}

char *ks_join(struct ks_arena *arena, const struct ks_strings *list, const char *separator)
{
    struct ks_buffer text = {0};
    for (size_t i = 0; i < list->count; i++)
        ks_printf(&text, "%s%s", i ? separator : "", list->items[i]);
    return ks_buffer_finish(&text, arena);
}
