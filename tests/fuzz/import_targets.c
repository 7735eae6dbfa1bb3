/* Other tools' files. Each target is named after its format. */
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "tests/formats/inputs.h"
#include "tests/formats/wave_files.h"
#include "tests/fuzz/report.h"

#define MEMBER_MARK "\n==== "

enum {
    SAMPLE_HZ = 8000000,
    BAUD = 2000000,
    PACKETS = 12,
};

static bool run_import(const struct fuzz_target *target, struct bytes input)
{
    /* The size chooses the options, so that an input stays a plain file. */
    struct pp_input_options options = {.format = input.size % 4 == 3 ? NULL : target->name,
                                       .sample_hz = input.size % 4 == 1 ? SAMPLE_HZ : 0,
                                       .baud = input.size % 4 == 1 ? 0 : BAUD,
                                       .clock_hz = input.size % 4 == 2 ? 72000000 : 0};
    return report_on(input, options, NULL);
}

/* A changed zip only fails its checksum. So any other input is taken for the members of one: each is a name
 * on a line of its own and the contents, with MEMBER_MARK between them. */
static bool run_archive(const struct fuzz_target *target, struct bytes input)
{
    if (input.size == 0 || input.at[0] == 'P')
        return run_import(target, input);
    struct member members[16];
    size_t count = 0;
    for (; input.size && count < PP_COUNT(members); count++) {
        struct bytes contents = take_until(&input, MEMBER_MARK), name = take_until(&contents, "\n");
        members[count] = (struct member){.data = contents.at, .size = contents.size};
        memcpy(members[count].name, name.at, PP_MIN(name.size, sizeof members[count].name - 1));
    }
    struct pp_buffer file = {0};
    write_zip(members, count, &file);
    bool ok = run_import(target, bytes_of(&file));
    pp_buffer_free(&file);
    return ok;
}

static struct pp_buffer make_packets(size_t count, unsigned other_percent)
{
    struct pp_buffer packets = {0};
    make_stream((struct traffic){count, count, FLASH_START, 0x40, 10, other_percent}, &packets, NULL);
    return packets;
}

static void add_waves(struct seeds seeds, wave_writer *write)
{
    struct pp_buffer packets = make_packets(PACKETS, 0);
    for (enum pp_line_code code = PP_LINE_NRZ; code <= PP_LINE_MANCHESTER; code++) {
        double sample_hz = code == PP_LINE_NRZ ? SAMPLE_HZ : 2 * SAMPLE_HZ;
        struct wave wave = make_wave(
            (struct wave_shape){
                .code = code, .baud = BAUD, .sample_hz = sample_hz, .most_burst = 20, .most_pause = 5},
            &packets);
        struct pp_buffer file = {0};
        write(&wave, sample_hz, &file);
        add_seed(seeds, &file);
        free_wave(&wave);
    }
    pp_buffer_free(&packets);
}

static void write_sigrok_members(const struct wave *wave, double sample_hz, struct pp_buffer *file)
{
    pp_buffer_printf(file,
                     "metadata\n[device 1]\ncapturefile=logic-1\nsamplerate=%g MHz\nprobe1=SWO\nprobe2=D1\n"
                     "unitsize=1" MEMBER_MARK "logic-1-2\n" MEMBER_MARK "logic-1-1\n",
                     sample_hz / 1e6);
    sample_wave(wave, 0, file);
}

static void write_dsview_members(const struct wave *wave, double sample_hz, struct pp_buffer *file)
{
    struct pp_buffer samples = {0};
    sample_wave(wave, 0, &samples);
    pp_buffer_printf(
        file,
        "header\n[header]\ndevice mode = 0\nsamplerate = %g MHz\nprobe0 = CLK\nprobe4 = SWO" MEMBER_MARK
        "L-0/0\nUUUUUUUU" MEMBER_MARK "L-4/0\n",
        sample_hz / 1e6);
    for (size_t i = 0; i + 8 <= samples.size; i += 8) {
        unsigned bits = 0;
        for (unsigned bit = 0; bit < 8; bit++)
            bits |= (unsigned)samples.data[i + bit] << bit;
        pp_buffer_append(file, &(uint8_t){(uint8_t)bits}, 1);
    }
    pp_buffer_free(&samples);
}

static void add_framed(struct seeds seeds, bool in_orbflow)
{
    struct pp_buffer packets = make_packets(100, 20), file = {0};
    for (size_t at = 0; at < packets.size; at += 50) {
        struct pp_buffer piece = {.data = packets.data + at, .size = PP_MIN(packets.size - at, 50)};
        for (uint8_t id = 1; id <= 2; id++)
            (in_orbflow ? pack_orbflow : pack_tpiu)(id, &piece, &file);
    }
    add_seed(seeds, &file);
    pp_buffer_free(&packets);
}

static void add_rows(struct seeds seeds, const char *title, const char *lead, const char *middle,
                     const char *tail)
{
    struct pp_buffer packets = make_packets(PACKETS, 0), file = {0};
    pp_buffer_printf(&file, "%s", title);
    for (size_t i = 0; i < packets.size; i++)
        pp_buffer_printf(&file, "%s%04zu%s%02X%s\n", lead, i, middle, (uint8_t)packets.data[i], tail);
    add_seed(seeds, &file);
    pp_buffer_free(&packets);
}

static const struct {
    const char *format;
    wave_writer *write;
} waves[] = {
    {"sigrok", write_sigrok},        {"sigrok", write_wide_sigrok},   {"dsview", write_dsview},
    {"saleae", write_saleae_0},      {"saleae", write_saleae_1},      {"vcd", write_vcd},
    {"level-csv", write_saleae_csv}, {"level-csv", write_sigrok_csv},
};

static const struct {
    const char *format, *text;
} texts[] = {
    {"dsview-text",
     "Id,Time[ns],ARM ITM: Program counter\n1,1000.00,PC: 0x08000218\n2,2500.33,PC: 0x0800021a\n"},
    {"dsview-text", "\357\273\277Id;Time[s];PC\r\n0;1e-06;PC: 0x08000218\r\n1;2,5e-06;PC: 0x0800021a\r\n"},
    {"dsview-text",
     "Id,Time[ns],A,B,C\n1,10.00,Enter: IRQ 28,,IRQ 28\n2,20.00,,Timestamp: 100 (exact),\n"
     "3,30.00,Resume: Thread,Timestamp: 150 (event delayed),\n4,40.00,,Overflow,\n"
     "5,50.00,Watchpoint 1: PC 0x08000290,,\n6,60.00,Watchpoint 0: Write data 0x0100,,\n"
     "7,70.00,2: \"a,b\",,\n8,80.00,1: 0x0000002a,,\n9,90.00,0: \"x\ny\"\n10,95.00,,,main.c:12\n"},
    {"sigrok-text",
     "100-120 uart-1: 17\n100-200 arm_itm-1: PC: 0x08000218\n300-400 arm_itm-1: Enter: SysTick\n"
     "410-420 arm_itm-1: Timestamp: 100 (exact)\n430-440 arm_itm-1: Exit: SysTick\n"
     "450-460 arm_itm-1: 0: \"text\"\n470-480 arm_itm-1: Watchpoint 0: Read data 0x01\n"},
    {"pcs", "# polled\n0x08000218\n800021a # again\n0xe000101c: 0800021c \nffffffff\n"},
    {"gem5",
     "gem5 Simulator System\n"
     "1000: system.cpu1.ncp: [STC Perf Tag] "
     "UnitName:vme,InstName:vadd,Event:InstInNCP,Status:start,InstId:1\n"
     "2000: system.cpu1.ncp: [STC Perf Tag] "
     "UnitName:vme,InstName:vmul,Event:InstInNCP,Status:start,InstId:2\n"
     "3000: system.cpu1.ncp: [STC Perf Tag] UnitName:vme,InstName:vadd,Event:InstInNCP,Status:stop,InstId:1\n"
     "4500: system.cpu1.ncp: [STC Perf Tag] UnitName:vme,InstName:vmul,Event:InstInNCP,Status:stop,InstId:2\n"
     "5000: system.cpu0: [STC Perf Tag] UnitName:dma,InstName:copy,Event:SysDMA,Status:start,Size:64\n"
     "900: system.cpu0: [STC Perf Tag] UnitName:mcu,InstName:nop,Event:Issue,Status:once\n"},
    {"chrome",
     "[{\"ph\":\"B\",\"name\":\"a\",\"pid\":1,\"tid\":2,\"ts\":1.5,\"args\":{\"k\":[1,\"\\u00e9\"]}},\n"
     "{\"ph\":\"X\",\"name\":\"b\",\"pid\":1,\"tid\":2,\"ts\":2,\"dur\":1e1},\n"
     "{\"ph\":\"E\",\"pid\":1,\"tid\":2,\"ts\":7},{\"ph\":\"i\",\"s\":\"g\",\"name\":\"c\",\"ts\":3},{}]"},
    {"chrome", "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
               "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":2,\"args\":{\"name\":\"main\"}},\n"
               "{\"ph\":\"b\",\"name\":\"a\",\"cat\":\"io\",\"id\":\"0x1\",\"pid\":1,\"ts\":1},\n"
               "{\"ph\":\"e\",\"name\":\"a\",\"cat\":\"io\",\"id2\":{\"local\":1},\"pid\":1,\"ts\":4},\n"
               "{\"ph\":\"C\",\"name\":\"heap\",\"pid\":1,\"ts\":2,\"args\":{\"used\":1.5e3}},\n"
               "{\"ph\":\"s\",\"ts\":2}]}"},
};

static bool takes(const struct fuzz_target *target, const char *format)
{
    return strcmp(target->name, format) == 0;
}

static void make_import_seeds(const struct fuzz_target *target, struct seeds seeds)
{
    for (size_t i = 0; i < PP_COUNT(waves); i++)
        if (takes(target, waves[i].format))
            add_waves(seeds, waves[i].write);
    for (size_t i = 0; i < PP_COUNT(texts); i++)
        if (takes(target, texts[i].format))
            add_text_seed(seeds, texts[i].text);
    if (target->run == run_archive)
        add_waves(seeds, takes(target, "sigrok") ? write_sigrok_members : write_dsview_members);
    if (takes(target, "swo")) {
        struct pp_buffer packets = make_packets(100, 30);
        add_seed(seeds, &packets);
        add_framed(seeds, false);
    }
    if (takes(target, "orbflow"))
        add_framed(seeds, true);
    if (takes(target, "uart-csv")) {
        add_rows(seeds, "Time [s],Value,Parity Error,Framing Error\n", "0.", ",0x", ",,");
        add_rows(seeds, "Id,Time[ns],1:UART: RX/TX\n", "1,", ".00,", "");
        add_rows(seeds, "name,type,start_time,duration,\"data\"\n",
                 "\"Serial\",\"data\",2022-12-31T23:59:59.", "+00:00,9.5e-06,0x", "");
    }
    if (takes(target, "sigrok-text"))
        add_rows(seeds, "", "", "-9999 uart-1: ", "");
    if (takes(target, "pcs")) {
        struct pp_buffer utf16 = {0};
        pp_buffer_append(&utf16, "\377\376", 2);
        for (const char *each = "0x08000218\r\n0x0800021a\r\n"; *each; each++)
            pp_buffer_append(&utf16, (char[]){*each, 0}, 2);
        add_seed(seeds, &utf16);
    }
}

const struct fuzz_target import_targets[] = {
    {"sigrok", run_archive, make_import_seeds, NULL},
    {"dsview", run_archive, make_import_seeds, NULL},
    {"vcd", run_import, make_import_seeds, NULL},
    {"level-csv", run_import, make_import_seeds, NULL},
    {"saleae", run_import, make_import_seeds, NULL},
    {"swo", run_import, make_import_seeds, NULL},
    {"orbflow", run_import, make_import_seeds, NULL},
    {"uart-csv", run_import, make_import_seeds, NULL},
    {"dsview-text", run_import, make_import_seeds, NULL},
    {"sigrok-text", run_import, make_import_seeds, NULL},
    {"pcs", run_import, make_import_seeds, NULL},
    {"gem5", run_import, make_import_seeds, NULL},
    {"chrome", run_import, make_import_seeds, NULL},
    {0},
};
