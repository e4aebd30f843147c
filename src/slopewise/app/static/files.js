// Uploads, downloads and figures, which go by ordinary requests.

import { address, caughtUp, isCaughtUp, send, transferring } from "./connection.js";
import { on } from "./patch.js";

const PAUSE = 150;
let arriving = null;

export function upload(control, name, body, value = null) {
  const ticket = crypto.randomUUID();
  arriving = new AbortController();
  const { signal } = arriving;
  return transferring(async () => {
    // A refusal may cut the upload short. Either way, the server says what became of it.
    await fetch(address("upload", { name, ticket }), { method: "PUT", body, signal }).catch(() => null);
    if (!signal.aborted) await send(control, "", value, ticket);
  });
}

export const stopUpload = () => arriving?.abort();

export function download(kind) {
  return transferring(async () => {
    await caughtUp();
    const response = await fetch(address("download", { name: kind }));
    if (!response.ok) {
      const room = document.getElementById("unplaced");
      room.innerHTML = await response.text();
      return room.scrollIntoView({ block: "nearest" });
    }
    const link = document.createElement("a");
    link.download = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
    link.href = URL.createObjectURL(await response.blob());
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    if (kind === "work") await send("saved");
  });
}

on("change", "input[type=file]", async (input) => {
  const [file] = input.files;
  if (file) await upload(input.id, file.name, file);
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

// Figures follow the numbers, one at a time, once the user has paused.

let timer;

export function followWithFigures() {
  for (const figure of document.querySelectorAll("[data-figure]")) {
    if (figure.dataset.drawn !== figure.dataset.stamp) figure.setAttribute("aria-busy", true);
  }
  clearTimeout(timer);
  timer = setTimeout(drawFigures, PAUSE);
}

async function drawFigures() {
  const figures = [...document.querySelectorAll("[data-figure]")];
  const figure = figures.find((one) => one.askedFor !== one.dataset.stamp);
  if (!figure || !isCaughtUp()) return;
  const stamp = (figure.askedFor = figure.dataset.stamp);
  const asked = fetch(address("figure", { name: figure.dataset.figure }));
  const html = await asked.then((response) => response.text()).catch(() => null);
  if (html === null || figure.dataset.stamp !== stamp || !isCaughtUp()) {
    if (figure.askedFor === stamp) figure.askedFor = null;
    return;
  }
  figure.innerHTML = html;
  figure.dataset.drawn = stamp;
  figure.removeAttribute("aria-busy");
  drawFigures();
}
