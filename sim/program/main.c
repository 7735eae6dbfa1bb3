/* probeprof-sim: the command line. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/program/guests.h"
#include "sim/program/recorder.h"
#include "sim/program/server.h"
#include "sim/usb/descriptors.h"

enum {
    EXIT_USAGE = 2,
    MAX_FAULT_OPTIONS = 64
};

struct arguments {
    const char *chip, *firmware, *truth_path, *tape_path;
    const struct guest_kind *guest;
    double tape_seconds;
    struct sim_options board;
    struct usb_plug plug;
    bool swo_tcp, swo_serial;
    uint64_t latency_us;
    const char *faults[MAX_FAULT_OPTIONS];
    size_t fault_count;
    bool help;
};

static void print_faults(const struct fault_kind *kinds, size_t count)
{
    for (const struct fault_kind *kind = kinds; kind < kinds + count; kind++) {
        int width = printf("  %s%s%s", kind->name, kind->value_name ? "=" : "",
                           kind->value_name ? kind->value_name : "");
        printf("%*s%s\n", 25 - width, "", kind->effect);
    }
}

static void print_guest(const struct guest_kind *kind)
{
    printf("\n--chip %s adds bitbang=PORT, for OpenOCD's remote_bitbang, and these faults:\n", kind->name);
    print_faults(kind->faults, kind->fault_count);
    for (size_t i = 0; i < kind->command_count; i++)
        printf("Control line: %s%s\n", kind->commands[i].name, kind->commands[i].argument);
}

static void print_help(void)
{
    puts("usage: probeprof-sim [options] firmware.elf\n"
         "\n"
         "Runs firmware on a virtual chip with an ST-Link, and prints\n"
         "'ready stlink=PORT control=PORT' when it listens. To attach:\n"
         "  openocd -f interface/stlink-dap.cfg -c 'st-link backend tcp PORT' -f target/stm32f1x.cfg\n"
         "\n"
         "  --chip NAME           stm32f103 (the default), stm32h743, nrf52840, rp2040, rp2350,\n"
         "                        cortex-m55, samd21, or one of those at the end\n"
         "  --truth FILE          write what really happened, on 'truth' and at exit\n"
         "  --ppm N               error of the board's clock (30)\n"
         "  --seed N              seed for the faults that strike at random (1)\n"
         "  --stlink VERSION      the probe and its firmware, such as V2J28 or V3J7 (V2J37)\n"
         "  --latency-us N        time for each probe command, besides the wire's (250)\n"
         "  --usb KIND            also be a USB probe: cmsis-dap-fs, cmsis-dap-hs, cmsis-dap-noswo,\n"
         "                        cmsis-dap-v1, cmsis-dap-wch, jlink-fs, jlink-hs, stlink-v2,\n"
         "                        stlink-v2-1 or stlink-v3\n"
         "  --usb-dir DIR         where it appears: the UMOCKDEV_DIR of the programs that use it\n"
         "  --usb-serial TEXT     its serial number\n"
         "  --usb-port N          its port on bus 1 (the first free one)\n"
         "  --unpaced             answer at once, for benchmarks on modelled link time\n"
         "  --swo-tcp             also send the SWO bytes from a TCP port\n"
         "  --swo-serial          also wire the SWO pin to a pty, as to a serial adapter\n"
         "  --fault NAME[=VALUE]  switch a fault on; may be repeated\n"
         "  --write-tape FILE     record the firmware for replay, and exit\n"
         "  --seconds N           length of that tape (1)\n"
         "\n"
         "The control port takes the lines: mark, truth, reset, power-cycle MS, clock HZ,\n"
         "load ELF, wave MS FILE, fault NAME[=VALUE], clear NAME.\n"
         "\n"
         "Faults:");
    print_faults(fault_kinds, FAULT_COUNT);
    for (const struct guest_kind *const *kind = guest_kinds; *kind; kind++)
        print_guest(*kind);
}

static bool parse_real(const char *text, double least, double most, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && *number >= least && *number <= most;
}

static bool add_fault(struct arguments *arguments, const char *text, struct sim_error *err)
{
    if (arguments->fault_count == MAX_FAULT_OPTIONS)
        return sim_fail(err, "--fault may be given %d times at most", MAX_FAULT_OPTIONS);
    arguments->faults[arguments->fault_count++] = text;
    return true;
}

/* Only once every option has been read is the chip known. */
static bool suits_chip(const struct arguments *arguments, struct sim_error *err)
{
    const struct guest_kind *guest = arguments->guest;
    for (size_t i = 0; i < arguments->fault_count; i++) {
        enum fault fault;
        size_t guest_fault;
        uint32_t value;
        if (!(guest ? guest_parse_fault(guest, arguments->faults[i], &guest_fault, &value, err)
                    : fault_parse(arguments->faults[i], &fault, &value, err)))
            return false;
    }
    return !guest || !(arguments->tape_path || arguments->swo_tcp || arguments->swo_serial) ||
           sim_fail(err, "%s has neither tapes nor SWO", guest->name);
}

static bool take_usb_option(struct usb_plug *plug, int option, struct sim_error *err)
{
    uint64_t port;
    switch (option) {
    case 'u':
        plug->kind = probe_kind_find(optarg, err);
        return plug->kind;
    case 'd':
        plug->folder = optarg;
        return true;
    case 'e':
        plug->serial = optarg;
        return strlen(optarg) <= MOST_SERIAL_CHARACTERS ||
               sim_fail(err, "--usb-serial takes %d characters at most", MOST_SERIAL_CHARACTERS);
    default:
        if (!sim_parse_number(optarg, 1, MOST_USB_PORTS, &port))
            return sim_fail(err, "--usb-port needs a number from 1 to %d", MOST_USB_PORTS);
        plug->port = (unsigned)port;
        return true;
    }
}

/* Fill in what the options left open, and check that they agree. */
static bool settle_probe(struct usb_plug *plug, struct sim_error *err)
{
    const struct probe_kind *kind = plug->kind;
    bool is_stlink = kind && kind->stlink.hardware;
    if (!plug->stlink.hardware)
        plug->stlink = is_stlink ? kind->stlink : (struct stlink_version){2, 37};
    if (!kind)
        return (!plug->folder && !plug->serial && !plug->port) ||
               sim_fail(err, "give --usb KIND too; see --help");
    if (is_stlink && plug->stlink.hardware != kind->stlink.hardware)
        return sim_fail(err, "%s needs firmware such as V%uJ%u", kind->name, kind->stlink.hardware,
                        kind->stlink.jtag);
    plug->serial = plug->serial ? plug->serial : kind->serial;
    return (plug->folder && *plug->folder) || sim_fail(err, "--usb needs --usb-dir DIR");
}

static bool take_option(struct arguments *arguments, int option, const char *word, struct sim_error *err)
{
    switch (option) {
    case 'h':
        arguments->help = true;
        return true;
    case 'c':
        arguments->guest = guest_kind_find(optarg);
        arguments->chip = optarg;
        return arguments->guest || face_find(optarg, err);
    case 't':
        arguments->truth_path = optarg;
        return true;
    case 'w':
        arguments->tape_path = optarg;
        return true;
    case 'u':
    case 'd':
    case 'e':
    case 'o':
        return take_usb_option(&arguments->plug, option, err);
    case 'U':
        arguments->plug.unpaced = true;
        return true;
    case 'T':
        arguments->swo_tcp = true;
        return true;
    case 'S':
        arguments->swo_serial = true;
        return true;
    case 'f':
        return add_fault(arguments, optarg, err);
    case 'p':
        return parse_real(optarg, -100000, 100000, &arguments->board.clock_error_ppm) ||
               sim_fail(err, "--ppm needs a number from -100000 to 100000");
    case 's':
        return sim_parse_number(optarg, 0, UINT64_MAX, &arguments->board.seed) ||
               sim_fail(err, "--seed needs a whole number");
    case 'v':
        return stlink_parse_version(optarg, &arguments->plug.stlink) ||
               sim_fail(err, "--stlink needs a version such as V2J37 or V3J7");
    case 'l':
        return sim_parse_number(optarg, 0, 100000, &arguments->latency_us) ||
               sim_fail(err, "--latency-us needs a whole number up to 100000");
    case 'n':
        return parse_real(optarg, 0.01, 10, &arguments->tape_seconds) ||
               sim_fail(err, "--seconds needs a number from 0.01 to 10");
    default:
        return sim_fail(err, "%.60s %s; see --help", word,
                        option == ':' ? "needs a value" : "is not an option");
    }
}

static bool parse_arguments(int argc, char **argv, struct arguments *arguments, struct sim_error *err)
{
    static const struct option options[] = {
        {"help", no_argument, NULL, 'h'},
        {"chip", required_argument, NULL, 'c'},
        {"truth", required_argument, NULL, 't'},
        {"ppm", required_argument, NULL, 'p'},
        {"seed", required_argument, NULL, 's'},
        {"stlink", required_argument, NULL, 'v'},
        {"latency-us", required_argument, NULL, 'l'},
        {"fault", required_argument, NULL, 'f'},
        {"write-tape", required_argument, NULL, 'w'},
        {"seconds", required_argument, NULL, 'n'},
        {"usb", required_argument, NULL, 'u'},
        {"usb-dir", required_argument, NULL, 'd'},
        {"usb-serial", required_argument, NULL, 'e'},
        {"usb-port", required_argument, NULL, 'o'},
        {"unpaced", no_argument, NULL, 'U'},
        {"swo-tcp", no_argument, NULL, 'T'},
        {"swo-serial", no_argument, NULL, 'S'},
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;)
        if (!take_option(arguments, option, argv[optind - 1], err))
            return false;
    arguments->firmware = argv[optind];
    if (!arguments->help && !(settle_probe(&arguments->plug, err) && suits_chip(arguments, err)))
        return false;
    if (optind == argc && arguments->guest && !arguments->guest->needs_firmware)
        return true;
    return arguments->help || optind + 1 == argc || sim_fail(err, "give one firmware file; see --help");
}

static bool run(struct bench *bench, const struct arguments *arguments, struct sim_error *err)
{
    bench->guest = arguments->guest;
    bench->chip = arguments->chip;
    bench->truth_path = arguments->truth_path;
    bench->latency_ns = arguments->latency_us * 1000;
    bench->stlink.version = arguments->plug.stlink;
    bench->unpaced = arguments->plug.unpaced;
    bench->swo_tcp = arguments->swo_tcp;
    bench->swo_serial = arguments->swo_serial;
    if (!bench_start(bench, arguments->firmware, &arguments->board, err))
        return false;
    if (arguments->tape_path)
        return record_tape(bench->board, arguments->tape_seconds, arguments->tape_path, err);
    for (size_t i = 0; i < arguments->fault_count; i++)
        if (!sim_board_set_fault(bench->board, arguments->faults[i], err))
            return false;
    if (arguments->plug.kind && !(bench->usb = usb_port_open(&arguments->plug, bench->board, err)))
        return false;
    /* Writing the truth at once finds a bad path before anything depends on it. */
    return (!bench->truth_path || bench_write_truth(bench, err)) && server_run(bench, err) &&
           (!bench->truth_path || bench_write_truth(bench, err));
}

int main(int argc, char **argv)
{
    struct arguments arguments = {
        .tape_seconds = 1, .board = {.clock_error_ppm = 30, .seed = 1}, .latency_us = 250};
    struct sim_error err;
    if (!parse_arguments(argc, argv, &arguments, &err)) {
        fprintf(stderr, "probeprof-sim: %s\n", err.text);
        return EXIT_USAGE;
    }
    if (arguments.help) {
        print_help();
        return EXIT_SUCCESS;
    }
    struct bench *bench = sim_allocate(1, sizeof *bench);
    bool ok = run(bench, &arguments, &err);
    if (!ok)
        fprintf(stderr, "probeprof-sim: %s\n", err.text);
    bench_stop(bench);
    free(bench);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
