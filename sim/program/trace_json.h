/* trace_json.h: the part of the truth file that the trace units are judged by. */
#pragma once
#include <jansson.h>

#include "sim/truth.h"

void trace_json_add(json_t *root, const struct sim_trace_truth *truth);
