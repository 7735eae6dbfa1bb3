// Draws the timeline. Whatever is finer than a pixel is added up by column, so a frame is one pass over the visible items.
import { DATA, HAS_VALUE, INEXACT, INSTANT, UNPAIRED, firstFrom, timelineData } from './data.js';
import { COLOURS, colourOf } from './dom.js';
import { axisLength, axisPlace, figure } from './format.js';
import { AWAKE_ROW, LEVEL_HEIGHT, sampleEnd } from './strips.js';

export const RULER_HEIGHT = 26;
const INSET = 2, LEAST_BAR = 2, TICK_SPACING = 120, LEAST_LABELLED = 28;

export class Painter {
    /**
     * @param {HTMLCanvasElement} canvas
     * @param {number} width
     * @param {number} height
     * @param {number} gutter For the names.
     * @param {Interval} view
     */
    constructor(canvas, width, height, gutter, view) {
        const ratio = devicePixelRatio, style = getComputedStyle(canvas);
        if (canvas.width !== Math.round(width * ratio) || canvas.height !== Math.round(height * ratio))
            [canvas.width, canvas.height] = [Math.round(width * ratio), Math.round(height * ratio)];
        /** @param {string} name */
        this.themed = name => style.getPropertyValue(`--${name}`).trim();
        this.palette = Array.from({ length: COLOURS }, (_, index) => this.themed(`c${index}`));
        this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d', { alpha: false }));
        this.pen.setTransform(ratio, 0, 0, ratio, 0, 0);
        this.pen.textBaseline = 'middle';
        this.pen.font = `12px ${this.themed('sans')}`;
        this.width = width;
        this.height = height;
        this.gutter = gutter;
        this.view = view;
        this.columns = Math.max(1, Math.floor(width - gutter));
        this.scale = this.columns / (view.to - view.from);
        this.box(this.themed('panel'), 0, 0, width, height);
    }

    /** @param {string} colour @param {number} x @param {number} y @param {number} width @param {number} height */
    box(colour, x, y, width, height, alpha = 1) {
        this.pen.fillStyle = colour;
        this.pen.globalAlpha = alpha;
        this.pen.fillRect(x, y, width, height);
        this.pen.globalAlpha = 1;
    }

    /**
     * Cut to fit.
     * @param {string} colour
     * @param {string} text
     * @param {number} x
     * @param {number} y
     * @param {number} room
     */
    text(colour, text, x, y, room) {
        let shown = text.slice(0, Math.ceil(room / 3));
        for (let width; shown.length > 1 && (width = this.pen.measureText(shown).width) > room;)
            shown = `${shown.slice(0, Math.max(0, Math.min(shown.length - 2, Math.floor(shown.length * room / width))))}…`;
        this.pen.fillStyle = colour;
        this.pen.fillText(shown, x, y);
    }

    /**
     * Kept within the plot.
     * @param {number} at
     */
    x(at) {
        return this.gutter + Math.max(0, Math.min(this.columns, (at - this.view.from) * this.scale));
    }

    /** @param {Strip} strip */
    colour({ colour, lane }) {
        const marks = { gaps: 'warn', losses: 'bad', halts: 'warn' };
        return lane && lane.role in marks ? this.themed(marks[/** @type {keyof marks} */ (lane.role)]) : this.palette[colour] || this.themed('idle');
    }

    /**
     * A bar for each column, as tall as its fraction.
     * @param {(column: number) => number} fraction
     * @param {number} top
     * @param {number} height
     */
    bars(fraction, top, height, least = LEAST_BAR) {
        for (let column = 0, start = 0, before = 0; column <= this.columns; column++) {
            const part = column < this.columns ? fraction(column) : 0;
            const tall = part > 0 ? Math.max(least, Math.round(Math.min(part, 1) * height)) : 0;
            if (tall === before)
                continue;
            if (before)
                this.pen.fillRect(this.gutter + start, top + height - before, column - start, before);
            [start, before] = [column, tall];
        }
    }

    /** @param {Track} track @param {Strip[]} strips Its visible ones, with their tops on the canvas. */
    samples(track, strips) {
        const first = firstFrom(track.times, track.bin ? this.view.from - track.bin : this.view.from), end = firstFrom(track.times, this.view.to);
        if (track.bin || end - first > this.columns)
            this.sampleShares(track, strips, first, end);
        else
            strips.forEach(strip => this.singleSamples(track, strip, Math.max(0, first - 1), end));
    }

    /** @param {Track} track @param {Strip[]} strips @param {number} first @param {number} end */
    sampleShares(track, strips, first, end) {
        const { times, rowOf, counts, bin } = track, { columns, scale } = this, from = this.view.from;
        // A cell is a pixel, or a bin where those are wider.
        const wide = bin * scale > 1, origin = wide ? times[first] : from, perCell = wide ? 1 / bin : scale, nudge = wide ? 0.5 : 0;
        const cells = columns + 3, starts = new Int32Array(track.rows.length).fill(-1);
        const sleep = track.rows.findIndex(row => Boolean(row.asleep));
        const rows = [sleep, ...strips.map(strip => Number(strip.row))];
        rows.forEach((row, slot) => row >= 0 && (starts[row] = slot * cells));
        const totals = new Float64Array(cells), parts = new Float64Array(cells * rows.length);
        for (let i = first; i < end; i++) {
            const cell = Math.max(0, (times[i] - origin) * perCell + nudge) | 0, start = starts[rowOf[i]];
            totals[cell] += counts[i];
            if (start >= 0)
                parts[start + cell] += counts[i];
        }
        for (const strip of strips) {
            const start = starts[strip.row === AWAKE_ROW ? sleep : Number(strip.row)];
            this.pen.fillStyle = this.colour(strip);
            this.bars(column => {
                const cell = wide ? Math.floor((from + (column + 0.5) / scale - origin) / bin) : column;
                const part = start >= 0 ? parts[start + cell] : 0;
                // The root lets a function with a few percent show how it varies.
                return strip.row === AWAKE_ROW ? 1 - part / totals[cell] : Math.sqrt(part / totals[cell]);
            }, strip.top + INSET, strip.height - 2 * INSET);
        }
    }

    /**
     * Runs in one function merge, until there is room to tell the samples apart.
     * @param {Track} track
     * @param {Strip} strip
     * @param {number} first
     * @param {number} end
     */
    singleSamples(track, strip, first, end) {
        const { times, rowOf, rows } = track, apart = (end - first) * 8 < this.columns, colour = this.colour(strip);
        /** @param {number} i */
        const belongs = i => strip.row === AWAKE_ROW ? !rows[rowOf[i]].asleep : rowOf[i] === strip.row;
        for (let i = first; i < end; i++) {
            if (!belongs(i) || sampleEnd(track, i) < this.view.from)
                continue;
            const left = Math.round(this.x(times[i]));
            while (!apart && i + 1 < end && belongs(i + 1) && sampleEnd(track, i) === times[i + 1])
                i++;
            const width = Math.round(this.x(sampleEnd(track, i))) - left - Number(apart);
            this.box(colour, left, strip.top + INSET, Math.max(1, width), strip.height - 2 * INSET);
        }
    }

    /** @param {Lane} lane @param {Strip} strip */
    spans(lane, strip) {
        const { begins, ends, flags, depths } = lane, { columns, gutter } = this, height = LEVEL_HEIGHT - 2 * INSET;
        const cover = new Float32Array((lane.depth + 1) * (columns + 1)), own = this.colour(strip), ink = this.themed('on-colour');
        for (let i = firstFrom(lane.reach, this.view.from); i < lane.count && begins[i] <= this.view.to; i++) {
            if (ends[i] < this.view.from)
                continue;
            const left = this.x(begins[i]), width = this.x(ends[i]) - left, top = strip.top + depths[i] * LEVEL_HEIGHT + INSET;
            const room = (i + 1 < lane.count ? this.x(begins[i + 1]) : this.width) - left;
            if (flags[i] & INSTANT && room >= 4) {
                this.instant(lane, i, own, left, top, room);
            } else if (width < 2) {
                cover[depths[i] * (columns + 1) + Math.floor(left - gutter)] += Math.max(width * lane.values[i], 1e-6);
            } else if (flags[i] & HAS_VALUE) {
                const tall = Math.max(LEAST_BAR, Math.min(1, lane.values[i]) * height);
                this.box(own, Math.round(left), top + height - tall, Math.round(left + width) - Math.round(left), tall);
            } else {
                const label = DATA.strings[lane.labels[i]], doubtful = flags[i] & (INEXACT | UNPAIRED);
                this.box(lane.role === 'imported' ? this.palette[colourOf(label)] : own, left, top, Math.max(2, width - 1), height, doubtful ? 0.55 : 1);
                if (width > LEAST_LABELLED)
                    this.text(doubtful ? this.themed('text') : ink, label || lane.name, left + 4, top + height / 2 + 1, width - 8);
            }
        }
        this.pen.fillStyle = own;
        // A lone thin span is a full tick. Only a crowd of them shows as a share of the time.
        const crowded = firstFrom(begins, this.view.to) - firstFrom(begins, this.view.from) > columns / 2;
        const ticks = !crowded && !lane.summarised || ['losses', 'halts', 'gaps', 'text'].includes(lane.role);
        for (let depth = 0; depth <= lane.depth; depth++)
            this.bars(column => cover[depth * (columns + 1) + column], strip.top + depth * LEVEL_HEIGHT + INSET, height, ticks ? height : LEAST_BAR + 1);
    }

    /**
     * @param {Lane} lane
     * @param {number} i
     * @param {string} colour
     * @param {number} left
     * @param {number} top
     * @param {number} room Before the next.
     */
    instant(lane, i, colour, left, top, room) {
        const height = LEVEL_HEIGHT - 2 * INSET, label = DATA.strings[lane.role === 'text' ? lane.notes[i] : lane.labels[i]];
        this.box(colour, Math.round(left), top, 2, height);
        if (room > 2 * LEAST_LABELLED && !lane.depths[i])
            this.text(this.themed('soft'), label, left + 6, top + height / 2 + 1, room - 12);
    }

    /** @param {Lane} lane @param {Strip} strip */
    values(lane, strip) {
        const lows = new Float64Array(this.columns + 1).fill(Infinity), highs = new Float64Array(this.columns + 1).fill(-Infinity);
        const floor = lane.role === 'counter' ? Math.min(0, lane.least) : lane.least, bottom = strip.top + strip.height - 2 * INSET;
        /** @param {number} value */
        const y = value => bottom - (strip.height - 4 * INSET) * (lane.most > floor ? (value - floor) / (lane.most - floor) : value ? 0.5 : 0);
        for (let i = firstFrom(lane.reach, this.view.from); i < lane.count && lane.begins[i] <= this.view.to; i++) {
            const last = Math.floor(this.x(lane.ends[i]) - this.gutter), known = isFinite(lane.values[i] + lane.mosts[i]);
            for (let column = Math.floor(this.x(lane.begins[i]) - this.gutter); known && column <= last; column++) {
                lows[column] = Math.min(lows[column], lane.values[i]);
                highs[column] = Math.max(highs[column], lane.mosts[i]);
            }
        }
        const colour = this.colour(strip);
        for (let column = 0, start = 0; column < this.columns; column++) {
            if (column + 1 < this.columns && lows[column + 1] === lows[column] && highs[column + 1] === highs[column])
                continue;
            if (lows[column] <= highs[column]) {
                const top = y(highs[column]), low = y(lows[column]);
                this.box(colour, this.gutter + start, low, column + 1 - start, bottom + INSET - low, 0.14);
                this.box(colour, this.gutter + start, top - 0.75, column + 1 - start, low - top + 1.5);
            }
            start = column + 1;
        }
    }

    /** @param {Strip} strip @param {boolean} pointedAt */
    label(strip, pointedAt) {
        const { top, height, lane } = strip, heading = !strip.track && !lane, middle = top + (heading ? height : Math.min(height, LEVEL_HEIGHT)) / 2 + 1;
        if (heading || pointedAt)
            this.box(this.themed(heading ? 'sunken' : 'accent-wash'), 0, top, this.width, height);
        this.box(this.themed('grid'), 0, top + height - 1, this.width, 1);
        const detail = this.pen.measureText(strip.detail).width, left = heading ? 14 : 26;
        this.text(this.themed('faint'), strip.detail, this.gutter - detail - 10, middle, detail + 1);
        if (lane && lane.of_values && lane.least <= lane.most)
            this.text(this.themed('faint'), `${figure(lane.least)} to ${figure(lane.most)}`, left, middle + 16, this.gutter - left - 10);
        this.pen.font = `${heading ? 600 : 400} 12px ${this.themed('sans')}`;
        this.text(this.themed('text'), strip.name, left, middle, this.gutter - left - detail - 16);
        this.pen.font = `12px ${this.themed('sans')}`;
    }

    ticks() {
        const rough = Math.max(1, TICK_SPACING / this.scale), decade = 10 ** Math.floor(Math.log10(rough));
        const step = decade * Number([1, 2, 5, 10].find(factor => decade * factor >= rough)), first = Math.ceil(this.view.from / step);
        return { step, places: Array.from({ length: Math.floor(this.view.to / step) - first + 1 }, (_, index) => (first + index) * step) };
    }

    ruler() {
        const { step, places } = this.ticks(), { axis } = DATA.timeline;
        this.box(this.themed('panel'), 0, 0, this.width, RULER_HEIGHT);
        this.box(this.themed('line'), 0, RULER_HEIGHT - 1, this.width, 1);
        this.text(this.themed('faint'), axis === 'ns' ? 'Time' : axis === 'cycles' ? 'Cycles' : `Order of ${axis}`, 14, RULER_HEIGHT / 2, this.gutter);
        for (const at of places) {
            this.box(this.themed('idle'), Math.round(this.x(at)), 6, 1, RULER_HEIGHT - 6);
            this.text(this.themed('soft'), axisPlace(at, step, this.view.to), this.x(at) + 5, RULER_HEIGHT / 2, TICK_SPACING);
        }
    }

    /**
     * Shades the rows of a core wherever nothing is known of it.
     * @param {Strip[]} strips
     */
    gaps(strips) {
        for (const lane of timelineData().lanes.filter(other => other.role === 'gaps' && !other.summarised)) {
            const rows = strips.filter(strip => (strip.track || strip.lane || { core: -1 }).core === lane.core);
            for (let i = firstFrom(lane.reach, this.view.from); i < lane.count && lane.begins[i] <= this.view.to; i++) {
                const left = this.x(lane.begins[i]), width = this.x(lane.ends[i]) - left;
                if (width >= 1)
                    rows.forEach(strip => this.box(this.themed('warn'), left, strip.top, width, strip.height, 0.14));
            }
        }
    }

    /** @param {Interval} range @param {boolean} measured */
    selection(range, measured) {
        if (range.to < this.view.from || range.from > this.view.to)
            return;
        const left = Math.round(this.x(range.from)), right = Math.round(this.x(range.to)), accent = this.themed('accent');
        this.box(this.themed('accent-wash'), left, 0, right - left, this.height);
        [left, right].forEach(x => this.box(accent, x, 0, 1, this.height));
        if (!measured)
            return;
        const text = axisLength(range.to - range.from), width = this.pen.measureText(text).width + 14;
        const x = Math.max(this.gutter, Math.min(this.width - width, (left + right - width) / 2));
        this.box(accent, x, 3, width, RULER_HEIGHT - 7);
        this.text(this.themed('on-colour'), text, x + 7, RULER_HEIGHT / 2, width);
    }

    /** @param {Strip[]} strips The visible ones, with their tops on the canvas. */
    contents(strips) {
        for (const track of new Set(strips.map(strip => strip.track)))
            if (track)
                this.samples(track, strips.filter(strip => strip.track === track));
        for (const strip of strips)
            if (strip.lane)
                this[strip.lane.of_values ? 'values' : 'spans'](strip.lane, strip);
    }

    /**
     * The time awake or, without samples, how many spans are open.
     * @param {Strip[]} strips
     */
    silhouette(strips) {
        const awake = strips.find(strip => strip.row === AWAKE_ROW), open = new Float64Array(this.columns + 1);
        if (awake && awake.track) {
            this.samples(awake.track, [{ ...awake, top: 0, height: this.height, colour: -1 }]);
            return;
        }
        for (const { lane } of strips)
            for (let i = 0; lane && !lane.of_values && i < lane.count; i++) {
                const left = this.x(lane.begins[i]) - this.gutter, right = this.x(lane.ends[i]) - this.gutter;
                for (let column = Math.floor(left); !lane.depths[i] && column <= right; column++)
                    open[column] += (Math.min(right, column + 1) - Math.max(left, column)) * lane.values[i];
            }
        const most = Math.max(...open);
        this.pen.fillStyle = this.themed('idle');
        this.bars(column => open[column] / most, INSET, this.height - INSET);
    }

    /** @param {Strip[]} strips @param {Strip | undefined} pointedAt @param {Interval | null} selection */
    frame(strips, pointedAt, selection) {
        for (const at of this.ticks().places)
            this.box(this.themed('grid'), Math.round(this.x(at)), 0, 1, this.height);
        strips.forEach(strip => this.label(strip, strip === pointedAt));
        this.gaps(strips);
        this.contents(strips);
        this.ruler();
        this.box(this.themed('line'), this.gutter - 1, 0, 1, this.height);
        if (selection)
            this.selection(selection, true);
    }
}
