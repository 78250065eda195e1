#include "compiler/targets/tool.h"

#include "compiler/targets/targets.h"

#define TARGET(x) extern const struct target_tool x##_tool;
#include "compiler/targets/targets.def"
#undef TARGET

/* In the order of all_targets. */
static const struct target_tool *const tools[] = {
#define TARGET(x) &x##_tool,
#include "compiler/targets/targets.def"
#undef TARGET
};

const struct target_tool *tool_of(const struct target *target)
{
    size_t i = 0;
    while (all_targets[i] != target)
        i++;
    return tools[i];
}
