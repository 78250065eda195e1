/* Where to listen, as a spec writes it. */
#pragma once

#include <stdbool.h>

#define KS_ADDRESS_HELP "write HOST:PORT, such as 127.0.0.1:9464, 0.0.0.0:9464 or \"[::]:9464\""

struct ks_address {
    char host[256], port[sizeof "65535"];
};

/* Reads HOST:PORT, where an IPv6 host is in brackets. */
bool ks_address_parse(const char *text, struct ks_address *address);
