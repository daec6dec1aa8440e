// A tour of the places to check: unsure speakers and then unsure words, the least certain first.
import { byId, plural } from "dom.js";

const LEAD_IN = 1.5; // Seconds heard before the place, to judge it by.
const KINDS = { speaker_confidence: "speaker", confidence: "wording" };

const rank = (doubt) => Object.keys(KINDS).indexOf(doubt.field);
const byDoubt = (a, b) => rank(a) - rank(b) || a.certainty - b.certainty || a.start - b.start || a.first - b.first;

export class DoubtTour {
  #visited = null; // It keeps the tour's place even after it has been put right.

  constructor(draft, selection) {
    Object.assign(this, { draft, selection });
    byId("next-doubt").onclick = () => this.step(1);
    for (const kind of Object.values(KINDS)) byId(`check-${kind}`).onchange = () => this.draw();
  }

  step(by) {
    const tour = by > 0 ? this.#tour() : this.#tour().reverse();
    if (!tour.length) return;
    const here = tour.find((doubt) => this.#isVisited(doubt)) ?? this.#visited;
    this.#visited = tour.find((doubt) => here && by * byDoubt(doubt, here) > 0) ?? tour[0];
    this.selection.visit(this.#visited, LEAD_IN);
    this.draw();
  }

  draw() {
    for (const [field, kind] of Object.entries(KINDS)) {
      const count = this.draft.doubts.filter((doubt) => doubt.field === field).length;
      byId(`${kind}-doubts`).textContent = `Unsure ${kind}: ${count.toLocaleString("en")}`;
      byId("text").classList.toggle(`check-${kind}`, byId(`check-${kind}`).checked);
    }
    const tour = this.#tour();
    const place = tour.findIndex((doubt) => this.#isVisited(doubt)) + 1;
    const { certainty, field } = this.#visited ?? {};
    byId("next-doubt").disabled = !tour.length;
    byId("doubts").textContent = place
      ? `${place} of ${tour.length}: ${Math.round(100 * certainty)}% sure of the ${KINDS[field]}`
      : `${plural(tour.length, "place")} to check`;
  }

  /** The confidences that the selection is marked for: the tour's one if it is here, or else those ticked. */
  askedOfSelection() {
    const [place, { first, last }] = [this.#tour().find((doubt) => this.#isVisited(doubt)), this.selection.range];
    if (place?.first === first && place.last === last) return [place.field];
    return Object.keys(KINDS).filter((field) => byId(`check-${KINDS[field]}`).checked);
  }

  #isVisited({ field, start, certainty }) {
    return field === this.#visited?.field && start === this.#visited.start && certainty === this.#visited.certainty;
  }

  #tour() {
    return this.draft.doubts.filter((doubt) => byId(`check-${KINDS[doubt.field]}`).checked).sort(byDoubt);
  }
}
