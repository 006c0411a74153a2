/* The state of the pass that instruments the item function, and what its files share. */
#pragma once

#include "abi/checks.h"
#include "compiler/check/builtins.h"
#include "compiler/check/check.h"
#include "compiler/ir/components.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"
#include "compiler/safety/bounds.h"

/* What the earlier steps attach to instructions. */
#define SCL_NAME_METADATA "scl.name"
#define SCL_FIELDS_METADATA "scl.fields" /* A copy's tbaa.struct. */

/* What is unset of a value, as integers of the same shape, and where that was read. NULL if nothing can be. */
struct scl_taint {
    LLVMValueRef bits, origin;
};

/* One of the tables of abi/checks.h, as its words. */
struct scl_table {
    struct scl_values words;
    unsigned count;
};

struct scl_check_loop {
    LLVMBasicBlockRef header, latch;
    struct scl_values blocks;
    struct scl_map has_block;
    LLVMValueRef trips; /* A phi, or NULL until it is needed. */
};

/* A list of them. */
struct scl_check_loops {
    struct scl_check_loop *loop;
    const struct scl_check_loops *next;
};

struct scl_instrumenter {
    struct scl_lowering *lowering;
    struct scl_unit *unit;
    LLVMBuilderRef builder;
    LLVMTypeRef word;
    struct scl_bounds_finder finder;
    LLVMValueRef item;                /* The struct scl_check_item, as a word. */
    LLVMValueRef sink, private_delta; /* Its fields. */
    struct scl_map taints;
    struct scl_map builtins;          /* For scl_check_builtin. */
    struct scl_map data_variables;    /* For each type, where data.c keeps a value that is too large for a word. */
    struct scl_map possible_objects;  /* For scl_check_possible_objects. */
    struct scl_map loops, poll_flags; /* For loops.c and polls.c. */
    struct scl_map restricted;        /* For restrict.c. */
    bool has_found_loops, is_irreducible, restricts_arguments;
    struct scl_map framed;          /* For frames.c. */
    struct scl_map inner_arrays;    /* For kinds/bounds.c. */
    struct scl_map exposed_objects; /* For kinds/alignment.c. */

    struct scl_table places, sites;
    struct scl_map place_numbers, strings;
    struct scl_check_object *objects; /* The finder's, and then one for each variable that is kept in registers. */
    unsigned object_count;
    struct scl_check_object found; /* Stands for all those that only the host can find. */

    struct scl_screener *screener; /* NULL unless the variant is a screen. */
    unsigned screened_site_count;
};

/* prepare.c */

bool scl_check_starts(const char *name, const char *prefix);
bool scl_check_is_programs(LLVMValueRef function);

/* Mixes a value of any type into a word. */
LLVMValueRef scl_check_digest(struct scl_unit *unit, LLVMValueRef digest, LLVMValueRef value);

void scl_check_name_mark(struct scl_unit *unit, LLVMValueRef mark, const char *name);

/* Gives each of the function's variables the name that its debug record has. */
void scl_check_name_variables(struct scl_unit *unit, LLVMValueRef function);

/* arrays.c */

void scl_check_mark_arrays(struct scl_unit *unit, LLVMValueRef function);

/* Emits the same pointer, with a mark that limits it to so many bytes from there. */
LLVMValueRef scl_check_mark_extent(struct scl_unit *unit, enum scl_primitive mark, LLVMValueRef pointer,
                                   uint64_t bytes);

/* frames.c. The first returns the functions that get one. While one is instrumented, it stands as the item function. */
struct scl_values scl_check_add_frames(struct scl_instrumenter *checker);
bool scl_check_has_frame(const struct scl_instrumenter *checker, LLVMValueRef function);

/* Gives their taints and bounds to the function's own parameters, and to the results of its calls. */
void scl_check_open_frames(struct scl_instrumenter *checker, struct scl_values instructions);
void scl_check_pass_arguments(struct scl_instrumenter *checker, LLVMValueRef call);
void scl_check_pass_result(struct scl_instrumenter *checker, LLVMValueRef exit);

/* casts.c */
void scl_check_align_casts(struct scl_unit *unit);

/* components.c */

void scl_check_find_components(struct scl_unit *unit, LLVMValueRef function);

/* A bit for each component of a vector that a load or a store is about. */
uint32_t scl_check_components(struct scl_unit *unit, LLVMValueRef access);

/* loops.c */

const struct scl_check_loops *scl_check_loops_around(struct scl_instrumenter *checker, LLVMValueRef instruction);
bool scl_check_loop_has(const struct scl_check_loop *loop, LLVMBasicBlockRef block);

/* Emits a word that tells apart the iterations of the loops around an instruction. */
LLVMValueRef scl_check_trips(struct scl_instrumenter *checker, LLVMValueRef instruction);

/* polls.c: the second gives the site flags that the first has found for an instruction. */
void scl_check_find_polls(struct scl_instrumenter *checker, struct scl_values instructions);
uint64_t scl_check_poll_flags(const struct scl_instrumenter *checker, LLVMValueRef instruction);

/* restrict.c */

void scl_check_mark_parameters(struct scl_unit *unit, LLVMValueRef function);

/* Takes the marks off the pointers, before anything traces those. Returns the instrumenter's `restricted`. */
struct scl_map scl_check_follow_parameters(struct scl_unit *unit);

/* The first takes the mark where a call is entered or left. */
struct scl_probed_access;
void scl_check_call_boundary(struct scl_instrumenter *checker, LLVMValueRef mark);
void scl_check_restricted_access(struct scl_instrumenter *checker, const struct scl_probed_access *access);

/* tables.c */
void scl_check_list_objects(struct scl_instrumenter *checker, unsigned register_count);

/* An operand of a metadata node, or NULL; and the text of a metadata string, or "". */
LLVMValueRef scl_check_operand_of(struct scl_unit *unit, LLVMValueRef node, unsigned index);
const char *scl_check_text_of(struct scl_unit *unit, LLVMValueRef string);

/* What SCL_NAME_METADATA says, or "". */
const char *scl_check_marked_name(struct scl_unit *unit, LLVMValueRef instruction);

/* Adds the object of an unset mark, and returns its number. */
unsigned scl_check_add_register(struct scl_instrumenter *checker, LLVMValueRef mark);

/* Adds a site at the instruction's place, and returns its number as a word. */
LLVMValueRef scl_check_site(struct scl_instrumenter *checker, LLVMValueRef instruction, struct scl_check_site site);
void scl_check_export_tables(struct scl_instrumenter *checker);

/* host.c. All emit at the builder's position. */
LLVMValueRef scl_check_word(struct scl_instrumenter *checker, LLVMValueRef value);

/* Calls a host function with the item and these arguments, as words. If `condition` is not NULL, only when it holds,
 * and otherwise the result is `otherwise`. */
LLVMValueRef scl_check_call_if(struct scl_instrumenter *checker, LLVMValueRef condition, LLVMValueRef otherwise,
                               enum scl_primitive host, LLVMValueRef *arguments, unsigned count);
#define SCL_CHECK_CALL_IF(checker, condition, otherwise, name, ...)                                                    \
    scl_check_call_if(checker, condition, otherwise, name, (LLVMValueRef[]){__VA_ARGS__},                              \
                      sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef))
#define SCL_CHECK_CALL(checker, name, ...) SCL_CHECK_CALL_IF(checker, NULL, NULL, name, __VA_ARGS__)

/* The word at an offset from an address that is itself a word. */
LLVMValueRef scl_check_get(struct scl_instrumenter *checker, LLVMValueRef address, size_t offset_bytes);

/* taints.c */
LLVMTypeRef scl_check_bits_type(struct scl_instrumenter *checker, LLVMTypeRef type);
struct scl_taint scl_check_taint(struct scl_instrumenter *checker, LLVMValueRef value);
void scl_check_set_taint(struct scl_instrumenter *checker, LLVMValueRef value, struct scl_taint taint);

/* The origin of a value that is unset for a reason that cannot be named. */
#define SCL_NO_ORIGIN ((uint64_t)SCL_ORIGIN_OBJECT_MASK << SCL_ORIGIN_OBJECT_SHIFT)

/* The origin of a value that the instruction makes undefined. `what` says where it is from. */
LLVMValueRef scl_check_undefined_at(struct scl_instrumenter *checker, LLVMValueRef instruction, const char *what);

/* The i1 that says whether any bit is set. */
LLVMValueRef scl_check_any(struct scl_instrumenter *checker, LLVMValueRef bits);

/* The taint of a result of `type` that depends on all of the first `count` operands: element by element if `by_element`
 * and the widths agree. */
struct scl_taint scl_check_smear(struct scl_instrumenter *checker, LLVMValueRef user, unsigned count, LLVMTypeRef type,
                                 bool by_element);

/* Gives its taint to an instruction that only computes. */
void scl_check_propagate(struct scl_instrumenter *checker, LLVMValueRef instruction);

/* The same for a call of a built-in. */
void scl_check_compute(struct scl_instrumenter *checker, LLVMValueRef call, const struct scl_checked_builtin *builtin);

/* The taint of a call that only moves the bits of its first `count` arguments: the same call, on those that are unset.
 */
struct scl_taint scl_check_move_bits(struct scl_instrumenter *checker, LLVMValueRef call, unsigned count);

/* Reports `value` if any of it is unset. `what` says what the instruction does with it. */
void scl_check_use(struct scl_instrumenter *checker, LLVMValueRef instruction, LLVMValueRef value, const char *what);
void scl_check_use_taint(struct scl_instrumenter *checker, LLVMValueRef instruction, struct scl_taint taint,
                         const char *what);

/* intervals.c. Each emits what is unset of a result, or returns NULL where that is not worth its code: of a call with
 * SCL_CALL_IS_MONOTONIC, of a comparison for order, and of the carries in a sum or a difference. */
LLVMValueRef scl_check_through_monotonic(struct scl_instrumenter *checker, LLVMValueRef call,
                                         const struct scl_checked_builtin *builtin);
LLVMValueRef scl_check_through_threshold(struct scl_instrumenter *checker, LLVMValueRef test);
LLVMValueRef scl_check_carries(struct scl_instrumenter *checker, LLVMValueRef sum);

/* accesses.c */
struct scl_checked_access {
    LLVMValueRef site, address;
    struct scl_bounds bounds;
    LLVMValueRef allowed_shadow; /* A word: 0 if the access is suppressed. */
    LLVMValueRef shadow;         /* A pointer that can be used either way. */
    LLVMValueRef origin;
};

/* The values that a struct scl_bounds' object may be chosen from. Each is a constant, or else known only when it runs.
 * That of no object is left out. */
struct scl_values scl_check_possible_objects(struct scl_instrumenter *checker, LLVMValueRef number);

/* Adds the site of an access through one of the instruction's operands, and checks that its address is set. Leaves the
 * shadows NULL. `length` is a copy's size, and else NULL. */
struct scl_checked_access scl_check_locate(struct scl_instrumenter *checker, LLVMValueRef instruction, unsigned operand,
                                           struct scl_check_site site, LLVMValueRef length);

/* The same, and then checks the access, and unless it is a source, redirects it when suppressed. `detail` is the last
 * argument of the host's function: a source's size, an atomic operation's scope, or a write's value. A read has NULL.
 */
struct scl_checked_access scl_check_access(struct scl_instrumenter *checker, LLVMValueRef instruction, unsigned operand,
                                           struct scl_check_site site, LLVMValueRef detail);
void scl_check_store_taint(struct scl_instrumenter *checker, const struct scl_checked_access *access,
                           struct scl_taint taint, LLVMTypeRef type);

/* Adds an access to the row of an object, as scl_check_possible_objects gives them. */
void scl_check_note_use(struct scl_instrumenter *checker, LLVMValueRef number, const struct scl_check_site *site);

/* The site of a load or a store. */
struct scl_check_site scl_check_describe(struct scl_instrumenter *checker, LLVMValueRef access, uint64_t flags);

/* The same vector, with zeros for the other components. */
LLVMValueRef scl_check_keep_components(struct scl_unit *unit, LLVMValueRef vector, uint32_t components);

/* The others may be another work-item's, so they are not even stored as they were. */
void scl_check_store_components(struct scl_unit *unit, LLVMValueRef vector, LLVMValueRef pointer, uint32_t components);
void scl_check_load(struct scl_instrumenter *checker, LLVMValueRef load);
void scl_check_store(struct scl_instrumenter *checker, LLVMValueRef store);

/* data.c: the value of a write with SCL_SITE_HAS_DATA, or NULL if it is too large. */
LLVMValueRef scl_check_data(struct scl_instrumenter *checker, LLVMValueRef value);

/* copies.c */

/* The type that a pointer was made to point to, or NULL. */
LLVMTypeRef scl_check_pointee(LLVMValueRef pointer);

/* Replaces a memcpy, a memmove or a memset. */
void scl_check_copy(struct scl_instrumenter *checker, LLVMValueRef call);

/* The site of its target, operand 0, or of its source; and which of its bytes are other than padding, or NULL. */
struct scl_check_site scl_check_describe_side(LLVMValueRef call, unsigned operand);
const char *scl_check_find_data(struct scl_unit *unit, LLVMValueRef copy, uint64_t bytes);

/* calls.c */
void scl_check_builtin_call(struct scl_instrumenter *checker, LLVMValueRef call,
                            const struct scl_checked_builtin *builtin);

/* synchronisation.c. The first is for the rendezvous that any built-in's traits may call for. The second erases the
 * call.
 */
void scl_check_rendezvous(struct scl_instrumenter *checker, LLVMValueRef call,
                          const struct scl_checked_builtin *builtin);
void scl_check_barrier(struct scl_instrumenter *checker, LLVMValueRef call, const struct scl_checked_builtin *builtin);
void scl_check_fence(struct scl_instrumenter *checker, LLVMValueRef call, const struct scl_checked_builtin *builtin);
void scl_check_atomic(struct scl_instrumenter *checker, LLVMValueRef call, const struct scl_checked_builtin *builtin);

/* Erases the mark of an inlined built-in that all of a sub-group must reach. */
void scl_check_marked_sub_group(struct scl_instrumenter *checker, LLVMValueRef mark);

/* Emits a word with a bit for each lane of the sub-group that is here. */
LLVMValueRef scl_check_active_lanes(struct scl_instrumenter *checker);

/* Emits a barrier's `agreed`, from a digest of its arguments. */
LLVMValueRef scl_check_agreed(struct scl_instrumenter *checker, LLVMValueRef call, LLVMValueRef arguments);

/* collectives.c: returns false if the result's taint is that of any computation. */
bool scl_check_collective(struct scl_instrumenter *checker, LLVMValueRef call,
                          const struct scl_checked_builtin *builtin);

/* printf.c */
void scl_check_printf(struct scl_instrumenter *checker, LLVMValueRef call);

/* images.c */
void scl_check_image(struct scl_instrumenter *checker, LLVMValueRef call, const struct scl_checked_builtin *builtin);
