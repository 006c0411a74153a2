/* The settings of runtime/settings.def. This is the only place where the driver reads its environment. */
#pragma once

/* The values of the field `engine`. */
enum { SCL_ENGINE_SETTING_UNSET, SCL_ENGINE_SETTING_SCALAR, SCL_ENGINE_SETTING_VECTOR };

/* The values of the field `specialise`. */
enum { SCL_SPECIALISE_WHEN_HOT, SCL_SPECIALISE_NEVER, SCL_SPECIALISE_ALWAYS };

/* The values of the field `compiler`. */
enum { SCL_COMPILER_AS_LIBRARY = 1, SCL_COMPILER_AS_PROCESS };

/* The values of the field `faults`. */
enum { SCL_FAULTS_UNLESS_HANDLED, SCL_FAULTS_ALWAYS, SCL_FAULTS_NEVER };

typedef unsigned scl_setting_CHOICE;
typedef double scl_setting_TIME;
typedef unsigned scl_setting_COUNT;
typedef const char *scl_setting_TEXT;

struct scl_settings {
#define SCL_SETTING(field, variable, type, values, help) scl_setting_##type field;
#include "runtime/settings.def"
#undef SCL_SETTING
    /* The folder that `cache` or its default names, which may not exist yet. NULL when there is to be no cache. */
    const char *cache_folder;
    const char *temporary_folder;
};

/* Read on the first call, and constant afterwards. Thread-safe. */
const struct scl_settings *scl_settings(void);

/* Tells the user, in one line, that `value` is being ignored and what the variable can be. */
void scl_settings_complain(const char *variable, const char *value, const char *values);
