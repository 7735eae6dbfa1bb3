// node known_run.mjs REPORT.html: uses the report of made_up_run.c's known run as a person would.
import { strict as assert } from 'assert';
import { withBrowser } from './browser.mjs';

const HOSTILE = '</script><img src=x onerror="throw 1"><!-- {{script}} \'&amp;\\';
const MS = 1e6;

function assertNear(actual, expected, allowed) {
    assert.ok(Math.abs(actual - expected) <= allowed, `${actual} is not within ${allowed} of ${expected}`);
}

async function names(browser, selector) {
    return (await browser.rows(selector)).map(row => row[0]);
}

async function tipAt(browser, row, at) {
    await browser.hover(await browser.pointAt(row, at));
    return (await browser.texts('#tip strong, #tip dd')).join('|');
}

async function checkSummary(browser) {
    assert.deepEqual(await browser.texts('#tabs a'), ['Summary', 'Hotspots', 'Source', 'Timeline', 'Interrupts', 'ITM text', 'Functions seen']);
    const tiles = await browser.texts('.tile span, .tile b');
    assert.deepEqual(['Duration', 'CPU load', 'Samples', 'Distinct PCs'].map(name => tiles[tiles.indexOf(name) + 1]), ['1 s', '77.78%', '9,000', '12']);
    assert.match((await browser.texts('.verdict'))[0], /with care.*5\.26% of the samples are missing.*100 ms of the run/);
    assert.deepEqual(await browser.texts('#subtitle'), [HOSTILE]);
}

async function checkHotspots(browser) {
    await browser.click('#tabs a', 'Hotspots');
    const [first] = await browser.rows();
    assert.deepEqual([first[0], first[1], ...first.slice(4)], ['alpha', '44.44%', '4,000', '0x08000000', 'main.c:10']);
    await browser.click('th button', 'Address');
    assert.deepEqual(await names(browser), ['alpha', HOSTILE, 'beta', '[sleep]']);
    await browser.click('th button', 'Address');
    assert.deepEqual(await names(browser), ['beta', HOSTILE, 'alpha', '[sleep]']);
    await browser.search('OTHER.c');
    assert.deepEqual(await names(browser), ['beta']);
    await browser.search('.c');
    await browser.click('.choices button', 'Folder');
    assert.deepEqual((await browser.rows()).map(row => [row[0], row[4]]), [['/src/app/', '5,000'], ['C:\\lib\\', '2,000']]);

    await browser.click('td a', '/src/app/');
    assert.deepEqual(await names(browser), ['alpha', 'beta']);
    await browser.click('td a', 'beta');
    assert.deepEqual(await browser.texts('.source h2'), ['beta']);
    assert.deepEqual((await browser.rows('.pane')).slice(1).map(row => row.slice(1, 3)),
        ['080000c0', '080000c2', '080000c4', '080000c6'].map(address => ['250', address]));
}

async function checkTimelineRows(browser) {
    await browser.click('#tabs a', 'Timeline');
    const rows = await browser.texts('canvas p');
    assert.deepEqual(rows.slice(rows.indexOf('▾ Functions') + 1), ['alpha', '[sleep]', HOSTILE, 'beta']);
    for (const [row, ms, inked] of [['alpha', 390, true], ['alpha', 410, false], [HOSTILE, 410, true], ['beta', 690, true], ['beta', 750, false], ['Gaps', 790, true]])
        assert.equal((await browser.pointAt(row, ms * MS)).inked, inked, `${row} at ${ms} ms`);
    assert.match(await tipAt(browser, 'Gaps', 750 * MS), /^The target was reset\|700.* ms\|100 ms$/);
    assert.match(await tipAt(browser, 'Losses', 500 * MS), /^Lost in the probe\|.*about 500 samples$/);
    assert.ok((await tipAt(browser, 'Port 0', 100 * MS)).endsWith(`|${HOSTILE}`));
    assert.match(await tipAt(browser, 'SysTick', 110 * MS), /^SysTick\|.*\|50 µs\|500 cycles$/);
}

async function checkZoomAndPan(browser) {
    const whole = { from: 0, to: 1000 * MS }, point = await browser.pointAt('alpha', 200 * MS);
    assert.deepEqual(await browser.view(), whole);
    await browser.wheel(point, -400);
    let view = await browser.view();
    assertNear(view.from, 150 * MS, MS);
    assertNear(view.to, 400 * MS, MS);

    await browser.drag(await browser.pointAt('alpha', 350 * MS), await browser.pointAt('alpha', 250 * MS));
    assertNear((await browser.view()).from, 250 * MS, 2 * MS);
    await browser.press('ArrowRight');
    assertNear((await browser.view()).from, 300 * MS, 2 * MS);
    await browser.press('w');
    view = await browser.view();
    assertNear(view.to - view.from, 250 * MS / 1.6, MS);
    await browser.press('0');
    assert.deepEqual(await browser.view(), whole);

    await browser.wheel(point, -2200);
    view = await browser.view();
    assert.ok(view.to - view.from < 0.5 * MS);
    const sample = Math.floor((view.from + view.to) / 2 / 1e5), tip = await tipAt(browser, 'alpha', (sample + 0.5) * 1e5);
    assert.match(tip, new RegExp(`^alpha\\|${(sample + 1).toLocaleString('en-US')} of 9,000\\|.*\\|0x0800000${sample % 4 * 2} `));
    await browser.click('button', 'Fit');
}

async function checkSelection(browser) {
    await browser.drag(await browser.pointAt('beta', 300 * MS), await browser.pointAt('beta', 450 * MS), { shift: true });
    assertNear(parseFloat((await browser.texts('.selection h2'))[0]), 150, 2);
    const hotspots = await browser.rows('.selection .hotspots');
    assert.deepEqual(hotspots.map(row => row[0]), ['alpha', HOSTILE]);
    assertNear(parseFloat(hotspots[0][1]), 66.7, 1);
    assert.match((await browser.texts('.selection code'))[0], /^--from 0\.(29|30?)\d*s --to 0\.4[45]\d*s$/);
    await browser.press('z');
    assertNear((await browser.view()).from, 292.5 * MS, 2 * MS);
    await browser.press('Escape');
    assert.deepEqual(await browser.texts('.selection h2'), []);

    await browser.press('0');
    await browser.drag(await browser.pointAt('', 900 * MS), await browser.pointAt('', 650 * MS));
    assert.deepEqual(await names(browser, '.selection .hotspots'), ['[sleep]', 'beta']);
    await browser.search('alp');
    assert.deepEqual(await browser.texts('canvas p'), ['▾ Functions', 'alpha']);
    await browser.clickAt({ ...await browser.pointAt('alpha', 0), x: 40 });
    assert.deepEqual(await browser.texts('.source h2'), ['alpha']);
}

async function checkOtherViews(browser) {
    await browser.click('#tabs a', 'Interrupts');
    const [handler] = await browser.rows();
    assert.deepEqual([handler[0], handler[4], handler[6], handler[9]], ['SysTick', '90', '300', '500']);
    assert.equal((await browser.texts('.bars i')).length, 2);
    await browser.click('#tabs a', 'ITM text');
    assert.deepEqual(await browser.texts('pre'), [`${HOSTILE}\n`]);
    await browser.click('#tabs a', 'Functions seen');
    assert.match((await browser.texts('.notice'))[0], /does not mean never run/);

    const background = () => browser.run(() => getComputedStyle(document.body).backgroundColor), light = await background();
    await browser.theme('dark');
    assert.notEqual(await background(), light);
    await browser.click('button', '◐');
    assert.equal(await background(), light);
    assert.deepEqual(await browser.texts('img, b b'), []);
}

withBrowser(async browser => {
    await browser.open(process.argv[2]);
    for (const check of [checkSummary, checkHotspots, checkTimelineRows, checkZoomAndPan, checkSelection, checkOtherViews])
        await check(browser);
});
