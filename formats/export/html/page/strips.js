// Which rows the timeline has, in what order, and what lies at a point of one.
import { DATA, INEXACT, INSTANT, HAS_VALUE, REPORT, UNPAIRED, firstFrom, ofCore, samplesWithin, timelineData } from './data.js';
import { COLOURS } from './dom.js';
import { axisLength, axisPlace, counted, figure, grouped, hex, matches, percent } from './format.js';

export const LEVEL_HEIGHT = 20, AWAKE_ROW = -1;
const HEADING_HEIGHT = 24, PLOT_HEIGHT = 40;
/** @type {Record<string, string>} */
const SECTIONS = {
    gaps: 'Run', losses: 'Run', halts: 'Run', handler: 'Interrupts', task: 'Tasks', text: 'ITM text', variable: 'Variables', counter: 'Counters',
};

/**
 * Its place in the table of its kind, and the figure that the table gives it.
 * @param {Lane} lane
 * @returns {[number, string]}
 */
function laneStanding(lane) {
    /** @type {{name: string, number?: number, share?: number}[]} */
    const rows = lane.role === 'handler' ? ofCore(REPORT.exceptions, lane.core) : lane.role === 'task' ? ofCore(REPORT.tasks, lane.core) : [];
    const rank = rows.findIndex(row => lane.role === 'handler' ? row.number === lane.id : row.name === lane.name);
    return rank < 0 ? [rows.length, ''] : [rank, rows[rank].share === undefined ? '' : percent(rows[rank].share)];
}

/**
 * Every row but the headings, section by section.
 * @returns {Strip[]}
 */
export function allStrips() {
    const { tracks, lanes } = timelineData(), roles = [...Object.keys(SECTIONS), 'imported'];
    const several = new Set([...tracks, ...lanes].map(part => part.core)).size > 1;
    /** @type {(name: string, core: number) => string} */
    const section = (name, core) => several ? `${name}, core ${core}` : name;
    const awake = tracks.map(track => ({
        name: track.rows.some(row => row.asleep) ? 'Awake' : 'Sampled', detail: '', section: section('Run', track.core), top: 0,
        height: PLOT_HEIGHT, colour: 0, track, row: AWAKE_ROW,
    }));
    const others = lanes.map(lane => ({ lane, standing: laneStanding(lane) })).sort((a, b) =>
        roles.indexOf(a.lane.role) - roles.indexOf(b.lane.role) || a.standing[0] - b.standing[0] ||
        (a.lane.role === 'imported' ? `${a.lane.group}/${a.lane.name}`.localeCompare(`${b.lane.group}/${b.lane.name}`, 'en', { numeric: true }) : 0),
    ).map(({ lane, standing }, index) => ({
        name: lane.name, detail: standing[1], section: lane.role === 'imported' ? lane.group : section(SECTIONS[lane.role], lane.core), top: 0,
        height: lane.of_values ? PLOT_HEIGHT : LEVEL_HEIGHT * (lane.depth + 1), colour: (index + 2) % COLOURS, lane,
    }));
    const functions = tracks.flatMap(track => track.rows.map((row, index) => ({
        name: row.name, detail: percent(row.samples / track.total), section: section('Functions', track.core), top: 0,
        height: LEVEL_HEIGHT, colour: row.address === undefined ? -1 : index % COLOURS, track, row: index,
    })));
    return [...awake, ...others, ...functions];
}

/**
 * Puts the rows that are to be shown under their headings.
 * @param {Strip[]} strips
 * @param {string} search
 * @param {Set<string>} folded
 */
export function layOut(strips, search, folded) {
    /** @type {Map<string, Strip[]>} */
    const sections = new Map();
    for (const strip of strips.filter(strip => matches(`${strip.name} ${strip.lane ? strip.section : ''}`, search))) {
        const members = sections.get(strip.section) || [];
        members.push(strip);
        sections.set(strip.section, members);
    }
    /** @type {Strip[]} */
    const shown = [];
    let top = 0;
    for (const [section, members] of sections) {
        const heading = { name: `${folded.has(section) ? '▸' : '▾'} ${section}`, detail: grouped(members.length), section, top, height: HEADING_HEIGHT, colour: -1 };
        for (const strip of folded.has(section) ? [heading] : [heading, ...members]) {
            shown.push({ ...strip, top });
            top += strip.height;
        }
    }
    return shown;
}

/**
 * A sample lasts until the next, unless the wait is so much longer than its neighbours' that some must be missing.
 * @param {Track} track
 * @param {number} index
 */
export function sampleEnd({ times, bin }, index) {
    if (bin)
        return times[index] + bin;
    /** @param {number} at */
    const wait = at => at >= 0 && at + 1 < times.length ? times[at + 1] - times[at] : 0;
    const usual = Math.max(wait(index - 1), wait(index + 1));
    return times[index] + (index + 1 === times.length || (usual && wait(index) > 4 * usual) ? wait(index - 1) || wait(index + 1) : wait(index));
}

/** @typedef {{title: string, facts: Fact[], range?: Interval}} Finding */

/**
 * @param {Strip} strip
 * @param {Track} track
 * @param {number} at
 * @param {number} pixel Its length on the axis.
 * @returns {Finding}
 */
function findSamples(strip, track, at, pixel) {
    const row = Number(strip.row), index = firstFrom(track.times, at + 1e-6) - 1;
    const crowded = firstFrom(track.times, at + pixel) - firstFrom(track.times, at - pixel) > 2;
    if (!track.bin && !crowded && index >= 0 && at < sampleEnd(track, index) && (row === AWAKE_ROW || track.rowOf[index] === row)) {
        const range = { from: track.times[index], to: sampleEnd(track, index) }, sampled = track.rows[track.rowOf[index]];
        const offset = sampled.address === undefined ? '' : ` (+${track.addresses[index] - sampled.address})`;
        return { title: sampled.name, range, facts: [['Sample', `${grouped(index + 1)} of ${grouped(track.times.length)}`],
            [track.estimated ? 'At about' : 'At', axisPlace(range.from, Math.min(pixel, range.to - range.from))],
            ['PC', !sampled.asleep && hex(track.addresses[index]) + offset]] };
    }
    const half = Math.max(pixel, track.bin / 2), { byRow, total } = samplesWithin(track, { from: at - half, to: at + half });
    const hits = byRow.reduce((count, samples, other) => (row === AWAKE_ROW ? !track.rows[other].asleep : other === row) ? count + samples : count, 0);
    return { title: strip.name, facts: [['At', axisPlace(at, pixel)],
        [`Within ${axisLength(2 * half)}`, total ? `${grouped(hits)} of ${counted(total, 'sample')} (${percent(hits / total)})` : 'no samples'],
        ['Whole run', row !== AWAKE_ROW && `${counted(track.rows[row].samples, 'sample')} (${strip.detail})`]] };
}

/**
 * The nearest item within a few pixels; -1 if there is none.
 * @param {Lane} lane
 * @param {number} depth
 * @param {number} at
 * @param {number} pixel
 */
function itemAt(lane, depth, at, pixel) {
    let best = -1, nearest = 4 * pixel;
    for (let i = firstFrom(lane.reach, at - nearest); i < lane.count && lane.begins[i] <= at + nearest; i++) {
        const distance = Math.max(lane.begins[i] - at, at - lane.ends[i], 0);
        if (lane.depths[i] === depth && distance <= nearest)
            [best, nearest] = [i, distance];
    }
    return best;
}

/** @param {Lane} lane @param {number} i @param {number} pixel @returns {Finding} */
function describeItem(lane, i, pixel) {
    const range = { from: lane.begins[i], to: lane.ends[i] }, length = range.to - range.from, flags = lane.flags[i];
    const label = DATA.strings[lane.labels[i]], note = DATA.strings[lane.notes[i]], values = [lane.values[i], lane.mosts[i]];
    /** @type {Fact} */
    const place = [flags & INSTANT ? 'At' : 'From', axisPlace(range.from, lane.summarised ? length : Math.min(pixel, length / 100 || pixel))];
    if (lane.of_values) {
        const value = values[0] < values[1] ? values.map(figure).join(' to ') : note || figure(values[0]);
        return { title: lane.name, range, facts: [['Value', value], place, ['For', axisLength(length)], ['Readings', lane.summarised && grouped(lane.counts[i])]] };
    }
    return { title: label || lane.name, range, facts: [
        place, [lane.summarised ? 'Summary of' : 'Length', !(flags & INSTANT) && axisLength(length)],
        ['Active', Boolean(flags & HAS_VALUE) && percent(values[0])], ['Begun here', lane.summarised && grouped(lane.counts[i])],
        [lane.role === 'text' ? 'Text' : 'Details', note],
        ['Caution', flags & UNPAIRED ? 'Its start or its stop is missing.' : flags & INEXACT ? 'Its length is not exact.' : null],
    ] };
}

/**
 * @param {Strip} strip
 * @param {number} y From its top.
 * @param {number} at
 * @param {number} pixel
 * @returns {Finding | null}
 */
export function findAt(strip, y, at, pixel) {
    const { track, lane } = strip;
    if (track)
        return findSamples(strip, track, at, pixel);
    const index = lane ? itemAt(lane, lane.of_values ? 0 : Math.floor(y / LEVEL_HEIGHT), at, pixel) : -1;
    return lane && index >= 0 ? describeItem(lane, index, pixel) : null;
}
