/* notes.h: what the source said in words. Start with one that is all zeros. */
#pragma once
#include "base/event.h"
#include "profile/regions.h"

enum {
    /* Room for the codes of later releases too. Higher ones are skipped. */
    PP_MAX_SETTINGS = 32,
    PP_MAX_WARNINGS = 128,
};

struct pp_notes {
    char *settings[PP_MAX_SETTINGS]; /* By enum pp_setting; NULL if not given. */
    char *warnings[PP_MAX_WARNINGS]; /* By enum pp_warning; NULL if not given, or withdrawn. */
    struct pp_regions regions;
};

/* Takes a SETTING, WARNING or REGION event. False if memory ran out. */
bool pp_notes_take(struct pp_notes *notes, const struct pp_event *event, const char *text);
void pp_notes_free(struct pp_notes *notes);
