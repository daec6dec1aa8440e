// Keyboard control.
import { byId } from "dom.js";

export function bindKeys({ player, follower, editor, tour, journal, saver }) {
  // An action is given -1 if Shift is down, and 1 if not.
  const plain = {
    " ": () => player.toggle(),
    arrowleft: (by) => (by < 0 ? editor.extend(-1) : follower.seek(player.time - 5)),
    arrowright: (by) => (by < 0 ? editor.extend(1) : follower.seek(player.time + 5)),
    "[": () => player.changeSpeed(-1),
    "]": () => player.changeSpeed(1),
    k: () => editor.stepParagraph(-1),
    j: () => editor.stepParagraph(1),
    ",": () => editor.stepWord(-1),
    ".": () => editor.stepWord(1),
    e: () => editor.correct(),
    n: (by) => tour.step(by),
    "/": () => byId("search").select(),
    "?": () => byId("keys").togglePopover(),
    escape: () => editor.deselect(),
  };
  for (let digit = 1; digit <= 9; digit++) plain[digit] = () => editor.assign(journal.draft.slots[digit - 1]);
  const commands = { z: (by) => journal.step(-by), y: () => journal.step(1), s: () => saver.save() };

  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const command = (event.ctrlKey || event.metaKey) && !event.altKey;
    const action = (command ? commands : plain)[key];
    const typing = event.target.matches("input") && !(command && key === "s");
    const pressing = key === " " && event.target.matches("button, select");
    const browsing = event.altKey && key.startsWith("arrow");
    if (!action || typing || pressing || browsing) return;
    if (key !== "escape") event.preventDefault();
    action(event.shiftKey ? -1 : 1);
  });
  // After a control is used with the mouse, the space bar still plays rather than pressing it.
  addEventListener("click", ({ target, detail }) => {
    if (detail && target.closest("button") === document.activeElement) byId("scroller").focus();
  });
  byId("speed").addEventListener("change", () => byId("speed").matches(":hover") && byId("scroller").focus());
}
