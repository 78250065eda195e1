/* sink.handler: the user's C file. */
#pragma once

#include "compiler/backend/handler.h"
#include "compiler/driver/job.h"

/* Reads it for a bound plan that has one. NULL after a diagnostic. */
const struct handler_source *handler_file_read(struct job *job);
