/* The operations that built-ins cannot write in OpenCL C. They stay opaque calls until an engine lowers them.
 *
 * Besides these, a built-in may use any LLVM instruction or element-wise intrinsic that Clang can emit, atomics and
 * fences included, and SLEEF: a const function declared as __scl_sleef_NAME_ACCURACY, such as
 * `float __scl_sleef_sinf_u10(float)` or `double __scl_sleef_pow_u10(double, double)`, becomes SLEEF's deterministic
 * form of the right width. Its arguments and its result have one type. Without an accuracy, the name ends in `_`.
 */
#pragma once

#define SCL_QUERY __attribute__((const))

/* The shape of the range. `dimension` is a constant below 3. */
SCL_QUERY ulong __scl_global_id(uint dimension);
SCL_QUERY ulong __scl_global_size(uint dimension);
SCL_QUERY ulong __scl_global_offset(uint dimension);
SCL_QUERY ulong __scl_group_id(uint dimension);
SCL_QUERY ulong __scl_group_count(uint dimension);
SCL_QUERY ulong __scl_local_id(uint dimension);
SCL_QUERY ulong __scl_local_size(uint dimension);
SCL_QUERY ulong __scl_enqueued_local_size(uint dimension);
SCL_QUERY ulong __scl_local_linear_id(void);
SCL_QUERY ulong __scl_dimensions(void);

/* Whether fma is one instruction, on every engine and variant. Folded before any code is widened. */
SCL_QUERY bool __scl_has_fma(void);

/* The CPU's estimate of 1 / sqrt(x) for a positive normal number, and how many of its bits are right: 14, 11, or 0 if
 * it has none. Only the estimate of 14 bits is the same on every maker's CPUs. */
SCL_QUERY float __scl_estimate_inverse_root(float x);
SCL_QUERY int __scl_bits_of_estimate(void);

/* Whether a generic pointer points into the group's local memory, or into some work-item's private memory. */
SCL_QUERY bool __scl_is_local(const void *pointer);
SCL_QUERY bool __scl_is_private(const void *pointer);

/* A work-group barrier that orders the group's own accesses to all memory. */
__attribute__((convergent)) void __scl_barrier(void);

/* SCL_MAX_ALIGNMENT bytes of local memory for the collectives, and as many spare. */
SCL_QUERY local void *__scl_group_cell(void);

/* Replaces *cell with OPERATION(*cell, value), and returns what it held. Between two barriers the work-items take
 * their turns in the order of their linear ids, so this is an exclusive scan that leaves the reduction in the cell.
 * An earlier store to the cell by the first work-item is seen by all of them.
 *
 * Declare it as `T __scl_accumulate_OPERATION_T(local T *cell, T value)`, for any scalar T. OPERATION is one of
 * add, mul, and, or, xor, smin, smax, umin, umax, fadd, fmul, fmin, fmax.
 *
 * It may have a third parameter, a constant power of two. There are then that many cells in a row, and each work-item
 * passes the one that its linear id selects, modulo their number.
 */

/* The size of a full sub-group, and the work-item's place in its own. */
SCL_QUERY uint __scl_sub_group_width(void);
SCL_QUERY uint __scl_sub_group_lane(void);

/* Says that the whole sub-group gets here, or none of it does, whatever paths its work-items take. */
__attribute__((convergent)) void __scl_all_lanes(void);

/* The __scl_lanes_ functions are called by the active lanes of a sub-group together. The first orders their accesses
 * to memory. The second has a bit for each whose predicate is not 0. */
__attribute__((convergent)) void __scl_lanes_barrier(void);
__attribute__((convergent)) ulong __scl_lanes_ballot(int predicate);

/* The others are declared for any scalar T, with OPERATION as above. Inactive lanes count as `identity`.
 *
 *     T __scl_lanes_shuffle_T(T value, uint lane)                          Another lane's value. `lane` wraps.
 *     T __scl_lanes_reduce_OPERATION_T(T value, T identity, uint cluster)  Over the aligned `cluster` lanes around.
 *     T __scl_lanes_inclusive_OPERATION_T(T value, T identity)
 *     T __scl_lanes_exclusive_OPERATION_T(T value, T identity)
 */

/* For each image type I, `global const struct scl_image_view *__scl_view_I(I)` gives the image's view; any name that
 * starts with __scl_view_ will do. */

/* A function whose name starts with __scl_reinterpret_ turns a handle into a pointer or a ulong, or back. */

/* The view's `format`, which is a constant when the variant knows the image. */
SCL_QUERY uint __scl_image_format(global const void *view);

/* A sampler's bits, as abi/image.h describes them. */
SCL_QUERY ulong __scl_sampler_bits(sampler_t sampler);
