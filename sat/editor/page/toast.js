// A passing message. It lies over the player, where it hides no text.
import { byId } from "dom.js";

let timer;

export function tell(message) {
  Object.assign(byId("toast"), { textContent: message, hidden: false });
  clearTimeout(timer);
  timer = setTimeout(() => (byId("toast").hidden = true), 5000);
}
