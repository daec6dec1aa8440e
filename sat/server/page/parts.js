// What the home page's lists have in common.
import { byId, element } from "dom.js";

const DOUBLE_CLICK = { milliseconds: 700, pixels: 8 };
const TOAST_MILLISECONDS = 20_000;
let lastPress = null;
let toastTimer = null;

/** A button whose row may go. The second half of a double click would land on the next row's. */
export function rowButton(label, act, properties = {}) {
  const onclick = (event) => {
    const near = lastPress && Math.hypot(event.x - lastPress.x, event.y - lastPress.y) < DOUBLE_CLICK.pixels;
    const repeated = event.detail > 1 || (event.detail && near && event.timeStamp - lastPress.timeStamp < DOUBLE_CLICK.milliseconds);
    lastPress = event;
    if (!repeated) attempt(act);
  };
  return element("button", { type: "button", onclick, ...properties }, label);
}

export async function attempt(act) {
  try {
    await act();
  } catch (error) {
    toast(error.message);
  }
}

export function toast(text, act, label = "Undo") {
  const box = byId("toast");
  const close = () => (box.hidden = true);
  const acting = () => {
    close();
    return act();
  };
  const closer = element("button", { className: "plain", ariaLabel: "Dismiss", onclick: close }, icon("close"));
  box.replaceChildren(element("span", {}, text), ...(act ? [rowButton(label, acting)] : []), closer);
  box.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(close, TOAST_MILLISECONDS);
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.classList.add("icon");
  use.setAttribute("href", `#icon-${name}`);
  svg.append(use);
  return svg;
}

/** Make `list` show `items`. A row whose `key` is unchanged stays, with its focus and its typing. */
export function reconcile(list, items, key, build) {
  const known = new Map([...list.children].map((node) => [node.key, node]));
  const nodes = items.map((item) => known.get(key(item)) ?? Object.assign(build(item), { key: key(item) }));
  const wanted = new Set(nodes);
  for (const node of known.values()) if (!wanted.has(node)) node.remove();
  nodes.forEach((node, at) => list.children[at] === node || list.insertBefore(node, list.children[at] ?? null));
  return nodes;
}

/** The folder and the title of a place in the library, such as `wave 1/anna.json`. */
export function named(place) {
  const cut = place.lastIndexOf("/");
  return { folder: place.slice(0, Math.max(cut, 0)), title: place.slice(cut + 1).replace(/\.(json|vtt|srt)$/i, "") };
}

const asTime = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const asDate = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export function when(seconds) {
  const date = new Date(1000 * seconds);
  const text = date.toDateString() === new Date().toDateString() ? `Today, ${asTime.format(date)}` : asDate.format(date);
  return element("time", { dateTime: date.toISOString(), title: `${asDate.format(date)}, ${asTime.format(date)}` }, text);
}

/** What `current()` gave when this tab last left the page, by a link or a reload. */
export function remembered(name, current) {
  try {
    const storage = sessionStorage; // A browser that blocks storage throws here.
    addEventListener("pagehide", () => storage.setItem(`sat-home-${name}`, JSON.stringify(current())));
    return JSON.parse(storage.getItem(`sat-home-${name}`));
  } catch {
    return null;
  }
}
