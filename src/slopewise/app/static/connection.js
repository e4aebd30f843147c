// The line to the server. It mends itself, and sends again whatever may have been lost.

const page = document.getElementById("page");
const NAME = `slopewise ${location.pathname}`; // under which the browser keeps this tab's name
const RETRY = 500;
const PATIENCE = 6; // tries, before the user is told

let socket;
let sent = 0;
let shown = -1;
let transfers = 0;
let unanswered = [];
let waiting = [];
let isJoined = false;

export const isCaughtUp = () => shown === sent;
export const caughtUp = () => isCaughtUp() || new Promise((resolve) => waiting.push(resolve));
const showBusy = () => page.setAttribute("aria-busy", !isCaughtUp() || transfers > 0);

export const address = (route, query) =>
  `tab/${sessionStorage.getItem(NAME)}/${route}?${new URLSearchParams(query)}`;

export function send(control, key = "", value = null, ticket = null) {
  const event = { control, key, value, ticket, serial: ++sent };
  unanswered.push(event);
  if (isJoined) socket.send(JSON.stringify(event));
  showBusy();
  return caughtUp();
}

export const cancel = () => isJoined && socket.send(JSON.stringify({ cancel: true }));

// While the server is busy, only the latest of a run of movements waits its turn.
let latest = null;
export async function sendLatest(sending) {
  const isFirst = latest === null;
  latest = sending;
  if (!isFirst) return;
  await caughtUp();
  const last = latest;
  latest = null;
  last();
}

export async function transferring(work) {
  transfers += 1;
  showBusy();
  try {
    return await work();
  } finally {
    transfers -= 1;
    showBusy();
  }
}

// To be called once the page shows the state that has this serial.
export function settle(serial) {
  shown = serial;
  unanswered = unanswered.filter((event) => event.serial > serial);
  showBusy();
  if (isCaughtUp()) waiting.splice(0).forEach((resolve) => resolve());
}

export const isLatest = (serial) => serial === sent;

function join({ tab, serial }) {
  const isSame = tab === sessionStorage.getItem(NAME);
  sessionStorage.setItem(NAME, tab);
  unanswered = isSame ? unanswered.filter((event) => event.serial > serial) : [];
  sent = unanswered.at(-1)?.serial ?? serial;
  isJoined = true;
  unanswered.forEach((event) => socket.send(JSON.stringify(event)));
  banner(null);
}

function banner(name) {
  for (const one of document.querySelectorAll(".banner")) one.hidden = one.id !== name;
  page.inert = name !== null;
}

export function connect(show, tries = 0) {
  const url = new URL(`socket?tab=${sessionStorage.getItem(NAME) ?? ""}`, location.href);
  url.protocol = "ws:";
  const own = (socket = new WebSocket(url));
  own.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    tries = 0;
    if (message.tab) join(message);
    if (message.page) show(message.page);
    if (message.moved) {
      leave();
      banner("moved");
    }
    if ("progress" in message) {
      const bar = document.querySelector("#working progress");
      if (message.progress === null) bar.removeAttribute("value");
      else bar.value = message.progress;
    }
  };
  own.onclose = () => {
    isJoined = false;
    if (tries >= PATIENCE) banner("lost");
    setTimeout(() => socket === own && connect(show, tries + 1), tries ? RETRY : 0);
  };
}

export function leave() {
  isJoined = false;
  if (!socket) return;
  socket.onclose = socket.onmessage = null;
  socket.close(1000);
  socket = null;
}
