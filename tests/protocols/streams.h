/* streams.h: seeded SWO streams, the ways that a link spoils them, and a way to decode them whole. */
#pragma once
#include "protocols/trace_decoder.h"

enum {
    FLASH_START = 0x08000000,
};

/* What a chip sends. The rest, up to 100 percent, is PC samples spread evenly over the code. */
struct traffic {
    uint64_t seed;
    size_t packets;
    uint32_t code_start, code_size;
    unsigned sleep_percent;
    unsigned other_percent; /* Packets of every other kind. */
};

/* Appends the bytes, and the events that they stand for unless `truth` is NULL. */
void make_stream(struct traffic traffic, struct pp_buffer *bytes, struct pp_event_list *truth);
void put_pc(struct pp_buffer *bytes, uint32_t pc);

struct framing {
    uint8_t id;
    size_t burst_bytes; /* The frame is padded out after so many; 0 for a link that is always busy. */
    size_t sync_frames; /* A sync word after so many; 0 for none. */
    size_t etm_bytes;   /* Of another source, after each burst. */
};

void make_frames(struct framing framing, const struct pp_buffer *itm, struct pp_buffer *frames);

/* Drops or changes one byte in `one_in`, on average. Returns how many. */
size_t damage_bytes(uint64_t seed, size_t one_in, const struct pp_buffer *bytes, struct pp_buffer *damaged);

struct line {
    double receiver_ratio; /* The receiver's baud rate, over the rate at which the line can change. */
    bool manchester;
    unsigned idle_bits; /* After each packet. */
};

/* What a UART makes of the packets in `itm`. */
void receive_as_uart(struct line line, const struct pp_buffer *itm, struct pp_buffer *received);

struct decoded {
    struct pp_event_list events;
    struct pp_trace_status status;
    const char *diagnosis;
    bool was_ever_good;
};

/* Feeds pieces of random sizes up to `piece_bytes`, or all at once if that is 0. */
struct decoded decode_stream(const struct pp_buffer *bytes, struct pp_image code, size_t piece_bytes);

size_t count_kind(const struct pp_event_list *list, enum pp_event_kind kind);
