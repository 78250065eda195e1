/* Reads a program's settings, resolving ${NAME}, ${NAME:-default} and ${file:PATH} at each call:
 * a command needs only the variables that it uses, and a rotated secret is seen on reconnect.
 * Paths are the spec's own ("source.registry.url", "source.properties.client.id"), and options
 * with a default are always present. A failure is KS_FAULT, and names the option and variable. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/abi/program.h"
#include "runtime/base/arena.h"
#include "runtime/base/status.h"

/* The setting that a relative path starts from, with its closing slash. The tool adds it; a built
 * binary has no spec, and goes by the working directory. */
#define KS_SPEC_FOLDER ":folder"

/* Followed by an option's path: the way from there to the folder of the file that gave the option,
 * where the spec extends one in another folder. */
#define KS_FOLDER_OF ":folder of "

/* Present when the spec leaves source.group to its default. */
#define KS_DEFAULT_GROUP ":default group"

/* The spec's `name`, which holds no variables. */
#define KS_PIPELINE_NAME ":name"
const char *ks_pipeline_name(const struct ks_setting *list);

/* Present when the first transform is `debezium`. With its `transactions`, so are its options, as
 * "debezium.transactions". */
#define KS_UNWRAPS_EVENTS ":unwraps events"

/* The first failure sticks, so a caller reads all it needs and then checks `status` once. */
struct ks_settings {
    const struct ks_setting *list;
    struct ks_arena *arena; /* for the results */
    enum ks_status status;
    struct ks_error *error;
};

/* NULL when the option is not set. ${topic} is left as it is, and a file's path is ready to open.
 */
const char *ks_setting_text(struct ks_settings *settings, const char *path);
struct ks_strings ks_setting_list(struct ks_settings *settings, const char *path);

/* A file's name from the option at `path`, ready to open. */
const char *ks_setting_locate(struct ks_settings *settings, const char *path, const char *name);

/* 0 when the option is not set. */
bool ks_setting_flag(struct ks_settings *settings, const char *path);
int64_t ks_setting_number(struct ks_settings *settings, const char *path);
int64_t ks_setting_millis(struct ks_settings *settings, const char *path);
int64_t ks_setting_bytes(struct ks_settings *settings, const char *path);

struct ks_properties {
    struct ks_setting *items;
    size_t count, capacity;
};

/* The options under `path`, each named by the rest of its own. */
struct ks_properties ks_setting_map(struct ks_settings *settings, const char *path);

/* Resolves a table's or topic's name, ${topic} included. `path` is for messages. */
const char *ks_setting_expand(struct ks_settings *settings, const char *path, const char *text,
                              const char *topic);
