/* Refuses a login that the binary lacks, and options that no login would use. */
#pragma once

#include "compiler/spec/spec.h"

void logins_check(struct compilation *c, const struct spec *spec);

/* Reports a property that names the Java classes of MSK's login. Returns whether it is one. */
bool logins_refuse_java(struct compilation *c, const struct pair *property);
