/* The settings of runtime/base/settings.def. This is the only place where the driver reads its environment. */
#pragma once

#include "abi/variant.h"

#include <stdbool.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are enumerators.
/* The words of each choice, as in `enum scl_engine_setting`. They count from 1. */
#define SCL_SETTING(field, variable, type, values, help)
#define SCL_SETTING_CHOICE(field, variable, unset, words, help) enum scl_##field##_setting{unset, words};
#define SCL_SETTING_SET(field, variable, words, help)
#define SCL_WORD(enumerator, word) enumerator,
#define SCL_OR SCL_WORD
#include "runtime/base/settings.def"

/* The bits of each set. Every third enumerator brings the count back to the word's place. */
#define SCL_SETTING_CHOICE(field, variable, unset, words, help)
#define SCL_SETTING_SET(field, variable, words, help) enum scl_##field##_setting{words};
#define SCL_WORD(bit, word) bit##_PLACE, bit = 1 << bit##_PLACE, bit##_PLACE_AGAIN = bit##_PLACE,
#define SCL_OR SCL_WORD
#include "runtime/base/settings.def"
#undef SCL_SETTING
// NOLINTEND(bugprone-macro-parentheses)

/* Each field is the answer to the device query of a like name. Those of groups and images hold for each dimension. */
struct scl_limits {
#define SCL_LIMIT(field, name, least, own, gpu, minimal) uint64_t field;
#include "runtime/base/limits.def"
#undef SCL_LIMIT
};

struct scl_cache_setting {
    bool is_off;
    const char *folder;
};

typedef bool scl_setting_SWITCH;
typedef unsigned scl_setting_NUMBER, scl_setting_CHOICE, scl_setting_SET, scl_setting_KINDS;
typedef unsigned scl_setting_COUNT, scl_setting_ORDINAL, scl_setting_MIB, scl_setting_SECONDS;
typedef double scl_setting_TIME;
typedef const char *scl_setting_TEXT, *scl_setting_SEED, *scl_setting_PATH;
typedef struct scl_cache_setting scl_setting_CACHE;
typedef struct scl_limits scl_setting_LIMITS;
typedef struct scl_gang scl_setting_GANG;

struct scl_settings {
#define SCL_SETTING(field, variable, type, values, help) scl_setting_##type field;
#include "runtime/base/settings.def"
#undef SCL_SETTING
    /* The folder that `cache` or its default names, which may not exist yet. NULL when there is to be no cache. */
    const char *cache_folder;
    const char *temporary_folder;
};

/* Read on the first call, and constant afterwards. Thread-safe. */
const struct scl_settings *scl_settings(void);

/* Takes the place of the first call of scl_settings, in a program with one thread. Each setting that makes no sense
 * goes to `complain`, in one line, and not to the log. */
typedef void scl_settings_complaint(const char *text);
void scl_settings_check(scl_settings_complaint *complain);

/* Reads a value of SOFTCL_CHECK as a bit for each row of abi/bug_kinds.def. Returns false if it makes no sense.
 */
bool scl_settings_parse_kinds(const char *list, unsigned *kinds);

/* A variable's value as it is set now, trimmed, to be freed. NULL if it has none. */
char *scl_settings_spelling(const char *variable);

/* An amount as runtime/base/limits.def writes it. */
uint64_t scl_settings_amount(const char *text);
