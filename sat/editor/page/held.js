// Edits that were set aside. They stay in sight until the user applies or discards them.
import { byId, element, plural } from "dom.js";

const LISTED = 5;

export class HeldEdits {
  constructor(journal) {
    this.journal = journal;
    for (const list of ["clashes", "missing"]) {
      const [apply, discard] = byId(list).querySelectorAll("button");
      apply.onclick = () => journal.resolve(list, true);
      discard.onclick = () => journal.resolve(list, false);
    }
  }

  draw() {
    const { clashes, missing } = this.journal;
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
