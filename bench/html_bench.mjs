// node html_bench.mjs REPORT.html...: how long each takes to open on its timeline, and to redraw, in headless Chromium.
import { statSync } from 'fs';
import { basename } from 'path';
import { withBrowser } from '../tests/html/browser.mjs';

/** In the page: from a key to finished pixels, without the wait for the next frame. */
async function timeRedraws() {
    const pen = document.querySelector('.rows canvas').getContext('2d'), times = [];
    for (const key of [...'wdas'.repeat(5), ...'w'.repeat(20), ...'s'.repeat(20)]) {
        let start;
        requestAnimationFrame(() => start = performance.now());
        document.dispatchEvent(new KeyboardEvent('keydown', { key }));
        await new Promise(done => requestAnimationFrame(() => {
            pen.getImageData(0, 0, 1, 1);
            done(times.push(performance.now() - start));
        }));
    }
    return times.sort((a, b) => a - b);
}

withBrowser(async browser => {
    const cpuSeconds = async () => (await browser.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ThreadTime').value;
    await browser.send('Performance.enable');
    for (const report of process.argv.slice(2)) {
        const before = await cpuSeconds();
        await browser.open(report, 'timeline');
        const usable = await browser.run(() => document.querySelector('.rows canvas').dataset.to && performance.now());
        const opened = await cpuSeconds(), times = await browser.run(timeRedraws), redrawn = await cpuSeconds();
        console.log(`${basename(report)}: ${(statSync(report).size / 1e6).toFixed(1)} MB; ` +
            `usable after ${usable.toFixed(0)} ms (${(1e3 * (opened > before ? opened - before : opened)).toFixed(0)} ms of the page's CPU); ` +
            `redraws in ${times[times.length >> 1].toFixed(1)} ms at the median, ${times[times.length - 1].toFixed(1)} ms at worst ` +
            `(${(1e3 * (redrawn - opened) / times.length).toFixed(1)} ms of CPU in the mean)`);
    }
});
