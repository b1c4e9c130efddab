import { byId, make, throttled } from "./dom.js";
import { Follower } from "./scrolling.js";
import { counted, expandable } from "./text.js";

const PAGE = 1000; // Lines that are laid out while the log follows, and that each click adds.
const MOST_LAID_OUT = 20 * PAGE;
const MOST_LINES = 100_000;
const MOST_CHARACTERS = 50_000_000;

const list = byId("log-lines");
const follower = new Follower(byId("log"), (isFollowing) => (byId("newest").hidden = isFollowing));
let lines = []; // Those from `firstShown` to `nextToShow` are on the page.
let [firstShown, nextToShow, characters, dropped] = [0, 0, 0, 0];
const showSoon = throttled(showNew);

export function log(kind, text) {
  lines.push({ kind, text, time: new Date() });
  characters += text.length;
  if (lines.length > MOST_LINES + PAGE || characters > MOST_CHARACTERS) dropOldest();
  showSoon();
}

function dropOldest() {
  let count = 0;
  while (lines.length - count > MOST_LINES || characters > 0.9 * MOST_CHARACTERS) characters -= lines[count++].text.length;
  hideBefore(count);
  lines = lines.slice(count);
  firstShown -= count;
  nextToShow -= count;
  dropped += count;
}

function hideBefore(index) {
  for (; firstShown < index; ++firstShown) list.firstChild?.remove();
  nextToShow = Math.max(nextToShow, firstShown);
}

function showNew() {
  follower.noticeScrolling();
  if (follower.isFollowing) hideBefore(lines.length - PAGE);
  const end = Math.max(nextToShow, Math.min(lines.length, firstShown + MOST_LAID_OUT));
  list.append(...lines.slice(nextToShow, end).map(render));
  nextToShow = end;
  markWhatIsLeftOut();
  follower.keepUp();
}

function showEarlier() {
  const [anchor, end] = [list.firstChild, firstShown];
  firstShown = Math.max(0, firstShown - PAGE);
  list.prepend(...lines.slice(firstShown, end).map(render));
  markWhatIsLeftOut();
  anchor?.scrollIntoView({ block: "center" });
}

function markWhatIsLeftOut() {
  const mark = (id, count, text) => Object.assign(byId(id), { hidden: !count, textContent: text });
  mark("dropped", dropped && !firstShown, `${counted(dropped, "older line")} did not fit in the page's memory.`);
  mark("earlier", firstShown, `Show earlier lines (${counted(firstShown, "line")} above)`);
  mark("later", lines.length - nextToShow, `Go to the newest line (${counted(lines.length - nextToShow, "line")} below)`);
}

/** A traceback keeps its lines, and can be folded away. */
function render({ kind, text, time }) {
  const line = make("li", { className: kind }, make("time", {}, time.toTimeString().slice(0, 8)), make("b", {}, kind));
  const [, first, rest] = text.match(/^([^\n]*)\n?(.*)$/s);
  if (!rest) line.append(expandable(first));
  else line.append(make("details", { open: true }, make("summary", {}, expandable(first)), make("pre", {}, expandable(rest, 20_000))));
  return line;
}

byId("earlier").onclick = showEarlier;
byId("newest").onclick = byId("later").onclick = (event) => {
  event.stopPropagation();
  follower.resume();
  showNew();
};
byId("clear").onclick = () => {
  lines = [];
  firstShown = nextToShow = characters = dropped = 0;
  list.replaceChildren();
  showNew();
};
