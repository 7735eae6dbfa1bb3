// node firefox_picture.mjs SCREENSHOT.png: finds the bars of made_up_run.c's known run in a picture of its timeline.
import { strict as assert } from 'assert';
import { readFileSync } from 'fs';
import { inflateSync } from 'zlib';

const GUTTER = 260;

function paeth(left, above, corner) {
    const distances = [above - corner, left - corner, left + above - 2 * corner].map(Math.abs);
    return [left, above, corner][distances.indexOf(Math.min(...distances))];
}

/** The rows of an 8-bit RGBA picture. */
function readPng(path) {
    const file = readFileSync(path), width = file.readUInt32BE(16), pieces = [], rows = [];
    assert.deepEqual([file[24], file[25]], [8, 6]);
    for (let at = 8; at < file.length; at += file.readUInt32BE(at) + 12)
        if (file.toString('latin1', at + 4, at + 8) === 'IDAT')
            pieces.push(file.subarray(at + 8, at + 8 + file.readUInt32BE(at)));
    const bytes = inflateSync(Buffer.concat(pieces)), stride = 4 * width + 1;
    for (let at = 0, above = new Uint8Array(stride); at < bytes.length; at += stride) {
        const row = bytes.subarray(at + 1, at + stride);
        for (let i = 0; i < row.length; i++) {
            const left = row[i - 4] || 0;
            row[i] += [0, left, above[i], (left + above[i]) >> 1, paeth(left, above[i], above[i - 4] || 0)][bytes[at]];
        }
        rows.push(above = row);
    }
    return rows;
}

/** Where a row is strongly coloured, in tenths of the run. */
function inkedTenths(row) {
    const plot = row.length / 4 - GUTTER;
    return Array.from({ length: 10 }, (_, tenth) => {
        const x = Math.round(GUTTER + plot * (tenth + 0.45) / 10), pixel = row.subarray(4 * x, 4 * x + 3);
        return Math.max(...pixel) - Math.min(...pixel) > 60 ? '#' : '.';
    }).join('');
}

const rows = readPng(process.argv[2]).map(inkedTenths);
const bars = { awake: '#######...', alpha: '####......', hostile: '....##....', beta: '......#...', gap: '.......#..' };
for (const [name, pattern] of Object.entries(bars))
    assert.ok(rows.filter(row => row === pattern).length >= 10, `the bar of ${name} is not drawn`);
