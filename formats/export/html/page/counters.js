// Hardware counters: the advice, the metrics, the counts, and how each rate varied.
import { histogram } from './chart.js';
import { REPORT, timelineData } from './data.js';
import { card, el, tile } from './dom.js';
import { counted, figure, grouped, percent } from './format.js';
import { barColumn, numberColumn, table, textColumn } from './table.js';

/** @type {Record<string, string>} */
const BOUND_SIGNS = { at_least: '≥ ', at_most: '≤ ', roughly: '~ ' };

/** @param {string | undefined} bound @param {string} text */
function bounded(bound, text) {
    return (BOUND_SIGNS[bound || ''] || '') + text;
}

function rateHistograms() {
    return el('div', 'gallery', timelineData().lanes.filter(lane => lane.role === 'counter' && lane.count > 1 && !lane.summarised).map(lane =>
        card(lane.name, `Its rate in each of ${counted(lane.count, 'interval')}`,
            histogram(Array.from(lane.values, value => ({ value, count: 1 })), figure, 'Intervals'))));
}

export function countersView() {
    const { counters = [], metrics = [], advice = [], alarms = [], counter_units: units = [] } = REPORT;
    /** @param {{core: number}} row */
    const unitOf = row => units.find(unit => unit.core === row.core) || { name: '', counting_s: 0 };
    /** @type {Column<{core: number}> | false} */
    const unitColumn = units.length > 1 && textColumn('Unit', row => unitOf(row).name);
    /** @param {{metric: string, core: number}} row */
    const titleOf = row => (metrics.find(other => other.name === row.metric && other.core === row.core) || { title: '' }).title || row.metric;
    const energy = units.flatMap(({ name, energy }) => energy
        ? [tile(`Estimated energy, ${name}`, `${figure(energy.joules)} J`, energy.note || `${figure(energy.mean_mw)} mW`)] : []);
    return el('div', 'sheet',
        energy.length > 0 && el('div', 'tiles', energy),
        advice.length > 0 && card('Advice', 'What is thought to cost the most time comes first.', table(advice, [
            textColumn('Cause', titleOf), unitColumn, numberColumn('Cost', row => row.cost, percent), barColumn(advice, row => ({ share: row.cost })),
            { title: 'What to try', style: 'prose', show: row => row.advice },
        ], 'Cost')),
        alarms.length > 0 && card('Alarms', 'Counts of intervals.', table(alarms, [
            textColumn('Alarm', row => row.alarm), numberColumn('Over', row => row.over), numberColumn('Within', row => row.within),
            numberColumn('Undecided', row => row.undecided),
        ])),
        card('Counts', `${REPORT.counted ? `Only ${REPORT.counted}. ` : ''}An event that was counted for a part of the time is scaled to the whole.`, table(counters, [
            textColumn('Event', row => row.event), unitColumn,
            numberColumn('Count', row => row.count, (count, row) => bounded(row.bound, grouped(count))),
            numberColumn('Per second', row => row.count !== null && unitOf(row).counting_s ? row.count / unitOf(row).counting_s : null),
            counters.some(row => row.per_pass !== undefined) && numberColumn('Per pass', row => row.per_pass),
            numberColumn('Counted', row => row.counted_fraction, percent),
            counters.some(row => row.note) && { title: 'Note', style: 'prose soft', show: row => row.note },
        ])),
        metrics.length > 0 && card('Metrics', null, table(metrics, [
            textColumn('Metric', row => row.title), unitColumn, { title: 'Value', style: 'number', show: row => row.figure },
            { title: '', style: 'soft', show: row => row.unit }, { title: 'Name', style: 'mono', show: row => row.name },
        ])),
        rateHistograms());
}
