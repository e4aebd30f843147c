// The table. Only the rows in view are in the page, and they are fetched a page at a time.

import { address, send } from "./connection.js";
import { on } from "./patch.js";

const ROW = 30; // pixels
const TALLEST = 8_000_000; // browsers have a limit, so past this the scroll bar is scaled
const PAGES_KEPT = 40;
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

let about = null; // what the server says of the table
let pages = new Map();
let chosen = null; // a row's place, and a column's name
let lastTop = 0;
let isFetching = false;

const byId = (id) => document.getElementById(id);
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const rowAt = (place) => pages.get(Math.floor(place / about.page))?.[place % about.page];
const rowsInView = (grid) => Math.max(1, Math.floor(grid.clientHeight / ROW) - 1);
const lastFirst = (grid) => Math.max(0, about.height - rowsInView(grid));
const reach = (grid) => Math.max(1, grid.scrollHeight - grid.clientHeight);
const firstInView = (grid) => Math.round((grid.scrollTop / reach(grid)) * lastFirst(grid));

export function refreshGrid() {
  const grid = byId("grid");
  if (!grid) return;
  const [was, isNew] = [about, !grid.firstChild];
  about = JSON.parse(grid.dataset.grid);
  if (was?.stamp !== about.stamp) pages = new Map();
  if (was?.height !== about.height) [chosen, lastTop] = [null, 0];
  if (chosen && !about.names.includes(chosen.name)) chosen.name = about.names[0];
  if (isNew || was.stamp !== about.stamp) build(grid);
  grid.scrollTop = lastTop;
  draw();
}

function build(grid) {
  const heads = about.names.map((name, at) => {
    const link = make("button", { type: "button", className: "link", title: `Edit ${name}` }, name);
    link.dataset.leadsTo = `column:${name}`;
    return make("th", { scope: "col", className: about.numeric[at] ? "number" : "" }, link);
  });
  const head = make("thead", {}, make("tr", {}, make("th", {}, "Row"), ...heads));
  const table = make("table", {}, head, make("tbody", {}));
  table.style.width = `${5.5 + 7.5 * heads.length}rem`;
  const space = grid.firstChild ?? grid.appendChild(make("div", {}));
  space.style.height = `${Math.min(TALLEST, (about.height + 1) * ROW + 1)}px`;
  space.replaceChildren(table);
  grid.onscroll = () => {
    lastTop = grid.scrollTop;
    draw();
  };
}

function draw() {
  const grid = byId("grid");
  if (!grid) return;
  const first = firstInView(grid);
  const count = Math.min(rowsInView(grid), about.height - first);
  const places = Array.from({ length: count }, (_, at) => first + at);
  grid.querySelector("tbody").replaceChildren(...places.map(line));
  const near = [first, first + count, first + count + about.page / 2, first - about.page / 2];
  const lacking = near.find((place) => place >= 0 && place < about.height && !rowAt(place));
  if (lacking !== undefined) fetchPage(Math.floor(lacking / about.page));
  showChosen();
}

function line(place) {
  const [number, isUsed, texts] = rowAt(place) ?? ["…", true, about.names.map(() => "")];
  const cells = texts.map((text, at) => {
    const name = about.names[at];
    const cell = make("td", { title: text, className: about.numeric[at] ? "number" : "" }, text);
    cell.classList.toggle("corrected", Object.hasOwn(about.corrected, name) && about.corrected[name].includes(number));
    cell.classList.toggle("chosen", chosen?.place === place && chosen.name === name);
    return cell;
  });
  const row = make("tr", { className: isUsed ? "" : "unused" }, make("th", { scope: "row" }, number), ...cells);
  row.dataset.place = place;
  return row;
}

// One request at a time, so that a fling asks only for where it has got to.
async function fetchPage(page) {
  if (isFetching) return;
  isFetching = true;
  const asked = about.stamp;
  const found = await fetch(address("rows", { page })).then((response) => response.json()).catch(() => null);
  isFetching = false;
  if (found?.stamp === about.stamp) {
    if (pages.size > PAGES_KEPT) pages.delete(pages.keys().next().value);
    pages.set(page, found.rows);
  }
  if (found?.stamp === about.stamp || asked !== about.stamp) draw();
}

// The form above the table follows the chosen cell, once for each choice or change of the table.
function showChosen() {
  const row = chosen && rowAt(chosen.place);
  if (!row) return;
  const [number, , texts] = row;
  byId("leave-out").textContent = about.excluded.includes(number) ? "Put row back" : "Leave out row";
  const value = byId("cell-value");
  if (chosen.shown === row && chosen.box === value) return;
  Object.assign(chosen, { shown: row, box: value });
  if (document.activeElement !== byId("cell-row")) byId("cell-row").value = number;
  byId("cell-column").value = JSON.stringify(chosen.name);
  value.value = texts[about.names.indexOf(chosen.name)];
  if (document.activeElement === value) value.select();
}

function choose(place, name, isCentred = false) {
  const grid = byId("grid");
  chosen = { place, name: about.names.includes(name) ? name : about.names[0] };
  const [first, count] = [firstInView(grid), rowsInView(grid)];
  const wanted = isCentred ? place - (count >> 1) : Math.min(place, Math.max(first, place - count + 1));
  if (wanted !== first) grid.scrollTop = lastTop = (wanted / Math.max(1, lastFirst(grid))) * reach(grid);
  draw();
  const { left, right } = grid.querySelector(".chosen")?.getBoundingClientRect() ?? {};
  const [edge, numbers] = [grid, grid.querySelector("th")].map((one) => one.getBoundingClientRect());
  grid.scrollLeft += Math.min(0, left - numbers.right) || Math.max(0, right - edge.left - grid.clientWidth) || 0;
}

export async function goTo(number, name) {
  const { place } = await (await fetch(address("rows", { number }))).json();
  if (place !== null && byId("grid")) choose(place, name, true);
}

function edit() {
  byId("cell-value").focus({ preventScroll: true });
  byId("cell-value").select();
}

on("click", "#grid td", (cell) => {
  choose(Number(cell.parentNode.dataset.place), about.names[cell.cellIndex - 1]);
  edit();
});
on("keydown", "#grid, #cell-value", (element, event) => {
  if (event.target !== element) return;
  const step = STEPS[event.key];
  if (event.key === "Enter" && element.id === "grid" && chosen) {
    event.preventDefault();
    edit();
  } else if (event.key === "Escape" && chosen) {
    choose(chosen.place, chosen.name);
    byId("grid").focus();
  } else if (step && (element.id === "grid" || step[0])) {
    event.preventDefault();
    const place = chosen ? Math.min(about.height - 1, Math.max(0, chosen.place + step[0])) : 0;
    choose(place, about.names[about.names.indexOf(chosen?.name) + step[1]] ?? chosen?.name);
  }
});
on("input", "#cell-row", ({ value }) => /^\d{1,12}$/.test(value) && goTo(value, JSON.parse(byId("cell-column").value)));
on("change", "#cell-column", ({ value }) => chosen && choose(chosen.place, JSON.parse(value)));
on("click", "#leave-out", (_, { detail }) => detail < 2 && send("leave_out", "", byId("cell-row").value));
addEventListener("resize", draw);
