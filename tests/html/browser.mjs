// Drives headless Chromium over its DevTools pipe, offline, with the mouse and keys that a user has.
import { spawn } from 'child_process';
import { once } from 'events';
import { mkdtempSync, rmSync, writeFileSync } from 'fs';
import { tmpdir } from 'os';
import { join } from 'path';
import { pathToFileURL } from 'url';

const FLAGS = [
    '--headless', '--no-sandbox', '--disable-gpu', '--disable-dev-shm-usage', '--remote-debugging-pipe', '--no-first-run',
    '--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-extensions', '--disable-breakpad',
    '--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND',
];
const SHIFT = 8;

class Browser {
    constructor() {
        this.profile = mkdtempSync(join(tmpdir(), 'chromium-'));
        this.process = spawn('chromium', [...FLAGS, `--user-data-dir=${this.profile}`, 'about:blank'], { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
        this.waiting = new Map();
        this.sent = 0;
        this.problems = [];
        let text = '';
        this.process.stdio[4].setEncoding('utf8').on('data', piece => {
            const messages = (text + piece).split('\0');
            text = messages.pop();
            messages.forEach(message => this.take(JSON.parse(message)));
        });
        this.process.on('exit', () => this.waiting.forEach(({ reject }) => reject(new Error('Chromium ended'))));
    }

    take({ id, result, error, method, params }) {
        const waiter = this.waiting.get(id || method);
        this.waiting.delete(id || method);
        if (waiter)
            error ? waiter.reject(new Error(error.message)) : waiter.resolve(result);
        else if (method === 'Runtime.exceptionThrown')
            this.problems.push(JSON.stringify(params.exceptionDetails));
        else if (method === 'Log.entryAdded' && params.entry.level === 'error')
            this.problems.push(params.entry.text);
        else if (method === 'Network.requestWillBeSent' && params.request.url !== this.url && !params.request.url.startsWith('data:'))
            this.problems.push(`a request for ${params.request.url}`);
    }

    await(key) {
        return new Promise((resolve, reject) => this.waiting.set(key, { resolve, reject }));
    }

    send(method, params = {}) {
        this.process.stdio[3].write(`${JSON.stringify({ id: ++this.sent, method, params, sessionId: this.sessionId })}\0`);
        return this.await(this.sent);
    }

    async start() {
        const { targetId } = await this.send('Target.createTarget', { url: 'about:blank' });
        this.sessionId = (await this.send('Target.attachToTarget', { targetId, flatten: true })).sessionId;
        await Promise.all(['Page', 'Runtime', 'Log', 'Network'].map(domain => this.send(`${domain}.enable`)));
        await this.send('Network.emulateNetworkConditions', { offline: true, latency: 0, downloadThroughput: -1, uploadThroughput: -1 });
        await this.resize(1360, 820);
    }

    resize(width, height) {
        return this.send('Emulation.setDeviceMetricsOverride', { width, height, deviceScaleFactor: 1, mobile: false });
    }

    async theme(value) {
        await this.send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value }] });
        await this.settle();
    }

    async open(path, view = '') {
        this.url = pathToFileURL(path).href;
        await Promise.all([this.await('Page.loadEventFired'), this.send('Page.navigate', { url: `${this.url}#${view}` })]);
        await this.settle();
    }

    /** Calls a function in the page. */
    async run(action, ...values) {
        const expression = `(${action})(...${JSON.stringify(values)})`;
        const { result, exceptionDetails } = await this.send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true });
        if (exceptionDetails)
            throw new Error([exceptionDetails.exception.description, ...this.problems].join('\n'));
        return result.value;
    }

    settle() {
        return this.run(() => new Promise(done => setTimeout(() => requestAnimationFrame(() => requestAnimationFrame(done)))));
    }

    texts(selector) {
        return this.run(wanted => [...document.querySelectorAll(wanted)].filter(found => !found.closest('[hidden]')).map(found => found.textContent), selector);
    }

    /** The cells of the first table inside the element. */
    rows(selector = '#view') {
        return this.run(wanted => [...document.querySelector(`${wanted} tbody`).rows].map(row => [...row.cells].map(cell => cell.textContent)), selector);
    }

    async mouse(type, { x, y }, more = {}) {
        await this.send('Input.dispatchMouseEvent', { type, x, y, ...more });
        await this.settle();
    }

    hover(point) {
        return this.mouse('mouseMoved', point);
    }

    wheel(point, deltaY, deltaX = 0) {
        return this.mouse('mouseWheel', point, { deltaX, deltaY });
    }

    async drag(from, to, { shift = false } = {}) {
        const held = { button: 'left', clickCount: 1, modifiers: shift ? SHIFT : 0 };
        await this.mouse('mousePressed', from, { ...held, buttons: 1 });
        if (to !== from)
            await this.mouse('mouseMoved', to, { ...held, buttons: 1 });
        await this.mouse('mouseReleased', to, held);
    }

    clickAt(point) {
        return this.drag(point, point);
    }

    /** The first element that fits and whose text begins with `text`. */
    async click(selector, text = '') {
        await this.clickAt(await this.run((wanted, start) => {
            const element = [...document.querySelectorAll(wanted)].find(found => found.textContent.startsWith(start));
            if (!element)
                throw new Error(`no ${wanted} begins with "${start}"`);
            element.scrollIntoView({ block: 'nearest' });
            const { left, top, width, height } = element.getBoundingClientRect();
            return { x: left + Math.min(width / 2, 20), y: top + height / 2 };
        }, selector, text));
    }

    async press(key) {
        await this.send('Input.dispatchKeyEvent', { type: 'keyDown', key });
        await this.settle();
    }

    async search(text) {
        await this.click('input[type=search]');
        await this.run(() => document.activeElement.select());
        await this.send('Input.insertText', { text });
        await this.settle();
    }

    /** What the timeline has in view. */
    view() {
        return this.run(() => {
            const { from, to } = document.querySelector('.rows canvas').dataset;
            return { from: Number(from), to: Number(to) };
        });
    }

    /** Where a moment is in the timeline's row of that name, or on its ruler, and whether anything is drawn there. */
    pointAt(name, at) {
        return this.run((wanted, time) => {
            const canvas = document.querySelector('.rows canvas'), { left, top, width } = canvas.getBoundingClientRect();
            const [from, to, gutter] = ['from', 'to', 'gutter'].map(key => Number(canvas.dataset[key]));
            const row = [...canvas.children].find(found => found.textContent === wanted);
            if (wanted && !row)
                throw new Error(`no row "${wanted}" among ${[...canvas.children].map(found => found.textContent)}`);
            const x = gutter + (width - gutter) * (time - from) / (to - from), y = row ? Number(row.dataset.y) : 10;
            const pixel = [...canvas.getContext('2d').getImageData(x, y + 6, 1, 1).data.slice(0, 3)];
            return { x: left + x, y: top + y, inked: Math.max(...pixel) - Math.min(...pixel) > 60 };
        }, name, at);
    }

    async screenshot(path) {
        writeFileSync(path, (await this.send('Page.captureScreenshot')).data, 'base64');
    }

    async close() {
        if (this.process.exitCode === null && this.process.signalCode === null) {
            this.process.kill();
            await once(this.process, 'exit');
        }
        // Chromium's other processes may write to the profile for a moment longer.
        for (let tries = 50; ; tries--) {
            try {
                return rmSync(this.profile, { recursive: true, force: true });
            } catch (error) {
                if (!tries)
                    throw error;
                await new Promise(done => setTimeout(done, 200));
            }
        }
    }
}

/** Fails the process if `action` throws, or if a page had an error or made a request. */
export async function withBrowser(action) {
    const browser = new Browser();
    try {
        await browser.start();
        await action(browser);
        if (browser.problems.length)
            throw new Error(browser.problems.join('\n'));
    } catch (error) {
        console.error(error);
        process.exitCode = 1;
    } finally {
        await browser.close();
    }
}
