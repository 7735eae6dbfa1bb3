// The flame graph, each function's own and total share, and taken branches.
import { DATA, ofCore } from './data.js';
import { card, colourOf, el, fill, hideTip, searchBox, withTip } from './dom.js';
import { counted, grouped, hex, matches, percent, shareRange } from './format.js';
import { barColumn, numberColumn, table, textColumn } from './table.js';

const FRAME_HEIGHT = 22, THINNEST_FRAME = 0.001;

/** @typedef {{name: string, samples: number, own: number, depth: number, parent?: Frame, children: Map<number, Frame>}} Frame */

/** @param {number[][]} stacks */
function callTree(stacks) {
    /** @type {Frame} */
    const root = { name: 'all', samples: 0, own: 0, depth: 0, children: new Map() };
    for (const [samples, ...names] of stacks) {
        let frame = root;
        root.samples += samples;
        for (const name of names) {
            const child = frame.children.get(name) || { name: DATA.strings[name], samples: 0, own: 0, depth: frame.depth + 1, parent: frame, children: new Map() };
            frame.children.set(name, child);
            child.samples += samples;
            frame = child;
        }
        frame.own += samples;
    }
    return root;
}

/**
 * The samples under a frame that matches, each counted once.
 * @param {Frame} frame
 * @param {string} search
 * @returns {number}
 */
function matchedSamples(frame, search) {
    return frame.parent && matches(frame.name, search) ? frame.samples
        : [...frame.children.values()].reduce((total, child) => total + matchedSamples(child, search), 0);
}

/** @param {Frame} root */
function flameGraph(root) {
    const graph = el('div', 'flame'), found = el('span', 'soft');
    let focus = root, search = '';
    const draw = () => {
        /** @type {HTMLElement[]} */
        const boxes = [];
        let deepest = 0;
        /** @type {(frame: Frame, left: number, width: number) => void} */
        const place = (frame, left, width) => {
            const dim = search ? !matches(frame.name, search) : frame.depth < focus.depth || !frame.parent || frame.name.startsWith('[');
            const box = el('button', { class: dim ? 'dim' : '', type: 'button',
                style: `left:${100 * left}%;width:${100 * width}%;top:${frame.depth * FRAME_HEIGHT}px;background:var(--c${colourOf(frame.name)})` }, frame.name);
            box.addEventListener('click', () => {
                focus = frame;
                hideTip();
                draw();
            });
            boxes.push(withTip(box, frame.name, () => [['With callees', `${counted(frame.samples, 'stack')} (${percent(frame.samples / root.samples)})`],
                ['Own', `${counted(frame.own, 'stack')} (${percent(frame.own / root.samples)})`]]));
            deepest = Math.max(deepest, frame.depth);
        };
        /** @type {(frame: Frame, left: number) => void} */
        const descend = (frame, left) => {
            place(frame, left, frame.samples / focus.samples);
            for (const child of [...frame.children.values()].sort((a, b) => b.samples - a.samples)) {
                if (child.samples / focus.samples >= THINNEST_FRAME)
                    descend(child, left);
                left += child.samples / focus.samples;
            }
        };
        for (let frame = focus.parent; frame; frame = frame.parent)
            place(frame, 0, 1);
        descend(focus, 0);
        fill(graph, boxes);
        graph.style.height = `${(deepest + 1) * FRAME_HEIGHT}px`;
        found.textContent = search && `in ${percent(matchedSamples(root, search) / root.samples)} of the stacks`;
    };
    draw();
    return [el('div', 'toolbar', searchBox('Search frames', text => { search = text.trim(); draw(); }), found), graph];
}

/** @param {Route} route */
export function callsView({ core }) {
    return el('div', 'sheet', ofCore(DATA.calls, core).flatMap(({ stacks, functions, unlisted, incomplete }) => {
        const root = callTree(stacks);
        const about = [`${counted(root.samples, 'stack')}, with callers above their callees. Click a frame to widen it, and "all" to go back.`,
            incomplete && `${grouped(incomplete)} could not be followed to the root.`, unlisted && `${grouped(unlisted)} more count only in the table.`];
        return [card('Flame graph', about.filter(Boolean).join(' '), flameGraph(root)),
            card('Functions', 'Shares of the stacks. "Total" includes what a function called.', table(functions, [
                textColumn('Function', row => row.name), numberColumn('Total', row => row.total.share, percent),
                barColumn(functions, row => row.total, row => row.name.startsWith('[')),
                { title: '95% range', style: 'number soft', show: row => shareRange(row.total) }, numberColumn('Own', row => row.own.share, percent),
                numberColumn('Stacks', row => row.total_samples),
            ], 'Total'))];
    }));
}

/** @param {Route} route */
export function branchesView({ core }) {
    const rows = ofCore(DATA.branches, core);
    return el('div', 'sheet', card('Taken branches', 'The most frequent, as shares of all that were recorded.', table(rows, [
        textColumn('From', row => row.from), { title: 'At', style: 'mono', show: row => hex(row.from_address) },
        textColumn('To', row => row.to), { title: 'Target', style: 'mono', show: row => hex(row.to_address) }, textColumn('Kind', row => row.kind),
        numberColumn('Share', row => row.share, percent), barColumn(rows, row => row), numberColumn('Count', row => row.count),
    ], 'Count')));
}
