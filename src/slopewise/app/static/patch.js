// Make the page match what the server drew, keeping the focus, the scroll position, open panels and
// half-typed text.

const isOwnWork = (node) => node.dataset.figure || node.dataset.grid; // a script fills these

const isKept = (node, name) =>
  (node.tagName === "DETAILS" && name === "open") ||
  (isOwnWork(node) && name !== "data-stamp");

function patch(node, wanted, isLatest) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== wanted.nodeValue) node.nodeValue = wanted.nodeValue;
    return;
  }
  const [choice, typed, ticked] = [wanted.value, node.value, node.checked];
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && !isKept(node, name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  if (!isOwnWork(node)) patchChildren(node, wanted, isLatest);
  if (!node.matches(":is(input, select, textarea)[data-control]")) return;
  if (node.type === "checkbox") node.checked = isLatest ? wanted.checked : ticked;
  else if (node.matches("select")) node.value = isLatest ? choice : typed;
  else if (!node.isUnsent) {
    const text = wanted.getAttribute("value");
    if (isLatest && node.value !== text) node.value = text;
  }
}

export function patchChildren(parent, wanted, isLatest) {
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

export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}
