// The first view: the main figures, the verdict, and the set-up.
import { barChart } from './chart.js';
import { DATA, REPORT, clockOf, hotspotsOf, ofCore, samplesWithin, sum, timelineData } from './data.js';
import { card, el, facts, functionLink, routeTo, tile } from './dom.js';
import { axisLength, axisPlace, counted, duration, grouped, metric, percent, shareRange } from './format.js';
import { barColumn, numberColumn, table } from './table.js';
import { verdictCard } from './verdict.js';

const TOP_ROWS = 8, LOAD_BARS = 120;

/** @param {number} core */
function sampleTiles(core) {
    const [report] = ofCore(REPORT.cores, core), [figures] = ofCore(DATA.cores, core);
    if (!report || !report.samples.total)
        return [];
    const { load, samples_per_s: rate } = figures, seen = ofCore(REPORT.functions, core).length;
    const idles = load.share < 1;
    return [
        tile('CPU load', percent(load.share), idles ? `95% range ${shareRange(load)}` : 'no sleep was seen'),
        tile('Samples', grouped(report.samples.total), rate > 0 && `${grouped(rate)} a second`),
        rate > 0 && tile('Mean interval', duration(1e9 / rate), clockOf(core) > 0 && counted(clockOf(core) / rate, 'cycle')),
        tile('Distinct PCs', grouped(figures.distinct_pcs), report.samples.unknown > 0 && `${counted(report.samples.unknown, 'sample')} in no function`),
        DATA.functions.length > 0 && tile('Functions seen', grouped(seen), DATA.elfs.length > 0 && `of ${grouped(DATA.functions.length)}`),
    ];
}

/** @param {number} core */
function mainTiles(core) {
    const { imported } = DATA, { duration_s: seconds, start_s: start } = REPORT, sampled = sampleTiles(core);
    return [
        imported ? tile('Duration', axisLength(imported.length))
            : seconds !== undefined && tile('Duration', duration(seconds * 1e9), start ? `from ${duration(start * 1e9)} into the run` : null),
        ...sampled,
        imported && tile('Spans', grouped(sum(imported.units, unit => unit.spans))),
        imported && tile('Instants', grouped(sum(imported.units, unit => unit.instants))),
        imported && tile('Units', grouped(imported.units.length), `on ${counted(sum(imported.units, unit => unit.lanes), 'lane')}`),
        !sampled.length && REPORT.exceptions && tile('Interrupts', grouped(sum(REPORT.exceptions, handler => handler.count))),
        !sampled.length && REPORT.counters && tile('Events counted', grouped(REPORT.counters.length), REPORT.counted),
    ];
}

/** @param {number} core */
function topCard(core) {
    const rows = hotspotsOf(core).slice(0, TOP_ROWS);
    return rows.length > 0 && card('Where the time goes', null, table(rows, [
        { title: 'Function', style: 'name', show: row => functionLink(row, core) },
        numberColumn('Share', row => row.share, percent),
        { ...barColumn(rows, row => row, row => row.address === undefined), style: 'wide wider' },
    ]), el('footer', '', el('a', { href: routeTo('hotspots', core) }, 'All hotspots →')));
}

function busiestUnitsCard() {
    const rows = DATA.imported ? [...DATA.imported.units].sort((a, b) => b.busy - a.busy).slice(0, TOP_ROWS) : [];
    return rows.length > 0 && card('Busiest units', null, table(rows, [
        { title: 'Unit', style: 'name', show: row => `${row.group} / ${row.name}` },
        numberColumn('Busy', row => row.busy_share, percent),
        { ...barColumn(rows, row => ({ share: row.busy_share })), style: 'wide wider' },
    ]), el('footer', '', el('a', { href: '#spans' }, 'All spans →')));
}

/** @param {number} core */
function awakeCard(core) {
    const [track] = ofCore(timelineData().tracks, core), sleep = track ? track.rows.findIndex(row => Boolean(row.asleep)) : -1;
    if (sleep < 0)
        return null;
    const { begin, end } = DATA.timeline, step = (end - begin) / LOAD_BARS;
    const bars = Array.from({ length: LOAD_BARS }, (_, index) => {
        const from = begin + index * step, { byRow, total } = samplesWithin(track, { from, to: from + step });
        const height = total && 1 - byRow[sleep] / total;
        return { height, title: axisPlace(from, step), facts: /** @type {Fact[]} */ ([['Awake', total > 0 && percent(height)], ['Samples', grouped(total)]]) };
    });
    return card('Awake over the run', 'The share of the samples that were not sleep, from 0 to 100%.',
        barChart(bars, [begin, (begin + end) / 2, end].map(at => axisPlace(at, step, end))));
}

/** @param {number} core */
function setUpCard(core) {
    /** @type {Record<string, string>} */
    const methods = { swo: 'PC samples over SWO', pcsr: 'Polling the PC', halt: 'Halting the core' };
    const { method = '', baud, period_cycles: period, context } = REPORT, [report] = ofCore(REPORT.cores, core);
    const hz = clockOf(core) || REPORT.clock_hz;
    return card('Set-up', null, facts([
        ['File', DATA.title], ['Format', REPORT.input], ['Firmware', DATA.elfs.join(', ')], ['Chip', REPORT.target],
        ['Core', (report && report.cpu) || REPORT.cpu], ['Clock', hz ? metric(hz, 'Hz') : null], ['Probe', REPORT.probe],
        ['Method', methods[method] || method], ['Period', period ? counted(period, 'cycle') : null],
        ['SWO', [baud && metric(baud, 'baud'), REPORT.framing].filter(Boolean).join(', ')],
        ['Hotspots', context && `only of samples in ${context.name}`], ['Shares', REPORT.awake && 'of the time awake'],
    ]));
}

/** @param {Route} route */
export function summaryView({ core }) {
    return el('div', 'sheet', el('div', 'tiles', mainTiles(core)), verdictCard(),
        el('div', 'columns', topCard(core), busiestUnitsCard(), setUpCard(core)), awakeCard(core));
}
