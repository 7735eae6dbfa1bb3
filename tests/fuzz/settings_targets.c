/* The text files that people write, and the journal. Each is also put to the use that it is read for. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/embedded.h"
#include "formats/export/gate.h"
#include "profile/profile.h"
#include "targets/architecture.h"
#include "targets/counters/selection.h"
#include "targets/journal.h"
#include "targets/rtos.h"
#include "tests/formats/every_kind.h"
#include "tests/fuzz/fuzz.h"
#include "ui/cli/arguments.h"

/* The linker gives the product this in place of its built-in files. */
struct pp_embedded_file pp_rtos_files[2];

static struct pp_check_inputs judged_run(void)
{
    static struct pp_symbols *symbols;
    static struct pp_profile *profile;
    static struct pp_summary *summary;
    if (!summary) {
        struct pp_event_list events = {0};
        make_every_kind(SAMPLED_PART | COUNTED_PART, &events);
        symbols = every_kind_symbols();
        profile = pp_profile_new(symbols);
        struct pp_batch batch =
            pp_event_list_batch(&events, PP_TIMES_EXACT, events.events[events.count - 1].time_ns);
        pp_profile_add(profile, &batch);
        pp_profile_finish(profile);
        summary = pp_profile_summarise(profile, &(struct pp_summary_options){0}, NULL);
        pp_event_list_free(&events);
    }
    return (struct pp_check_inputs){.run = summary, .symbols = symbols, .baseline = summary};
}

static bool run_budget(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    struct pp_budget budget = {0};
    pp_error err = {0};
    bool ok =
        explained(pp_budget_parse(&budget, (const char *)input.at, input.size, "budget.ini", &err), &err);
    if (ok) {
        struct pp_check check = {0};
        struct pp_buffer out = {0};
        struct pp_check_inputs inputs = judged_run();
        inputs.budget = &budget;
        REQUIRE(pp_check_make(&check, &inputs, NULL));
        pp_export_check_text(&check, &out);
        pp_export_check_junit(&check, "budget.ini", &out);
        REQUIRE(!memchr(out.data, '\033', out.size));
        pp_buffer_free(&out);
        pp_check_free(&check);
    }
    pp_budget_free(&budget);
    return ok;
}

static void make_budget_seeds(const struct fuzz_target *target, struct seeds seeds)
{
    (void)target;
    add_file_seeds(seeds, PP_SOURCE_DIR "/examples/ci/budget.ini");
    add_text_seed(seeds,
                  "A title\n[function \"fil*r\"]\nmax_share = 30,5 %\n[exception SysTick]\nmax_cycles = 2k\n"
                  "max_own_cycles = 100\nmax_mean_cycles = 90\nmax_per_second = 1e3\n[task c?ntrol]\n"
                  "max_share = 5%\n[counter loads]\nmax_per_second = 1M\nmax_increase = 2%\n"
                  "[quality]\nmax_lost = 1%\nmax_margin = 2%\n");
}

static bool run_chip(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    static struct pp_chip chip;
    pp_error err = {0};
    const struct pp_architecture *architecture =
        pp_chip_parse(&chip, "chip", "chip.ini", (const char *)input.at, input.size, &err)
            ? pp_architecture_of(&chip, &err)
            : NULL;
    return explained(architecture && (!architecture->prepare_probe ||
                                      architecture->prepare_probe(&chip, &(struct pp_probe_options){0},
                                                                  &(struct pp_access_port){0}, &err)),
                     &err);
}

static void make_chip_seeds(const struct fuzz_target *target, struct seeds seeds)
{
    (void)target;
    add_file_seeds(seeds, PP_SOURCE_DIR "/configs/targets/*.ini");
}

static bool run_event_file(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    struct pp_event_table table = {0};
    struct pp_selection *selection = calloc(1, sizeof *selection);
    pp_error err = {0};
    bool ok =
        explained(pp_event_table_add(&table, "events.ini", (const char *)input.at, input.size, &err), &err);
    if (ok &&
        explained(pp_selection_add_request(selection, &table, &(struct pp_count_request){0}, &err), &err))
        pp_selection_complete(selection, &table, (enum pp_gate_kind)(input.size % 2), 0);
    free(selection);
    pp_event_table_free(&table);
    return ok;
}

static void make_event_file_seeds(const struct fuzz_target *target, struct seeds seeds)
{
    (void)target;
    add_file_seeds(seeds, PP_SOURCE_DIR "/configs/events/c*.ini");
    add_text_seed(seeds, "[table]\ninclude = e200z759\ndefault = {loads,r39}:u@core0\n");
    add_text_seed(
        seeds, "[table]\ndefault = {a,b}:over=3,c@dsp0,0x39\nclock = a\nnumbers = 0 255\n"
               "[events]\na = 1 Cycles\nb = 2 Loads\n[event b]\naliases = d\ncounters = 0 1\nwithout = edge\n"
               "[event c]\nsum = a - b\nunits = dsp0\n[filter edge]\nbits = 1\n"
               "[filter over]\nbits = 0x20\nmost = 64\nevents = a b\nexcludes = edge\n"
               "[metric m]\ntitle = M\nformula = (a + 2.5) / b * seconds\nunit = %\ncost = b / a\n");
}

static bool run_rtos(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    static struct pp_symbols *symbols;
    if (!symbols) {
        symbols = pp_symbols_new();
        REQUIRE(pp_symbols_add_elf(symbols, PP_FIRMWARE_DIR "/symbols/data5.elf", NULL));
    }
    pp_rtos_files[0] = (struct pp_embedded_file){"kernel", (const char *)input.at, input.size};
    struct pp_rtos rtos;
    pp_error err = {0};
    bool ok = explained(pp_rtos_find(symbols, 1, &rtos, &err), &err);
    if (ok)
        pp_rtos_names_idle(&rtos, "IDLE");
    return ok;
}

static void make_rtos_seeds(const struct fuzz_target *target, struct seeds seeds)
{
    (void)target;
    add_text_seed(
        seeds, "[rtos]\nname = Kernel\nsymbol = absent motor.flags.low\ncurrent = chosen\ntask_name = name\n"
               "idle = data.c:none grid[{core}][0x2] motors[2].id\nidle_names = IDLE IDLE0\n"
               "idles_in_pendsv = yes\n");
}

/* probeprof.ini is looked for in the current folder. */
static bool run_project(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    static const struct {
        const char *name;
        enum pp_command_bit bit;
    } commands[] = {
        {"record", PP_FOR_RECORD}, {"stat", PP_FOR_STAT}, {"report", PP_FOR_REPORT}, {"check", PP_FOR_CHECK}};
    struct input_file file = open_input_file(input);
    char folder[] = "/tmp/probeprof-fuzz-XXXXXX";
    int home = open(".", O_RDONLY);
    REQUIRE(mkdtemp(folder) && chdir(folder) == 0 && symlink(file.path, "probeprof.ini") == 0);
    bool ok = true;
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        struct pp_arguments arguments;
        pp_error err = {0};
        ok &= explained(
            pp_arguments_parse(&arguments, commands[i].name, commands[i].bit, (char *[]){NULL}, &err), &err);
        REQUIRE(!arguments.options.allow_halt && !arguments.output && !arguments.command &&
                !arguments.openocd_files.count && arguments.options.method != PP_METHOD_HALT);
    }
    REQUIRE(unlink("probeprof.ini") == 0 && fchdir(home) == 0 && rmdir(folder) == 0);
    close(home);
    close_input_file(file);
    return ok;
}

static void make_project_seeds(const struct fuzz_target *target, struct seeds seeds)
{
    (void)target;
    add_file_seeds(seeds, PP_SOURCE_DIR "/examples/ci/probeprof.ini");
    add_text_seed(seeds,
                  "[probeprof]\nelf = \"app.elf\"\ncore = 1\nprobe = openocd:6666\nclock = 72MHz\nbaud = 2M\n"
                  "by = line\nawake = yes\nregion = radio=0x1000-0x2000\nsource_map = /a=/b\n"
                  "[record]\nmethod = swo\nrate = 10k\nspeed = 4 MHz\nexceptions = on\ntasks = no\n"
                  "watch = motor.speed\nitm-port = 1\nmax-halt = 2ms\nduration = 1.5s\nuntil-text = done\n"
                  "[stat]\nevents = cycles\ninterval = 100ms\nalarm = cycles>1M\nbetween = a,b\n"
                  "[check]\nbudget = budget.ini\n[report]\npower = active=10,sleep=1\n");
}

static bool read_zeros(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count, pp_error *err)
{
    (void)probe;
    (void)address;
    (void)err;
    memset(words, 0, count * sizeof *words);
    return true;
}

static bool read_listed_zeros(struct pp_probe *probe, const uint32_t *addresses, uint32_t *words,
                              size_t count, pp_error *err)
{
    return read_zeros(probe, addresses[0], words, count, err);
}

static bool write_nothing(struct pp_probe *probe, uint32_t address, uint32_t value, unsigned size,
                          pp_error *err)
{
    (void)probe;
    (void)address;
    (void)value;
    (void)size;
    (void)err;
    return true;
}

static bool run_journal(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    struct pp_probe probe = {.ops = &(struct pp_probe_ops){
                                 .read = read_zeros, .read_list = read_listed_zeros, .write = write_nothing}};
    struct input_file memory = open_input_file(input);
    struct pp_file *file = pp_file_claim(memory.path, NULL);
    struct pp_journal *journal = pp_journal_new(&probe, file, NULL);
    REQUIRE(journal);
    bool has_entries = pp_journal_depth(journal) > 0;
    uint32_t word;
    pp_journal_original(journal, 4, &word);
    REQUIRE(pp_journal_check(journal, PP_JOURNAL_ALL_GROUPS, &word, NULL) &&
            pp_journal_pay(journal, 1, NULL) && pp_journal_forget(journal, 2, NULL) &&
            pp_journal_undo(journal, 0, NULL));
    pp_journal_free(journal);
    journal = pp_journal_new(&probe, file, NULL);
    REQUIRE(pp_journal_depth(journal) == 0);
    pp_journal_free(journal);
    pp_file_close(file);
    close_input_file(memory);
    return has_entries;
}

static void make_journal_seeds(const struct fuzz_target *target, struct seeds seeds)
{
    (void)target;
    add_file_seeds(seeds, PP_SOURCE_DIR "/tests/targets/samples/*.journal");
}

const struct fuzz_target settings_targets[] = {
    {"budget", run_budget, make_budget_seeds, NULL},
    {"chip", run_chip, make_chip_seeds, NULL},
    {"event-file", run_event_file, make_event_file_seeds, NULL},
    {"rtos", run_rtos, make_rtos_seeds, NULL},
    {"project", run_project, make_project_seeds, NULL},
    {"journal", run_journal, make_journal_seeds, NULL},
    {0},
};
