// Interrupts, tasks, variables, ITM text and imported spans.
import { histogram } from './chart.js';
import { DATA, REPORT, clockOf, ofCore, sum } from './data.js';
import { card, el, routeTo, searchBox, tile } from './dom.js';
import { axisLength, counted, cycleTime, duration, figure, grouped, hex, matches, percent, shareRange, sourcePlace } from './format.js';
import { Table, barColumn, numberColumn, shareColumns, table, textColumn } from './table.js';

const MOST_HISTOGRAMS = 60;

/**
 * A name that leads to its lane.
 * @template {{name: string}} Row
 * @param {string} title
 * @param {number} core
 * @returns {Column<Row>}
 */
function laneColumn(title, core) {
    return { title, style: 'name', value: row => row.name,
        show: row => el('a', { href: routeTo('timeline', core, { find: row.name }), title: row.name }, row.name) };
}

/** @param {PackedLane['role']} role @param {number} core @param {string[]} order Of the names. */
function lengthHistograms(role, core, order) {
    const lanes = ofCore(DATA.timeline.lanes, core).filter(lane => lane.role === role && lane.lengths), hz = clockOf(core);
    return el('div', 'gallery', lanes.sort((a, b) => order.indexOf(a.name) - order.indexOf(b.name)).slice(0, MOST_HISTOGRAMS).map(({ name, lengths = [] }) => {
        const points = lengths.filter((_, index) => index % 2 === 0).map((value, index) => ({ value, count: lengths[2 * index + 1] }));
        return card(name, `The lengths of ${counted(sum(points, point => point.count), 'exactly timed run')}`,
            histogram(points, cycles => role === 'handler' && hz ? `${counted(cycles, 'cycle')} (${cycleTime(cycles, hz)})` : cycleTime(cycles, hz), 'Runs'));
    }));
}

/** @param {Route} route */
export function interruptsView({ core }) {
    const rows = ofCore(REPORT.exceptions, core), hz = clockOf(core), timed = rows.some(row => row.share !== undefined);
    const inexact = sum(rows, row => row.inexact);
    return el('div', 'sheet',
        el('div', 'tiles', timed && tile('Time in handlers', percent(sum(rows, row => row.share || 0))),
            tile('Entries', grouped(sum(rows, row => row.count)), inexact > 0 && `${grouped(inexact)} not timed exactly`),
            tile('Handlers', grouped(rows.length)), tile('Deepest nesting', String(Math.max(0, ...rows.map(row => row.max_depth))))),
        card('Interrupts', 'Lengths are in cycles and include nested handlers; "Own" and the share leave those out. ~ marks a mean of inexact runs.', table(rows, [
            laneColumn('Handler', core), textColumn('Exception', row => row.exception),
            timed && numberColumn('Share', row => row.share, percent), timed && barColumn(rows, row => ({ share: row.share || 0 })),
            numberColumn('Count', row => row.count), numberColumn('Per second', row => row.per_s),
            numberColumn('Min', row => row.min_cycles),
            numberColumn('Mean', row => row.mean_cycles, (mean, row) => (row.approximate ? '~' : '') + figure(mean)),
            numberColumn('p99', row => row.p99_cycles), numberColumn('Max', row => row.max_cycles),
            numberColumn('Own', row => row.own.mean_cycles, (mean, row) => (row.own.approximate ? '~' : '') + figure(mean)),
            numberColumn('Period', row => row.period && row.period.mean_cycles, cycles => cycleTime(cycles, hz)),
            numberColumn('Jitter', row => row.period && row.period.jitter_cycles, cycles => cycleTime(cycles, hz)),
        ], timed ? 'Share' : 'Count')),
        lengthHistograms('handler', core, rows.map(row => row.name)));
}

/** @param {Route} route */
export function tasksView({ core }) {
    const rows = ofCore(REPORT.tasks, core), [kernel] = ofCore(REPORT.rtos, core), hz = clockOf(core);
    const traced = rows.some(row => row.switches !== undefined);
    return el('div', 'sheet',
        kernel && el('div', 'tiles', tile('Kernel', kernel.name, kernel.method === 'swo' ? 'switches traced' : 'current task polled'),
            tile('Tasks', grouped(rows.length)), traced && tile('Switches', grouped(sum(rows, row => row.switches || 0))),
            tile('Interrupts', percent(kernel.interrupts.share), `95% range ${shareRange(kernel.interrupts)}`)),
        card('Tasks', 'Shares of the time, with interrupts taken out.', table(rows, [
            laneColumn('Task', core), ...shareColumns(rows, row => row, row => row.idle), numberColumn('Samples', row => row.samples),
            traced && numberColumn('Switches', row => row.switches),
            traced && numberColumn('Longest run', row => row.longest_run_cycles, cycles => cycleTime(cycles, hz)),
            traced && numberColumn('Longest out', row => row.longest_out_cycles, cycles => cycleTime(cycles, hz)),
        ], 'Share')),
        lengthHistograms('task', core, rows.map(row => row.name)));
}

/** @param {Route} route */
export function variablesView({ core }) {
    const rows = ofCore(REPORT.variables, core);
    return el('div', 'sheet', card('Variables', 'A name leads to its plot on the timeline.', table(rows, [
        laneColumn('Variable', core), textColumn('Type', row => row.type), { title: 'Address', style: 'mono', show: row => hex(row.address) },
        { title: 'Latest', style: 'number', show: row => row.latest_text },
        numberColumn('Min', row => row.min), numberColumn('Max', row => row.max),
        numberColumn('Writes', row => row.writes), numberColumn('Reads', row => row.reads), numberColumn('Polls', row => row.polls),
    ])), el('div', 'columns', rows.filter(row => row.sites.length).map(row => card(row.name, 'Where it was accessed', table(row.sites, [
        textColumn('Function', site => site.function || hex(site.pc) || '[unknown]'), textColumn('Line', site => sourcePlace(site.file, site.line)),
        numberColumn('Writes', site => site.writes), numberColumn('Reads', site => site.reads),
    ], 'Writes')))));
}

/** @param {Route} route */
export function textView({ core }) {
    return el('div', 'sheet', ofCore(REPORT.text, core).map(port => {
        const about = [counted(port.bytes, 'byte'), port.omitted_bytes && `the first ${grouped(port.omitted_bytes)} are left out`,
            port.breaks && `some may be lost in ${counted(port.breaks, 'place')}`, port.binary && 'mostly not text'].filter(Boolean).join('; ');
        const text = el('pre', 'console', port.text);
        return card(`ITM port ${port.port}`, about, el('div', 'toolbar', searchBox('Search lines', search => {
            text.textContent = port.text.split('\n').filter(line => matches(line, search)).join('\n');
        })), text);
    }));
}

export function spansView() {
    const { units, spans, unlisted, in_cycles: inCycles } = /** @type {NonNullable<PageData['imported']>} */ (DATA.imported);
    const length = inCycles ? figure : duration, about = inCycles ? 'Lengths are in cycles. ' : '';
    const list = new Table([
        textColumn('Name', row => row.name), textColumn('Unit', row => `${row.group} / ${row.unit}`), numberColumn('Count', row => row.count),
        numberColumn('Total', row => row.total, length), barColumn(spans, row => ({ share: row.total })), numberColumn('Own', row => row.own, length),
        numberColumn('Min', row => row.count ? row.least : null, length), numberColumn('Mean', row => row.count ? row.total / row.count : null, length),
        numberColumn('Max', row => row.count ? row.most : null, length), numberColumn('Instants', row => row.instants),
    ], spans, 'Total');
    return el('div', 'sheet',
        card('Units', 'A unit is busy while a span is open on any of its lanes.', table(units, [
            textColumn('Group', row => row.group), laneColumn('Unit', 0), numberColumn('Busy', row => row.busy_share, percent),
            barColumn(units, row => ({ share: row.busy_share })), numberColumn('For', row => row.busy, axisLength), numberColumn('Lanes', row => row.lanes),
            numberColumn('Spans', row => row.spans), numberColumn('Instants', row => row.instants), numberColumn('Unpaired', row => row.unpaired),
        ], 'Busy')),
        card('Spans', `${about}"Own" leaves out nested spans.${unlisted ? ` The ${grouped(unlisted)} with the least time are left out.` : ''}`,
            el('div', 'toolbar', searchBox('Search spans', search => list.show(spans.filter(row => matches(`${row.name} ${row.group} ${row.unit}`, search))))),
            list.element));
}
