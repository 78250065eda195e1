#include "runtime/base/address.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

bool ks_address_parse(const char *text, struct ks_address *address)
{
    const char *form = *text == '[' ? "[%255[^] ]]:%5[0-9]%n" : "%255[^:/ ]:%5[0-9]%n";
    int size = 0;
    return sscanf(text, form, address->host, address->port, &size) == 2 && !text[size] &&
           strtol(address->port, NULL, 10) <= UINT16_MAX;
}
