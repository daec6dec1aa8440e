// Fields whose text counts once the user leaves them, or saves.
import { byId } from "dom.js";

let pressed = false; // a mouse button, or a finger's stand-in for one
const waiting = [];

function flush() {
  for (const action of waiting.splice(0)) action();
}

function release() {
  pressed = false;
  if (waiting.length) setTimeout(flush);
}

// A press takes the focus before it is a click. To redraw in between would move or remove its target.
addEventListener("mousedown", () => (pressed = true), true);
addEventListener("click", flush, true);
for (const type of ["mouseup", "dragend", "contextmenu", "keydown"]) {
  addEventListener(type, release, true);
}

export const isTyping = () => waiting.length > 0 || document.activeElement.matches(".typed");

/** Take in what is being typed. */
export function finishTyping() {
  flush();
  document.activeElement.dispatchEvent(new Event("finish"));
}

/** Enter and leaving the field call `take`. Esc calls `revert` first. */
export function typedInto(field, take, revert) {
  field.classList.add("typed");
  field.addEventListener("finish", take);
  field.onblur = () => (pressed ? waiting.push(take) : take());
  field.onkeydown = (event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape") revert();
    byId("scroller").focus();
  };
  return field;
}
