/* The checks between a Kafka sink's options. */
#pragma once

#include "compiler/spec/spec.h"

void kafka_check_options(struct compilation *c, const struct spec *spec);
