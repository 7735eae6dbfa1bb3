// Bar charts and histograms.
import { greatest, sum } from './data.js';
import { el, withTip } from './dom.js';
import { grouped, percent } from './format.js';

const HISTOGRAM_BARS = 40;

/**
 * A bar that is not zero always shows.
 * @param {{height: number, title: string, facts: Fact[]}[]} bars
 * @param {string[]} labels
 */
export function barChart(bars, labels) {
    return el('div', 'chart',
        el('div', 'bars', bars.map(bar => withTip(
            el('span', '', bar.height > 0 && el('i', { style: `height:max(2px,${100 * bar.height}%)` })), bar.title, () => bar.facts))),
        el('div', 'ends', labels.map(label => el('span', '', label))));
}

/**
 * @param {{value: number, count: number}[]} points At least one.
 * @param {(value: number) => string} format
 * @param {string} noun What is counted.
 */
export function histogram(points, format, noun) {
    const least = points.reduce((low, point) => Math.min(low, point.value), Infinity);
    const most = points.reduce((high, point) => Math.max(high, point.value), -Infinity);
    // Bars of whole numbers must each hold equally many, or the chart grows a comb.
    const whole = points.every(point => Number.isInteger(point.value));
    const width = whole ? Math.ceil((most - least + 1) / HISTOGRAM_BARS) : (most - least) / HISTOGRAM_BARS || 1;
    const last = Math.min(HISTOGRAM_BARS - 1, Math.floor((most - least) / width));
    const counts = new Array(last + 1).fill(0);
    for (const point of points)
        counts[Math.min(last, Math.floor((point.value - least) / width))] += point.count;
    const tallest = greatest(counts, count => count), total = sum(counts, count => count);
    return barChart(counts.map((count, index) => {
        const low = least + index * width, high = Math.min(most, low + width - Number(whole));
        return {
            height: count / tallest, title: low === high ? format(low) : `${format(low)} to ${format(high)}`,
            facts: [[noun, `${grouped(count)} (${percent(count / total)})`]],
        };
    }), least === most ? ['', format(least), ''] : [format(least), format(most)]);
}
