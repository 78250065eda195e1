/* The one header that generated code includes. It needs no libc header, so libtcc can compile
 * against it in an empty chroot. The build flattens it into a single file, followed by each
 * runtime/targets/<name>/abi*.h. Every function declared in them with KS_API becomes a symbol that
 * JIT code can call. */
#pragma once

#include "runtime/abi/record.h"

#include "runtime/abi/avro_fast.h"
#include "runtime/abi/cast.h"
#include "runtime/abi/csv.h"
#include "runtime/abi/json_read.h"
#include "runtime/abi/json_write.h"
#include "runtime/abi/logical.h"
#include "runtime/abi/match.h"
#include "runtime/abi/primitive.h"
#include "runtime/abi/program.h"
#include "runtime/abi/protobuf_fast.h"
#include "runtime/abi/sql.h"
#include "runtime/abi/transform.h"
#include "runtime/abi/zone.h"
