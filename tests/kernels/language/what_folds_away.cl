// Recursion that can be made a loop, and whatever an optimiser shows never to be reached, do not fail the build.
//! global 40
//! buffer out int [0] * 40 * 6
//! expect out [[math.gcd(x, 12), math.factorial(x % 8), 1 - x % 2, x ^ x + 1, x, x + x % 32 * 2] for x in range(40)]
int undefined(int);
__attribute__((const)) int undefined_and_pure(int);
extern constant int missing;

int gcd(int a, int b)
{
    return b ? gcd(b, a % b) : a;
}

int factorial(int n)
{
    return n < 2 ? 1 : n * factorial(n - 1);
}

int even(int n);

int odd(int n)
{
    return n && even(n - 1);
}

int even(int n)
{
    return !n || odd(n - 1);
}

int twice(int a, bool again)
{
    return again ? twice(a, false) ^ twice(a + 1, false) : a;
}

int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

int choose(int a, int mode)
{
    if (mode == 1)
        return undefined(a) + missing;
    if (mode == 2)
        __asm__("ud2");
    return mode == 3 ? fibonacci(a) : a;
}

int add_ids(int sum, int count)
{
    return count ? add_ids(sum + get_global_id(0) % 32, count - 1) : sum;
}

kernel void k(global int *out)
{
    int x = get_global_id(0), unused = missing + undefined_and_pure(x);
    out += 6 * x;
    out[0] = gcd(x, 12);
    out[1] = factorial(x % 8);
    out[2] = even(x);
    out[3] = twice(x, true);
    out[4] = (x & 3) > 5 ? undefined(x) : choose(x, 0);
    out[5] = add_ids(x, 2);
}
