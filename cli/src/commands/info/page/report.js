const byId = id => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const treemap = new Treemap(byId("treemap"));
let zoomed;

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const words = list => list.join(", ") || "-";
const firstOf = names => (names[0] ?? "none") + (names.length > 1 ? ` and ${names.length - 1} more` : "");
const searchable = texts => texts.join("\n").toLowerCase();

function size(bytes) {
  const unit = ["GiB", "MiB", "KiB"].findIndex((_, index) => bytes >= 1024 ** (3 - index));
  return unit < 0 ? `${bytes} B` : `${(bytes / 1024 ** (3 - unit)).toFixed(1)} ${["GiB", "MiB", "KiB"][unit]}`;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A column has a title, may be of numbers, and gives a cell as [text, class].
function fillTable(table, columns, items, limit) {
  const cell = (tag, column, text, className, title = text) =>
    element(tag, { className: className ?? (column.isNumber ? "number" : ""), title }, text);
  const row = item => element("tr", {}, ...columns.map(column => cell("td", column, ...[column.cell(item)].flat())));
  const head = element("tr", {}, ...columns.map(column => cell("th", column, column.title, undefined, column.about)));
  table.replaceChildren(head, ...items.slice(0, limit).map(row));
  if (items.length > limit) {
    const onclick = () => fillTable(table, columns, items, limit * 5);
    const more = element("button", { onclick }, `Show more of ${items.length.toLocaleString("en")}`);
    table.append(element("tr", {}, element("td", { colSpan: columns.length }, more)));
  }
}

const text = (title, cell) => ({ title, cell });
const number = (title, cell) => ({ title, cell, isNumber: true });

function targetColumn({ names, left_out }) {
  const unmet = new Map(left_out.map(({ image, needs }) => [report.images[image], needs]));
  const cell = image => unmet.has(image) ? ["lacks " + words(unmet.get(image)), "lacks"] : ["runs", "runs"];
  return { title: firstOf(names), about: words(names), cell };
}

const imageColumns = [
  number("image", image => image.label),
  number("size", image => size(image.bytes)),
  text("entry points", image => firstOf(image.entry_points.map(entry => entry.name))),
  text("needs", image => words(image.needs)),
  text("apart for", image => words(image.apart_for)),
  ...report.targets.map(targetColumn),
];
const duplicateColumns = [
  number("extra instructions", member => member.instructions * (member.copies - 1)),
  number("copies", member => member.copies),
  text("function", member => member.name),
];
const undefinedColumns = [
  number("images", entry => entry.images.length),
  text("kind", entry => entry.kind),
  text("name", entry => entry.name),
];
const figure = (title, mark, spell) =>
  number(title, mode => mode.error ? "" : (mode.estimated_from ? mark : "") + spell(mode));
const modeColumns = [
  text("--by", mode => mode.by + (mode.estimated_from ? `, estimated from ${count(mode.estimated_from, "image")}` : "")),
  number("images", mode => mode.error ? ["fails: " + mode.error, "lacks"] : (mode.estimated_from ? "~" : "") + mode.images),
  figure("total size", "~", mode => size(mode.bytes)),
  figure("largest", "\u2265", mode => size(mode.largest_bytes)),
  figure("duplication", "~", mode => mode.duplication.toFixed(2) + "x"),
];

function render() {
  const query = byId("search").value.trim().toLowerCase();
  const found = new Set(report.functions.filter(member => member.searchText.includes(query)));
  const isLit = (image, member) => found.has(member) || image.searchText.includes(query);
  const inView = zoomed ? [zoomed] : report.images;
  const images = inView.filter(image => image.searchText.includes(query) || image.members.some(it => found.has(it)));
  const duplicated = report.duplicated.map(index => report.functions[index]).filter(it => found.has(it));
  treemap.draw(inView, isLit);
  fillTable(byId("images"), imageColumns, images, 100);
  fillTable(byId("duplicated"), duplicateColumns, duplicated, 5);
  const missing = report.undefined.filter(it => !it.reserved && searchable([it.name, it.symbol]).includes(query));
  fillTable(byId("undefined"), undefinedColumns, missing, 15);
  byId("undefined-section").hidden = !missing.length;
  byId("back").hidden = !zoomed;
  byId("status").textContent = query
    ? `Found in ${count(images.length, "image")}`
    : zoomed?.title ?? "Area is size. Click an image to enlarge it.";
}

function showTip(event) {
  const [image, member] = treemap.at(event), tip = byId("tip");
  tip.hidden = !image;
  if (!image) return;
  const lines = [`image ${image.label}, ${size(image.bytes)}, needs: ${words(image.needs)}`];
  if (member) {
    lines.push(member.name.slice(0, 1000));
    lines.push(`${count(member.instructions, "instruction")}, in ${count(member.copies, "image")}`);
  }
  tip.textContent = lines.join("\n");
  tip.style.top = event.clientY + 16 + "px";
  tip.style.left = "0";
  tip.style.left = Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 24)) + "px";
}

function zoomTo(image) {
  zoomed = image;
  render();
}

for (const member of report.functions) member.searchText = searchable([member.name, member.symbol]);
for (const image of report.images) {
  image.members = image.functions.map(index => report.functions[index]);
  image.entrySymbols = new Set(image.entry_points.map(entry => entry.symbol));
  image.title = `${image.label}: ${firstOf(image.entry_points.map(entry => entry.name))}`;
  image.searchText = searchable(image.needs);
}
const total = report.images.reduce((sum, image) => sum + image.bytes, 0);
document.title = `${report.input} - kerf info`;
byId("input").textContent = report.input;
byId("summary").textContent = `--by ${report.by} gives ${count(report.images.length, "image")}, ${size(total)} of .${report.extension}`;
fillTable(byId("modes"), modeColumns, report.modes, Infinity);

byId("search").value = new URLSearchParams(location.hash.slice(1)).get("search") ?? "";
byId("search").oninput = window.onresize = render;
byId("back").onclick = () => zoomTo(undefined);
byId("treemap").onclick = event => zoomTo(zoomed ? undefined : treemap.at(event)[0]);
byId("treemap").onmousemove = showTip;
byId("treemap").onmouseleave = () => byId("tip").hidden = true;
render();
