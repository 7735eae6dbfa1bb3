/* handler_names.h: what to call each exception. Start with one that is all zeros. */
#pragma once
#include "profile/timeline.h"
#include "symbols/symbols.h"

struct pp_handler_names {
    char *given[PP_EXCEPTIONS];
    uint32_t vectors[PP_EXCEPTIONS]; /* The ELF's, for a source that gives no names. */
    bool vectors_read;
};

/* Takes a PP_EVENT_HANDLER_NAME. False if memory ran out. */
bool pp_handler_names_take(struct pp_handler_names *names, const struct pp_batch *batch,
                           const struct pp_event *event);
void pp_handler_names_free(struct pp_handler_names *names);

/* The function in an exception's vector; NULL if unknown. Valid until `names` changes. */
const char *pp_handler_name(struct pp_handler_names *names, struct pp_symbols *symbols, unsigned number);

/* The architecture's name for it: "SysTick", "IRQ 28". */
void pp_exception_title(unsigned number, char title[16]);
