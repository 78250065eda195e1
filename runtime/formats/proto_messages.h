/* The messages of a .proto file, as protoc would list them, found without parsing it. */
#pragma once

#include "runtime/base/arena.h"

struct ks_proto_message {
    const char *name;    /* without the package: "Order.Line" */
    const char *indexes; /* as "1.2"; NULL for the entries of a map, which the text only implies */
};

struct ks_proto_messages {
    struct ks_proto_message *items;
    size_t count, capacity;
};

/* In the file's order. None if a name is absurdly long. */
struct ks_proto_messages ks_proto_messages(struct ks_arena *arena, const char *text);
