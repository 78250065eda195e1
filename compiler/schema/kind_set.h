/* Sets of type kinds, with a bit for each, for the tables that say what goes where. */
#pragma once

#include "compiler/schema/type.h"

#define KIND(name) (1U << TYPE_##name)
#define INTEGERS (KIND(INT8) | KIND(INT16) | KIND(INT32) | KIND(INT64))
#define NUMBERS (INTEGERS | KIND(FLOAT32) | KIND(FLOAT64) | KIND(DECIMAL))
#define ANYTHING (~0U)
