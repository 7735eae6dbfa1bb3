/* doctor.c: a line for each link of the chain, then the verdict. */
#include "api/doctor_report.h"
#include "base/os/console.h"
#include "ui/cli/commands.h"
#include "ui/cli/follow.h"
#include "ui/cli/output.h"

static void print_step(void *context, const char *name, enum pp_grade grade, const char *finding)
{
    char lead[32];
    snprintf(lead, sizeof lead, "%-5s %-12s ", pp_grade_name(grade), name);
    pp_output_paragraph(context, lead, finding);
}

bool pp_command_doctor(struct pp_arguments *arguments, pp_error *err)
{
    const struct pp_doctor_listener listener = {print_step, pp_console_interrupted, stdout};
    struct pp_diagnosis diagnosis;
    pp_console_catch_interrupts();
    const char *path = arguments->report_path;
    if (!pp_follow_take_elfs(arguments, false, err) ||
        !(path ? pp_doctor_report(path, PP_VERSION, &arguments->options, &listener, &diagnosis, err)
               : pp_doctor_examine(&arguments->options, &listener, &diagnosis, err)))
        return false;
    putchar('\n');
    if (diagnosis.grade == PP_GRADE_OK) {
        puts("Nothing is wrong.");
    } else {
        pp_output_paragraph(stdout, "Cause:  ", diagnosis.cause);
        pp_output_paragraph(stdout, "Remedy: ", diagnosis.remedy);
    }
    pp_output_paragraph(stdout, "This set-up can do: ", diagnosis.abilities);
    if (path)
        pp_output_paragraph(stderr,
                            "note: ", "The report is saved. It is plain text, and holds no firmware bytes.");
    return diagnosis.grade != PP_GRADE_FAILED ||
           pp_fail(err, PP_E_TARGET, "this set-up cannot give a true profile");
}
