// A conversion without a fitting argument makes the call fail, and reads nothing that it should not.
//! options -w
//! buffer results int [7] * 6
//! expect results 0, -1, -1, -1, -1, -1
//! prints "a1 b%d c12345 d%n e1,1 f%99999999999d"
kernel void k(global int *results)
{
    results[0] = printf("a%d", 1, 2);
    results[1] = printf(" b%d");
    results[2] = printf(" c%s", 12345);
    results[3] = printf(" d%n", results);
    results[4] = printf(" e%v4hld", (int2)1);
    results[5] = printf(" f%99999999999d", 1);
}
