// Runs SQL on a trace in Perfetto's own trace processor, and prints the rows with tabs between their cells.
// Each query's rows go to a file of their own.
//   node perfetto_query.js ENGINE_FOLDER TRACE [FILE SQL]...
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const vm = require('node:vm');

const [engineFolder, tracePath, ...queries] = process.argv.slice(2);
const APPEND = 1, FINISH = 2, QUERY = 3;

/** @param {number} value */
function varint(value) {
    const bytes = [];
    for (; value > 127; value = Math.floor(value / 128)) bytes.push(value % 128 + 128);
    return Buffer.from([...bytes, value]);
}

/** @param {number} number @param {number | Buffer} value */
function field(number, value) {
    return typeof value === 'number'
        ? Buffer.concat([varint(number * 8), varint(value)])
        : Buffer.concat([varint(number * 8 + 2), varint(value.length), value]);
}

/** @param {{bytes: Buffer, at: number}} cursor */
function readVarint(cursor) {
    let value = 0n;
    for (let shift = 0n, byte = 128; byte > 127; shift += 7n) {
        byte = cursor.bytes[cursor.at++];
        value |= BigInt(byte & 127) << shift;
    }
    return BigInt.asIntN(64, value);
}

/** The bodies of a message's fields of one number. @param {Buffer} bytes @param {number} number */
function bodies(bytes, number) {
    const found = [];
    for (const cursor = {bytes, at: 0}; cursor.at < bytes.length;) {
        const tag = Number(readVarint(cursor));
        const size = tag % 8 === 1 ? 8 : Number(readVarint(cursor));
        if (tag % 8 === 0) continue;
        if (tag >> 3 === number) found.push(bytes.subarray(cursor.at, cursor.at + size));
        cursor.at += size;
    }
    return found;
}

/** @param {Buffer} batch */
function cellsOf(batch) {
    const part = (/** @type {number} */ number) => Buffer.concat(bodies(batch, number));
    const integers = {bytes: part(2), at: 0}, reals = part(3), texts = part(5).toString().split('\0');
    let real = 0, text = 0;
    return [...part(1)].map(kind =>
        kind === 2 ? readVarint(integers) : kind === 3 ? reals.readDoubleLE(8 * real++) : kind === 4 ? texts[text++] : '');
}

/** The engine is made for a browser's worker, so it is given the little that it needs of one. */
function startEngine() {
    class LocalRequest {
        open() {}
        send() {
            this.response = new Uint8Array(fs.readFileSync(path.join(engineFolder, 'trace_processor.wasm'))).buffer;
        }
    }
    const quiet = {...console, log() {}, warn() {}, error() {}};
    /** @type {any} */
    const worker = {console: quiet, performance, crypto: require('node:crypto').webcrypto, setTimeout, clearTimeout,
        TextDecoder, Uint8Array, location: {href: 'file:///'}, importScripts() {}, XMLHttpRequest: LocalRequest};
    worker.self = worker;
    vm.runInNewContext(fs.readFileSync(path.join(engineFolder, 'engine_bundle.js'), 'utf8'), worker);
    return worker;
}

async function main() {
    const worker = startEngine();
    await new Promise(resolve => setTimeout(resolve, 50));
    /** @type {Buffer[]} */
    const replies = [];
    /** @type {any} */
    const port = {postMessage: (/** @type {Uint8Array} */ data) => replies.push(Buffer.from(data))};
    worker.onmessage({data: port});
    let sequence = 0;
    const call = (/** @type {number} */ method, /** @type {Buffer[]} */ ...rest) => {
        port.onmessage({data: new Uint8Array(field(1, Buffer.concat([field(1, sequence++), field(2, method), ...rest])))});
        return bodies(Buffer.concat(replies.splice(0)), 1);
    };
    call(APPEND, field(101, fs.readFileSync(tracePath)));
    call(FINISH);
    for (let i = 0; i < queries.length; i += 2) {
        const results = call(QUERY, field(103, field(1, Buffer.from(queries[i + 1])))).flatMap(reply => bodies(reply, 203));
        const error = results.flatMap(result => bodies(result, 2)).join('');
        if (error) throw new Error(error);
        const columns = bodies(results[0], 1).length;
        const cells = results.flatMap(result => bodies(result, 3)).flatMap(cellsOf);
        fs.writeFileSync(queries[i], cells.map((cell, n) => `${cell}${(n + 1) % columns ? '\t' : '\n'}`).join(''));
    }
}

main();
