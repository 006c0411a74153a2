// What could never get code fails the build, not the launch. What no kernel reaches does no harm.
//! options -D BODY=getpid()
//! refused undefined function 'getpid'
//! again
//! options -D BODY=missing
//! refused undefined variable 'missing'
//! again
//! options -D BODY=even(*out)
//! refused does not allow recursion, as in function 'even'
//! again
//! options -D BODY=assembly()
//! refused inline assembly is not supported, as in function 'assembly'
//! again
//! options -D BODY=*out*1.5L
//! refused long double is not supported, as in function 'k'
//! again
//! options -D BODY=((_BitInt(128))*out<<70)/(*out+3)
//! refused an integer of over 64 bits is not supported
//! again
//! options -D BODY=5
//! buffer out int 0
//! expect out 5
int getpid(void);
extern constant int missing;
int even(int n);

int odd(int n)
{
    return n && even(n - 1);
}

int even(int n)
{
    return !n || odd(n - 1);
}

int assembly(void)
{
    __asm__("nop");
    return getpid();
}

kernel void k(global int *out)
{
    *out = BODY;
}
