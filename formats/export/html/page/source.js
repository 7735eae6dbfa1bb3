// A function's source and instructions side by side, with the heat of each.
import { DATA, REPORT, greatest, ofCore } from './data.js';
import { el, fill, routeTo, searchBox } from './dom.js';
import { baseName, counted, grouped, hex, matches, percent, shareRange, sourcePlace } from './format.js';

const LISTED_FUNCTIONS = 300, FIRST_HEAT = 7;

/** @typedef {{samples: number, share: number}} Heat */
/** @typedef {Heat & {address: number, text: string, own: string, inner: string, place: string}} Step `own` and `inner` name lines. */
/** @typedef {{title: string, file: number, prefix: string, lines: Map<number, Heat>}} Passage */

/** @param {Instruction[]} listing @param {number} core */
function readListing(listing, core) {
    const column = FIRST_HEAT + 2 * DATA.cores.findIndex(other => other.core === core), { strings } = DATA;
    /** @type {Map<string, Passage>} */
    const own = new Map(), inlined = new Map();
    /** @type {(passages: Map<string, Passage>, title: string, prefix: string, file: number, line: number, heat: Heat) => string} */
    const note = (passages, title, prefix, file, line, heat) => {
        if (!line)
            return '';
        const passage = passages.get(prefix) || { title, file, prefix, lines: new Map() };
        const before = passage.lines.get(line) || { samples: 0, share: 0 };
        passage.lines.set(line, { samples: before.samples + heat.samples, share: before.share + heat.share });
        passages.set(prefix, passage);
        return `${prefix}:${line}`;
    };
    const steps = listing.map(row => {
        const [address, text, file, line, innerName, innerFile, innerLine] = row, heat = { samples: row[column], share: row[column + 1] };
        const innerTitle = `${strings[innerName]}, inlined from ${baseName(strings[innerFile])}`;
        return {
            ...heat, address, text: strings[text], own: note(own, baseName(strings[file]), `${file}`, file, line, heat),
            inner: note(inlined, innerTitle, `${innerName}/${innerFile}`, innerFile, innerLine, heat),
            place: innerLine ? sourcePlace(strings[innerFile], innerLine) : sourcePlace(strings[file], line),
        };
    });
    return { steps, passages: /** @type {Passage[]} */ ([...own.values(), ...inlined.values()]) };
}

/**
 * @param {Heat | undefined} heat
 * @param {number} hottest
 * @param {Record<string, string | undefined>} attributes
 * @param {string[]} cells
 */
function heatRow(heat, hottest, attributes, cells) {
    const warm = heat && heat.share > 0 ? heat : null;
    return el('tr', { ...attributes, class: !heat ? 'codeless' : warm && warm.share === hottest ? 'hottest' : '',
        style: warm ? `--warmth:${0.08 + 0.92 * warm.share / hottest}` : '' },
    [warm && percent(warm.share), warm && grouped(warm.samples), ...cells].map(cell => el('td', '', cell)));
}

/** @param {string} title @param {HTMLElement[]} rows */
function heatTable(title, rows) {
    return el('tbody', '', el('tr', '', el('th', { colspan: '4' }, title)), rows);
}

/**
 * The lines that gave code, and those around them whose text is at hand.
 * @param {Passage} passage
 * @param {number} hottest
 */
function passageRows({ file, prefix, lines }, hottest) {
    const texts = DATA.sources[file] || {}, numbers = new Set(lines.keys()), sorted = [...numbers].sort((a, b) => a - b);
    for (const line of Object.keys(texts).map(Number))
        if (line >= sorted[0] - 2 && line <= sorted[sorted.length - 1] + 1)
            numbers.add(line);
    return [...numbers].sort((a, b) => a - b).map(line =>
        heatRow(lines.get(line), hottest, { 'data-line': lines.has(line) ? `${prefix}:${line}` : '' }, [String(line), texts[line] || '']));
}

/** @param {Element} pane @param {string} selector */
function centreOn(pane, selector) {
    const row = pane.querySelector(selector);
    if (row)
        pane.scrollTop += row.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 2;
}

/**
 * Pointing at a line marks its instructions, and the reverse. A click brings them into view.
 * @param {HTMLElement} panes
 */
function linkPanes(panes) {
    /** @param {Event} event */
    const link = event => {
        const row = /** @type {Element} */ (event.target).closest('tr');
        const lines = row && row.dataset.line ? row.dataset.line.split(' ') : [];
        panes.querySelectorAll('.linked').forEach(other => other.classList.remove('linked'));
        for (const pane of panes.children) {
            if (!row || pane.contains(row))
                continue;
            for (const line of lines)
                pane.querySelectorAll(`[data-line~="${line}"]`).forEach(other => other.classList.add('linked'));
            if (event.type === 'click')
                centreOn(pane, '.linked');
        }
        if (row && lines.length)
            row.classList.add('linked');
    };
    panes.addEventListener('mouseover', link);
    panes.addEventListener('click', link);
}

/** @param {Hotspot} hotspot */
function listingPanes(hotspot) {
    const listing = DATA.listings[String(hotspot.address)];
    if (!listing)
        return [el('p', 'empty', 'To keep the file small, only the hottest functions have a listing. The live view has them all: probeprof top FILE.')];
    const { steps, passages } = readListing(listing, hotspot.core);
    const hottestStep = greatest(steps, step => step.share);
    const hottestLine = greatest(passages, passage => greatest([...passage.lines.values()], heat => heat.share));
    const panes = el('div', 'panes',
        passages.length > 0 && el('div', 'pane', el('table', '', passages.map(passage => heatTable(passage.title, passageRows(passage, hottestLine))))),
        el('div', 'pane', el('table', '', heatTable('Instructions', steps.map(step => heatRow(step, hottestStep,
            { 'data-line': `${step.own} ${step.inner}`.trim(), title: step.place }, [hex(step.address).slice(2), step.text || step.place]))))));
    linkPanes(panes);
    requestAnimationFrame(() => [...panes.children].forEach(pane => centreOn(pane, '.hottest')));
    const lacks = [
        !passages.length ? 'The firmware has no line information for this function.'
            : !DATA.with_source ? 'The source text was left out with --no-source.'
                : !DATA.sources[passages[0].file] && `${DATA.strings[passages[0].file]} was not found. --source-map OLD=NEW says where it is.`,
        !steps.some(step => step.text) && 'Without the ELF there is no disassembly: only the sampled addresses are shown.',
    ].filter(Boolean);
    return [lacks.length > 0 && el('p', 'notice', lacks.join(' ')), panes];
}

let sourceSearch = '';

/** @param {Route} route */
export function sourceView({ core, query }) {
    const all = ofCore(REPORT.functions, core), list = el('nav', { 'aria-label': 'Functions' });
    const chosen = query.has('at') ? all.find(row => String(row.address) === query.get('at')) : all[0];
    /** @param {string} search */
    const update = search => {
        sourceSearch = search;
        fill(list, all.filter(row => matches(row.name, search)).slice(0, LISTED_FUNCTIONS).map(row =>
            el('a', { href: routeTo('source', core, { at: Number(row.address) }), title: row.name, 'aria-current': row === chosen ? 'true' : '' },
                el('span', '', row.name), el('span', 'soft', percent(row.share)))));
    };
    update(sourceSearch);
    requestAnimationFrame(() => centreOn(list, '[aria-current]'));
    return el('div', 'workspace source', el('aside', '', el('div', 'toolbar', searchBox('Search functions', update, sourceSearch)), list),
        el('section', '', !chosen ? el('p', 'empty', 'This function has no samples among the hotspots.') : [
            el('div', 'toolbar', el('h2', '', chosen.name), el('span', { class: 'soft', title: chosen.file }, sourcePlace(chosen.file, chosen.line)),
                el('span', 'spacer'), el('b', '', percent(chosen.share)),
                el('span', 'soft', `(${shareRange(chosen)}) · ${counted(chosen.samples, 'sample')} ·`),
                el('a', { href: routeTo('timeline', core, { find: chosen.name }) }, 'On the timeline →')),
            ...listingPanes(chosen)]));
}
