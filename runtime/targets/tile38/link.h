/* A connection to Tile38, and what its failures mean. */
#pragma once

#include <hiredis/hiredis.h>
#include <hiredis/hiredis_ssl.h>

#include "runtime/abi/program.h"
#include "runtime/base/status.h"

struct ks_tile38_link {
    redisContext *context;
    char name[320]; /* for messages */
};

/* What is wrong with a URL, as the rest of a sentence, or NULL. Contacts nothing. */
const char *ks_tile38_url_mistake(const char *url);

/* Connects afresh, and logs in. */
enum ks_status ks_tile38_connect(struct ks_tile38_link *link, const struct ks_setting *settings,
                                 struct ks_error *error);
void ks_tile38_disconnect(struct ks_tile38_link *link);

/* Takes the next reply. KS_REFUSED is about that command alone, and has the server's own words. */
enum ks_status ks_tile38_receive(struct ks_tile38_link *link, struct ks_error *error);
