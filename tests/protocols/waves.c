#include "tests/protocols/waves.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/random.h"

struct sender {
    struct wave_shape shape;
    struct wave wave;
    double time_s;
    bool level;
};

static double between_minus_one_and_one(uint64_t *seed)
{
    return (double)pp_random_between(seed, 0, 2000000) / 1e6 - 1;
}

static void hold(struct sender *sender, bool level, double bits)
{
    struct wave *wave = &sender->wave;
    const struct wave_shape *shape = &sender->shape;
    if (level != sender->level) {
        double late = shape->jitter * between_minus_one_and_one(&sender->shape.seed) + level * shape->skew;
        uint64_t sample = (uint64_t)ceil((sender->time_s + late / shape->baud) * shape->sample_hz);
        if (!PP_RESERVE(wave->edges, wave->capacity, wave->count + 1))
            abort();
        if (wave->count > 0 && sample <= wave->edges[wave->count - 1])
            wave->count--; /* The pulse fell between two samples. */
        else
            wave->edges[wave->count++] = sample;
    }
    sender->level = level;
    sender->time_s += bits / shape->baud * (1 + shape->drift * sin(sender->time_s * shape->baud / 20000));
}

static void send_bit(struct sender *sender, bool bit)
{
    bool is_nrz = sender->shape.code == PP_LINE_NRZ;
    hold(sender, bit, is_nrz ? 1 : 0.5);
    hold(sender, is_nrz ? bit : !bit, is_nrz ? 0 : 0.5);
}

struct wave make_wave(struct wave_shape shape, const struct pp_buffer *bytes)
{
    bool is_nrz = shape.code == PP_LINE_NRZ;
    struct sender sender = {shape, {.first_level = is_nrz}, 0, is_nrz};
    sender.wave.byte_times_s = calloc(bytes->size + 1, sizeof(double));
    hold(&sender, is_nrz, 20.3);
    for (size_t at = 0; at < bytes->size;) {
        size_t burst =
            pp_random_between(&sender.shape.seed, 1, is_nrz ? shape.most_burst : PP_MIN(shape.most_burst, 8));
        for (size_t i = 0; i < burst && at < bytes->size; i++, at++) {
            sender.wave.byte_times_s[at] = sender.time_s;
            if (is_nrz || i == 0)
                send_bit(&sender, !is_nrz);
            for (int bit = 0; bit < 8; bit++)
                send_bit(&sender, (uint8_t)bytes->data[at] >> bit & 1);
            if (is_nrz)
                send_bit(&sender, true);
        }
        hold(&sender, is_nrz, (double)(pp_random_between(&sender.shape.seed, 0, shape.most_pause) + !is_nrz));
    }
    hold(&sender, is_nrz, 20);
    sender.wave.samples = (uint64_t)(sender.time_s * shape.sample_hz);
    return sender.wave;
}

void free_wave(struct wave *wave)
{
    free(wave->edges);
    free(wave->byte_times_s);
}

void sample_wave(const struct wave *wave, unsigned channel, struct pp_buffer *samples)
{
    size_t next = 0;
    for (uint64_t sample = 0; sample < wave->samples; sample++) {
        next += next < wave->count && wave->edges[next] == sample;
        uint8_t byte = (uint8_t)((wave->first_level ^ (next & 1)) << channel);
        pp_buffer_append(samples, &byte, 1);
    }
}
