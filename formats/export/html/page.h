/* page.h: the data of the HTML report while it is put together. page/types.d.ts describes the result. */
#pragma once
#include "formats/export.h"
#include "formats/export/json_writer.h"

struct pp_page {
    struct pp_export *export;
    struct writer w;
    json_t *strings, *string_indexes;
};

/* The index of a text in the page's "strings", where it is added if it is new. That of "" is 0. */
uint32_t pp_page_string(struct pp_page *page, const char *text);

/* Each adds its members to the root, and sets `w.failed` if memory ran out. */
void pp_page_add_tables(struct pp_page *page);
void pp_page_add_calls(struct pp_page *page);
bool pp_page_add_listings(struct pp_page *page, pp_error *err);
bool pp_page_add_timeline(struct pp_page *page, pp_error *err);

static inline void push_count(struct writer *w, json_t *array, uint64_t count)
{
    push(w, array, json_integer((json_int_t)count));
}
