/* A list replaces its base's as a whole, which must not bring to light what that one hid. */
#pragma once

#include "compiler/spec/node.h"

/* Reports each field that the transforms or routes of `under` hide, and those of `over` do not. */
void check_still_hidden(struct compilation *c, const struct node *under, const struct node *over);
