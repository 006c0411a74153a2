/* Takes out of a program what it may not do, where an optimiser shows that it never does. */
#pragma once

#include "compiler/frontend/survey.h"

/* Changes unit->module, which `survey` has refused, and returns a new survey of it. */
struct scl_survey scl_fold_refusals(struct scl_unit *unit, struct scl_survey survey);
