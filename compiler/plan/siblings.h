#pragma once

#include "compiler/plan/lowering.h"

/* Reports each field that one route hides, and another that takes the same records writes. */
void siblings_check_hidden(struct lowering *l);
