// Keyboard control.
import { byId } from "dom.js";

export function bindKeys({ draft, player, follower, selection, editor, tour, search, saver }) {
  // An action is given -1 if Shift is down, and 1 if not.
  const plain = {
    " ": () => player.toggle(),
    arrowleft: (by) => (by < 0 ? selection.extend(-1) : follower.seek(player.time - 5)),
    arrowright: (by) => (by < 0 ? selection.extend(1) : follower.seek(player.time + 5)),
    "[": () => player.changeSpeed(-1),
    "]": () => player.changeSpeed(1),
    k: () => selection.stepParagraph(-1),
    j: () => selection.stepParagraph(1),
    ",": () => selection.stepWord(-1),
    ".": () => selection.stepWord(1),
    e: (by) => editor.correct({ whole: by < 0 }),
    a: () => editor.add(),
    c: () => editor.confirm(),
    s: () => editor.toggleKeep(),
    n: (by) => tour.step(by),
    "/": () => byId("search").select(),
    r: () => search.showReplace(true),
    "?": () => byId("keys").togglePopover(),
    escape: () => search.clear() || selection.clear(),
  };
  for (let digit = 1; digit <= 9; digit++) plain[digit] = () => editor.assign(draft.speakers[digit - 1]);
  const commands = { z: (by) => editor.step(-by), y: () => editor.step(1), s: () => saver.save() };

  addEventListener("keydown", (event) => {
    const key = keyOf(event);
    const command = (event.ctrlKey || event.metaKey) && !event.altKey;
    const action = (command ? commands : plain)[key];
    const typing = event.target.matches("input:not([type=checkbox]), .typed") && !(command && key === "s");
    const pressing = key === " " && event.target.matches("button, select, input");
    const browsing = event.altKey && key.startsWith("arrow");
    if (!action || typing || pressing || browsing || document.querySelector("dialog[open]")) return;
    if (key !== "escape") event.preventDefault();
    action(event.shiftKey ? -1 : 1);
  });
  // A button that is pressed with the mouse leaves the focus alone, so that the space bar still plays.
  byId("save").onmousedown = (event) => event.preventDefault();
  // This comes before the button acts: a dialog or a menu gives the focus back to where it found it.
  addEventListener("click", ({ target, detail }) => {
    const pressed = detail && target.closest("button, [type=checkbox]") === document.activeElement;
    if (pressed && !target.closest("dialog")) byId("scroller").focus();
  }, true);
  addEventListener("click", () => {
    if (document.activeElement === document.body || document.activeElement.disabled) byId("scroller").focus();
  });
  byId("speed").addEventListener("change", () => byId("speed").matches(":hover") && byId("scroller").focus());
}

/** On a keyboard with another alphabet, a letter goes by its place. */
function keyOf({ key = "", code }) {
  return (/^\P{ASCII}$/u.test(key) && code.startsWith("Key") ? code.slice(3) : key).toLowerCase();
}
