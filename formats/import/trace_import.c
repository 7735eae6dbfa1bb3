#include "formats/import/trace_import.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/warning.h"
#include "protocols/tpiu_census.h"

enum {
    WIRE = 0,
    PIECE_BYTES = 8 * 1024,       /* Its events stay in the first-level cache. */
    PATIENCE_BYTES = 1024 * 1024, /* Give up on a file that has shown no packet by now. */
    HEAD_BYTES = 4096,
    /* Cores are numbered in the order of their IDs, among those that have shown themselves by now. */
    ROLL_CALL_BYTES = 64 * 1024,
    /* Any large file has stretches that read as packets. Mostly garbage is a capture only if it has this
     * many. */
    CONVINCING_SAMPLES = 1000,
    CONVINCING_SHARE = 100, /* And if they are one in so many of its bytes. */
    GARBLED_PERCENT = 10,
    LEAST_PACKETS_OF_SOURCE = 8,
    LEAST_BYTES_OF_SOURCE = 64, /* Damage names sources that do not exist. */
    LEAST_SHARE_OF_SOURCE = 1000,
};

static void decode(void *context, unsigned id, struct pp_trace_bytes bytes)
{
    struct pp_trace_import *import = context;
    struct pp_input *input = import->capture.input;
    struct pp_trace_source *source = &import->sources[id];
    if (source->bytes == 0) {
        struct pp_trace_options options = {.framing = id == WIRE ? input->options->framing : PP_FRAMING_PLAIN,
                                           .code = pp_symbols_image(input->symbols),
                                           .others = {decode, import}};
        source->decoder = pp_trace_decoder_new(&options);
        import->out_of_memory |= !source->decoder;
        import->last_id = PP_MAX(import->last_id, id);
    }
    source->bytes += bytes.size;
    if (source->decoder)
        pp_trace_decode_captured(source->decoder, bytes, &source->events);
}

static struct pp_trace_status status_of(const struct pp_trace_source *source)
{
    return source->decoder ? pp_trace_status(source->decoder) : (struct pp_trace_status){0};
}

/* The source that has this ID, whether it came through the wire's decoder or its own. */
static struct pp_trace_source *source_with(struct pp_trace_import *import, unsigned id)
{
    struct pp_trace_source *wire = &import->sources[WIRE];
    return wire->bytes && status_of(wire).source_id == id ? wire : id == WIRE ? NULL : &import->sources[id];
}

static void give_core(struct pp_trace_import *import, struct pp_trace_source *source, unsigned id)
{
    struct pp_trace_status status = status_of(source);
    if (source->has_core || source->is_skipped || status.bytes == 0)
        return;
    bool is_wire = source == &import->sources[WIRE];
    source->is_itm = is_wire ? status.packets > 0
                             : status.packets >= LEAST_PACKETS_OF_SOURCE &&
                                   status.damaged_bytes * 100 < status.bytes * GARBLED_PERCENT;
    uint32_t wanted = import->capture.input->options->trace_id;
    if (source->is_itm && (!wanted || id == wanted)) {
        source->has_core = true;
        source->core = import->cores++;
    } else if (source->is_itm || (!is_wire && source->bytes > ROLL_CALL_BYTES)) {
        source->is_skipped = true;
    }
    if (source->is_skipped && !is_wire) {
        pp_trace_decoder_free(source->decoder);
        source->decoder = NULL;
    }
}

static void merge_by_time(struct pp_event_list *into, const struct pp_event_list *from)
{
    size_t old = into->count, added = from->count;
    if (!pp_event_list_reserve(into, added))
        return;
    into->count += added;
    for (size_t at = into->count; added > 0;) {
        bool old_is_later = old > 0 && into->events[old - 1].time_ns > from->events[added - 1].time_ns;
        into->events[--at] = old_is_later ? into->events[--old] : from->events[--added];
    }
}

static bool send(struct pp_trace_import *import, bool ended, pp_error *err)
{
    struct pp_trace_status wire = status_of(&import->sources[WIRE]);
    if (wire.framing != PP_FRAMING_PLAIN && import->bytes < ROLL_CALL_BYTES && !ended)
        return !import->out_of_memory || pp_fail_memory(err);
    for (unsigned id = 0; id <= PP_MAX(import->last_id, wire.source_id); id++) {
        if (source_with(import, id))
            give_core(import, source_with(import, id), id);
    }
    struct pp_event_list *out = &import->capture.events;
    for (struct pp_trace_source *source = import->sources; source <= import->sources + import->last_id;
         source++) {
        import->out_of_memory |= source->events.out_of_memory;
        for (size_t i = 0; source->core && i < source->events.count; i++)
            source->events.events[i].core = source->core;
        if (source->has_core && out->count == 0) {
            struct pp_event_list empty = *out;
            *out = source->events;
            source->events = empty;
        } else if (source->has_core) {
            merge_by_time(out, &source->events);
        }
        if (source->has_core || source->is_skipped)
            pp_event_list_clear(&source->events);
    }
    return import->out_of_memory ? pp_fail_memory(err) : pp_imported_send(&import->capture, err);
}

static bool is_trace(const struct pp_trace_status *status)
{
    if (status->packets == 0)
        return false;
    return status->damaged_bytes * 2 < status->bytes ||
           (status->samples >= CONVINCING_SAMPLES && status->samples * CONVINCING_SHARE >= status->bytes);
}

/* Returns how many there are. */
static size_t list_sources(struct pp_trace_import *import, struct pp_buffer *list)
{
    size_t count = 0;
    for (unsigned id = 1; id <= PP_TPIU_ID_LAST_SOURCE; id++) {
        const struct pp_trace_source *source = source_with(import, id);
        if (!source->is_itm &&
            (source->bytes < LEAST_BYTES_OF_SOURCE || source->bytes * LEAST_SHARE_OF_SOURCE < import->bytes))
            continue;
        pp_buffer_printf(list, "%sID %u ", count++ ? "; " : "", id);
        if (source->has_core)
            pp_buffer_printf(list, "is an ITM, core %u", source->core);
        else if (source->is_itm)
            pp_buffer_printf(list, "is an ITM, left out");
        else
            pp_buffer_printf(list, "is no ITM (%" PRIu64 " bytes, probably ETM), skipped", source->bytes);
    }
    return count;
}

static bool refuse(struct pp_trace_import *import, pp_error *err)
{
    const struct pp_input *input = import->capture.input;
    const struct pp_trace_source *wire = &import->sources[WIRE];
    struct pp_trace_status status = status_of(wire);
    struct pp_buffer list = {0};
    uint8_t ids[PP_TPIU_CENSUS_IDS];
    size_t id_count = pp_tpiu_census((const uint8_t *)pp_buffer_text(&import->head), import->head.size, ids);
    bool has_itm = is_trace(&status);
    for (size_t id = 1; id <= import->last_id; id++)
        has_itm |= import->sources[id].is_itm;

    if (has_itm) {
        pp_fail(err, PP_E_FORMAT, "%s has no ITM with trace ID %" PRIu32, input->stream.path,
                input->options->trace_id);
        pp_hint(err, "%s",
                list_sources(import, &list) ? list.data : "it has no TPIU frames: leave out --trace-id");
    } else if (id_count > 0 || (!wire->bytes && list_sources(import, &list))) {
        for (size_t i = 0; i < id_count; i++)
            pp_buffer_printf(&list, "%sID %u", i ? ", " : "", ids[i]);
        pp_fail(err, PP_E_FORMAT, "%s holds only ETM or other trace that is no ITM: %s", input->stream.path,
                pp_buffer_text(&list));
        pp_hint(err,
                "instruction trace is not decoded; run `probeprof enable` for PC samples, and capture again");
    } else if (!wire->decoder) {
        pp_fail(err, PP_E_FORMAT, "%s holds no trace bytes", input->stream.path);
        pp_hint(err, "check the pin, and that trace was switched on");
    } else {
        pp_fail(err, PP_E_FORMAT, "%s is not a usable ITM stream: %s", input->stream.path,
                import->diagnosis ? import->diagnosis : pp_trace_diagnosis(wire->decoder));
        pp_hint(err, "%s",
                input->options->framing != PP_FRAMING_AUTO
                    ? "let probeprof find the framing itself; if that fails too, check the baud rate"
                    : "capture again as NRZ (UART), at the trace clock divided by TPIU_ACPR + 1; that clock "
                      "changes when the firmware starts its PLL");
    }
    pp_buffer_free(&list);
    return false;
}

bool pp_trace_import_feed(struct pp_trace_import *import, unsigned trace_id, struct pp_trace_bytes bytes,
                          pp_error *err)
{
    if (trace_id == WIRE && import->head.size < HEAD_BYTES)
        pp_buffer_append(&import->head, bytes.bytes, PP_MIN(bytes.size, HEAD_BYTES - import->head.size));
    for (size_t at = 0; at < bytes.size; at += PIECE_BYTES) {
        size_t size = PP_MIN(bytes.size - at, PIECE_BYTES);
        decode(import, trace_id, pp_trace_bytes_part(bytes, at, size));
        import->bytes += size;
        struct pp_trace_status wire = status_of(&import->sources[WIRE]);
        if (wire.verdict == PP_TRACE_GARBAGE)
            import->diagnosis = pp_trace_diagnosis(import->sources[WIRE].decoder);
        if (wire.packets == 0 && wire.bytes >= PATIENCE_BYTES)
            return refuse(import, err);
        if (!send(import, false, err))
            return false;
    }
    return true;
}

static void describe(struct pp_trace_import *import, const struct pp_trace_status *wire)
{
    struct pp_imported *capture = &import->capture;
    uint32_t id = capture->input->options->trace_id ? capture->input->options->trace_id : wire->source_id;
    if (wire->framing == PP_FRAMING_TPIU && id && import->cores == 1)
        PP_IMPORTED_SET(capture, PP_SETTING_FRAMING, "TPIU frames, source %" PRIu32, id);
    else if (wire->bytes)
        PP_IMPORTED_SET(capture, PP_SETTING_FRAMING,
                        wire->framing == PP_FRAMING_TPIU ? "TPIU frames" : "plain");

    struct pp_buffer list = {0};
    if (list_sources(import, &list) > 1)
        PP_IMPORTED_WARN(capture, PP_WARN_TRACE_SOURCES, "the capture has several trace sources: %s",
                         pp_buffer_text(&list));
    pp_buffer_free(&list);
    if (import->diagnosis && wire->damaged_bytes * 100 > wire->bytes * GARBLED_PERCENT)
        PP_IMPORTED_WARN(capture, PP_WARN_SWO_GARBLED,
                         "%.0f%% of the capture is garbage and was left out: %s",
                         100.0 * (double)wire->damaged_bytes / (double)wire->bytes, import->diagnosis);
}

bool pp_trace_import_finish(struct pp_trace_import *import, pp_error *err)
{
    for (size_t id = 0; id <= import->last_id; id++) {
        if (import->sources[id].decoder)
            pp_trace_finish(import->sources[id].decoder, 0, &import->sources[id].events);
    }
    if (!send(import, true, err))
        return false;
    struct pp_trace_status wire = status_of(&import->sources[WIRE]);
    if (import->cores == 0 || (wire.bytes && !is_trace(&wire)))
        return refuse(import, err);

    uint64_t samples = 0, packets = 0;
    for (size_t id = 0; id <= import->last_id; id++) {
        struct pp_trace_status status = status_of(&import->sources[id]);
        samples += import->sources[id].has_core ? status.samples : 0;
        packets += import->sources[id].has_core ? status.packets : 0;
    }
    describe(import, &wire);
    return pp_imported_finish(&import->capture, samples, packets, err);
}

void pp_trace_import_free(struct pp_trace_import *import)
{
    for (size_t id = 0; id <= import->last_id; id++) {
        pp_trace_decoder_free(import->sources[id].decoder);
        pp_event_list_free(&import->sources[id].events);
    }
    pp_buffer_free(&import->head);
    pp_imported_free(&import->capture);
}
