// node long_run.mjs REPORT.html REPORT.json: a summarised timeline says so, and has lost no sample and no interrupt.
import { strict as assert } from 'assert';
import { readFileSync } from 'fs';
import { withBrowser } from './browser.mjs';

const report = JSON.parse(readFileSync(process.argv[3], 'utf8')), [tick] = report.exceptions;

withBrowser(async browser => {
    await browser.open(process.argv[2], 'timeline');
    assert.match((await browser.texts('.notice'))[0], /summarised.*bins of.*lanes are added up.*--from and --to/);
    await browser.press('m');
    const hotspots = new Map((await browser.rows('.selection .hotspots')).map(row => [row[0], row[3]]));
    for (const { name, samples } of report.functions.slice(0, 100))
        assert.equal(hotspots.get(name), samples.toLocaleString('en-US'), name);
    const [[name, count, total]] = await browser.rows('.selection .spans');
    assert.deepEqual([name, count], [tick.name, tick.count.toLocaleString('en-US')]);
    assert.ok(Math.abs(parseFloat(total) / (tick.share * report.duration_s) - 1) < 0.002, total);
});
