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
    SCL_REPORT_SOURCE,   /* The text of that line. */
    SCL_REPORT_FUNCTION, /* Of the application, that holds the line. */
    SCL_REPORT_TEST,     /* That pytest was running. */
    SCL_REPORT_CALL,     /* Repeats. A record: the MESSAGE about a call, its own FILE, LINE and FUNCTION, and FRAMEs. */
    SCL_REPORT_FRAME,    /* Repeats. A record: a MODULE, and the FILE, LINE and FUNCTION as far as they are known. */
    SCL_REPORT_MODULE,
    SCL_REPORT_ENTRY_POINT, /* In a CALL. Empty for an access by the host. */
    SCL_REPORT_TEXT,        /* All of it, as it would be printed. This comes last. */
};
