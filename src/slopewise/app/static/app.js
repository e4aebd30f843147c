// Send each control's events to the server, and show the page that it draws.

import * as line from "./connection.js";
import { send, sendLatest } from "./connection.js";
import { download, followWithFigures, stopUpload, upload } from "./files.js";
import { goTo, refreshGrid } from "./grid.js";
import { on, patchChildren } from "./patch.js";

const page = document.getElementById("page");
const frame = () => document.getElementById("frame");
const screenNow = () => frame()?.dataset.screen;

// Controls

const drafts = new Map(); // what has been typed into forms, by field, to outlast a change of screen
let unsentForm = null;
let lastControl = null;

function valueOf(element) {
  if (element.type === "checkbox") return element.checked;
  return element.matches("select, button") ? JSON.parse(element.value) : element.value;
}

function sendFrom(element, value = valueOf(element)) {
  lastControl = element.dataset.control;
  if (element.value === value) element.isUnsent = false;
  return send(lastControl, JSON.parse(element.dataset.key), value);
}

const BOXES = ":is(textarea, input[type=text])[data-control]";
const unsentBoxes = () => [...page.querySelectorAll(BOXES)].filter((box) => box.isUnsent);

// Typing that the user has not sent counts as sent. False if a form was refused.
async function sendTyping() {
  unsentBoxes().forEach((box) => sendFrom(box));
  const form = unsentForm;
  const isEmpty = (field) => field.matches("select") || !field.value.trim();
  if (!form?.isConnected || [...form.querySelectorAll("[data-name]")].every(isEmpty)) return true;
  await submit(form);
  return !form.querySelector(".refusal");
}

async function submit(form) {
  unsentForm = null;
  const fields = [...form.querySelectorAll("[data-name]")];
  const values = Object.fromEntries(fields.map((f) => [JSON.parse(f.dataset.name), valueOf(f)]));
  if (form.id === "paste") {
    const { cells, ...how } = values;
    return upload("paste", "", cells, how);
  }
  await sendFrom(form, values);
  if (form.querySelector(".refusal") || form.id === "cell") return;
  fields.forEach((field) => drafts.delete(field.id));
  restoreDrafts(form);
}

on("click", "button[data-control]", async (button, { detail }) => {
  // The second click of a double one might land on another button, in the place of the first.
  if (detail > 1 && "once" in button.dataset) return;
  if ("confirms" in button.dataset && isUnsaved() && !confirm("This work is not saved. Close it?")) return;
  const [control, key, value] = [button.dataset.control, JSON.parse(button.dataset.key), valueOf(button)];
  const leavesTyping = control === "undo" || control === "redo" || key === "source" || control === "example";
  if (leavesTyping) unsentForm = null;
  if (control === "close") drafts.clear();
  if ((unsentForm || unsentBoxes().length) && !(await sendTyping())) return;
  lastControl = control;
  send(control, key, value);
});
on("input", `${BOXES}, [data-live]`, (box) => (box.isUnsent = true));
on("focusout", BOXES, (box, { relatedTarget }) => {
  if (box.isUnsent && !relatedTarget?.closest("[data-builds]")) sendFrom(box);
});
// In a menu that adds its choice to a list, arrow keys would otherwise add each one that they pass.
on("change", ":is(select, [type=checkbox])[data-control]", (one) => one.isArrowed || sendFrom(one));
on("keydown", "select[data-adds]", (menu, event) => {
  if (event.key === "Enter" && menu.isArrowed && menu.value !== "null") {
    event.preventDefault();
    sendFrom(menu);
  }
  menu.isArrowed = event.key !== "Enter";
});
on("pointerdown", "select[data-adds]", (menu) => (menu.isArrowed = false));
on("input", "[data-live]", (element) => {
  const { value } = element;
  sendLatest(() => sendFrom(element, value));
});
on("keydown", BOXES, (box, event) => {
  if (event.key !== "Enter" || event.isComposing || "paragraphs" in box.dataset) return;
  event.preventDefault();
  sendFrom(box);
});
on("input", "[data-name]", (field) => {
  if (field.form.id !== "cell") drafts.set(field.id, { text: field.value, basis: field.getAttribute("value") });
  if ("eager" in field.form.dataset) unsentForm = field.form;
});
on("submit", "form", (form, event) => {
  event.preventDefault();
  submit(form);
});
on("click", "[data-download]", async ({ dataset }) => (await sendTyping()) && download(dataset.download));
on("click", "#cancel", () => {
  stopUpload();
  line.cancel();
});
document.addEventListener("keydown", (event) => {
  const key = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
  const isTyping = event.target.matches("textarea, input[type=text]");
  const id = { z: event.shiftKey ? "redo" : "undo", y: "redo", s: "save" }[key];
  if (!id || (isTyping && id !== "save")) return;
  event.preventDefault();
  if (isTyping) event.target.blur();
  document.getElementById(id).click();
});

// Building an expression by picking its parts

function insert(part, text) {
  const box = document.getElementById(part.closest("[data-builds]").dataset.builds);
  box.setRangeText(text, box.selectionStart, box.selectionEnd, "end");
  box.dispatchEvent(new Event("input", { bubbles: true }));
  box.focus();
}
on("mousedown", "[data-builds] button", (_, event) => event.preventDefault()); // the box keeps the focus
on("click", "[data-builds] button", (button) => insert(button, button.value));
on("change", "[data-builds] select", (menu) => {
  insert(menu, valueOf(menu));
  menu.selectedIndex = 0;
});

// Links in messages

const goToScreen = (screen) => screen === screenNow() || send("view", "screen", screen);

async function lead(target) {
  const [, number, column] = target.match(/^row:(\d+):(.*)$/s) ?? [];
  const [, option, value] = target.match(/^(\w+)=(.*)$/s) ?? [];
  const [, edited] = target.match(/^column:(.*)$/s) ?? [];
  const [, own, advised] = target.match(/^(\w+):=(.*)$/s) ?? [];
  if (option) return send("follow", option, value);
  if (own) {
    lastControl = "option";
    await send("option", own, advised);
    return reveal(document.querySelector(`[data-option="${own}"]`));
  }
  if (number) {
    await goToScreen("table");
    if (column && document.getElementById("view-find")) await send("view", "find", column);
    await goTo(number, column);
    return document.getElementById("cell-value")?.focus({ preventScroll: true });
  }
  if (target === "steps" || target === "answers") return send("view", "result", target);
  if (edited) await send("view", "column", edited);
  const find = () => document.querySelector(edited ? "#editor input" : `[data-option="${target}"]`);
  const elsewhere = { report: "take_away", correct: "table" }[target];
  if (!find()) await goToScreen(elsewhere ?? (screenNow() === "data" ? "analyse" : "data"));
  const control = find() ?? document.getElementById("columns");
  reveal(control);
  control?.scrollIntoView({ block: "center" });
  control?.focus();
}
on("click", "[data-leads-to]", (link) => {
  // Advice to correct a cell, or to list a level, is about the cell that its message names.
  const cell = link.parentNode.querySelector('[data-leads-to^="row:"]')?.dataset.leadsTo;
  const about = cell && { correct: cell, levels: cell.replace(/^row:\d+/, "column") };
  lead(about?.[link.dataset.leadsTo] ?? link.dataset.leadsTo);
});

on("click", "[data-copies]", async (button) => {
  await navigator.clipboard.writeText(document.getElementById(button.dataset.copies).textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});

// The game's rings. The one that is not held stays where it was when the drag began.

let rings = null;
on("pointerdown", ".ring", (ring, { pointerId }) => {
  ring.setPointerCapture(pointerId);
  rings = [...document.querySelectorAll(".ring")].map((one) => ({ ...one.dataset, isHeld: one === ring }));
});
on("pointermove", ".ring", (ring, { pointerId, clientY }) => {
  if (!ring.hasPointerCapture(pointerId)) return;
  const paper = document.querySelector("#board .paper");
  const [low, high] = [paper.dataset.low, paper.dataset.high].map(Number);
  const { bottom, height } = paper.getBoundingClientRect();
  const held = low + (high - low) * Math.min(1, Math.max(0, (bottom - clientY) / height));
  const x = rings.map((one) => Number(one.x));
  const y = rings.map((one) => (one.isHeld ? held : Number(one.y)));
  sendLatest(() => send("drag", "", { x, y }));
});

// Showing a page

function reveal(element) {
  const details = element?.closest("details");
  if (details) details.open = true;
}

// A draft holds until the study's own value changes under it, as by Undo.
function restoreDrafts(within) {
  for (const field of within.querySelectorAll("form:not(#cell) [data-name]")) {
    const own = field.getAttribute("value");
    if (drafts.get(field.id)?.basis !== own) drafts.delete(field.id);
    const text = drafts.get(field.id)?.text ?? (field.options ? field.value : (own ?? ""));
    const isOffered = !field.options || [...field.options].some((one) => one.value === text);
    if (text !== field.value && isOffered) field.value = text;
  }
}

const ANSWERS = "#result- .slopewise h3";
const textsOf = (selector) => new Set([...page.querySelectorAll(selector)].map((one) => one.textContent));

function show(html) {
  if (isPressing) return void (heldBack = html);
  const wanted = Object.assign(document.createElement("template"), { innerHTML: html }).content;
  const { serial, screen } = wanted.firstElementChild.dataset;
  const [isLatest, before] = [line.isLatest(Number(serial)), screenNow()];
  const refusals = screen === before ? textsOf(".refusal") : new Set();
  const answers = document.getElementById("finding") && textsOf(ANSWERS);
  for (const box of wanted.querySelectorAll("textarea[data-control]")) box.value = box.getAttribute("value");
  patchChildren(page, wanted, isLatest);
  restoreDrafts(page);
  if (isLatest && history.state !== screen) {
    history[history.state ? "pushState" : "replaceState"](screen, "", `#${screen}`);
  }
  if (isLatest && lastControl === "adopt") {
    lastControl = null;
    scrollTo(0, 0); // to the new finding
  }
  if (before && screen !== before) {
    scrollTo(0, 0);
    if (document.activeElement === document.body) document.querySelector("main").focus({ preventScroll: true });
  }
  // The answer to a new question is far down the results, where it would go unseen.
  const answer = answers && [...page.querySelectorAll(ANSWERS)].find((one) => !answers.has(one.textContent));
  if (answer && lastControl === "option") answer.scrollIntoView();
  for (const refusal of [...page.querySelectorAll(".refusal")].reverse()) {
    if (refusals.has(refusal.textContent)) continue;
    reveal(refusal);
    refusal.scrollIntoView({ block: "nearest" });
  }
  refreshGrid();
  line.settle(Number(serial));
  followWithFigures();
}

// Leaving a box changes the page, which must not move a button from under a finger.
let isPressing = false;
let heldBack = null;
on("pointerdown", "button, label, summary", () => (isPressing = true));
for (const type of ["pointerup", "pointercancel", "contextmenu", "dragend"]) {
  addEventListener(type, () =>
    setTimeout(() => {
      const html = heldBack;
      [isPressing, heldBack] = [false, null];
      if (html) show(html);
    }),
  );
}

// Coming and going

const isUnsaved = () => frame()?.hasAttribute("data-unsaved");
addEventListener("popstate", ({ state }) => state && send("view", "screen", state));
addEventListener("beforeunload", (event) => !page.inert && isUnsaved() && event.preventDefault());
addEventListener("pagehide", line.leave);
addEventListener("pageshow", ({ persisted }) => persisted && line.connect(show));
on("click", "#take-back", () => line.connect(show));
line.connect(show);
