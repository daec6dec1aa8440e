// A tour of the places where the speaker is least certain, worst first.
import { byId, plural } from "dom.js";
import { byDoubt } from "draft.js";

const LEAD_IN = 1.5; // Seconds heard before the place, to judge the change of voice by.

export class DoubtTour {
  #visited = null; // It keeps the tour's place even after it has been put right.

  constructor(draft, editor) {
    Object.assign(this, { draft, editor });
    byId("next-doubt").onclick = () => this.step(1);
  }

  step(by) {
    const tour = by > 0 ? this.draft.doubts : this.draft.doubts.toReversed();
    if (!tour.length) return;
    this.#visited = tour.find((doubt) => this.#visited && by * byDoubt(doubt, this.#visited) > 0) ?? tour[0];
    this.editor.visit(this.#visited, LEAD_IN);
    this.draw();
  }

  draw() {
    const { doubts } = this.draft;
    const place = doubts.indexOf(this.#visited) + 1;
    byId("next-doubt").hidden = !doubts.length;
    if (place) {
      byId("doubts").textContent = `${place} of ${doubts.length}: ${Math.round(100 * this.#visited.certainty)}% sure of the speaker`;
    } else {
      byId("doubts").textContent = doubts.length ? `${plural(doubts.length, "place")} with an unsure speaker` : "No word is marked as unsure.";
    }
  }
}
