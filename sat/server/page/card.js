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

  show({ state, tasks = [], notices = [] }) {
    const bars = (tasks.length ? tasks : [{ label: state }]).flatMap(({ label, done, total }) => {
      const text = label[0].toUpperCase() + label.slice(1);
      if (!total) return [element("small", {}, `${text}…`)];
      return [element("small", {}, `${text}: ${Math.floor((100 * done) / total)}%`), meter(done / total)];
    });
    this.details.replaceChildren(...bars, ...notices.map((notice) => element("small", {}, notice)));
  }

  fail(message, ...remedies) {
    this.details.replaceChildren(element("p", { className: "problem", role: "alert" }, message), ...remedies);
    this.stopper.textContent = "Remove";
  }
}
