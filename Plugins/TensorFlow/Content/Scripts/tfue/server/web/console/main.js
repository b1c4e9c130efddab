import { Charts } from "./charts.js";
import { brief, briefFields, byId, cut, make } from "./dom.js";
import { log } from "./log.js";
import { makePad, showPicture } from "./pictures.js";
import { Socket } from "./socket.js";

const charts = new Charts(byId("charts"));
let chosen = null;
let run = 0; // Counts starts, so that an earlier run's answers are not taken for this one's.

const socket = new Socket({
  async connect() {
    showState("link", "Connected");
    await listScripts();
    if (chosen) start(chosen.name);
  },
  disconnect() {
    ++run;
    showState("link", "Reconnecting");
    showScriptState("Offline");
  },
  needsToken(wasGiven) {
    if (wasGiven) byId("token-note").textContent = "That token is wrong.";
    byId("token-dialog").showModal();
  },
  log(line) {
    const [, level = "log", text] = line.match(/^(?:(Warning|Error): )?(.*)$/s);
    log(level.toLowerCase(), text);
  },
  customEvent({ event, data }) {
    if (!showPicture(byId("pictures"), event, parsed(data))) log("event", `${event} ${data === null ? "" : brief(data)}`);
  },
  trainingProgress({ progress, epoch, ...metrics }) {
    charts.add(metrics);
    const isKnown = typeof progress === "number";
    Object.assign(byId("progress"), { hidden: !isKnown, value: isKnown ? progress : 0 });
    const notes = [epoch !== undefined && `epoch ${brief(epoch)}`, isKnown && `${Math.round(100 * progress)}%`];
    byId("training-note").textContent = notes.filter(Boolean).join(" · ");
  },
  trainingComplete({ elapsed, ...summary }) {
    const notes = [...briefFields(summary), `${elapsed.toFixed(1)} s`].join(" · ");
    byId("training-note").textContent = cut(notes, 300);
    log("result", `Training complete: ${notes}`);
  },
});

/** Older scripts encode their events themselves. */
function parsed(data) {
  try {
    return typeof data === "string" ? JSON.parse(data) : data;
  } catch {
    return data;
  }
}

function showState(id, state) {
  Object.assign(byId(id), { textContent: state, hidden: false }).dataset.state = state;
}

function showScriptState(state) {
  if (chosen) showState("state", state);
  byId("scripts").inert = byId("restart").disabled = state === "Offline";
  byId("inputs").disabled = !["Ready", "Training", "Stopping"].includes(state);
  byId("train").disabled = state !== "Ready";
  byId("stop").disabled = state !== "Training";
}

async function listScripts() {
  const scripts = await socket.request("listScripts");
  if (scripts.error) return;
  chosen = scripts.find(({ name }) => name === chosen?.name) ?? chosen;
  const buttons = scripts.map(({ name, summary }) => {
    const properties = { title: summary, ariaCurrent: name === chosen?.name, onclick: () => start(name) };
    return make("button", properties, make("span", {}, name), make("small", {}, summary));
  });
  Object.assign(byId("scripts"), { inert: false }).replaceChildren(...buttons);
  byId("scripts").dataset.empty = "No file in the served folder has a getApi().";
  if (!chosen) return;
  byId("name").textContent = chosen.name;
  byId("summary").textContent = chosen.summary;
  byId("functions").replaceChildren(...chosen.functions.map((value) => make("option", { value })));
  byId("function").value ||= chosen.functions[0] ?? "";
}

async function start(name) {
  const thisRun = ++run;
  if (name !== chosen?.name) byId("function").value = "";
  chosen = { name, summary: "", functions: [] };
  showScriptState("Starting");
  clearTraining();
  for (const id of ["pictures", "result", "timing"]) byId(id).replaceChildren();
  log("sent", `Start ${name}`);
  listScripts();
  const answer = await socket.request("startScript", { name, train: false, retrain: byId("retrain").checked });
  if (thisRun === run) showScriptState(answer?.error ? "Failed" : "Ready");
}

function clearTraining() {
  charts.clear();
  byId("progress").hidden = true;
  byId("training-note").textContent = "";
}

async function train() {
  const thisRun = run;
  showScriptState("Training");
  clearTraining();
  await socket.request("sendInput", { targetFunction: "onBeginTraining" });
  if (thisRun === run) showScriptState("Ready");
}

async function call(targetFunction, inputData, shownInput = inputData) {
  log("sent", `${targetFunction}(${shownInput})`);
  const began = performance.now();
  const result = await socket.request("sendInput", { targetFunction, inputData });
  const failure = typeof result?.error === "string" && Object.keys(result).length === 1 && result.error;
  byId("timing").textContent = `${targetFunction} · ${(performance.now() - began).toFixed(1)} ms`;
  byId("result").className = failure ? "error" : "";
  byId("result").textContent = cut(failure ? failure.split("\n")[0] : JSON.stringify(result, null, 2), 20000);
  if (!failure) log("result", JSON.stringify(result));
  showPicture(byId("pictures"), targetFunction, result);
  return result;
}

function showPrediction(result, note) {
  const text = cut(brief(result?.prediction ?? ""), 40);
  Object.assign(byId("prediction"), { textContent: text, className: text.length > 2 ? "long" : "" });
  const isSure = typeof result?.confidence === "number";
  byId("confidence").textContent = isSure ? `${(100 * result.confidence).toFixed(1)}% sure` : note;
}

function onSubmit(id, action) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}

const padHint = byId("confidence").textContent;
const pad = makePad(byId("pad"), async (drawing) => {
  const result = await call("onJsonInput", drawing, "the drawing");
  showPrediction(result, cut(String(result?.reason ?? ""), 100));
});
byId("erase").onclick = () => {
  pad.erase();
  showPrediction(null, padHint);
};
byId("restart").onclick = () => start(chosen.name);
byId("train").onclick = train;
byId("stop").onclick = () => {
  showScriptState("Stopping");
  socket.request("stopTraining");
};
byId("clear").onclick = () => byId("log").replaceChildren();
byId("json").onkeydown = ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) byId("json-form").requestSubmit();
};
onSubmit("json-form", () => call("onJsonInput", byId("json").value));
onSubmit("call-form", () => call(byId("function").value.trim(), byId("argument").value));
onSubmit("token-form", () => {
  byId("token-dialog").close();
  // It is not stored, as whatever program has this port next could read it with a page of its own.
  socket.connect(byId("token").value.trim());
});
socket.connect();
