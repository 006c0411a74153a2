/* cmocka, after the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* cmocka 2 deprecates assertions that have no replacement in Debian's version. The misspelling is its own. */
#define CMOCKA_DISABLE_DEPRECTATION_WARNINGS
#include <cmocka.h>
