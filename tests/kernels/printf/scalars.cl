// Flags, widths, precisions and lengths mean what they do in C.
//! prints "[ab   |xy|q|%|+0042|0xff|0777|-1099511627776|18446744073709551615|4294967295|-56|65535|"
//!        "   2.500|1.5E+03|0.125|0x1.8p+0|inf|  NAN]"
kernel void k(void)
{
    printf("[%-5s|%.2s|%c|%%|%+05d|%#x|%#o|", "ab", "xyz", 'q', 42, 255, 511);
    printf("%ld|%lu|%u|%hhd|%hu|", -(1L << 40), ULONG_MAX, -1, 200, -1);
    printf("%8.3f|%.1E|%g|%a|%f|%5F]", 2.5f, 1500.0, 0.125f, 1.5f, INFINITY, NAN);
}
