// node screenshots.mjs REPORT.html...: saves each view of each report beside it, in both themes.
import { withBrowser } from './browser.mjs';

withBrowser(async browser => {
    for (const report of process.argv.slice(2)) {
        await browser.open(report);
        for (const tab of await browser.texts('#tabs a')) {
            await browser.click('#tabs a', tab);
            for (const theme of ['light', 'dark']) {
                await browser.theme(theme);
                await browser.screenshot(report.replace(/\.html$/, `-${tab.toLowerCase().replace(' ', '-')}-${theme}.png`));
            }
        }
    }
});
