// Edits that are held back. They stay in sight until the user applies or discards them.
import { byId, element, plural } from "dom.js";

const LISTED = 5;
const STRIPS = { clash: "clashes", missing: "missing" };

export class HeldEdits {
  constructor(journal) {
    this.log = journal.log;
    for (const [status, id] of Object.entries(STRIPS)) {
      const [apply, discard] = byId(id).querySelectorAll("button");
      apply.onclick = () => journal.resolve(status, true);
      discard.onclick = () => journal.resolve(status, false);
    }
  }

  draw() {
    const [clashes, missing] = Object.keys(STRIPS).map((status) => this.log.having(status));
    const labels = clashes.slice(0, LISTED).map((edit) => edit.label).join("; ") + (clashes.length > LISTED ? "; …" : "");
    byId("clashes").hidden = !clashes.length;
    byId("clashes").firstElementChild.replaceChildren(
      `A change made elsewhere is shown in the place of ${plural(clashes.length, "edit")} of yours: `,
      element("bdi", {}, labels),
    );
    byId("missing").hidden = !missing.length;
    byId("missing").firstElementChild.textContent = `This page was written without ${plural(missing.length, "edit")} that you saved earlier.`;
  }
}
