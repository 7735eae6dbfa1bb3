#include "profile/notes.h"

#include <stdlib.h>

#include "base/text.h"

static bool replace(char **place, const char *text)
{
    free(*place);
    *place = *text ? pp_text_printable_copy(text) : NULL;
    return *place || !*text;
}

bool pp_notes_take(struct pp_notes *notes, const struct pp_event *event, const char *text)
{
    if (event->kind == PP_EVENT_SETTING && event->detail < PP_MAX_SETTINGS)
        return replace(&notes->settings[event->detail], text);
    if (event->kind == PP_EVENT_WARNING && event->detail < PP_MAX_WARNINGS)
        return replace(&notes->warnings[event->detail], text);
    return event->kind != PP_EVENT_REGION || pp_regions_add(&notes->regions, text);
}

void pp_notes_free(struct pp_notes *notes)
{
    for (size_t i = 0; i < PP_MAX_SETTINGS; i++)
        free(notes->settings[i]);
    for (size_t i = 0; i < PP_MAX_WARNINGS; i++)
        free(notes->warnings[i]);
    pp_regions_free(&notes->regions);
}
