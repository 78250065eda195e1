/* The servers that hand out temporary credentials, and the chain that chooses among them. */
#pragma once

#include "runtime/aws/login.h"
#include "runtime/aws/profile.h"
#include "runtime/aws/sign.h"

/* One search for credentials. */
struct ks_aws_search {
    const struct ks_aws_login *login;
    struct ks_arena *arena;
    struct ks_error *error;
    struct ks_aws_profile profile;   /* the login's */
    struct ks_aws_credentials found; /* without a key_id until some are */
};

/* chain.c: tries each source in turn, and then assumes the login's role. `*source` is 0 at first,
 * and then notes the one that had credentials. Only that is asked again, so that a file which is
 * being rewritten does not turn the program into somebody else. */
enum ks_status ks_aws_follow_chain(struct ks_aws_search *search, size_t *source);

/* sts.c */
struct ks_aws_role {
    const char *arn;
    const char *session_name, *external_id, *seconds; /* may be NULL */
    const char *token_file; /* of a web identity; without it, those found so far sign */
};

enum ks_status ks_aws_assume(struct ks_aws_search *search, const struct ks_aws_role *role);

/* metadata.c: each succeeds without credentials where the variables rule it out. */
enum ks_status ks_aws_ask_container(struct ks_aws_search *search);
enum ks_status ks_aws_ask_instance(struct ks_aws_search *search);

/* Their addresses, as text. The container's is NULL when there is none. */
enum ks_status ks_aws_container_url(struct ks_aws_search *search, const char **url);
enum ks_status ks_aws_instance_url(struct ks_aws_search *search, const char **url);

/* found.c: takes them as found, unless a part is missing or they have expired. `expiry` is in
 * ISO 8601, or NULL. */
enum ks_status ks_aws_accept(struct ks_aws_search *search, struct ks_aws_credentials credentials,
                             const char *expiry);
