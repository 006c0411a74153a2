// What could never get code fails the build, with its line, and not the launch. What no kernel reaches does no harm.
//! options -D BODY=getpid()
//! refused program.cl:44:12: error: undefined function 'getpid'
//! again
//! options -D BODY=missing
//! refused program.cl:44:12: error: undefined variable 'missing'
//! again
//! options -D BODY=even(*out)
//! refused program.cl:7:24: error: OpenCL C does not allow recursion, as in function 'even'
//! again
//! options -D BODY=assembly()
//! refused program.cl:17:5: error: inline assembly is not supported, as in function 'assembly'
//! again
//! options -D BODY=label()
//! refused program.cl:24:5: error: the address of a label is not supported
//! again
//! options -D BODY=*out*1.5L
//! refused program.cl:44:12: error: long double is not supported
//! again
//! options -D "BODY=*(private int *)__builtin_alloca(64)"
//! refused program.cl:44:12: error: an array has no constant size
//! again
//! options -D BODY=__builtin_readsteadycounter()
//! refused program.cl:44:12: error: __builtin_readsteadycounter is not supported
//! again
//! options -D BODY=__builtin_readcyclecounter()!=0
//! refused program.cl:44:12: error: Clang makes invalid code
//! again
//! options -D "BODY=__sync_fetch_and_add((global long long *)out,1)"
//! refused program.cl:44:12: error: an atomic object is unaligned, or has over 64 bits
//! again
//! options -D BODY=far[*out]
//! refused program.cl:27:1: error: an alignment exceeds 2 MiB
//! again
//! options -D BODY=mistyped(*out)
//! refused program.cl:44:12: error: the program gives another type to the built-in function 'sin'
//! again
//! options -D BODY=printf(1)
//! refused program.cl:44:12: error: undefined function 'printf'
//! again
//! options -D BODY=f8(*out)
//! refused program.cl:42:1: error: kernel 'k' has more than 4000000 instructions
//! again
//! options -D BODY=1 -D EXTRA=__asm__(\"ud2\")
//! refused program.cl:39:1: error: inline assembly is not supported
//! again
//! options -D BODY=1 -cl-std=CL2.0 -D "EXTRA=constant int *p = &missing"
//! refused program.cl:39:1: error: undefined variable 'missing'
//! again
//! options -D BODY=1 -cl-std=CL2.0 -D "EXTRA=char a[1 << 30], b[1 << 30]"
//! refused program.cl:39:1: error: the program's variables exceed 2040 MiB
//! again
//! options -D BODY=1 -cl-std=CLC++ -D "EXTRA=int id = getpid()"
//! refused program.cl:39:1: error: undefined function 'getpid'
//! again
//! options -D BODY=5
//! buffer out int 0
//! expect out 5
#line 1
int getpid(void);
extern constant int missing;
int even(int n);

int odd(int n)
{
    return n < 2 ? n : even(n - 1) + even(n - 2);
}

int even(int n)
{
    return n < 2 ? 1 : odd(n - 1) * odd(n - 2);
}

int assembly(void)
{
    __asm__("ud2");
    return 1;
}

int label(void)
{
here:
    return (size_t)&&here;
}

constant int far[2] __attribute__((aligned(1 << 22))) = {1, 2};
int mistyped(float) __asm__("_Z3sinf");
__attribute__((overloadable)) int printf(int);

#define LEVEL(name, lower)                                                                                             \
    int name(int a)                                                                                                    \
    {                                                                                                                  \
        return lower(lower(lower(lower(lower(lower(lower(lower(a))))))));                                              \
    }
LEVEL(f1, get_local_id) LEVEL(f2, f1) LEVEL(f3, f2) LEVEL(f4, f3) LEVEL(f5, f4) LEVEL(f6, f5) LEVEL(f7, f6) LEVEL(f8, f7)

#ifdef EXTRA
EXTRA;
#endif

kernel void k(global int *out)
{
    *out = BODY;
}
