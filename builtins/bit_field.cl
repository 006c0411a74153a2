/* Extended bit operations. A field that does not fit its type gives some value, never poison. */
#include "builtins/gentype.h"

SCL_INLINE ugentype low_bits(uint count)
{
    return count >= GENTYPE_BITS ? (ugentype)-1 : (ugentype)(((ugentype)1 << count) - 1);
}

SCL_BUILTIN gentype bitfield_insert(gentype base, gentype insert, uint offset, uint count)
{
    ugentype field = low_bits(count) << offset;
    return (to_bits(base) & ~field) | (to_bits(insert) << offset & field);
}

SCL_BUILTIN ugentype bitfield_extract_unsigned(gentype base, uint offset, uint count)
{
    return to_bits(base) >> offset & low_bits(count);
}

SCL_BUILTIN igentype bitfield_extract_signed(gentype base, uint offset, uint count)
{
    ugentype sign = low_bits(count) ^ low_bits(count) >> 1;
    return (bitfield_extract_unsigned(base, offset, count) ^ sign) - sign;
}

SCL_BUILTIN gentype bit_reverse(gentype base)
{
    return __builtin_elementwise_bitreverse(base);
}
