// The page's data, and the unpacking of its timeline. packing.h and lanes.c describe the bytes.

/** @type {PageData} */
export const DATA = JSON.parse(/** @type {string} */ (/** @type {Element} */ (document.getElementById('data')).textContent));
export const REPORT = DATA.report;

export const INEXACT = 1, UNPAIRED = 2, INSTANT = 4, HAS_VALUE = 8;
const HAS_MOST = 16, HAS_COUNT = 32, DEPTH_UNIT = 64;
const DEEPEST_DRAWN = 32, ROUNDING_NS = 1e6;

class Unpacker {
    /** @param {string} base64 */
    constructor(base64) {
        const text = atob(base64);
        this.bytes = new Uint8Array(text.length);
        for (let i = 0; i < text.length; i++)
            this.bytes[i] = text.charCodeAt(i);
        this.view = new DataView(this.bytes.buffer);
        this.at = 0;
    }

    /** Multiplies, because shifts stop at 32 bits. */
    whole() {
        let value = 0, scale = 1, byte;
        do {
            byte = this.bytes[this.at++];
            value += (byte & 127) * scale;
            scale *= 128;
        } while (byte & 128);
        return value;
    }

    real() {
        this.at += 8;
        return this.view.getFloat64(this.at - 8, true);
    }
}

/**
 * A recording keeps the host's estimates of time to the millisecond, so many samples share one. They are in order, and
 * are spread evenly over it. Returns whether there were any.
 * @param {Float64Array} times
 */
function spreadTies(times) {
    let spread = false;
    for (let first = 0, end = 0; first < times.length; first = end) {
        const time = times[first];
        while (end < times.length && times[end] === time)
            end++;
        const room = Math.min(ROUNDING_NS, (end < times.length ? times[end] : DATA.timeline.end) - time);
        for (let i = first + 1; i < end; i++)
            times[i] = time + room * (i - first) / (end - first);
        spread = spread || end - first > 1;
    }
    return spread;
}

/** @param {PackedTrack} packed @returns {Track} */
function unpackTrack(packed) {
    const { count, sites } = packed, input = new Unpacker(packed.packed);
    const times = new Float64Array(count), counts = new Float64Array(count);
    const rowOf = new Uint32Array(count), addresses = new Uint32Array(sites ? count : 0);
    const samples = new Float64Array(packed.rows.length);
    for (let i = 0, time = 0; i < count; i++) {
        times[i] = time += input.whole();
        const word = input.whole(), site = word >>> 1;
        counts[i] = word & 1 ? input.whole() : 1;
        rowOf[i] = sites ? sites[2 * site + 1] : site;
        if (sites)
            addresses[i] = sites[2 * site];
        samples[rowOf[i]] += counts[i];
    }
    const order = packed.rows.map((_, index) => index).filter(index => samples[index]).sort((a, b) => samples[b] - samples[a] || a - b);
    const ranks = new Uint32Array(samples.length);
    order.forEach((index, rank) => ranks[index] = rank);
    for (let i = 0; i < count; i++)
        rowOf[i] = ranks[rowOf[i]];
    const rows = order.map(index => ({ ...packed.rows[index], samples: samples[index] }));
    const estimated = !packed.bin && spreadTies(times);
    return { core: packed.core, bin: packed.bin, estimated, total: sum(rows, row => row.samples), rows, times, rowOf, counts, addresses };
}

/** @param {PackedLane} packed @returns {Lane} */
function unpackLane(packed) {
    const { count } = packed, input = new Unpacker(packed.packed), reals = () => new Float64Array(count);
    const lane = {
        ...packed, begins: reals(), ends: reals(), reach: reals(), values: reals(), mosts: reals(), counts: reals(),
        labels: new Uint32Array(count), notes: new Uint32Array(count), flags: new Uint8Array(count),
        depths: new Uint16Array(count), depth: 0, least: Infinity, most: -Infinity,
    };
    for (let i = 0, time = 0; i < count; i++) {
        lane.begins[i] = time += input.whole();
        lane.ends[i] = time + input.whole();
        lane.labels[i] = input.whole();
        lane.notes[i] = input.whole();
        const word = input.whole();
        lane.flags[i] = word % DEPTH_UNIT;
        lane.depths[i] = Math.min(word / DEPTH_UNIT, DEEPEST_DRAWN - 1);
        lane.values[i] = word & HAS_VALUE ? input.real() : 1;
        lane.mosts[i] = word & HAS_MOST ? input.real() : lane.values[i];
        lane.counts[i] = word & HAS_COUNT ? input.whole() : 1;
        lane.depth = Math.max(lane.depth, lane.depths[i]);
        if (isFinite(lane.values[i] + lane.mosts[i])) {
            lane.least = Math.min(lane.least, lane.values[i]);
            lane.most = Math.max(lane.most, lane.mosts[i]);
        }
    }
    for (let i = 0, reach = 0; i < count; i++) {
        // A value with no end of its own holds until the next.
        if (lane.of_values && lane.ends[i] === lane.begins[i])
            lane.ends[i] = i + 1 < count ? lane.begins[i + 1] : Math.max(DATA.timeline.end, lane.begins[i]);
        lane.reach[i] = reach = Math.max(reach, lane.ends[i]);
    }
    return lane;
}

/** @type {{tracks: Track[], lanes: Lane[]} | undefined} */
let unpacked;

export function timelineData() {
    return unpacked || (unpacked = { tracks: DATA.timeline.tracks.map(unpackTrack), lanes: DATA.timeline.lanes.map(unpackLane) });
}

/**
 * The index of the first that is not less than `wanted`.
 * @param {Float64Array} sorted
 * @param {number} wanted
 */
export function firstFrom(sorted, wanted) {
    let low = 0, high = sorted.length;
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (sorted[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/** @template T @param {T[]} items @param {(item: T) => number} value */
export function sum(items, value) {
    return items.reduce((total, item) => total + value(item), 0);
}

/** @template T @param {T[]} items @param {(item: T) => number} value */
export function greatest(items, value) {
    return items.reduce((most, item) => Math.max(most, value(item)), 0);
}

/** @template {{core: number}} T @param {T[] | undefined} rows @param {number} core */
export function ofCore(rows, core) {
    return (rows || []).filter(row => row.core === core);
}

/**
 * In hertz; 0 if unknown.
 * @param {number} core
 */
export function clockOf(core) {
    const [report] = ofCore(REPORT.cores, core);
    return (report && report.clock_hz) || 0;
}

/**
 * Functions, unknown regions and sleep, largest first.
 * @param {number} core
 * @returns {Hotspot[]}
 */
export function hotspotsOf(core) {
    const sleep = ofCore(REPORT.cores, core).filter(report => !REPORT.awake && report.sleep.share > 0 && (report.samples.sleep || !REPORT.context))
        .map(report => ({ name: '[sleep]', core, samples: report.samples.sleep, ...report.sleep }));
    return [...ofCore(REPORT.functions, core), ...ofCore(REPORT.unknown, core), ...sleep].sort((a, b) => b.share - a.share);
}

/**
 * The samples of each row within the range. A bin counts if its middle is inside.
 * @param {Track} track
 * @param {Interval} range
 */
export function samplesWithin(track, range) {
    const byRow = new Float64Array(track.rows.length), end = firstFrom(track.times, range.to - track.bin / 2);
    let total = 0;
    for (let i = firstFrom(track.times, range.from - track.bin / 2); i < end; i++) {
        byRow[track.rowOf[i]] += track.counts[i];
        total += track.counts[i];
    }
    return { byRow, total };
}
