// Sortable tables, and their usual columns.
import { greatest } from './data.js';
import { button, el, fill } from './dom.js';
import { figure, grouped, percent, shareRange } from './format.js';

const PAGE_ROWS = 200;

/**
 * What is unknown comes last, either way.
 * @param {unknown} a
 * @param {unknown} b
 * @param {number} direction
 */
function compareCells(a, b, direction) {
    const unknown = Number(a === undefined || a === null) - Number(b === undefined || b === null);
    return unknown || direction * (typeof a === 'string' ? a.localeCompare(String(b), 'en') : Number(a) - Number(b));
}

/** @template Row */
export class Table {
    /**
     * @param {(Column<Row> | false)[]} columns
     * @param {Row[]} rows
     * @param {string} [sortedBy] The title of the column that they come sorted by.
     */
    constructor(columns, rows, sortedBy) {
        this.element = el('div', 'table');
        this.sortedBy = sortedBy;
        this.limit = PAGE_ROWS;
        this.rows = rows;
        this.columns = /** @type {Column<Row>[]} */ (columns.filter(Boolean));
        this.direction = -1;
        this.draw();
    }

    /** @param {Row[]} rows @param {(Column<Row> | false)[]} columns */
    show(rows, columns = this.columns) {
        this.rows = rows;
        this.columns = /** @type {Column<Row>[]} */ (columns.filter(Boolean));
        this.limit = PAGE_ROWS;
        this.draw();
    }

    /** @param {Column<Row>} column @param {number} index */
    heading(column, index) {
        const sorted = column.title === this.sortedBy, label = el(column.value ? 'button' : 'span', { title: column.hint }, column.title);
        if (column.value) {
            label.addEventListener('click', () => {
                this.direction = sorted ? -this.direction : column.style === 'number' ? -1 : 1;
                this.sortedBy = column.title;
                this.draw();
                /** @type {HTMLElement} */ (this.element.querySelectorAll('th > *')[index]).focus();
            });
        }
        const style = column.style === 'mono' ? '' : column.style;
        return el('th', { class: style, 'aria-sort': sorted ? (this.direction > 0 ? 'ascending' : 'descending') : '' }, label);
    }

    draw() {
        const key = this.columns.find(column => column.title === this.sortedBy), value = key && key.value;
        const rows = value ? [...this.rows].sort((a, b) => compareCells(value(a), value(b), this.direction)) : this.rows;
        const body = rows.slice(0, this.limit).map(row => el('tr', '', this.columns.map(column =>
            el('td', column.style || '', column.show ? column.show(row) : String((column.value && column.value(row)) || '')))));
        const more = button('Show more', '', () => {
            this.limit *= 5;
            this.draw();
        });
        fill(this.element,
            el('table', '', el('thead', '', el('tr', '', this.columns.map((column, index) => this.heading(column, index)))), el('tbody', '', body)),
            !rows.length && el('p', 'empty', 'Nothing matches.'),
            rows.length > this.limit && el('div', 'more', more, ` ${grouped(this.limit)} of ${grouped(rows.length)} rows`));
    }
}

/** @template Row @param {Row[]} rows @param {(Column<Row> | false)[]} columns @param {string} [sortedBy] */
export function table(rows, columns, sortedBy) {
    return new Table(columns, rows, sortedBy).element;
}

/** @template Row @param {string} title @param {(row: Row) => string | undefined} value @returns {Column<Row>} */
export function textColumn(title, value) {
    return { title, value, style: 'name', show: row => el('span', { title: value(row) }, value(row)) };
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number | null | undefined} value
 * @param {(value: number, row: Row) => string} [format]
 * @returns {Column<Row>}
 */
export function numberColumn(title, value, format = figure) {
    return { title, value, style: 'number', show: row => {
        const number = value(row);
        return number === null || number === undefined ? figure(number) : format(number, row);
    } };
}

/**
 * A bar for each row, with its interval if it has one. The longest fills the column.
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => {share: number, share_low?: number, share_high?: number}} shareOf
 * @param {(row: Row) => boolean} [isIdle]
 * @returns {Column<Row>}
 */
export function barColumn(rows, shareOf, isIdle = () => false) {
    const scale = 100 / (greatest(rows, row => shareOf(row).share_high || shareOf(row).share) || 1);
    return { title: '', style: 'wide', show: row => {
        const { share, share_low: low = 0, share_high: high } = shareOf(row);
        return el('span', isIdle(row) ? 'bar idle' : 'bar', el('i', { style: `width:${share * scale}%` }),
            high !== undefined && el('u', { style: `left:${low * scale}%;width:${(high - low) * scale}%` }));
    } };
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => Share} shareOf
 * @param {(row: Row) => boolean} [isIdle]
 * @returns {Column<Row>[]}
 */
export function shareColumns(rows, shareOf, isIdle) {
    return [
        numberColumn('Share', row => shareOf(row).share, percent),
        barColumn(rows, shareOf, isIdle),
        { title: '95% range', style: 'number soft', show: row => shareRange(shareOf(row)) },
    ];
}
