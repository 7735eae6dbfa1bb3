// What a range of the timeline holds.
import { DATA, INSTANT, firstFrom, samplesWithin, sum, timelineData } from './data.js';
import { el, facts, functionLink } from './dom.js';
import { axisLength, axisPlace, figure, grouped, metric, percent } from './format.js';
import { barColumn, numberColumn, table, textColumn } from './table.js';

/** @param {Interval} range */
function hotspotsWithin(range) {
    const { tracks } = timelineData();
    return tracks.flatMap(track => {
        const { byRow, total } = samplesWithin(track, range);
        return track.rows.map((row, index) => ({ ...row, core: track.core, samples: byRow[index], share: byRow[index] / total })).filter(row => row.samples);
    });
}

/**
 * By name, with each span cut to the range.
 * @param {Interval} range
 */
function spansWithin({ from, to }) {
    /** @type {Map<string, {name: string, count: number, time: number}>} */
    const rows = new Map();
    for (const lane of timelineData().lanes.filter(other => !other.of_values)) {
        for (let i = firstFrom(lane.reach, from); i < lane.count && lane.begins[i] < to; i++) {
            const overlap = Math.min(to, lane.ends[i]) - Math.max(from, lane.begins[i]);
            if (lane.flags[i] & INSTANT ? overlap < 0 : overlap <= 0)
                continue;
            const name = DATA.strings[lane.labels[i]] || lane.name, key = `${lane.core} ${lane.role} ${name}`;
            const row = rows.get(key) || { name, count: 0, time: 0 };
            row.count += lane.counts[i];
            row.time += overlap * lane.values[i];
            rows.set(key, row);
        }
    }
    return [...rows.values()];
}

/**
 * The options that give a report of this range alone.
 * @param {Interval} range
 */
function rangeOptions({ from, to }) {
    return `--from ${Math.floor(from / 1e3) / 1e6}s --to ${Math.ceil(to / 1e3) / 1e6}s`;
}

/** @param {Interval} range @param {Content[]} actions */
export function selectionParts(range, actions) {
    const hotspots = hotspotsWithin(range), spans = spansWithin(range), length = range.to - range.from;
    const { tracks } = timelineData(), samples = sum(hotspots, row => row.samples), timed = DATA.timeline.axis === 'ns';
    const bin = tracks.length ? tracks[0].bin : 0;
    return [
        el('div', '', el('h2', '', axisLength(length)), facts([
            ['From', axisPlace(range.from, length / 1000)], ['To', axisPlace(range.to, length / 1000)],
            ['As a rate', timed && length > 0 && length < 1e9 && metric(1e9 / length, 'Hz')],
            ['Samples', tracks.length > 0 && grouped(samples) + (bin ? `, in whole bins of ${axisLength(bin)}` : '')],
            ['Report', timed && el('code', '', rangeOptions(range))],
        ]), el('p', '', actions)),
        hotspots.length > 0 && el('div', 'hotspots', table(hotspots, [
            { title: 'Function', style: 'name', value: row => row.name, show: row => functionLink(row, row.core) },
            tracks.length > 1 && numberColumn('Core', row => row.core),
            numberColumn('Of samples', row => row.share, percent),
            barColumn(hotspots, row => row, row => row.address === undefined),
            numberColumn('Samples', row => row.samples),
        ], 'Samples')),
        spans.length > 0 && el('div', 'spans', table(spans, [
            textColumn('Span or mark', row => row.name),
            numberColumn('Count', row => row.count || null, figure),
            numberColumn('Total', row => row.time || null, axisLength),
        ], 'Total')),
    ];
}
