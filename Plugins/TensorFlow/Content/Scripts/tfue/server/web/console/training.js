// The Training panel: the curves, the bar, and how the training ended.
import { Charts } from "./charts.js";
import { byId } from "./dom.js";
import { log } from "./log.js";
import { brief, cut } from "./text.js";

const charts = new Charts(byId("charts"));

export function clearTraining() {
  charts.clear();
  byId("progress").hidden = true;
  show("", "");
}

export function showProgress({ progress, epoch, ...metrics }) {
  byId("training").hidden = false; // A function may report progress too.
  charts.add(metrics);
  const isKnown = typeof progress === "number";
  Object.assign(byId("progress"), { hidden: !isKnown, value: isKnown ? progress : 0 });
  const notes = [epoch !== undefined && `epoch ${brief(epoch)}`, isKnown && `${Math.round(100 * progress)}%`];
  show("", notes.filter(Boolean).join(" · "));
}

export function showEnd({ result, error }, wasStopped) {
  if (error) return show("failed", "Failed");
  const ending = wasStopped ? "stopped" : "complete";
  const fields = result.entries.filter(([name]) => name !== "elapsed");
  const elapsed = `${result.value.elapsed.toFixed(1)} s`;
  const list = (describe) => [...fields.map(([name, field]) => `${name} ${describe(field)}`), elapsed].join(" · ");
  const rounded = (field) => (/^-?\d+\./.test(field.text) ? brief(field.value) : field.plain);
  show(ending, `${wasStopped ? "Stopped" : "Complete"} · ${cut(list(rounded), 300)}`);
  log(wasStopped ? "warning" : "result", `Training ${ending}: ${list((field) => field.plain)}`);
}

function show(ending, note) {
  byId("training").dataset.ending = ending;
  byId("training-note").textContent = byId("training-note").title = note;
}
