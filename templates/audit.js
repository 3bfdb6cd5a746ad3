/**
 * @typedef {object} Finding
 * @property {string} rule
 * @property {string} level
 * @property {string} commit
 * @property {string} date
 * @property {string} author
 * @property {string} subject
 * @property {string} location
 * @property {string} message
 */

// Only this many rows join the page at a time, so it stays quick with any number of findings.
const PAGE = 100;

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

/** @type {Finding[]} */
const all = JSON.parse(element("data", HTMLScriptElement).text);
const searchable = all.map((finding) => Object.values(finding).join("\n").toLowerCase());
const rule = element("rule", HTMLSelectElement);
const level = element("level", HTMLSelectElement);
const search = element("search", HTMLInputElement);
const rows = element("rows", HTMLTableSectionElement);
const more = element("more", HTMLButtonElement);
let matching = all;

/**
 * Commit text enters the page only here, as text.
 * @param {HTMLElement} cell
 * @param {string} className
 * @param {string} text
 * @param {string} [url]
 * @returns {void}
 */
function addLine(cell, className, text, url) {
  if (!text) return;
  const line = document.createElement("div");
  line.className = className;
  if (url) {
    const link = document.createElement("a");
    link.href = url;
    link.textContent = text;
    line.append(link);
  } else {
    line.textContent = text;
  }
  cell.append(line);
}

/**
 * @param {Finding} finding
 * @returns {void}
 */
function addRow(finding) {
  const row = rows.insertRow();
  row.className = finding.level;

  const ruleCell = row.insertCell();
  addLine(ruleCell, "id", finding.rule);
  addLine(ruleCell, "level", finding.level);

  const commitCell = row.insertCell();
  const commitUrl = rows.dataset.commitUrl;
  addLine(commitCell, "id", finding.commit, commitUrl && commitUrl + finding.commit);
  addLine(commitCell, "id muted", finding.date);
  addLine(commitCell, "muted", finding.author);

  const findingCell = row.insertCell();
  addLine(findingCell, "", finding.message);
  addLine(findingCell, "path", finding.location);
  addLine(findingCell, "muted", finding.subject);
}

/** @returns {void} */
function showMore() {
  const shown = rows.rows.length;
  for (const finding of matching.slice(shown, shown + PAGE)) {
    addRow(finding);
  }
  more.hidden = rows.rows.length >= matching.length;
}

/** @returns {void} */
function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  matching = all.filter(
    (finding, index) =>
      (!rule.value || finding.rule === rule.value) &&
      (!level.value || finding.level === level.value) &&
      words.every((word) => searchable[index].includes(word)),
  );

  const count = element("count", HTMLOutputElement);
  count.value = `${matching.length.toLocaleString("en")} of ${all.length.toLocaleString("en")}`;
  rows.replaceChildren();
  showMore();
}

const filters = element("filters", HTMLFormElement);
filters.addEventListener("input", filter);
filters.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", showMore);
for (const link of document.querySelectorAll("a[data-rule]")) {
  link.addEventListener("click", () => {
    rule.value = link.getAttribute("data-rule") ?? "";
    filter();
  });
}
filter();
