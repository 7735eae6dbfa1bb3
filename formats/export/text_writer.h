/* text_writer.h: what the parts of the text report share. */
#pragma once
#include "base/buffer.h"
#include "profile/summary.h"

struct pp_figure {
    char text[32];
};

/* "1,234,567" */
struct pp_figure pp_grouped(uint64_t count);

/* Rounded outwards, so that it never looks more certain than it is. */
struct pp_share pp_in_percent(struct pp_share share);

/* The number of characters in so many bytes of UTF-8. */
size_t pp_columns_of(const char *text, size_t size);

void pp_text_hotspots(const struct pp_summary *summary, struct pp_buffer *out);

/* The parts after the hotspots, for the table in text.c. Each writes nothing if `core` does not have it, and
 * otherwise begins with a blank line. `of_core` is "", or " on core 1" where there are several. */
void pp_text_units(const struct pp_summary *core, const char *of_core, struct pp_buffer *out);
void pp_text_stacks(const struct pp_summary *core, const char *of_core, struct pp_buffer *out);
void pp_text_branches(const struct pp_summary *core, const char *of_core, struct pp_buffer *out);
void pp_text_exceptions(const struct pp_summary *core, const char *of_core, struct pp_buffer *out);
void pp_text_itm(const struct pp_summary *core, const char *of_core, struct pp_buffer *out);
void pp_text_tasks(const struct pp_summary *core, const char *of_core, struct pp_buffer *out);
void pp_text_variables(const struct pp_summary *core, const char *of_core, struct pp_buffer *out);
