/* doctor.h: walks the chain from the probe to the ELF, and says where it breaks. */
#pragma once
#include "api/options.h"

enum pp_grade {
    PP_GRADE_OK,
    PP_GRADE_SKIPPED,
    PP_GRADE_WARNING, /* Profiling works, but not as well as it could. */
    PP_GRADE_FAILED,
};

/* "ok", "-", "warn" or "FAIL". */
const char *pp_grade_name(enum pp_grade grade);

struct pp_doctor_listener {
    void (*step)(void *context, const char *name, enum pp_grade grade, const char *finding);
    bool (*interrupted)(void);
    void *context;
};

struct pp_diagnosis {
    enum pp_grade grade;           /* The worst. */
    char cause[1024], remedy[256]; /* Of the first step with that grade; "" if all is well. */
    char abilities[256];
};

/* Reports every step, and puts the target back. Fails only if the options are wrong. */
bool pp_doctor_examine(const struct pp_options *options, const struct pp_doctor_listener *listener,
                       struct pp_diagnosis *diagnosis, pp_error *err);
