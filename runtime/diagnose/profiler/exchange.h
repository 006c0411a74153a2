/* What processes leave in the folder that `softcl profile` gives them. Nothing here outlives one run.
 *
 * Counters are in mapped files, and change only by atomic additions. So a process that is killed loses nothing.
 */
#pragma once

#include "runtime/process/exchange.h"

/* A struct scl_profiler_control that every process maps. */
#define SCL_PROFILER_CONTROL "control"

enum { SCL_PROFILER_ACCOUNTS = 8192, SCL_WARP_ITEMS = 32, SCL_SECTOR_BYTES = 32, SCL_BANKS = 32, SCL_BANK_BYTES = 4 };

/* A kernel's account has a number from SCL_ACCOUNT_KERNEL up, which tells its program from others. */
enum scl_account_kind { SCL_ACCOUNT_COMPILING = 1, SCL_ACCOUNT_TRANSFER, SCL_ACCOUNT_KERNEL };

/* What dry runs count for a kernel, each with its name in the report. */
#define SCL_TOTALS(X)                                                                                                  \
    X(REAL_OPERATIONS, "float_operations")                                                                             \
    X(INTEGER_OPERATIONS, "integer_operations")                                                                        \
    X(READ_BYTES, "global_bytes_read")                                                                                 \
    X(WRITTEN_BYTES, "global_bytes_written")                                                                           \
    X(LOCAL_BYTES, "local_bytes")

/* And for a line. */
#define SCL_TALLIES(X)                                                                                                 \
    X(GLOBAL_ACCESSES, "global_accesses")                                                                              \
    X(UNCOALESCED, "uncoalesced_accesses")                                                                             \
    X(SECTORS, "sectors")                                                                                              \
    X(NEEDED_SECTORS, "needed_sectors")                                                                                \
    X(LOCAL_ACCESSES, "local_accesses")                                                                                \
    X(CONFLICTS, "bank_conflicts")                                                                                     \
    X(BRANCHES, "branches")                                                                                            \
    X(DIVERGENT, "divergent_branches")

#define SCL_ENUMERATE_TOTAL(id, name) SCL_TOTAL_##id,
#define SCL_ENUMERATE_TALLY(id, name) SCL_TALLY_##id,
enum scl_total { SCL_TOTALS(SCL_ENUMERATE_TOTAL) SCL_TOTAL_COUNT };
enum scl_tally { SCL_TALLIES(SCL_ENUMERATE_TALLY) SCL_TALLY_COUNT };

/* For all the launches of one kernel, or all the jobs or commands of one kind. */
struct scl_account {
    struct scl_exchange_key key; /* Its kind is an enum scl_account_kind. */
    _Atomic uint64_t count, elapsed_ns;

    /* Of a kernel. */
    _Atomic uint64_t item_count;
    _Atomic uint64_t counted_items, counting_ns; /* The totals are those of these work-items. */
    _Atomic uint64_t totals[SCL_TOTAL_COUNT];
    _Atomic uint64_t unfinished_count; /* Dry runs that were given up. */
    _Atomic uint64_t untracked_count;  /* Accesses and branches that are in the totals, but in no tally. */
};

struct scl_profiler_control {
    /* Constant. An estimate counts a few groups for their totals. */
    enum scl_counting { SCL_COUNTING_NONE, SCL_COUNTING_ESTIMATE, SCL_COUNTING_EXACT } counting;
    _Atomic int error; /* The errno of a sheet that was lost. */
    struct scl_account accounts[SCL_PROFILER_ACCOUNTS];
};

/* Each variant that is loaded has a file whose name starts with this. It holds a struct scl_sheet, and then a record.
 */
#define SCL_SHEET_PREFIX "sheet."

struct scl_sheet {
    uint64_t place_count; /* As abi/lines.h has them. */
    struct scl_sheet_place {
        _Atomic uint64_t samples;
        _Atomic uint64_t tallies[SCL_TALLY_COUNT];
    } places[];
};

/* The record also has the fields of abi/job.h for the files, the places and the remarks. */
enum scl_sheet_tag {
    SCL_SHEET_ACCOUNT = 1000, /* A number: the place of its kernel's. */
    SCL_SHEET_IS_OPTIMISED,   /* A number. */
    SCL_SHEET_TEXT,           /* For each file, a uint64_t that names the file with its text, if there is one. */
    SCL_SHEET_END,            /* A number: 1. It comes last. */
};

#define SCL_SHEET_TEXT_FILE "%s/text.%016lx"
