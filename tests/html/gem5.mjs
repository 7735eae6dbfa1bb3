// node gem5.mjs REPORT.html: the log of test_chromium_draws_overlapping_gem5_instructions, as it is drawn.
import { strict as assert } from 'assert';
import { withBrowser } from './browser.mjs';

// Lane, name, start and stop. Were each stop to close the latest start, the first two would swap their ends.
const SPANS = [['vme', 'vadd', 10, 30], ['vme #2', 'vmul', 20, 60], ['vme #3', 'vsub', 25, 45], ['vme', 'vadd', 80, 110], ['mme', 'mmul', 40, 90]];

withBrowser(async browser => {
    await browser.open(process.argv[2], 'timeline');
    assert.deepEqual(await browser.texts('#tabs a'), ['Summary', 'Timeline', 'Spans']);
    assert.deepEqual(await browser.texts('canvas p'), ['▾ cpu1', 'mcu', 'mme', 'vme', 'vme #2', 'vme #3']);
    assert.deepEqual(await browser.view(), { from: 10, to: 110 });
    for (const [lane, name, start, stop] of SPANS) {
        assert.ok((await browser.pointAt(lane, stop - 0.5)).inked, `${name} ends early`);
        assert.ok(stop === 110 || !(await browser.pointAt(lane, stop + 0.5)).inked, `${name} ends late`);
        await browser.hover(await browser.pointAt(lane, start + 1));
        assert.deepEqual((await browser.texts('#tip strong, #tip dd')).slice(0, 3), [name, `${start}`, `${stop - start} cycles`]);
    }
    await browser.clickAt(await browser.pointAt('vme #2', 50));
    assert.deepEqual((await browser.rows('.selection .spans')).sort(),
        [['mmul', '1', '20 cycles'], ['vadd', '1', '10 cycles'], ['vmul', '1', '40 cycles'], ['vsub', '1', '20 cycles']]);
    await browser.click('#tabs a', 'Spans');
    assert.deepEqual((await browser.rows()).map(row => row.slice(1, 3)), [['vme', '80.00%'], ['mme', '50.00%'], ['mcu', '0.00%']]);
});
