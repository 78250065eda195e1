/* What AWS's own tools are configured by: variables, and the profiles of ~/.aws. */
#pragma once

#include <stdbool.h>

#include "runtime/base/map.h"
#include "runtime/base/status.h"

/* NULL when it is unset or empty. */
const char *ks_aws_variable(const char *name);
bool ks_aws_is_true(const char *value);

/* The text of a file that holds a token, without the white space at its end. */
enum ks_status ks_aws_read_token(const char *path, struct ks_arena *arena, const char **token,
                                 struct ks_error *error);

struct ks_aws_profile {
    const char *name;
    struct ks_arena *arena;
    struct ks_map entries; /* of both files */
};

/* Reads the files afresh. A NULL name stands for AWS_PROFILE's, or else for the default profile,
 * which alone may be missing. */
enum ks_status ks_aws_profile_read(const char *name, struct ks_arena *arena,
                                   struct ks_aws_profile *profile, struct ks_error *error);

/* NULL when it is absent or empty. */
const char *ks_aws_profile_get(const struct ks_aws_profile *profile, const char *key);

/* The variable, or else the profile's key. */
const char *ks_aws_configured(const struct ks_aws_profile *profile, const char *variable,
                              const char *key);

/* The URL that a variable or the profile puts in the place of a service's own, or NULL. */
const char *ks_aws_service_override(const struct ks_aws_profile *profile, const char *service);
