/* check.c: a check's rulings, as text and as JUnit XML. */
#include <string.h>

#include "formats/export/gate.h"

void pp_export_check_text(const struct pp_check *check, struct pp_buffer *out)
{
    static const char *const LABELS[] = {
        [PP_WITHIN] = "ok", [PP_UNJUDGED] = "CANNOT JUDGE", [PP_OVER] = "OVER"};
    size_t over = pp_check_count(check, PP_OVER), unjudged = pp_check_count(check, PP_UNJUDGED);
    int width = (int)strlen(LABELS[unjudged ? PP_UNJUDGED : PP_OVER]);
    for (const struct pp_ruling *ruling = check->rulings; ruling < check->rulings + check->count; ruling++) {
        pp_buffer_printf(out, "%-*s  %s\n", width, LABELS[ruling->outcome], ruling->title.text);
        for (const char *line = pp_buffer_text(&ruling->findings); *line; line = strchr(line, '\n') + 1)
            pp_buffer_printf(out, "%*s    %.*s\n", width, "", (int)strcspn(line, "\n"), line);
    }
    pp_buffer_printf(out, "\n%s: %zu over, %zu not judged, %zu ok.\n",
                     over       ? "Over budget"
                     : unjudged ? "Cannot judge"
                                : "Within budget",
                     over, unjudged, pp_check_count(check, PP_WITHIN));
}

/* The text is printable UTF-8, of which XML forbids only U+FFFE and U+FFFF. */
static void put_xml(struct pp_buffer *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (strncmp(text + i, "\xEF\xBF\xBE", 3) == 0 || strncmp(text + i, "\xEF\xBF\xBF", 3) == 0) {
            pp_buffer_append(out, "?", 1);
            i += 2;
        } else if (strchr("<>&\"", text[i])) {
            pp_buffer_printf(out, "&#%d;", text[i]);
        } else {
            pp_buffer_append(out, text + i, 1);
        }
    }
}

static void put_attribute(struct pp_buffer *out, const char *name, const char *text)
{
    pp_buffer_printf(out, " %s=\"", name);
    put_xml(out, text, strcspn(text, "\n"));
    pp_buffer_append(out, "\"", 1);
}

static void put_case(struct pp_buffer *out, const struct pp_ruling *ruling, const char *budget_name)
{
    static const char *const TAGS[] = {
        [PP_WITHIN] = "system-out", [PP_UNJUDGED] = "error", [PP_OVER] = "failure"};
    const char *findings = pp_buffer_text(&ruling->findings);
    pp_buffer_printf(out, "    <testcase classname=\"probeprof.%s\" time=\"0\"",
                     pp_subject_name(ruling->subject));
    put_attribute(out, "name", ruling->title.text);
    if (ruling->line) {
        put_attribute(out, "file", budget_name);
        pp_buffer_printf(out, " line=\"%d\"", ruling->line);
    }
    pp_buffer_printf(out, ">\n      <%s", TAGS[ruling->outcome]);
    if (ruling->outcome != PP_WITHIN) {
        put_attribute(out, "type", ruling->outcome == PP_OVER ? "over_budget" : "cannot_judge");
        put_attribute(out, "message", findings);
    }
    pp_buffer_append(out, ">", 1);
    put_xml(out, findings, ruling->findings.size);
    pp_buffer_printf(out, "</%s>\n    </testcase>\n", TAGS[ruling->outcome]);
}

void pp_export_check_junit(const struct pp_check *check, const char *budget_name, struct pp_buffer *out)
{
    pp_buffer_printf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite");
    put_attribute(out, "name", budget_name);
    pp_buffer_printf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"0\" time=\"0\">\n",
                     check->count, pp_check_count(check, PP_OVER), pp_check_count(check, PP_UNJUDGED));
    for (size_t i = 0; i < check->count; i++)
        put_case(out, &check->rulings[i], budget_name);
    pp_buffer_printf(out, "  </testsuite>\n</testsuites>\n");
}
