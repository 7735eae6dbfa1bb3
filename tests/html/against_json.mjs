// node against_json.mjs REPORT.html REPORT.json TAB...: opens every view, which must include those tabs, and compares
// the names and counts in each with the JSON report.
import { strict as assert } from 'assert';
import { readFileSync } from 'fs';
import { withBrowser } from './browser.mjs';

const [page, json, ...wanted] = process.argv.slice(2), report = JSON.parse(readFileSync(json, 'utf8'));

async function assertColumn(browser, title, expected) {
    const column = (await browser.texts('th')).indexOf(title);
    const shown = new Map((await browser.rows()).map(row => [row[0], Number(row[column].replace(/[^\d]/g, ''))]));
    assert.ok(expected.length > 0);
    for (const [name, count] of expected)
        assert.equal(shown.get(name), count, `${title} of ${name}`);
}

const CHECKS = {
    'Hotspots': browser => assertColumn(browser, 'Samples', report.functions.map(row => [row.name, row.samples])),
    'Functions seen': browser => assertColumn(browser, 'Samples', report.functions.map(row => [row.name, row.samples])),
    'Interrupts': browser => assertColumn(browser, 'Count', report.exceptions.map(row => [row.name, row.count])),
    'Tasks': browser => assertColumn(browser, 'Samples', report.tasks.map(row => [row.name, row.samples])),
    'Variables': browser => assertColumn(browser, 'Writes', report.variables.map(row => [row.name, row.writes])),
    async Counters(browser) {
        const cells = await browser.texts('td');
        for (const { event, count } of report.counters.filter(row => row.count))
            assert.ok(cells.some((cell, index) => cell === event && cells[index + 1].endsWith(count.toLocaleString('en-US'))), event);
        assert.equal((await browser.texts('td.prose:not(.soft)')).length, report.advice.length);
    },
    async Source(browser) {
        const samples = async pane => (await browser.rows(pane)).reduce((sum, row) => sum + Number((row[1] || '').replace(/,/g, '')), 0);
        assert.equal(await samples('.pane:first-child'), report.functions[0].samples);
        assert.equal(await samples('.pane:last-child'), report.functions[0].samples);
        if ((await browser.texts('.pane')).length === 1)
            return;
        await browser.click('.pane:first-child .hottest');
        assert.ok((await browser.texts('.pane:last-child .linked')).length > 0);
    },
    async Timeline(browser) {
        const rows = await browser.texts('canvas p');
        for (const { name } of [...report.tasks || [], ...report.variables || []].filter(row => row.samples || row.writes))
            assert.ok(rows.includes(name), `no lane for ${name}`);
        await browser.press('m');
        if (report.functions && report.functions.length) {
            const [first] = (await browser.rows('.selection .hotspots')).filter(row => row[0] === report.functions[0].name);
            assert.equal(Number(first[3].replace(/,/g, '')), report.functions[0].samples);
        }
    },
    async Branches(browser) {
        const counts = (await browser.rows()).map(row => Number(row[row.length - 1]));
        assert.deepEqual(counts, report.branch_records[0].branches.map(row => row.count));
    },
    async 'Flame graph'(browser) {
        const width = name => browser.run(text => [...document.querySelectorAll('.flame button')].find(box => box.textContent === text).style.width, name);
        const frames = await browser.texts('.flame button'), last = frames[frames.length - 1];
        assert.ok(frames.includes('main'));
        assert.deepEqual([last, await width(last)], ['filter', '30%']);
        await browser.click('.flame button', last);
        assert.equal(await width(last), '100%');
    },
};

withBrowser(async browser => {
    await browser.open(page);
    const tabs = await browser.texts('#tabs a');
    assert.deepEqual(wanted.filter(tab => !tabs.includes(tab)), []);
    for (const tab of tabs) {
        await browser.click('#tabs a', tab);
        assert.deepEqual(await browser.texts('#tabs [aria-current]'), [tab]);
        assert.doesNotMatch((await browser.texts('#view'))[0], /NaN|undefined|\[object|Infinity/, tab);
        if (CHECKS[tab])
            await CHECKS[tab](browser);
    }
});
