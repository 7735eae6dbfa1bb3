// How far the numbers can be trusted.
import { DATA, REPORT } from './data.js';
import { card, el } from './dom.js';
import { counted, duration, grouped, percent } from './format.js';

/** @typedef {{tone: 'good' | 'info' | 'warn' | 'bad', subject: string, text: string}} Check */

const GRAVE_WARNINGS = ['elf_mismatch', 'swo_garbled', 'run_failed', ...DATA.timeline.lanes.length ? [] : ['no_samples']];
const HARMLESS_LOSS = 0.01;

/** @returns {Check[]} */
function lossChecks() {
    const { samples, overflows = 0 } = REPORT;
    if (!samples || !samples.total)
        return [];
    const missing = samples.lost + samples.damaged, share = missing / (missing + samples.total);
    if (!missing && !overflows)
        return [{ tone: 'good', subject: 'Loss', text: 'No sample is known to be lost or damaged.' }];
    const parts = [samples.lost && `about ${grouped(samples.lost)} lost`, samples.damaged && `${grouped(samples.damaged)} damaged`,
        overflows && counted(overflows, 'overflow')].filter(Boolean).join(', ');
    const unmeasured = overflows && !samples.lost;
    return [{
        tone: share < HARMLESS_LOSS && !unmeasured ? 'info' : 'warn', subject: 'Loss',
        text: unmeasured ? `${parts}. Each overflow hides an unknown number of packets.` : `${percent(share)} of the samples are missing: ${parts}.`,
    }];
}

/**
 * A capture from another tool cannot tell of halts.
 * @returns {Check[]}
 */
function haltChecks() {
    const { intrusion } = REPORT;
    if (intrusion && intrusion.halts) {
        return [{ tone: 'warn', subject: 'Halts',
            text: `probeprof stopped the core ${counted(intrusion.halts, 'time')}, for ${duration(intrusion.halted_s * 1e9)} in all.` }];
    }
    return REPORT.probe ? [{ tone: 'good', subject: 'Halts', text: 'probeprof never stopped the core.' }] : [];
}

/** @returns {Check[]} */
function elfChecks() {
    if (!REPORT.samples || !REPORT.samples.total || DATA.warnings.some(warning => warning.code.startsWith('elf_')))
        return [];
    if (!DATA.functions.length)
        return [{ tone: 'warn', subject: 'ELF match', text: 'There is no ELF, so addresses have no names. Give one with --elf.' }];
    return [REPORT.probe ? { tone: 'good', subject: 'ELF match', text: 'No difference was found between the ELF and the flash.' }
        : { tone: 'info', subject: 'ELF match', text: 'A capture cannot be compared with the flash. Its PCs gave no sign of a wrong ELF.' }];
}

/** @param {string} code */
function warningTitle(code) {
    return code.replace(/_/g, ' ').replace(/\b(elf|swo|itm|pc|mtb|rtos)(?=s?\b)|^./g, start => start.toUpperCase());
}

/** @param {string} text */
function withOptionsMarked(text) {
    return text.split(/(--[a-z][a-z-]*)/).map((part, index) => index % 2 ? el('code', '', part) : part);
}

export function verdict() {
    /** @type {Check[]} */
    const checks = [...lossChecks(), ...haltChecks(), ...elfChecks()];
    if (REPORT.gap_s)
        checks.push({ tone: 'warn', subject: 'Gaps', text: `Nothing is known of ${duration(REPORT.gap_s * 1e9)} of the run.` });
    for (const { code, message, note, core } of DATA.warnings) {
        checks.push({ tone: note ? 'info' : GRAVE_WARNINGS.includes(code) ? 'bad' : 'warn',
            subject: warningTitle(code) + (core === undefined ? '' : ` (core ${core})`), text: message });
    }
    const order = ['bad', 'warn', 'good', 'info'];
    checks.sort((a, b) => order.indexOf(a.tone) - order.indexOf(b.tone));
    const cautions = checks.filter(check => check.tone === 'warn').length;
    if (checks.some(check => check.tone === 'bad'))
        return { tone: 'bad', short: 'Not to be trusted', long: 'Do not trust these numbers', checks };
    if (cautions)
        return { tone: 'warn', short: counted(cautions, 'caution'), long: 'Use these numbers with care', checks };
    return { tone: 'good', short: 'No warnings', long: 'Nothing casts doubt on these numbers', checks };
}

export function verdictCard() {
    const { tone, long, checks } = verdict(), signs = { good: '✓', info: 'i', warn: '!', bad: '×' };
    const element = card(long, null, checks.length > 0 && el('ul', 'checks', checks.map(check =>
        el('li', check.tone, el('span', 'sign', signs[check.tone]), el('b', '', check.subject), el('span', 'soft', withOptionsMarked(check.text))))));
    element.classList.add('verdict', tone);
    return element;
}
