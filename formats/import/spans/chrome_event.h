/* chrome_event.h: what one event of Chrome's Trace Event Format means. */
#pragma once
#include "formats/import/spans/span_import.h"

enum pp_chrome_outcome {
    PP_CHROME_TAKEN,
    PP_CHROME_IGNORED, /* Of a phase that draws no span, such as a flow arrow or a memory dump. */
    PP_CHROME_MALFORMED,
    PP_CHROME_FAILED, /* With an error. */
};

/* `text` is a JSON object. `phase` gets its "ph". */
enum pp_chrome_outcome pp_chrome_event_add(struct pp_span_import *import, struct pp_slice text, char *phase,
                                           pp_error *err);
