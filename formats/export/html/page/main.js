// The tabs, the theme and the address's fragment, which names the view so that Back and bookmarks work.
import { interruptsView, spansView, tasksView, textView, variablesView } from './activity.js';
import { branchesView, callsView } from './calls.js';
import { countersView } from './counters.js';
import { DATA, REPORT, hotspotsOf, ofCore } from './data.js';
import { button, byId, choices, el, fill, hideTip, routeTo } from './dom.js';
import { baseName } from './format.js';
import { functionsView, hotspotsView } from './hotspots.js';
import { sourceView } from './source.js';
import { summaryView } from './summary.js';
import { timelineView } from './timeline.js';
import { verdict } from './verdict.js';

/**
 * Its name, its title, whether a core has anything for it, and its maker.
 * @type {[string, string, (core: number) => unknown, (route: Route) => HTMLElement][]}
 */
const VIEWS = [
    ['summary', 'Summary', () => true, summaryView],
    ['hotspots', 'Hotspots', core => hotspotsOf(core).length, hotspotsView],
    ['source', 'Source', core => ofCore(REPORT.functions, core).length, sourceView],
    ['timeline', 'Timeline', () => DATA.timeline.tracks.length + DATA.timeline.lanes.length, timelineView],
    ['calls', 'Flame graph', core => ofCore(DATA.calls, core).length, callsView],
    ['branches', 'Branches', core => ofCore(DATA.branches, core).length, branchesView],
    ['interrupts', 'Interrupts', core => ofCore(REPORT.exceptions, core).length, interruptsView],
    ['tasks', 'Tasks', core => ofCore(REPORT.tasks, core).length, tasksView],
    ['variables', 'Variables', core => ofCore(REPORT.variables, core).length, variablesView],
    ['counters', 'Counters', () => REPORT.counters, countersView],
    ['spans', 'Spans', () => DATA.imported && DATA.imported.units.length, spansView],
    ['text', 'ITM text', core => ofCore(REPORT.text, core).length, textView],
    ['functions', 'Functions seen', core => DATA.functions.length && hotspotsOf(core).length, functionsView],
];

const SYSTEM_IS_DARK = matchMedia('(prefers-color-scheme: dark)');

/** @param {boolean} dark */
function setTheme(dark) {
    document.documentElement.dataset.theme = dark ? 'dark' : 'light';
    document.dispatchEvent(new Event('themechange'));
}

/** @returns {Route} */
function currentRoute() {
    const [view, rest] = location.hash.slice(1).split('?'), query = new URLSearchParams(rest);
    const [{ core }] = [...ofCore(DATA.cores, Number(query.get('core'))), ...DATA.cores];
    return { view, core, query };
}

/** @param {string} view @param {number} core */
function headerActions(view, core) {
    const { tone, short } = verdict(), sampled = (REPORT.cores || []).map(report => `Core ${report.core}`);
    return [
        sampled.length > 1 && choices(sampled, `Core ${core}`, label => location.hash = routeTo(view, Number(label.split(' ')[1]))),
        el('a', { class: `pill ${tone}`, href: routeTo('summary', core) }, short),
        button('◐ Theme', 'Switch between light and dark', () => setTheme(document.documentElement.dataset.theme !== 'dark')),
    ];
}

function showRoute() {
    const route = currentRoute(), { core } = route, views = VIEWS.filter(([, , has]) => has(core));
    const [shown, , , make] = views.find(([name]) => name === route.view) || views[0];
    hideTip();
    fill(byId('actions'), headerActions(shown, core));
    fill(byId('tabs'), views.map(([name, title]) => el('a', { href: routeTo(name, core), 'aria-current': name === shown ? 'page' : '' }, title)));
    fill(byId('view'), make(route));
    byId('view').scrollTop = 0;
}

document.title = `${DATA.title} · probeprof`;
byId('title').textContent = DATA.title;
byId('subtitle').textContent = [...DATA.elfs.map(baseName).filter(name => name !== DATA.title), REPORT.target, REPORT.input].filter(Boolean).join(' · ');
setTheme(SYSTEM_IS_DARK.matches);
SYSTEM_IS_DARK.addEventListener('change', () => setTheme(SYSTEM_IS_DARK.matches));
addEventListener('hashchange', showRoute);
addEventListener('keydown', event => {
    const search = document.querySelector('input');
    if (event.key === '/' && search && !(event.target instanceof HTMLInputElement)) {
        event.preventDefault();
        search.focus();
    }
});
showRoute();
