// Where the time goes, by function, file or folder; and which functions were seen at all.
import { DATA, REPORT, hotspotsOf, ofCore } from './data.js';
import { card, choices, el, functionLink, routeTo, searchBox, tile } from './dom.js';
import { baseName, folderOf, grouped, hex, matches, percent, sourcePlace } from './format.js';
import { Table, numberColumn, shareColumns } from './table.js';

/** @type {Record<string, (file: string) => string>} */
const GROUP_KEYS = { File: file => file, Folder: folderOf };

/**
 * Adding the ends of the intervals errs on the wide side.
 * @param {Hotspot[]} rows
 * @param {string} grouping
 */
function groupHotspots(rows, grouping) {
    if (!GROUP_KEYS[grouping])
        return rows;
    /** @type {Map<string, Hotspot>} */
    const groups = new Map();
    for (const row of rows.filter(row => row.address !== undefined)) {
        const file = GROUP_KEYS[grouping](row.file || '');
        const name = (grouping === 'File' ? baseName(file) : file) || `[no ${grouping.toLowerCase()}]`;
        const group = groups.get(file) || { name, file, core: row.core, samples: 0, share: 0, share_low: 0, share_high: 0 };
        groups.set(file, {
            ...group, members: (group.members || 0) + 1, samples: group.samples + row.samples, share: group.share + row.share,
            share_low: group.share_low + row.share_low, share_high: Math.min(1, group.share_high + row.share_high),
        });
    }
    return [...groups.values(), ...rows.filter(row => row.address === undefined)];
}

/** @param {Hotspot[]} rows @param {string} grouping @param {number} core @returns {(Column<Hotspot> | false)[]} */
function hotspotColumns(rows, grouping, core) {
    const byFunction = grouping === 'Function';
    /** @param {Hotspot} row */
    const name = row => row.members
        ? el('a', { href: routeTo('hotspots', core, { within: grouping, path: row.file || '' }), title: row.file }, row.name)
        : el('span', '', functionLink(row, core),
            row.from_polling && el('span', { class: 'tag', title: 'SWO samples alias here, so the share comes from polling.' }, 'polled'));
    return [
        { title: grouping, style: 'name', value: row => row.name, show: name },
        ...shareColumns(rows, row => row, row => row.address === undefined && !row.members),
        numberColumn('Samples', row => row.samples),
        !byFunction && numberColumn('Functions', row => row.members),
        byFunction && { title: 'Address', style: 'mono', value: row => row.address, show: row => hex(row.address) },
        byFunction && { title: 'File', style: 'name soft', value: row => sourcePlace(row.file, row.line) || null,
            show: row => el('span', { title: row.file }, sourcePlace(row.file, row.line)) },
    ];
}

/** @param {Route} route */
export function hotspotsView({ core, query }) {
    const within = query.get('within') || '', path = query.get('path') || '', inside = Object.keys(GROUP_KEYS).includes(within);
    const all = hotspotsOf(core).filter(row => !inside || (row.address !== undefined && GROUP_KEYS[within](row.file || '') === path));
    let search = '', grouping = 'Function';
    const list = new Table(hotspotColumns(all, grouping, core), all, 'Share'), total = el('span', 'soft');
    const update = () => {
        const found = all.filter(row => matches(`${row.name} ${row.file || ''} ${hex(row.address)}`, search));
        const rows = groupHotspots(found, grouping);
        list.show(rows, hotspotColumns(rows, grouping, core));
        total.textContent = `${grouped(rows.length)} shown, with ${percent(found.reduce((share, row) => share + row.share, 0))} of the time`;
    };
    update();
    const about = `Shares of ${REPORT.awake ? 'the time awake' : 'the time'}${REPORT.context ? ` in ${REPORT.context.name}` : ''}, ` +
        'each with its 95% interval. Counts are samples, not calls.';
    return el('div', 'sheet', card(inside ? `Hotspots in ${path || 'no known file'}` : 'Hotspots', about, el('div', 'toolbar',
        searchBox('Search names, files, addresses', text => { search = text; update(); }),
        choices(['Function', 'File', 'Folder'], grouping, label => { grouping = label; update(); }),
        inside && el('a', { href: routeTo('hotspots', core) }, '← All hotspots'), el('span', 'spacer'), total), list.element));
}

/** @param {Route} route */
export function functionsView({ core }) {
    const hits = new Map(ofCore(REPORT.functions, core).map(row => [row.address, row]));
    const all = DATA.functions.map(([name, start, end]) => ({ name, start, end, hit: hits.get(start) }));
    let search = '', shown = 'All';
    const list = new Table([
        { title: 'Function', style: 'name', value: row => row.name,
            show: row => functionLink({ name: row.name, address: row.hit && row.start }, core) },
        { title: 'Start', style: 'mono', value: row => row.start, show: row => hex(row.start) },
        { title: 'End', style: 'mono', hint: 'The first address after it', value: row => row.end, show: row => hex(row.end) },
        numberColumn('Bytes', row => row.end - row.start),
        numberColumn('Samples', row => row.hit ? row.hit.samples : 0),
        { title: 'Seen', value: row => row.hit ? 0 : 1, show: row => el('span', row.hit ? '' : 'soft', row.hit ? '✓ seen' : 'not seen') },
    ], all, 'Samples');
    const update = () => list.show(all.filter(row =>
        matches(`${row.name} ${hex(row.start)}`, search) && (shown === 'All' || (shown === 'Seen') === Boolean(row.hit))));
    const complete = DATA.elfs.length > 0;
    return el('div', 'sheet',
        complete && el('div', 'tiles', tile('Seen', grouped(hits.size), `${percent(hits.size / all.length)} of the functions`),
            tile('Not seen', grouped(all.length - hits.size), 'no sample fell in them'), tile('In the firmware', grouped(all.length))),
        el('p', 'notice', 'Not seen does not mean never run: a short or rare function can fall between the samples. This is not code coverage.',
            !complete && ' The ELF was not at hand, so only the functions that were seen are listed.'),
        card('Functions seen', null, el('div', 'toolbar', searchBox('Search names, addresses', text => { search = text; update(); }),
            complete && choices(['All', 'Seen', 'Not seen'], shown, label => { shown = label; update(); })), list.element));
}
