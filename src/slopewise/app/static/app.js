// Send each control's events to the server, and patch the page to match what it draws.
"use strict";

document.documentElement.lang = "en";

const page = document.getElementById("page");
const drafts = new Map(); // what has been typed into forms, by field, to outlast a change of screen
let sent = 0;
let lastControl = null;
let transfers = 0;
let whenCaughtUp = [];

const frame = () => document.getElementById("frame");
const isCaughtUp = () => Number(frame()?.dataset.serial) === sent;
const caughtUp = () => isCaughtUp() || new Promise((resolve) => whenCaughtUp.push(resolve));
const showBusy = () => page.setAttribute("aria-busy", !isCaughtUp() || transfers > 0);
const address = (route, name) =>
  `tab/${Shiny.shinyapp.config.sessionId}/${route}?name=${encodeURIComponent(name)}`;

// Events

function send(control, key, value) {
  lastControl = control;
  Shiny.setInputValue("event", { control, key, value, serial: ++sent }, { priority: "event" });
  showBusy();
  return caughtUp();
}

function valueOf(element) {
  if (element.type === "checkbox") return element.checked;
  return element.matches("select, button") ? JSON.parse(element.value) : element.value;
}

function sendFrom(element, value = valueOf(element)) {
  return send(element.dataset.control, JSON.parse(element.dataset.key), value);
}

// While the server is busy, only the latest of a run of movements waits its turn.
let waiting = null;
async function sendLatest(sending) {
  const isFirst = waiting === null;
  waiting = sending;
  if (!isFirst) return;
  await caughtUp();
  const latest = waiting;
  waiting = null;
  latest();
}

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

on("click", "button[data-control]", (button) => sendFrom(button));
on("change", ":is(input, select, textarea)[data-control]:not([data-live])", (element) => {
  if (element.dataset.entered !== element.value) sendFrom(element);
  delete element.dataset.entered;
});
on("input", "[data-live]", (element) => {
  const { value } = element;
  sendLatest(() => sendFrom(element, value));
});
on("keydown", "textarea[data-control]", (box, event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  box.dataset.entered = box.value;
  sendFrom(box);
});
on("input", "[data-name]", (field) => drafts.set(field.id, field.value));
on("submit", "form", async (form, event) => {
  event.preventDefault();
  const fields = [...form.querySelectorAll("[data-name]")];
  if (form.id === "paste") return upload("paste", "", fields[0].value);
  await sendFrom(form, Object.fromEntries(fields.map((f) => [JSON.parse(f.dataset.name), valueOf(f)])));
  if (form.id === "at") form.closest(".card").scrollIntoView({ block: "nearest" });
  if ("clears" in form.dataset && !form.querySelector(".refusal")) {
    fields.forEach((field) => drafts.delete(field.id));
    form.reset();
  }
});

on("click", "[data-leads-to]", async ({ dataset: { leadsTo } }) => {
  const find = () => document.querySelector(`[data-option="${leadsTo}"], [id="${leadsTo}"]`);
  if (!find()) await send("view", "screen", frame().querySelector("#screen-data") ? "analyse" : "data");
  const control = find();
  if (!control) return;
  reveal(control);
  control.scrollIntoView({ block: "center" });
  control.focus();
});

on("click", "[data-copies]", async (button) => {
  await navigator.clipboard.writeText(document.getElementById(button.dataset.copies).textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});

on("pointerdown", ".ring", (ring, { pointerId }) => ring.setPointerCapture(pointerId));
on("pointermove", ".ring", (ring, { pointerId, clientY }) => {
  if (!ring.hasPointerCapture(pointerId)) return;
  const paper = document.querySelector("#board .paper");
  const [low, high] = [paper.dataset.low, paper.dataset.high].map(Number);
  const { bottom, height } = paper.getBoundingClientRect();
  const held = low + (high - low) * Math.min(1, Math.max(0, (bottom - clientY) / height));
  const rings = [...document.querySelectorAll(".ring")];
  const x = rings.map((one) => Number(one.dataset.x));
  const y = rings.map((one) => (one === ring ? held : Number(one.dataset.y)));
  sendLatest(() => send("drag", "", { x, y }));
});

// Files

async function transferring(work) {
  transfers += 1;
  showBusy();
  try {
    await work();
  } finally {
    transfers -= 1;
    showBusy();
  }
}

function upload(control, name, body) {
  return transferring(async () => {
    // A refusal may cut the upload short. Either way, the server says what became of it.
    await fetch(address("upload", name), { method: "PUT", body }).catch(() => null);
    await send(control, "", null);
  });
}

on("change", "#upload", async (input) => {
  const [file] = input.files;
  if (file) await upload("upload", file.name, file);
  input.value = "";
});
const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
document.addEventListener("dragover", (event) => holdsFiles(event) && event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault(); // or the browser would leave the page to show the file
  const [file] = event.dataTransfer.files;
  if (file && document.getElementById("sources")) upload("upload", file.name, file);
});

on("click", "[data-download]", (button) =>
  transferring(async () => {
    await caughtUp();
    const response = await fetch(address("download", button.dataset.download));
    const room = button.closest(".card").querySelector(".room");
    room.innerHTML = response.ok ? "" : await response.text();
    if (!response.ok) return;
    const link = document.createElement("a");
    link.download = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
    link.href = URL.createObjectURL(await response.blob());
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }),
);

// Figures follow the numbers, one at a time, once the user has paused.

const PAUSE = 150;
let figureTimer;

async function drawFigures() {
  const figures = [...document.querySelectorAll("[data-figure]")];
  const figure = figures.find((one) => one.askedFor !== one.dataset.stamp);
  if (!figure || !isCaughtUp()) return;
  const stamp = (figure.askedFor = figure.dataset.stamp);
  const html = await (await fetch(address("figure", figure.dataset.figure))).text();
  if (figure.dataset.stamp !== stamp) return;
  figure.innerHTML = html;
  figure.dataset.drawn = stamp;
  figure.removeAttribute("aria-busy");
  drawFigures();
}

// Patching keeps the focus, the scroll position, open panels and half-typed text.

const isKept = (node, name) =>
  (node.tagName === "DETAILS" && name === "open") ||
  name === "data-entered" ||
  (node.dataset.figure && name !== "data-stamp");

function patch(node, wanted, isLatest) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== wanted.nodeValue) node.nodeValue = wanted.nodeValue;
    return;
  }
  const isNewText = node.getAttribute("value") !== wanted.getAttribute("value");
  const [choice, typed, ticked] = [wanted.value, node.value, node.checked];
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && !isKept(node, name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  if (!node.dataset.figure) patchChildren(node, wanted, isLatest);
  if (!node.matches(":is(input, select, textarea)[data-control]")) return;
  if (node.type === "checkbox") node.checked = isLatest ? wanted.checked : ticked;
  else if (node.matches("select")) node.value = isLatest ? choice : typed;
  else if (node !== document.activeElement || (isNewText && isLatest && !("live" in node.dataset))) {
    const text = wanted.getAttribute("value");
    if (isLatest && node.value !== text) node.value = text;
  }
}

function patchChildren(parent, wanted, isLatest) {
  const isLike = (node, other) => node.nodeName === other.nodeName && node.id === other.id;
  const children = [...wanted.childNodes];
  const ids = new Set(children.map((child) => child.id));
  [...parent.children].filter((node) => node.id && !ids.has(node.id)).forEach((node) => node.remove());
  let next = parent.firstChild;
  for (const child of children) {
    let match = next;
    while (child.id && match && !isLike(match, child)) match = match.nextSibling;
    if (match && isLike(match, child)) {
      while (next !== match) next = removed(next);
      next = match.nextSibling;
      patch(match, child, isLatest);
    } else {
      parent.insertBefore(child, next);
    }
  }
  while (next) next = removed(next);
}

function removed(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function reveal(element) {
  const details = element.closest("details");
  if (details) details.open = true;
}

const ANSWERS = "#result- h3";
const textsOf = (selector) => new Set([...page.querySelectorAll(selector)].map((one) => one.textContent));

function show(html) {
  const wanted = Object.assign(document.createElement("template"), { innerHTML: html }).content;
  const isLatest = Number(wanted.firstElementChild.dataset.serial) === sent;
  const screen = document.querySelector("main")?.id;
  const refusals = textsOf(".refusal");
  const answers = document.getElementById("finding") && textsOf(ANSWERS);
  for (const box of wanted.querySelectorAll("textarea[data-control]")) box.value = box.getAttribute("value");
  patchChildren(page, wanted, isLatest);
  for (const field of page.querySelectorAll("[data-name]")) {
    const text = drafts.get(field.id);
    const isOffered = !field.options || [...field.options].some((one) => one.value === text);
    if (text !== undefined && text !== field.value && isOffered) field.value = text;
  }
  const main = document.querySelector("main");
  if (screen && screen !== main.id) {
    scrollTo(0, 0);
    if (document.activeElement === document.body) main.focus({ preventScroll: true });
  }
  // The answer to a new question is far down the results, where it would go unseen.
  const answer = answers && [...page.querySelectorAll(ANSWERS)].find((one) => !answers.has(one.textContent));
  if (answer && lastControl === "option") answer.scrollIntoView();
  for (const refusal of page.querySelectorAll(".refusal")) {
    if (refusals.has(refusal.textContent)) continue;
    reveal(refusal);
    refusal.scrollIntoView({ block: "nearest" });
  }
  for (const figure of page.querySelectorAll("[data-figure]")) {
    if (figure.dataset.drawn !== figure.dataset.stamp) figure.setAttribute("aria-busy", true);
  }
  showBusy();
  clearTimeout(figureTimer);
  if (!isLatest) return;
  figureTimer = setTimeout(drawFigures, PAUSE);
  whenCaughtUp.splice(0).forEach((resolve) => resolve());
}

Shiny.outputBindings.register(
  new (class extends Shiny.OutputBinding {
    find = (scope) => $(scope).find("#page");
    renderValue = (_, html) => show(html);
    showProgress() {}
  })(),
);

$(document).on("shiny:disconnected", () => {
  page.inert = true;
  document.getElementById("stopped").hidden = false;
});
addEventListener("beforeunload", (event) => {
  if (!page.inert && frame()?.hasAttribute("data-own")) event.preventDefault();
});
