/** @typedef {[rule: string, level: string, commit: string, date: string, subject: string, location: string, message: string]} Row */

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

/** @type {Row[]} */
const all = JSON.parse(element("data", HTMLScriptElement).text);
const searchable = all.map((row) => row.join("\n").toLowerCase());
const rule = element("rule", HTMLSelectElement);
const level = element("level", HTMLSelectElement);
const search = element("search", HTMLInputElement);
const rows = element("rows", HTMLTableSectionElement);
const more = element("more", HTMLButtonElement);
let matching = all;

/**
 * Commit text enters the page only here, as text.
 * @param {HTMLTableRowElement} row
 * @param {[className: string, text: string][]} lines
 * @returns {void}
 */
function addCell(row, lines) {
  const cell = row.insertCell();
  for (const [className, textContent] of lines) {
    if (textContent) cell.append(Object.assign(document.createElement("div"), { className, textContent }));
  }
}

/** @returns {void} */
function showMore() {
  const shown = rows.rows.length;
  for (const [id, tone, commit, date, subject, location, message] of matching.slice(shown, shown + PAGE)) {
    const row = rows.insertRow();
    row.className = tone;
    addCell(row, [["id", id], ["level", tone]]);
    addCell(row, [["id", commit], ["id muted", date]]);
    addCell(row, [["", message], ["path", location], ["muted", subject]]);
  }
  more.hidden = rows.rows.length >= matching.length;
}

/** @returns {void} */
function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  matching = all.filter(
    (row, index) =>
      (!rule.value || row[0] === rule.value) &&
      (!level.value || row[1] === level.value) &&
      words.every((word) => searchable[index].includes(word)),
  );
  element("count", HTMLOutputElement).value = `${matching.length.toLocaleString("en")} of ${all.length.toLocaleString("en")}`;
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
