// Something under way: its name, its progress or its failure, and a way to stop it.
import { element, meter } from "dom.js";
import { rowButton } from "parts.js";

export class Card {
  constructor(name, stop) {
    this.stopper = rowButton("Cancel", stop);
    this.details = element("div", { className: "details" });
    const top = element("div", { className: "row" }, element("b", {}, element("bdi", {}, name)), this.stopper);
    this.node = Object.assign(element("li", { className: "job" }, top, this.details), { card: this });
  }

  /** `left` is in seconds, and `preparation` is what is being done to get a model ready. */
  show(activity, { share, left, preparation, notices = [] } = {}) {
    const figure = share === undefined ? "" : `: ${Math.floor(100 * share)}%`;
    const line = element("small", {}, activity + figure + (typeof left === "number" ? ` · ${timeLeft(left)} left` : ""));
    const notes = [preparation, ...notices].filter(Boolean).map((note) => element("small", {}, note));
    this.details.replaceChildren(line, ...(figure ? [meter(share)] : []), ...notes);
  }

  fail(message, ...remedies) {
    this.details.replaceChildren(element("p", { className: "problem", role: "alert" }, message), ...remedies);
    this.stopper.textContent = "Remove";
  }
}

function timeLeft(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 50) return "under a minute";
  return minutes < 90 ? `about ${minutes} min` : `about ${Math.round(minutes / 30) / 2} hours`;
}
