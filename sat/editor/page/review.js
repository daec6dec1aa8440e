// The review page: builds its parts, and draws them again after every edit.
import { byId, clock, element, embedded, plural } from "dom.js";
import { DoubtTour } from "doubts.js";
import { Draft } from "draft.js";
import { Editor } from "editor.js";
import { Follower } from "follower.js";
import { HeldEdits } from "held.js";
import { Journal } from "journal.js";
import { bindKeys } from "keys.js";
import { openAtPlace } from "place.js";
import { Player } from "player.js";
import { FileSaver } from "saving.js";
import { Search } from "search.js";
import { WordSelection } from "selection.js";
import { ServedSound, soundOnDisk } from "sound.js";
import { SpeakerList } from "speakers.js";
import { ServerSaver } from "syncing.js";
import { TextView } from "text.js";
import { Timeline } from "timeline.js";
import { Toolbar } from "toolbar.js";
import { overlaps, totalSeconds } from "turns.js";

const stored = embedded("transcript");
const { title, duration, doubtful, disfluent, guesses, withheld, server } = embedded("view");
const key = `${server?.key ?? location.pathname} ${stored.source?.sha256 ?? title}`;

const draft = new Draft(stored, duration, doubtful, disfluent);
const journal = new Journal(draft, key, server ? null : document.lastModified);
const player = new Player(duration);
if (server) new ServedSound(player, server);
else soundOnDisk(player, stored.source);
const view = new TextView(draft);
const follower = new Follower(draft, player, view);
const selection = new WordSelection(draft, view, follower);
const tour = new DoubtTour(draft, selection);
const editor = new Editor(journal, view, selection, player, tour);
const search = new Search(journal, view, selection);
const saver = server ? new ServerSaver(journal, server) : new FileSaver(journal, title, withheld);
const timeline = new Timeline(draft, player, (time) => follower.seek(time));
const statuses = [saver, new HeldEdits(journal)];
const parts = [view, follower, search, selection, editor, tour, timeline, new SpeakerList(journal, guesses), ...statuses];
new Toolbar(draft, selection, editor); // It follows the selection.

function drawAll() {
  for (const part of parts) part.draw();
  byId("about-left-out").hidden = !draft.words.some((word) => draft.isDisfluent(word));
  // In captions every word's time is a guess, and slanting them all would single out none.
  const partly = new Set(draft.words.map((word) => Boolean(word.estimated))).size > 1;
  document.body.classList.toggle("partly-estimated", partly);
  byId("about-estimated").hidden = !partly;
  const overlap = totalSeconds(overlaps(draft.turns));
  const facts = [clock(duration), plural(draft.speakers.length, "speaker"), plural(draft.words.length, "word")];
  byId("facts").textContent = [...facts, ...(overlap >= 1 ? [`${clock(overlap)} of overlap`] : [])].join(" · ");
}

byId("title").textContent = title;
byId("notices").hidden = !stored.run.notices.length;
byId("notices").append(...stored.run.notices.map((notice) => element("small", {}, notice)));
bindKeys({ draft, player, follower, selection, editor, tour, search, saver });
journal.addEventListener("change", drawAll);
journal.addEventListener("status", () => statuses.forEach((part) => part.draw()));
drawAll();
byId("scroller").focus();
openAtPlace(key, { draft, view, selection, player });
