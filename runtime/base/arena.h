/* Memory that is released all at once, and the strings and lists that live in it.
 * Running out of memory aborts: no caller could do better. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

/* Zeroed, it is empty and ready. */
struct ks_arena {
    struct ks_block *block;
    char *at, *end;
};

/* Returns zeroed memory. */
void *ks_alloc(struct ks_arena *arena, size_t size) __attribute__((returns_nonnull));
#define ks_new(arena, type) ((type *)ks_alloc((arena), sizeof(type)))
#define ks_new_array(arena, type, count) ((type *)ks_alloc((arena), sizeof(type) * (count)))

/* The same, but not zeroed. */
void *ks_take(struct ks_arena *arena, size_t size) __attribute__((returns_nonnull));

void *ks_copy(struct ks_arena *arena, const void *bytes, size_t size);
char *ks_strndup(struct ks_arena *arena, const void *bytes, size_t size);
char *ks_strdup(struct ks_arena *arena, const char *text);
char *ks_format(struct ks_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
char *ks_vformat(struct ks_arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* The bytes that it has used since it was empty. */
size_t ks_arena_size(const struct ks_arena *arena);

/* Forgets everything, but keeps as much room, so that the same use again asks nothing of the
 * system. */
void ks_arena_reset(struct ks_arena *arena);
void ks_arena_free(struct ks_arena *arena);

/* realloc that aborts instead of failing. */
void *ks_resize(void *memory, size_t size) __attribute__((returns_nonnull));

#define KS_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Any struct with these three members is a list. Pushing may move the items. */
#define KS_LIST(type)            \
    struct {                     \
        __typeof__(type) *items; \
        size_t count, capacity;  \
    }

struct ks_strings {
    const char **items;
    size_t count, capacity;
};

void *ks_list_room(struct ks_arena *arena, void *items, size_t count, size_t *capacity,
                   size_t item_size) __attribute__((returns_nonnull));

/* Appends an item; the arguments after the list are its initialiser. With KS_HEAP for an arena, the
 * list leaves nothing behind as it grows, and its owner frees the items. */
#define KS_HEAP NULL
#define ks_push(arena, list, ...)                                                   \
    ({                                                                              \
        __typeof__(*(list)->items) item_ = __VA_ARGS__;                             \
        (list)->items = ks_list_room((arena), (void *)(list)->items, (list)->count, \
                                     &(list)->capacity, sizeof(__typeof__(item_))); \
        (list)->items[(list)->count] = item_;                                       \
        &(list)->items[(list)->count++];                                            \
    })

/* Runs with `item` pointing at each item in turn. `list` is evaluated once, and must not grow or
 * shrink meanwhile. */
#define ks_each(item, list)                                                           \
    for (__typeof__(*(list)->items) *item##_end_, *item = ({                          \
             __auto_type list_ = (list);                                              \
             item##_end_ = list_->count ? list_->items + list_->count : list_->items; \
             list_->items;                                                            \
         });                                                                          \
         item != item##_end_; item++)

/* The items with `separator` between them. */
char *ks_join(struct ks_arena *arena, const struct ks_strings *list, const char *separator);
