/* The columns of a SELECT. */
#pragma once

#include "compiler/sql/typing.h"

/* The struct that takes the place of scope->bare. */
const struct expr *sql_project(const struct sql_scope *scope, const struct sql_select *select);
