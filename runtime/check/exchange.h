/* What checked processes leave in the folder that `softcl check` gives them. Nothing here outlives one run. */
#pragma once

#define SCL_CHECK_EXIT_STATUS 66

/* A uint64_t that every process maps, and adds its checked launches to. Each holds a shared flock on it. */
#define SCL_EXCHANGE_LAUNCHES "launches"

/* Each report is a file whose name starts with this. It holds a record (abi/record.h). */
#define SCL_EXCHANGE_PREFIX "report."

enum scl_report_tag {
    SCL_REPORT_KIND = 1, /* Its name in abi/bug_kinds.def. */
    SCL_REPORT_KERNEL,
    SCL_REPORT_FILE,
    SCL_REPORT_LINE,   /* A number. */
    SCL_REPORT_COLUMN, /* A number. */
    SCL_REPORT_MESSAGE,
    SCL_REPORT_IDENTITY, /* A number that is the same wherever the same bug is found. */
    SCL_REPORT_CAPTURE,  /* A number: that of the launch's capture, if it has one. */
    SCL_REPORT_TEXT,     /* All of it, as it would be printed. This comes last. */
};
