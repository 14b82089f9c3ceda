// Drives reports in headless Chromium. POPULACE names the command, and CHROMIUM the browser.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const command = resolve(process.env.POPULACE ?? '../../target/debug/populace');
const folder = mkdtempSync(join(tmpdir(), 'populace-report-'));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Runs the command with a report, hands its page to `use`, and checks that the page neither complained nor fetched. */
async function withReport(words, use, status = 0) {
  const run = spawnSync(command, [...words, '--report', 'report.html'], { cwd: folder, encoding: 'utf8' });
  assert.equal(run.status, status, run.error ?? run.stderr + run.stdout);
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  const address = pathToFileURL(join(folder, 'report.html')).href;
  const trouble = [];
  page.on('console', (message) => trouble.push(message.text()));
  page.on('pageerror', (error) => trouble.push(error.stack));
  page.on('request', (request) => request.url() === address || trouble.push(request.url()));
  await page.goto(address);
  await page.waitForSelector('body[data-ready]');
  await use(page);
  assert.deepEqual(trouble, []);
  await page.close();
}

const painted = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

/** Drags along the timeline until the clock has passed `seconds`. */
async function scrub(page, seconds) {
  const { x, y, width } = await page.locator('#timeline').boundingBox();
  await page.mouse.move(x + 70, y + 8);
  await page.mouse.down();
  for (let along = 70; Number(await page.inputValue('#clock')) < seconds; along += 10) {
    assert.ok(along < width, 'the timeline ended');
    await page.mouse.move(x + along, y + 8);
    await painted(page);
  }
  await page.mouse.up();
}

/** Sweeps the map until the tooltip matches `wanted`, and gives that point of the window. */
async function pointAt(page, wanted) {
  await painted(page);
  const point = await page.evaluate((wanted) => {
    const [canvas, tip] = ['canvas', 'tip'].map((id) => document.getElementById(id));
    const { left, right, top, bottom } = canvas.getBoundingClientRect();
    for (let clientY = top; clientY < bottom; clientY += 8) {
      for (let clientX = left; clientX < right; clientX += 8) {
        canvas.dispatchEvent(new PointerEvent('pointermove', { clientX, clientY }));
        if (wanted.test(tip.textContent)) return [clientX, clientY];
      }
    }
  }, wanted);
  assert.ok(point, `nothing on the map is ${wanted}`);
  return point;
}

const waitForText = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

async function askWhyTheGuardChoseItsCover(page, name) {
  await scrub(page, 25);
  await page.mouse.click(...(await pointAt(page, new RegExp(`^${name} \\w+\nreal`))));
  await waitForText(page, '#why', /It took the \w+ cover at 21\.0, 15\.0, the best of 3 candidates.*That scored/);
  await waitForText(page, '[data-part="Tree"] .running', 'shoot');
  await page.click('[data-part="Why this position"] a');
  await waitForText(page, '[data-part="Why others were dropped"]', 'does not protect against the target');
  await pointAt(page, /cover at 17\.0, 19\.0\nDropped: it does not protect/);
}

test('a designer scrubs, clicks a guard, and reads why it chose its cover', async () => {
  const words = ['run', 'guard-post', '--lockstep', '--record', 'tape'];
  await withReport(words, (page) => askWhyTheGuardChoseItsCover(page, 'sentry'));
  await withReport(['replay', 'tape'], (page) => askWhyTheGuardChoseItsCover(page, 'guard'));
});

test('a failed expectation leads to its moment and its NPC, and names stay text', async () => {
  const name = '</script><img src=x onerror=alert(1)>';
  const scenario = readFileSync('../../sandbox/scenarios/guard-post.toml', 'utf8').replaceAll('sentry', name);
  const wish = `[[expect]]\nname = "${name} never shoots"\nwho = "guard"\ndoing = "shoot"\nat_most = 0\n`;
  writeFileSync(join(folder, 'failing.toml'), `${scenario}\n${wish}`);
  const use = async (page) => {
    await page.getByText(`${name} never shoots`).click();
    await waitForText(page, '#panel h2', name);
    await waitForText(page, '#panel .chip', /^shoot$/);
    assert.ok(Number(await page.inputValue('#clock')) > 15);
    assert.equal(await page.locator('img').count(), 0);
  };
  await withReport(['run', 'failing.toml', '--lockstep'], use, 1);
});

test('the search finds a planner, the tabs have their charts, and the export is that of the command', async () => {
  await withReport(['run', 'flip-the-table', '--lockstep', '--analytics', 'planner.csv'], async (page) => {
    await page.getByRole('button', { name: 'Charts' }).click();
    await waitForText(page, '#charts h3', 'Frame time by phase');
    await page.getByRole('button', { name: 'Planner' }).click();
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Export CSV').click()]);
    assert.equal(readFileSync(await download.path(), 'utf8'), readFileSync(join(folder, 'planner.csv'), 'utf8'));
    const [type] = (await page.locator('#planner td a', { hasText: /\dv\d/ }).first().textContent()).split(' ');
    await page.fill('#clock', '2');
    await page.fill('#search', type);
    await page.keyboard.press('Enter');
    await waitForText(page, '[data-part="Plan"] .running', /./);
  });
});

test('the coverage map shows what a crate has hidden from the balcony', async () => {
  const level = readFileSync('../tests/command/balcony.toml', 'utf8');
  writeFileSync(join(folder, 'before.toml'), level);
  writeFileSync(join(folder, 'after.toml'), level.replace('# The crate: ', ''));
  const ground = /covers can fire on it[^]*at 5\.5, 0\.\d, 26\.5/;
  const colourBelow = async (page) => {
    const [x, y] = await pointAt(page, ground);
    return page
      .locator('#canvas')
      .evaluate(
        (canvas, [x, y]) => [
          ...canvas.getContext('2d').getImageData(x + 2, y + 2 - canvas.getBoundingClientRect().top, 1, 1).data,
        ],
        [x, y],
      );
  };
  await withReport(['coverage', 'before.toml', '-o', 'before.json'], async (page) => {
    const [red, green] = await colourBelow(page);
    assert.ok(green > 2 * red, `${red}, ${green}`);
  });
  const use = async (page) => {
    const [red, green] = await colourBelow(page);
    assert.ok(red > 2 * green, `${red}, ${green}`);
    await waitForText(page, '[data-part="What got worse"]', /gate: covered by 0, down from \d/);
  };
  await withReport(['coverage', 'after.toml', '--against', 'before.json'], use, 1);
});

/** Presses on an element, lets the timeline play on for a while, and releases. */
async function clickSlowly(page, selector) {
  // A locator could find an element that is gone by the time it is measured.
  const [x, y] = await page.evaluate((selector) => {
    const { left, top } = document.querySelector(selector).getBoundingClientRect();
    return [left + 8, top + 6];
  }, selector);
  await page.mouse.move(x, y);
  await page.mouse.down();
  await playOn(page);
  await page.mouse.up();
}

async function playOn(page, seconds = 1) {
  const until = Number(await page.inputValue('#clock')) + seconds;
  await page.waitForFunction((until) => Number(document.getElementById('clock').value) > until, until);
}

async function goToTime(page, seconds) {
  await page.fill('#clock', String(seconds));
  await page.locator('#clock').blur();
  await painted(page);
}

async function openAt(page, address) {
  await page.evaluate((address) => (location.hash = address), address);
  await waitForText(page, '#panel p', 'Its mind as of');
}

test('all that can be clicked takes a slow click while the timeline plays', async () => {
  await withReport(['run', 'dragon', '--lockstep', '--seconds', '60'], async (page) => {
    await openAt(page, 't=10&npc=4v1');
    await page.getByRole('button', { name: 'Play' }).click();
    await clickSlowly(page, '#panel .actions button');
    await waitForText(page, '#panel [aria-pressed=true]', 'Follow');
    await playOn(page);
    await page.keyboard.down(' ');
    await playOn(page);
    await page.keyboard.up(' ');
    await waitForText(page, '#panel [aria-pressed=false]', 'Follow');

    await clickSlowly(page, '#panel summary');
    await playOn(page);
    assert.equal(await page.locator('#panel details').first().getAttribute('open'), null);
    await clickSlowly(page, '#panel .actions button:last-child');
    await waitForText(page, '#panel h2', /^dragon$/);
    await clickSlowly(page, '#transport button[title=Space]');
    await waitForText(page, '#transport button', 'Play');
  });
});

test('a click on the map takes the NPC that was pressed, though that has walked on', async () => {
  const walk = `seconds = 30
level.field = 100
level.lattice = 5
object = [{ name = "walker", type = "guard", at = [10, 50] }]
script = [{ at = 0, who = "walker", do.send.to = [90, 50] }]`;
  writeFileSync(join(folder, 'walk.toml'), walk);
  await withReport(['run', 'walk.toml', '--lockstep'], async (page) => {
    await page.selectOption('select[aria-label=Speed]', '4');
    await page.mouse.move(...(await pointAt(page, /^walker/)));
    await page.mouse.down();
    await page.keyboard.press(' ');
    await playOn(page, 8);
    await page.mouse.up();
    await waitForText(page, '#panel h2', 'walker');
  });
});

test('no option is called outranked by one that scores less', async () => {
  await withReport(['run', 'dragon', '--lockstep', '--seconds', '70'], async (page) => {
    await openAt(page, 't=40&npc=4v1');
    let committed = 0;
    for (let time = 40; time < 70; time++) {
      await goToTime(page, time);
      const rows = await page
        .locator('[data-part="Options"] .bar')
        .evaluateAll((bars) => bars.map((bar) => [bar.firstChild.textContent, Number(bar.lastChild.textContent)]));
      for (const [text, score] of rows)
        assert.ok(!text.includes('outranked') || score <= rows[0][1], `${time} s: ${text}`);
      committed += rows.filter(([text]) => /waiting, since \w+ has committed/.test(text)).length;
    }
    assert.ok(committed > 0);
  });
});

test('an anomaly is marked on the timeline, on the map and in the panel, and its names stay text', async () => {
  const name = '<img src=x onerror=alert(1)>';
  // The game puts one inside another, and neither can move.
  const scenario = `seconds = 20
level.blocks = [{ from = [0, 0], to = [30, 30] }]
content = 'types."${name}" = { walk_speed = 0, run_speed = 0, gives_way = false }'
object = [{ type = "${name}", name = "moved", at = [12, 10] }, { type = "${name}", at = [10, 10] }]
script = [{ at = 1, who = "moved", do = { teleport = [10.05, 10] } }]
player = [{ type = "player", at = [20, 20] }]`;
  writeFileSync(join(folder, 'heap.toml'), scenario);
  const words = ['run', 'heap.toml', '--lockstep', '--anomalies', '--record', 'heap'];
  const [first] = JSON.parse(
    spawnSync(command, [...words, '--json'], { cwd: folder, encoding: 'utf8' }).stdout,
  ).anomalies;
  const use = async (page) => {
    const comesToIt = async () => {
      await painted(page);
      await waitForText(page, '#panel h2', name);
      await waitForText(page, '[data-part="Its anomalies"] a', 'in body');
      assert.ok(Math.abs(Number(await page.inputValue('#clock')) - first.t) < 0.02);
      await goToTime(page, 15);
    };
    const leave = () => page.getByRole('button', { name: 'Close' }).click();
    await page.locator('[data-part="Anomalies"] a.anomaly', { hasText: `${name} ${first.npc}` }).click();
    await comesToIt();
    await page.click('[data-part="Its anomalies"] a.anomaly');
    await comesToIt();
    await leave();
    await page.mouse.click(...(await pointAt(page, /^Anomaly at .*: in body\n<img/)));
    await comesToIt();
    await leave();
    const { x, y, width, height } = await page.locator('#timeline').boundingBox();
    await page.mouse.click(x + 66 + ((width - 74) * first.t) / 20 + 3, y + height - 6);
    await comesToIt();
    assert.equal(await page.locator('img').count(), 0);
  };
  await withReport(words, use, 1);
  await withReport(['replay', 'heap', '--anomalies'], use, 1);
});
