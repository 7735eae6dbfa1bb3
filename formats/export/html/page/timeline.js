// The timeline: what is in view and selected, and the mouse, touch and keys that change it.
import { DATA, timelineData } from './data.js';
import { button, el, fill, hideTip, routeTo, searchBox, showTip } from './dom.js';
import { axisLength } from './format.js';
import { Painter, RULER_HEIGHT } from './painter.js';
import { selectionParts } from './selection.js';
import { AWAKE_ROW, allStrips, findAt, layOut } from './strips.js';

const DRAG_PIXELS = 4, ZOOM_STEP = 1.6, WHEEL_PIXELS_PER_DOUBLING = 200, WHEEL_LINE_PIXELS = 32, OVERVIEW_HEIGHT = 37;

function timelineNotice() {
    const { tracks, lanes } = timelineData(), { axis, lanes_left_out: lanesLeftOut, notes_left_out: notesLeftOut } = DATA.timeline;
    const binned = tracks.find(track => track.bin > 0), summarised = lanes.some(lane => lane.summarised), untimed = axis === 'samples' || axis === 'packets';
    const what = [binned && `samples are counted in bins of ${axisLength(binned.bin)}`, summarised && 'the busiest lanes are added up',
        lanesLeftOut && 'some lanes are left out', notesLeftOut && 'later details are left out'].filter(Boolean).join('; ');
    const parts = [
        untimed && `The input has no times, so the axis counts ${axis}. `,
        what && `This long run is summarised to keep the file small: ${what}. `,
        ...what && !untimed ? ['For full detail, report a part of it with ', el('code', '', '--from'), ' and ', el('code', '', '--to'), '.'] : [],
    ].filter(Boolean);
    return parts.length > 0 && el('p', 'notice', parts);
}

function timelineHints() {
    const hints = [['Wheel', 'W S', 'zoom'], ['Drag', 'A D', 'pan'], ['Shift+drag', 'or drag the ruler: select'], ['M', 'select the view'],
        ['Z', 'zoom to selection'], ['0', 'fit'], ['↑ ↓', 'or wheel over the names: scroll']];
    return el('div', 'hints', hints.map(words => el('span', '', words.slice(0, -1).flatMap(key => [el('kbd', '', key), ' ']), words[words.length - 1])));
}

class Timeline {
    constructor() {
        const { begin, end } = DATA.timeline;
        this.whole = { from: begin, to: Math.max(end, begin + 1) };
        this.view = this.whole;
        /** @type {Interval | null} */
        this.selection = null;
        /** @type {Set<string>} */
        this.folded = new Set();
        /** @type {Strip[]} */
        this.strips = [];
        /** @type {Strip | undefined} */
        this.pointedAt = undefined;
        this.all = allStrips();
        this.scrolled = 0;
        this.pending = false;

        this.canvas = el('canvas', { tabindex: '0', role: 'img', 'aria-label': 'Timeline. The keys are listed below it.' });
        this.overview = el('canvas', { class: 'overview', 'aria-hidden': 'true' });
        this.backdrop = { canvas: el('canvas', ''), key: '' };
        this.filler = el('div', '');
        this.scroller = el('div', 'rows', this.canvas, this.filler);
        this.extent = el('span', 'soft');
        this.panel = el('div', { class: 'selection', hidden: 'hidden' });
        this.search = searchBox('Search rows', () => this.arrange());
        this.element = el('div', 'workspace timeline',
            el('div', 'toolbar', this.search, el('span', 'spacer'), this.extent, button('−', 'Zoom out (S)', () => this.zoom(ZOOM_STEP)),
                button('+', 'Zoom in (W)', () => this.zoom(1 / ZOOM_STEP)), button('Fit', 'The whole run (0)', () => this.show(this.whole))),
            timelineNotice(), this.overview, this.scroller, this.panel, timelineHints());
        this.listen();
        this.arrange();
    }

    listen() {
        const { canvas } = this;
        canvas.addEventListener('wheel', event => this.wheel(event), { passive: false });
        canvas.addEventListener('pointerdown', event => this.press(event));
        canvas.addEventListener('pointermove', event => event.buttons || this.hover(event));
        canvas.addEventListener('pointerleave', () => this.pointAt(undefined));
        this.overview.addEventListener('pointerdown', event => {
            /** @param {PointerEvent} moved */
            const centre = moved => this.pan(this.timeAt(moved, this.whole) - (this.view.from + this.view.to) / 2);
            this.follow(this.overview, event, centre, () => undefined);
            centre(event);
        });
        this.scroller.addEventListener('scroll', () => {
            this.scrolled = this.scroller.scrollTop;
            this.redraw();
        });
        document.addEventListener('keydown', event => this.key(event));
        document.addEventListener('themechange', () => this.redraw());
        new ResizeObserver(() => this.draw()).observe(this.scroller);
    }

    get gutter() {
        return Math.round(Math.min(260, this.scroller.clientWidth * 0.3));
    }

    /** The length of a pixel on the axis. */
    get pixel() {
        return (this.view.to - this.view.from) / (this.scroller.clientWidth - this.gutter);
    }

    /** @param {MouseEvent} event */
    pointOf(event) {
        const { left, top } = this.canvas.getBoundingClientRect();
        const x = event.clientX - left, y = event.clientY - top, down = y - RULER_HEIGHT + this.scroller.scrollTop;
        const strip = y < RULER_HEIGHT ? undefined : this.strips.find(other => down < other.top + other.height);
        return { x, y, strip, onName: x < this.gutter, found: () => strip && findAt(strip, down - strip.top, this.timeAt(event), this.pixel) };
    }

    /** @param {MouseEvent} event */
    timeAt(event, { from, to } = this.view) {
        const fraction = (event.clientX - this.canvas.getBoundingClientRect().left - this.gutter) / (this.scroller.clientWidth - this.gutter);
        return from + (to - from) * Math.max(0, Math.min(1, fraction));
    }

    arrange() {
        this.strips = layOut(this.all, this.search.value, this.folded);
        this.redraw();
    }

    /** @param {number} length */
    allowedLength(length) {
        return Math.min(this.whole.to - this.whole.from, Math.max(length, DATA.timeline.axis === 'ns' ? 10 : 2));
    }

    /** @param {Interval} range */
    show(range) {
        const length = this.allowedLength(range.to - range.from);
        const from = Math.max(this.whole.from, Math.min(this.whole.to - length, range.from));
        this.view = { from, to: from + length };
        hideTip();
        this.redraw();
    }

    /** @param {number} factor */
    zoom(factor, fixed = (this.view.from + this.view.to) / 2) {
        const before = this.view.to - this.view.from, length = this.allowedLength(before * factor);
        const from = fixed - (fixed - this.view.from) * length / before;
        this.show({ from, to: from + length });
    }

    /** @param {number} length */
    pan(length) {
        this.show({ from: this.view.from + length, to: this.view.to + length });
    }

    zoomToSelection() {
        if (!this.selection)
            return;
        const { from, to } = this.selection, margin = (to - from) / 20;
        this.show({ from: from - margin, to: to + margin });
    }

    /** @param {Interval | null} range */
    select(range) {
        this.selection = range;
        this.panel.hidden = !range;
        fill(this.panel, range && selectionParts(range,
            [button('Zoom to it', 'Z', () => this.zoomToSelection()), ' ', button('Clear', 'Esc', () => this.select(null))]));
        this.redraw();
    }

    /** @param {WheelEvent} event */
    wheel(event) {
        if (this.pointOf(event).onName)
            return;
        event.preventDefault();
        const unit = event.deltaMode ? WHEEL_LINE_PIXELS : 1;
        if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
            this.pan((event.deltaX || event.deltaY) * unit * this.pixel);
        else
            this.zoom(2 ** (event.deltaY * unit / WHEEL_PIXELS_PER_DOUBLING), this.timeAt(event));
    }

    /**
     * @param {HTMLElement} target
     * @param {PointerEvent} press
     * @param {(event: PointerEvent) => void} moved
     * @param {(event: PointerEvent) => void} released
     */
    follow(target, press, moved, released) {
        target.setPointerCapture(press.pointerId);
        target.onpointermove = moved;
        target.onpointerup = target.onpointercancel = event => {
            target.onpointermove = target.onpointerup = target.onpointercancel = null;
            released(event);
        };
    }

    /** @param {PointerEvent} press */
    press(press) {
        if (press.button)
            return;
        const { y, onName } = this.pointOf(press), selects = press.shiftKey || y < RULER_HEIGHT, anchor = this.timeAt(press);
        let last = press, dragged = false;
        this.follow(this.canvas, press, event => {
            dragged = dragged || Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > DRAG_PIXELS;
            if (!dragged)
                return;
            if (selects) {
                const at = this.timeAt(event);
                this.selection = { from: Math.min(anchor, at), to: Math.max(anchor, at) };
            } else {
                this.canvas.style.cursor = 'grabbing';
                this.scroller.scrollTop += last.clientY - event.clientY;
            }
            this.pan(selects || onName ? 0 : (last.clientX - event.clientX) * this.pixel);
            last = event;
        }, event => {
            if (!dragged)
                this.click(event);
            else if (selects)
                this.select(this.selection);
        });
    }

    /**
     * The address of the function that a row is for.
     * @param {Strip} strip
     */
    addressOf({ track, row = AWAKE_ROW }) {
        return track && row !== AWAKE_ROW ? track.rows[row].address : undefined;
    }

    /** @param {PointerEvent} event */
    click(event) {
        const { strip, onName, found } = this.pointOf(event), address = strip && this.addressOf(strip);
        if (strip && !strip.track && !strip.lane) {
            if (!this.folded.delete(strip.section))
                this.folded.add(strip.section);
            this.arrange();
        } else if (!onName) {
            const { range = null } = found() || {};
            this.select(range && range.to > range.from ? range : null);
        } else if (strip && strip.track && address !== undefined) {
            location.hash = routeTo('source', strip.track.core, { at: address });
        }
    }

    /** @param {Strip | undefined} strip */
    pointAt(strip) {
        hideTip();
        if (strip !== this.pointedAt)
            this.redraw();
        this.pointedAt = strip;
    }

    /** @param {PointerEvent} event */
    hover(event) {
        const { y, strip, onName, found } = this.pointOf(event), opens = strip && onName && this.addressOf(strip) !== undefined;
        const heading = strip && !strip.track && !strip.lane, finding = !onName && found();
        this.canvas.style.cursor = opens || heading ? 'pointer' : y < RULER_HEIGHT ? 'col-resize' : 'default';
        this.pointAt(strip);
        if (finding)
            showTip(event, finding.title, finding.facts);
        else if (strip && onName && !heading)
            showTip(event, strip.name, [['Click', opens && 'opens its source']]);
    }

    /** @param {KeyboardEvent} event */
    key(event) {
        const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
        if (!this.element.isConnected || typing || event.ctrlKey || event.metaKey || event.altKey)
            return;
        const stride = (this.view.to - this.view.from) / 5, page = this.scroller.clientHeight - RULER_HEIGHT;
        /** @type {[string, () => void][]} */
        const actions = [
            ['w + =', () => this.zoom(1 / ZOOM_STEP)], ['s - _', () => this.zoom(ZOOM_STEP)],
            ['a arrowleft', () => this.pan(-stride)], ['d arrowright', () => this.pan(stride)],
            ['arrowup', () => this.scroller.scrollBy(0, -60)], ['arrowdown', () => this.scroller.scrollBy(0, 60)],
            ['pageup', () => this.scroller.scrollBy(0, -page)], ['pagedown', () => this.scroller.scrollBy(0, page)],
            ['0 home', () => this.show(this.whole)], ['m', () => this.select(this.view)],
            ['z', () => this.zoomToSelection()], ['escape', () => this.select(null)],
        ];
        const action = actions.find(([keys]) => keys.split(' ').includes(event.key.toLowerCase()));
        if (action) {
            event.preventDefault();
            action[1]();
        }
    }

    redraw() {
        if (this.pending)
            return;
        this.pending = true;
        requestAnimationFrame(() => {
            this.pending = false;
            this.draw();
        });
    }

    /**
     * The whole run is drawn once for each width and theme, and the part in view is marked on a copy.
     * @param {number} width
     */
    drawOverview(width) {
        const { backdrop, gutter } = this, key = `${width} ${devicePixelRatio} ${document.documentElement.dataset.theme}`;
        const painter = new Painter(this.overview, width, OVERVIEW_HEIGHT, gutter, this.whole);
        if (backdrop.key !== key) {
            painter.text(painter.themed('faint'), 'Whole run', 14, OVERVIEW_HEIGHT / 2, gutter);
            painter.silhouette(this.all);
            Object.assign(backdrop.canvas, { width: this.overview.width, height: this.overview.height });
            /** @type {CanvasRenderingContext2D} */ (backdrop.canvas.getContext('2d')).drawImage(this.overview, 0, 0);
            backdrop.key = key;
        }
        painter.pen.drawImage(backdrop.canvas, 0, 0, width, OVERVIEW_HEIGHT);
        if (this.view.to - this.view.from < this.whole.to - this.whole.from)
            painter.selection(this.view, false);
    }

    draw() {
        const { clientWidth: width, clientHeight: height } = this.scroller, last = this.strips[this.strips.length - 1];
        if (!width || !height)
            return;
        this.canvas.style.width = this.overview.style.width = `${width}px`;
        this.canvas.style.height = `${height}px`;
        this.filler.style.height = `${Math.max(0, RULER_HEIGHT + (last ? last.top + last.height : 0) - height)}px`;
        const offset = RULER_HEIGHT - this.scroller.scrollTop;
        const visible = this.strips.filter(strip => strip.top + strip.height + offset > RULER_HEIGHT && strip.top + offset < height);
        const placed = visible.map(strip => ({ ...strip, top: strip.top + offset }));
        const painter = new Painter(this.canvas, width, height, this.gutter, this.view);
        painter.frame(placed, placed[visible.findIndex(strip => strip === this.pointedAt)], this.selection);
        if (!last)
            painter.text(painter.themed('soft'), 'No row matches.', 14, RULER_HEIGHT + 20, this.gutter);
        this.drawOverview(width);
        this.extent.textContent = `${axisLength(this.view.to - this.view.from)} of ${axisLength(this.whole.to - this.whole.from)}`;
        // For whatever cannot see a canvas: screen readers and tests.
        fill(this.canvas, placed.map(strip => el('p', { 'data-y': String(strip.top + Math.min(strip.height, 20) / 2) }, strip.name)));
        Object.assign(this.canvas.dataset, { from: this.view.from, to: this.view.to, gutter: this.gutter });
    }
}

/** @type {Timeline | undefined} */
let timeline;

/**
 * It keeps its zoom and selection while other views are shown.
 * @param {Route} route
 */
export function timelineView({ query }) {
    const shown = timeline || (timeline = new Timeline()), { scrolled } = shown;
    if (query.has('find')) {
        shown.search.value = String(query.get('find'));
        shown.folded.clear();
        shown.arrange();
    }
    requestAnimationFrame(() => shown.scroller.scrollTop = scrolled);
    return shown.element;
}
