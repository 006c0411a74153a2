/* min and max, which are both integer functions and common functions. */
#pragma once

#include "builtins/gentype.h"

SCL_BUILTIN gentype max(gentype x, gentype y)
{
    return at_least(x, y);
}

SCL_BUILTIN gentype min(gentype x, gentype y)
{
    return at_most(x, y);
}
