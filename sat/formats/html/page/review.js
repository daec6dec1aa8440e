// The review page: builds its parts, and draws them again after every edit.
import { byId, clock, element, embedded, plural } from "dom.js";
import { DoubtTour } from "doubts.js";
import { Draft } from "draft.js";
import { Editor } from "editor.js";
import { Follower } from "follower.js";
import { Journal } from "journal.js";
import { bindKeys } from "keys.js";
import { Player } from "player.js";
import { Saver } from "saving.js";
import { Search } from "search.js";
import { SpeakerList } from "speakers.js";
import { TextView } from "text.js";
import { Timeline } from "timeline.js";
import { overlaps, totalSeconds } from "turns.js";

const stored = embedded("transcript");
const { title, duration, order, key, server } = embedded("view");

const draft = new Draft(stored, order);
const journal = new Journal(draft, key);
const player = new Player(duration, stored.source?.name);
const view = new TextView(draft);
const follower = new Follower(draft, player, view);
const editor = new Editor(journal, view, follower);
const tour = new DoubtTour(draft, editor);
const saver = new Saver(journal, title, server, tell);
const parts = [
  view,
  editor,
  tour,
  saver,
  new Timeline(draft, player, (time) => follower.seek(time)),
  new SpeakerList(journal, tell),
  new Search(draft, view, follower),
];

function tell(message) {
  const toast = Object.assign(byId("toast"), { textContent: message, hidden: false });
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => (toast.hidden = true), 5000);
}

function drawAll() {
  for (const part of parts) part.draw();
  const overlap = totalSeconds(overlaps(draft.joined));
  const facts = [clock(duration), plural(draft.slots.length, "speaker"), plural(draft.words.length, "word")];
  byId("facts").textContent = [...facts, ...(overlap >= 1 ? [`${clock(overlap)} of overlap`] : [])].join(" · ");
  byId("undo").disabled = !journal.done;
  byId("redo").disabled = journal.done === journal.edits.length;
}

byId("title").textContent = title;
byId("text").lang = stored.language ?? "";
byId("notices").hidden = !stored.run.notices.length;
byId("notices").append(...stored.run.notices.map((notice) => element("small", {}, notice)));
if (server) Object.assign(byId("home"), { href: "/", title: "Transcribe another recording" });
byId("undo").onclick = () => journal.step(-1);
byId("redo").onclick = () => journal.step(1);
bindKeys({ player, follower, editor, tour, journal, saver });
journal.addEventListener("change", drawAll);
drawAll();
byId("scroller").focus();
