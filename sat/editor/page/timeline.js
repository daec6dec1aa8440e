// Who speaks when: a lane for each speaker, with overlap shaded.
import { byId, clock, element, tinted } from "dom.js";
import { overlaps } from "turns.js";

const TICK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 28800];
const DRAWN_WIDTH = 10_000;

export class Timeline {
  constructor(draft, player, seek) {
    this.draft = draft;
    this.duration = player.duration || 1;
    const box = byId("timeline");
    const timeAt = (event) => ((event.clientX - box.getBoundingClientRect().left) / box.clientWidth) * this.duration;
    box.ariaValueMax = Math.round(this.duration);
    box.onpointerdown = (event) => {
      box.setPointerCapture(event.pointerId);
      seek(timeAt(event));
    };
    box.onpointermove = (event) => box.hasPointerCapture(event.pointerId) && seek(timeAt(event));
    player.addEventListener("time", () => {
      byId("playhead").style.left = this.#percent(player.time);
      box.ariaValueNow = Math.round(player.time);
      box.ariaValueText = clock(player.time);
    });
    this.#drawTicks();
  }

  draw() {
    const { speakers, turns } = this.draft;
    const [lanes, height] = [byId("lanes"), speakers.length + 0.3];
    const theirs = Map.groupBy(turns, (turn) => turn.speaker);
    const laneOf = (speaker, lane) => svgPath("lane", this.#boxes(theirs.get(speaker) ?? [], lane + 0.3, 0.7));
    lanes.setAttribute("viewBox", `0 0 ${DRAWN_WIDTH} ${height}`);
    lanes.style.setProperty("--lanes", speakers.length);
    lanes.replaceChildren(
      svgPath("overlap", this.#boxes(overlaps(turns), 0, height)),
      ...speakers.map((speaker, lane) => tinted(laneOf(speaker, lane), this.draft.slotOf(speaker))),
    );
  }

  #drawTicks() {
    const step = TICK_STEPS.find((step) => this.duration / step <= 10) ?? this.duration;
    for (let time = 0; time < 0.9 * this.duration; time += step) {
      const tick = element("span", {}, clock(time));
      tick.style.left = this.#percent(time);
      byId("ticks").append(tick);
    }
  }

  #boxes(spans, top, height) {
    return spans.map(({ start, end }) => `M${this.#x(start)} ${top}v${height}H${this.#x(end)}V${top}z`).join("");
  }

  #x(time) {
    return ((DRAWN_WIDTH * time) / this.duration).toFixed(1);
  }

  #percent(time) {
    return `${Math.min(100, (100 * time) / this.duration)}%`;
  }
}

function svgPath(className, outline) {
  const path = document.createElementNS(byId("lanes").namespaceURI, "path");
  path.classList.add(className);
  path.setAttribute("d", outline);
  return path;
}
