/* The credentials of a login, which all of a program's threads share, renewed as they age. */
#pragma once

#include "runtime/aws/login.h"
#include "runtime/aws/sign.h"

/* Copies them into `arena`. Ask at each use: it contacts a server only when they are due. */
enum ks_status ks_aws_credentials_get(const struct ks_aws_login *login, struct ks_arena *arena,
                                      struct ks_aws_credentials *credentials,
                                      struct ks_error *error);
