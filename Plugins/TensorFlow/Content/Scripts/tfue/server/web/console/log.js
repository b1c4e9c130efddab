import { byId, cut, make } from "./dom.js";

const MOST_LINES = 1000;
let unshown = [];

/** Lines are shown in batches, so that a script that floods does not freeze the page. */
export function log(kind, text) {
  if (!unshown.length) setTimeout(show, 30);
  unshown.push({ kind, text: cut(text, kind === "error" ? 20000 : 1000), time: new Date() });
  if (unshown.length > 2 * MOST_LINES) unshown = unshown.slice(-MOST_LINES);
}

/** A traceback keeps its lines, and can be folded away. */
function describe(text) {
  const [first, ...rest] = text.split("\n");
  if (!rest.length) return make("span", {}, first);
  return make("details", { open: true }, make("summary", {}, first), make("pre", {}, rest.join("\n")));
}

function show() {
  const list = byId("log");
  const isFollowing = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
  for (const { kind, text, time } of unshown.splice(0)) {
    const clock = make("time", {}, time.toTimeString().slice(0, 8));
    list.append(make("li", { className: kind }, clock, make("b", {}, kind), describe(text)));
  }
  [...list.children].slice(0, -MOST_LINES).forEach((line) => line.remove());
  if (isFollowing) list.scrollTop = list.scrollHeight;
}
