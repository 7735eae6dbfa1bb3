#include "profile/handler_names.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "symbols/vectors.h"

enum {
    FIRST_IRQ = 16
};

bool pp_handler_names_take(struct pp_handler_names *names, const struct pp_batch *batch,
                           const struct pp_event *event)
{
    if (event->detail >= PP_EXCEPTIONS)
        return true;
    free(names->given[event->detail]);
    names->given[event->detail] = pp_text_printable_copy(pp_event_text(batch, event));
    return names->given[event->detail];
}

void pp_handler_names_free(struct pp_handler_names *names)
{
    for (size_t i = 0; i < PP_EXCEPTIONS; i++)
        free(names->given[i]);
}

const char *pp_handler_name(struct pp_handler_names *names, struct pp_symbols *symbols, unsigned number)
{
    if (names->given[number])
        return *names->given[number] ? names->given[number] : NULL;
    if (!names->vectors_read)
        pp_vector_table(symbols, names->vectors, PP_EXCEPTIONS);
    names->vectors_read = true;
    const struct pp_function *function = pp_vector_function(symbols, names->vectors[number]);
    return function ? function->name : NULL;
}

void pp_exception_title(unsigned number, char title[16])
{
    static const char *const titles[FIRST_IRQ] = {
        [1] = "Reset",         [2] = "NMI",        [3] = "HardFault",   [4] = "MemManage",
        [5] = "BusFault",      [6] = "UsageFault", [7] = "SecureFault", [11] = "SVCall",
        [12] = "DebugMonitor", [14] = "PendSV",    [15] = "SysTick",
    };
    if (number >= FIRST_IRQ)
        snprintf(title, 16, "IRQ %u", number - FIRST_IRQ);
    else if (titles[number])
        snprintf(title, 16, "%s", titles[number]);
    else
        snprintf(title, 16, "Exception %u", number);
}
