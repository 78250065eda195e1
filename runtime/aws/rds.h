/* sink.login: aws_iam, for the drivers that have it. Each sees to TLS itself. */
#pragma once

#include <stdbool.h>

#include "runtime/base/settings.h"

bool ks_rds_is_chosen(struct ks_settings *settings);

struct ks_rds_login {
    const char *host, *port, *user;

    /* Connects with that password. A failure's text is in the settings' error. */
    enum ks_status (*attempt)(const struct ks_rds_login *login, const char *token);
    void *context;
};

/* Makes a fresh token for each attempt. RDS answers a login that it throttles as one that it
 * refuses, so a refusal is believed only when it has been repeated. */
enum ks_status ks_rds_log_in(struct ks_settings *settings, const struct ks_rds_login *login);

/* Adds to the error about a certificate that the system's authorities have not signed. `parameter`
 * is the URL's for a file of others. */
void ks_rds_suggest_bundle(struct ks_settings *settings, const char *parameter);
