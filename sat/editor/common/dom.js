// Small helpers for both pages. Users' text only ever enters the page as text nodes.

// Eight hues are as many as can be told apart. The next eight lie between them, in another shade.
const HUES = [265, 52, 165, 340, 215, 115, 305, 22, 85, 195, 285, 5, 140, 240, 322, 38];

export const byId = (id) => document.getElementById(id);
export const embedded = (name) => JSON.parse(byId(`${name}-data`).textContent);
export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Give an element the colour of the speaker in `slot`. */
export function tinted(node, slot) {
  const round = Math.floor(slot / HUES.length);
  node.classList.add("voice");
  node.style.setProperty("--hue", HUES[slot % HUES.length] + 11 * round);
  node.style.setProperty("--shade", Math.floor(slot / 8) % 2);
  return node;
}

export function meter(share) {
  const filled = element("div");
  filled.style.width = `${100 * share}%`;
  return element("div", { className: "meter" }, filled);
}

export function clock(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(Math.floor(seconds % 60))}`;
}

export const shownName = (name) => (/^\d+$/.test(name) ? `Speaker ${name}` : (name ?? "Unknown"));

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Ask the server. A failure throws an Error whose message is fit to show. */
export async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("The server doesn't answer. Is sat serve still running?");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response;
}
