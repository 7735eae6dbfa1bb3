/* phrases.c: readings in words. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "profile/gate/readings.h"

const char *pp_subject_name(enum pp_subject subject)
{
    static const char *const names[PP_SUBJECTS] = {"cpu",  "function", "exception",
                                                   "task", "counter",  "quality"};
    return names[subject];
}

const char *pp_aspect_name(enum pp_aspect aspect)
{
    static const char *const names[] = {"share", "per_s", "mean_cycles", "max_cycles", "max_own_cycles"};
    return names[aspect];
}

struct pp_phrase pp_reading_title(const struct pp_readings *readings, const struct pp_reading *reading)
{
    const struct pp_summary *summary = readings->summary;
    const char *name = reading->subject == PP_SUBJECT_CPU ? "CPU load" : reading->name;
    char irq[24] = "", core[24] = "";
    if (reading->subject == PP_SUBJECT_COUNTER && pp_count_summary_units_in_use(&summary->counts) > 1)
        name = reading->key;
    /* Many interrupts can share a handler. */
    if (reading->subject == PP_SUBJECT_EXCEPTION && !strstr(name, reading->key))
        snprintf(irq, sizeof irq, " (%.16s)", reading->key);
    if (reading->subject != PP_SUBJECT_COUNTER && summary->next_core)
        snprintf(core, sizeof core, " on core %u", reading->core);
    struct pp_phrase title;
    char short_name[256];
    pp_text_printable(short_name, sizeof short_name, name);
    snprintf(title.text, sizeof title.text, "%s%s%s", short_name, irq, core);
    return title;
}

struct number {
    char text[48];
};

/* With its unit where that is a mere sign. */
static struct number number_of(enum pp_aspect aspect, double value, bool is_change)
{
    struct number number;
    const char *sign = !is_change || value == 0 ? "" : value < 0 ? "-" : "+";
    double size = fabs(value);
    char rate[32];
    pp_format_si(rate, sizeof rate, size, "");
    if (aspect == PP_ASPECT_SHARE)
        snprintf(number.text, sizeof number.text, "%s%.*f%s", sign, size > 0 && size < 0.001 ? 3 : 2,
                 100 * size, is_change ? "" : "%");
    else if (aspect == PP_ASPECT_PER_SECOND)
        snprintf(number.text, sizeof number.text, "%s%s/s", sign, rate);
    else
        snprintf(number.text, sizeof number.text, "%s%.*f", sign, size == floor(size) ? 0 : 1, size);
    return number;
}

static struct pp_phrase with_unit(enum pp_aspect aspect, double value, bool is_change)
{
    const char *unit = aspect >= PP_ASPECT_MEAN_CYCLES          ? " cycles"
                       : aspect == PP_ASPECT_SHARE && is_change ? " points"
                                                                : "";
    struct pp_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s%s", number_of(aspect, value, is_change).text, unit);
    return phrase;
}

struct pp_phrase pp_amount_phrase(enum pp_aspect aspect, double value)
{
    return with_unit(aspect, value, false);
}

struct pp_phrase pp_change_phrase(enum pp_aspect aspect, double change)
{
    return with_unit(aspect, change, true);
}

struct pp_phrase pp_range_phrase(enum pp_aspect aspect, struct pp_range range, bool is_change)
{
    struct pp_phrase phrase = {""};
    struct number low = number_of(aspect, range.low, is_change),
                  high = number_of(aspect, range.high, is_change);
    if (isfinite(range.low) && isfinite(range.high))
        snprintf(phrase.text, sizeof phrase.text, "%s to %s", low.text, high.text);
    else if (isfinite(range.low))
        snprintf(phrase.text, sizeof phrase.text, "at least %s", low.text);
    else if (isfinite(range.high))
        snprintf(phrase.text, sizeof phrase.text, "at most %s", high.text);
    return phrase;
}
