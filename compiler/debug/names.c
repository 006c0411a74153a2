/* Turns the names that C++ has mangled into those that a person would know. */
#include "compiler/debug/debug.h"

#include "compiler/bridge/demangle.h"

#include <stdlib.h>
#include <string.h>

enum { LONG_NAME_BYTES = 120 };

static char *after(char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static char *without(char *text, const char *prefix)
{
    return after(text, prefix) ? after(text, prefix) : text;
}

/* Leaves out what stands in brackets, if it is longer than the dots that replace it. */
static void shorten(char *name)
{
    char *out = name, *opened = NULL;
    unsigned depth = 0;
    for (const char *at = name; *at; at++) {
        bool closes = (*at == '>' || *at == ')') && depth;
        depth -= closes;
        if (closes && depth == 0 && out - opened > 3)
            out = mempcpy(opened, "...", 3);
        *out++ = *at;
        if ((*at == '<' || *at == '(') && depth++ == 0)
            opened = out;
    }
    *out = '\0';
}

/* Turns "f(int)::'lambda'(int)::operator()(int) const::'lambda0'()" into "f::'lambda'::'lambda0'". */
static void drop_parameters(char *name)
{
    char *out = name, *rest;
    int depth = 0;
    for (char *at = name; *at; at++) {
        while (depth == 0 && ((rest = after(at, "::operator(")) || (rest = after(at, " const:"))))
            at = rest - 1;
        depth += *at == '(';
        if (depth == 0)
            *out++ = *at;
        depth -= *at == ')' && depth;
    }
    *out = '\0';
}

/* A class or a variable of a function is known by its own name. A lambda has none, and keeps the function's. */
static char *without_function(char *name)
{
    char *own = name;
    bool is_local = false;
    int depth = 0;
    for (char *at = name; *at; at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        is_local |= depth == 0 && *at == ')';
        own = depth == 0 && is_local && after(at, "::") ? at + 2 : own;
    }
    if (*own != '\'' && *own != '$')
        return own;
    drop_parameters(name);
    return name;
}

const char *scl_debug_plain_name(struct scl_unit *unit, const char *name)
{
    char *demangled = scl_demangle(name);
    if (!demangled)
        return name;
    /* A kernel of SYCL is named after a type. DPC++ has a second one for ranges that it rounds up. */
    char *plain = without(scl_unit_format(unit, "%s", demangled), "typeinfo name for ");
    char *wrapped = after(plain, "sycl::_V1::detail::__pf_kernel_wrapper<");
    free(demangled);
    if (wrapped && strrchr(wrapped, '>')) {
        *strrchr(wrapped, '>') = '\0';
        plain = wrapped;
    }
    plain = without_function(without(plain, "(anonymous namespace)::"));
    if (strlen(plain) > LONG_NAME_BYTES)
        shorten(plain);
    return plain;
}
