// Figures as text. They do not follow the browser's language, so that a report reads the same everywhere.
import { DATA } from './data.js';

const GROUPED = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
/** @type {[number, string][]} */
const TIME_UNITS = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs'], [1, 'ns']];
export const NONE = '–';

/** @param {number} value */
export function grouped(value) {
    return GROUPED.format(value);
}

/**
 * Whole from 1,000 up, and else to four digits.
 * @param {number | null | undefined} value
 */
export function figure(value) {
    if (value === null || value === undefined)
        return NONE;
    const size = Math.abs(value);
    return size >= 1000 && size < 1e15 ? grouped(value) : String(Number(value.toPrecision(4)));
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
    return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number | undefined} share */
export function percent(share) {
    if (share === undefined)
        return NONE;
    return share > 0 && share < 0.00005 ? '<0.01%' : `${(100 * share).toFixed(2)}%`;
}

/** @param {Share} share */
export function shareRange(share) {
    return `${(100 * share.share_low).toFixed(2)}–${(100 * share.share_high).toFixed(2)}`;
}

/** @param {number | undefined} address */
export function hex(address) {
    return address === undefined ? '' : `0x${address.toString(16).padStart(8, '0')}`;
}

/** @param {number} value @param {string} unit */
export function metric(value, unit) {
    const power = Math.max(0, Math.min(3, Math.floor(Math.log10(value) / 3)));
    return `${figure(value / 1000 ** power)} ${['', 'k', 'M', 'G'][power]}${unit}`;
}

/** @param {number} ns */
function timeUnit(ns) {
    return TIME_UNITS.find(([size]) => ns >= size) || TIME_UNITS[TIME_UNITS.length - 1];
}

/** @param {number} ns */
export function duration(ns) {
    const [size, unit] = timeUnit(ns);
    return `${figure(ns / size)} ${unit}`;
}

/**
 * As a time if the clock is known.
 * @param {number | undefined} cycles
 * @param {number} hz
 */
export function cycleTime(cycles, hz) {
    if (cycles === undefined)
        return NONE;
    return hz ? duration(cycles * 1e9 / hz) : counted(cycles, 'cycle');
}

/**
 * A length along the timeline.
 * @param {number} length
 */
export function axisLength(length) {
    const { axis } = DATA.timeline;
    return axis === 'ns' ? duration(length) : counted(length < 10 ? length : Math.round(length), axis.slice(0, -1));
}

/**
 * A place on the timeline, with enough digits to tell it from one `step` away.
 * @param {number} at
 * @param {number} step
 * @param {number} largest Of the places that should have the same unit.
 */
export function axisPlace(at, step, largest = at) {
    if (DATA.timeline.axis !== 'ns')
        return grouped(at);
    const [size, unit] = timeUnit(Math.max(largest, step));
    const decimals = Math.max(0, Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9));
    const [whole, fraction] = (at / size).toFixed(decimals).split('.');
    return `${whole}${fraction ? `.${fraction.replace(/\d{3}(?=\d)/g, '$&\u2009')}` : ''} ${unit}`;
}

/** @param {string} path */
export function baseName(path) {
    return path.slice(folderOf(path).length);
}

/**
 * With its last slash, of either kind.
 * @param {string} path
 */
export function folderOf(path) {
    return path.slice(0, Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

/** @param {string | undefined} file @param {number | undefined} line */
export function sourcePlace(file, line) {
    return file ? baseName(file) + (line ? `:${line}` : '') : '';
}

/**
 * Whether every word of the search is in the text, in either letter case.
 * @param {string} text
 * @param {string} search
 */
export function matches(text, search) {
    const lower = text.toLowerCase();
    return search.toLowerCase().split(/\s+/).every(word => lower.includes(word));
}
