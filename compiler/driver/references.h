/* --target, for change events: which of the tables' foreign keys may refuse a row, or remove one,
 * though the source's did not. */
#pragma once

#include "compiler/driver/job.h"

void references_check(struct job *job);
