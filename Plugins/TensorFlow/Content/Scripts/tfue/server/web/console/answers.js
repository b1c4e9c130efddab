// A card for each call, the newest first: waiting, then its pieces, then how it ended.
import { byId, make, quietButton, throttled } from "./dom.js";
import { Gallery } from "./gallery.js";
import { log } from "./log.js";
import { Follower } from "./scrolling.js";
import { releaseSounds, silence } from "./sounds.js";
import { counted, cut, duration, expandable } from "./text.js";

const MOST_CARDS = 20;
const MOST_PIECES = 2000;
const LIBRARY_FILE = /[\\/](site-packages|dist-packages|python3\.\d+t?|Lib)[\\/]|"</;

/**
 * Calls a method, and shows the call. `shown` stands for its arguments.
 * A quiet call gets a card only once it has something to show. Returns {outcome, cancel}, as Run.call does.
 */
export function ask(run, method, input, shown, { isQuiet = false } = {}) {
  const began = performance.now();
  const title = `${method}(${shown})`;
  let card = null;
  const cardNow = () => (card ??= new Card(title, began, call.cancel));
  const call = run.call(method, input, (piece) => cardNow().addPiece(piece));
  if (!isQuiet) {
    log("sent", title);
    cardNow();
  }
  call.outcome.then((outcome) => {
    if (card || outcome.error || outcome.result.value !== null) cardNow().finish(outcome);
    if (outcome.cancelled) log("warning", `${method} was cancelled.`);
    else if (card && !outcome.error) log("result", outcome.result.compact);
  });
  return call;
}

export function clearAnswers() {
  silence();
  releaseSounds(byId("answers"));
  byId("answers").replaceChildren();
}

class Card {
  #began;
  #status = make("small", { className: "status" }, "Waiting");
  #cancel;
  #stream = make("div", { className: "stream", hidden: true });
  #follower = null;
  #leftOut = make("small", { hidden: true });
  #unshown = [];
  #showSoon = throttled(() => this.#showPieces());
  #pieceCount = 0;
  #textCount = 0;
  #result = make("pre", { hidden: true });
  #gallery;
  #element;
  #clock = setInterval(() => this.#showWaiting(), 100);

  constructor(title, began, cancel) {
    this.#began = began;
    this.#cancel = quietButton("Cancel", cancel);
    const figures = make("div", { className: "gallery" });
    this.#gallery = new Gallery(figures);
    const heading = make("h3", {}, make("code", { title: cut(title, 500) }, cut(title, 200)), this.#status, this.#cancel);
    this.#element = make("article", { className: "waiting" }, heading, this.#leftOut, this.#stream, figures, this.#result);
    byId("answers").prepend(this.#element);
    byId("answers").scrollTop = 0;
    for (const old of [...byId("answers").querySelectorAll("article:not(.waiting)")].slice(MOST_CARDS)) {
      releaseSounds(old);
      old.remove();
    }
  }

  /** Strings run on, as a language model's tokens do. Any other value has a line of its own. */
  addPiece(piece) {
    ++this.#pieceCount;
    if (this.#gallery.add(piece.value, "", true) && isOnlyMedia(piece)) return;
    ++this.#textCount;
    this.#showSoon();
    this.#unshown.push(typeof piece.value === "string" ? piece.value : `${piece.compact}\n`);
  }

  finish({ result, error, cancelled }) {
    clearInterval(this.#clock);
    this.#cancel.remove();
    let ending = error ? "Failed" : "Done";
    if (cancelled) ending = "Cancelled";
    this.#element.className = ending.toLowerCase();
    this.#showStatus(ending);
    if (cancelled) return silence(this.#gallery);
    if (result && this.#gallery.add(result.value) && isOnlyMedia(result)) return;
    if (result?.value === null && this.#pieceCount) return;
    this.#result.hidden = false;
    this.#result.append(expandable(error ? summarise(error) : result.indented, 2000));
  }

  #showPieces() {
    this.#stream.hidden = false;
    this.#follower ??= new Follower(this.#stream);
    this.#follower.noticeScrolling();
    this.#stream.append(...this.#unshown.splice(0).slice(-MOST_PIECES).map((text) => expandable(text)));
    while (this.#stream.children[MOST_PIECES]) this.#stream.firstChild.remove();
    const leftOut = this.#textCount - this.#stream.children.length;
    Object.assign(this.#leftOut, { hidden: !leftOut, textContent: `${counted(leftOut, "earlier piece")} not kept` });
    this.#follower.keepUp();
  }

  #showWaiting() {
    if (this.#element.isConnected) this.#showStatus(this.#pieceCount ? "Streaming" : "Waiting");
    else clearInterval(this.#clock);
  }

  #showStatus(state) {
    const pieces = this.#pieceCount && counted(this.#pieceCount, "piece");
    this.#status.textContent = [state, pieces, duration(performance.now() - this.#began)].filter(Boolean).join(" · ");
  }
}

const isOnlyMedia = (json) => /^<\w+>$/.test(json.compact) || Object.keys(json.value).sort().join() === "pixels,size";

/** An error's first line, and its last place outside the libraries. The log has its traceback. */
export function summarise(error) {
  const places = [...error.matchAll(/^ +File "(?:.*[\\/])?(.*)", (line \d+)/gm)];
  const place = places.findLast(([line]) => !LIBRARY_FILE.test(line)) ?? places.at(-1);
  return error.split("\n")[0] + (place ? `\nRaised in ${place[1]}, ${place[2]}.` : "");
}
