/* gate.h: --between and --while, from the user's words to addresses. */
#pragma once
#include "targets/counters/engine.h"

/* `symbols` may be NULL. PP_GATE_NONE if the request has neither. */
bool pp_gate_resolve(const struct pp_count_request *request, struct pp_symbols *symbols, struct pp_gate *gate,
                     pp_error *err);
