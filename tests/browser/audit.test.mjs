// The audit page in Chromium, with 50,000 findings. Run `cargo build` first.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const HOSTILE = "</script><img src=x onerror=window.owned=1><!--";
const BINARY = fileURLToPath(new URL("../../target/debug/git-hygiene", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "audit-"));
const run = (program, args, input) => execFileSync(program, args, { cwd: folder, input, encoding: "utf8" });
const requests = [];
const errors = [];
let browser, page;

before(async () => {
  const commit = (number) =>
    `commit refs/heads/main\ncommitter Ada Quill <ada@quill.dev> ${1600000000 + number * 600} +0000\n` +
    `data <<END\n${number === 49_998 ? HOSTILE : `Change part${number}x`}\nEND\n` +
    (number === 7 ? `M 644 inline ${HOSTILE}.tmp\ndata 1\nx\n` : "");
  run("git", ["init", "-q", "-b", "main"]);
  run("git", ["fast-import", "--quiet"], Array.from({ length: 49_999 }, (_, number) => commit(number)).join(""));
  writeFileSync(join(folder, ".git-hygiene.toml"), "[rules.pr-suffix]\n[rules.forbidden-paths]\nlevel = 'warn'\npaths = '*.tmp'");
  run("git", ["remote", "add", "origin", "https://ada:hunter2@github.com/quill/pens.git"]);
  run(BINARY, ["audit", "--report", "html=audit.html"]);
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? run("sh", ["-c", "command -v chromium"]).trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
  page = await browser.newPage();
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error));
  await page.goto(pathToFileURL(join(folder, "audit.html")).href);
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

const rows = () => page.locator("#rows tr").count();

test("it loads nothing else, and commit text stays text", async () => {
  assert.deepEqual([requests.length, errors], [1, []]);
  assert.ok((await page.locator("#rows tr").first().textContent()).includes(HOSTILE));
  assert.ok((await page.locator("#largest").textContent()).includes(HOSTILE));
  assert.equal(await page.locator("img").count(), 0);
});

test("findings come a page at a time", async () => {
  assert.equal(await page.locator("#count").textContent(), "50,000 of 50,000");
  assert.equal(await rows(), 100);
  await page.click("#more");
  assert.equal(await rows(), 200);
});

test("the search, the level and a chart's link each filter", async () => {
  await page.fill("#search", "PART123x");
  assert.equal(await rows(), 1);
  await page.fill("#search", "");
  await page.selectOption("#level", "warning");
  assert.equal(await rows(), 1);
  await page.selectOption("#level", "");
  await page.click("a[data-rule=pr-suffix]");
  assert.equal(await page.locator("#count").textContent(), "49,999 of 50,000");
});

test("it names the repository, the authors and a rule's own options", async () => {
  assert.equal(await page.locator("#repository").textContent(), "quill/pens");
  assert.match(await page.locator("#authors tbody").textContent(), /Ada Quill\s*49,999/);
  assert.ok((await page.locator("#rules").textContent()).includes('paths = "*.tmp"'));
});

test("a commit links to its forge, without the remote's credentials", async () => {
  const link = page.locator("#rows a").first();
  const id = await link.textContent();
  assert.equal(await link.getAttribute("href"), `https://github.com/quill/pens/commit/${id}`);
  assert.ok(!(await page.content()).includes("hunter2"));
});

test("it follows the colour scheme", async () => {
  for (const [colorScheme, expected] of [["light", "rgb(255, 255, 255)"], ["dark", "rgb(13, 17, 23)"]]) {
    await page.emulateMedia({ colorScheme });
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), expected);
  }
});
