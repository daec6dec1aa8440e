// One job on the front page: its progress, its notices, and a way to stop or remove it.
import { element, meter, request } from "./dom.js";

const POLL_MILLISECONDS = 500;

export class JobCard {
  id = null;
  removed = false;
  onremove = () => {};

  constructor(list, name) {
    this.title = element("b", { dir: "auto" }, name);
    this.remover = element("button", { onclick: () => this.remove() }, "Cancel");
    this.details = element("div");
    this.node = element("li", { className: "job" }, element("div", { className: "row" }, this.title, this.remover), this.details);
    list.prepend(this.node);
  }

  showTasks(tasks, notices = []) {
    const bars = tasks.flatMap(({ label, done, total }) => {
      const text = label[0].toUpperCase() + label.slice(1);
      if (!total) return [element("small", {}, `${text}…`)];
      return [element("small", {}, `${text}: ${Math.floor((100 * done) / total)}%`), meter(done / total)];
    });
    this.details.replaceChildren(...bars, ...notices.map((notice) => element("small", {}, notice)));
  }

  fail(message) {
    this.details.replaceChildren(element("p", { className: "problem", role: "alert" }, message));
    this.remover.textContent = "Remove";
  }

  /** Show the job's progress until it ends. Resolves to whether it succeeded. */
  async follow(id) {
    this.id = id;
    while (!this.removed) {
      const { name, state, tasks, notices, error } = await (await request(`/jobs/${id}/status`)).json();
      if (state === "failed") throw new Error(error);
      this.title.textContent = name;
      this.showTasks(state === "done" || tasks.length ? tasks : [{ label: state }], notices);
      if (state === "done") return true;
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
    return false;
  }

  remove() {
    this.removed = true;
    this.node.remove();
    this.onremove();
    if (this.id) fetch(`/jobs/${this.id}`, { method: "DELETE" });
  }
}
