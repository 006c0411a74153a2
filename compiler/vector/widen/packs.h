/* A *pack* is the same operation on each field of a record, such as the four additions of a float4. It can be done on
 * the fields as they lie in memory, with several work-items' records side by side in a vector.
 *
 * The widener marks each transposition by a call, and leaves the shuffles to the step that weighs the packs:
 *
 *     %x = call @scl.field(<64 x float> %records, i32 0)        %records = call @scl.records(%x, %y, %z, %w)
 */
#pragma once

#include "compiler/lower/lowering.h"

enum { SCL_PACK_FIELDS = 4, SCL_PACK_OPERANDS = 4 };

/* A value for each field. NULL stands for one that does not matter. */
struct scl_tuple {
    LLVMValueRef fields[SCL_PACK_FIELDS];
    unsigned count;
};

struct scl_pack {
    enum {
        SCL_PACK_OPERATION,
        SCL_PACK_SOURCE, /* The fields of records that were loaded. */
        SCL_PACK_SINK,   /* The call that makes records to store. Its one operand is the tuple of its arguments. */
    } kind;
    struct scl_tuple tuple;
    LLVMValueRef first, last; /* Of its instructions: the one for the lowest field, and the latest. */
    struct scl_pack *operands[SCL_PACK_OPERANDS]; /* NULL where the operands are no pack. */
    unsigned operand_count;
    struct scl_pack *next; /* Of those that are connected with it. */
    bool is_chosen;
    bool is_settled;     /* An earlier search found it. */
    LLVMValueRef packed; /* Once it is emitted. */
};

struct scl_packs {
    struct scl_unit *unit;
    struct scl_map of_instruction;
    struct scl_map places; /* From each instruction that was there at the start, to its number as an unsigned. */
};

/* The operands that the fields of an operation or a sink have at one position. */
struct scl_tuple scl_pack_operands(const struct scl_pack *pack, unsigned position);

unsigned scl_tuple_members(struct scl_tuple tuple);

/* The tuple without the fields that are constants, unless all of them are. */
struct scl_tuple scl_tuple_without_constants(struct scl_tuple tuple);

/* The records whose fields these are, each at its own position; or NULL. They may have more or fewer fields. */
LLVMValueRef scl_tuple_records(struct scl_tuple tuple);

/* The scalar that all the lanes of a vector hold, or NULL. */
LLVMValueRef scl_pack_scalar_of(LLVMValueRef vector);

struct scl_packs scl_packs_begin(struct scl_unit *unit, LLVMValueRef function);

/* Lists the new packs that are connected with a marked transposition. */
struct scl_pack *scl_packs_grow(struct scl_packs *packs, LLVMValueRef mark);

/* transpose.c: emits the marks, and replaces them all by shuffles. */
#define SCL_FIELD_MARK "scl.field."
#define SCL_RECORDS_MARK "scl.records."
LLVMValueRef scl_transpose_mark_field(struct scl_unit *unit, LLVMValueRef records, unsigned count, unsigned field);
LLVMValueRef scl_transpose_mark_records(struct scl_unit *unit, const LLVMValueRef *fields, unsigned count);
void scl_transpose_lower_marks(struct scl_lowering *lowering);
