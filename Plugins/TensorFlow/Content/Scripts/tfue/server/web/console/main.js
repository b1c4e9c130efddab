// The page's states: the connection's, and the script's from its start to its end.
import { clearAnswers, summarise } from "./answers.js";
import { byId, onSubmit } from "./dom.js";
import { Gallery } from "./gallery.js";
import { closeInputs, hideInputs, openInputs } from "./inputs.js";
import { jsonFault } from "./json.js";
import { log } from "./log.js";
import { Run } from "./run.js";
import { ScriptList } from "./scripts.js";
import { Socket } from "./socket.js";
import { clearTraining, showEnd, showProgress } from "./training.js";

const IDLE = ["Ready", "Training stopped", "Training failed"];
const BUSY = ["Training", "Stopping"];

const events = new Gallery(byId("pictures"));
let run = null;
let state = "";
let canTrain = false;

const socket = new Socket({
  async connect() {
    showState("link", "Connected");
    showNotice("");
    await scripts.refresh();
    const name = run?.name ?? sessionStorage.getItem("script");
    if (run) {
      start(name);
      const notice = `The connection was lost, so ${name} has been started again. What it had not saved is gone.`;
      log("warning", notice);
      showNotice(notice, "Dismiss", () => showNotice(""));
    } else if (scripts.has(name)) start(name);
    else showScriptState("");
  },
  disconnect() {
    showState("link", "Reconnecting");
    showNotice("The server does not answer. Is tfue serve running? This page keeps trying.");
    if (state === "Offline") return;
    if (BUSY.includes(state)) showEnd({ error: true });
    run?.end();
    closeInputs();
    clearAnswers();
    showScriptState("Offline");
  },
  needsToken(wasGiven) {
    showState("link", "Needs the token");
    showNotice("This server needs its token.", "Enter the token", () => byId("token-dialog").showModal());
    if (wasGiven) byId("token-note").textContent = "That token is wrong.";
    byId("token-dialog").showModal();
  },
  event: (name, payload) => run?.hear(name, payload),
});

const scripts = new ScriptList(socket, (name) => mayEndScript() && start(name));

const scriptHandlers = {
  log({ value: line }) {
    const [, level = "log", text] = line.match(/^(?:(Warning|Error): )?(.*)$/s);
    log(level.toLowerCase(), text);
  },
  customEvent(payload) {
    const [name, data] = [payload.value.event, payload.get("data")];
    const isEncoded = typeof data.value === "string" && !jsonFault(data.value); // Older scripts do that themselves.
    const value = isEncoded ? JSON.parse(data.value) : data.value;
    const hasMedia = events.add(value, name);
    if (hasMedia) byId("events").hidden = false;
    if (!(hasMedia && value.pixels)) log("event", data.value === null ? name : `${name} ${data.plain}`);
  },
  trainingProgress: ({ value }) => showProgress(value),
  scriptError({ value: { hook, error } }) {
    if (hook === "load") showFailure(error); // It did not load, or its Python has ended.
  },
  lostSave: (error) => log("error", `A save of the earlier script has failed: ${error}`),
};

function showState(id, text) {
  Object.assign(byId(id), { textContent: text, hidden: !text }).dataset.state = text;
}

function showNotice(text, action = "", onclick = null) {
  byId("notice").hidden = !text;
  byId("notice-text").textContent = text;
  Object.assign(byId("notice-action"), { textContent: action, hidden: !action, onclick });
}

function showScriptState(newState) {
  state = newState;
  showState("state", run ? state : "");
  byId("scripts").inert = state === "Offline";
  byId("restart").disabled = !run || state === "Offline";
  // One button does both, so that it keeps the keyboard's focus.
  byId("train").textContent = BUSY.includes(state) ? "Stop training" : "Train";
  byId("train").ariaDisabled = !(state === "Training" || (canTrain && IDLE.includes(state)));
  byId("train").title = canTrain || !IDLE.includes(state) ? "" : "This script has no onBeginTraining.";
}

function showFailure(error) {
  closeInputs();
  showScriptState("Failed");
  showNotice(summarise(error), "Restart", () => start(run.name));
}

function mayEndScript() {
  return !BUSY.includes(state) || confirm(`${run.name} is training. Stop it, and lose what it has not saved?`);
}

async function start(name) {
  run?.end();
  closeInputs();
  clearAnswers();
  clearTraining();
  events.clear();
  byId("events").hidden = byId("welcome").hidden = true;
  byId("panels").hidden = false;
  if (name !== run?.name) {
    hideInputs();
    byId("training").hidden = true;
  }
  run = new Run(socket, name, scriptHandlers);
  sessionStorage.setItem("script", name);
  scripts.choose(name);
  showScriptState("Starting");
  showNotice("");
  log("sent", `Start ${name}`);
  const description = await run.start(byId("retrain").checked);
  if (description.error) return showFailure(description.error);
  canTrain = description.hooks.includes("onBeginTraining");
  byId("training").hidden = !canTrain;
  openInputs(run, description);
  showScriptState("Ready");
}

async function train() {
  showScriptState("Training");
  clearTraining();
  const outcome = await run.call("onBeginTraining", {}, (piece) => log("result", piece.plain)).outcome;
  const wasStopped = state === "Stopping";
  showEnd(outcome, wasStopped);
  if (state === "Failed") return;
  if (outcome.error) showScriptState("Training failed");
  else showScriptState(wasStopped ? "Training stopped" : "Ready");
}

byId("restart").onclick = () => mayEndScript() && start(run.name);
byId("train").onclick = ({ detail: clicks }) => {
  if (byId("train").ariaDisabled === "true" || clicks > 1) return; // A double click would stop what it has started.
  if (state !== "Training") return train();
  showScriptState("Stopping");
  run.stopTraining();
};
window.onbeforeunload = (event) => {
  if (BUSY.includes(state)) event.preventDefault();
};
onSubmit(byId("token-form"), () => {
  byId("token-dialog").close();
  // It is not stored, as whatever program has this port next could read it with a page of its own.
  socket.connect(byId("token").value.trim());
});
socket.connect();
