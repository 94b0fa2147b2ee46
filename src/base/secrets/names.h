/* Tells secrets from other values by the name that they go by, or by their look. */
#pragma once

#include "base/slice.h"

/* Whether the environment variable `name` holds a secret when it holds `value`. */
bool pt_variable_is_secret(const char *name, const char *value);

/* "true", "$TOKEN", "<password>", "***": what stands where a secret could, but is none. */
bool pt_value_is_placeholder(PtSlice value);
