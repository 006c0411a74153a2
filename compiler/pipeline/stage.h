/* A pipeline is a list of stages. Each is a step, or a phase that is another such list. */
#pragma once

#include "compiler/bridge/ir.h"
#include "compiler/lower/lowering.h"

/* It has one of `pass`, `llvm` and `phase`. A list ends with a stage that has no name. */
struct scl_stage {
    const char *name; /* A step is known as PHASE/NAME, which is unique. */
    scl_step *pass;
    const char *llvm;         /* In the syntax of scl_ir_run_passes. */
    const char *for_debugger; /* What a debugger's variant runs instead of `llvm`, if that would hide the source. */
    const struct scl_stage *phase;
    bool (*when)(struct scl_lowering *lowering); /* NULL for always. */
    bool is_last_explained;                      /* A variant that only yields remarks stops after it. */
    bool is_checkpoint;                          /* The pipeline stops after it if the memo has the result. */
};

/* modes.c */
extern const struct scl_stage scl_pipeline[];

/* scalar.c and vector.c. Each turns the item function into the entry point. */
extern const struct scl_stage scl_scalar_engine[], scl_vector_engine[];

/* Runs the stages, as far as the generation asks for them. Returns false with the reason in the log. */
bool scl_stage_run_all(struct scl_lowering *lowering, const struct scl_stage *stages);

/* Writes the line that precedes a step's IR in a dump. */
void scl_stage_dump_heading(const struct scl_lowering *lowering, const char *name, const char *phase, double start_ms);
double scl_stage_now_ms(void);
