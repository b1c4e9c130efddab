// The tabs that send something to the script. It gets only those that it has a method for.
import { ask } from "./answers.js";
import { byId, moveFocusWithArrows, onSubmit } from "./dom.js";
import { functionForm } from "./forms.js";
import { setListener } from "./hearing.js";
import { Json, jsonFault } from "./json.js";
import { makePad, readPicture, toCanvas, toImageStruct, toTensor } from "./pictures.js";
import { cut } from "./text.js";

const HOOKS_OF_TAB = {
  json: ["onJsonInput", "onTensorInput", "onFloatArrayInput"],
  draw: ["onJsonInput"],
  picture: ["onJsonInput", "onTensorInput"],
  sound: ["onAudioInput", "onUtterance"],
  model: ["onSaveModel", "onLoadModel"],
};
const tabs = [...byId("tabs").children];
let run = null;
let shownFunctions = "";
let drawingCall = null;

export function openInputs(newRun, { hooks, functions }) {
  run = newRun;
  setListener({ run, hooks });
  for (const element of byId("inputs").querySelectorAll("[data-hook]")) {
    element.hidden = element.disabled = !hooks.includes(element.dataset.hook);
  }
  for (const select of [byId("json-hook"), byId("picture-form-of")]) {
    if (select.selectedOptions[0]?.disabled !== false) select.selectedIndex = [...select.options].findIndex(({ disabled }) => !disabled);
  }
  showFunctions(functions);
  for (const tab of tabs) {
    tab.hidden = tab.name === "functions" ? !functions.length : !HOOKS_OF_TAB[tab.name].some((hook) => hooks.includes(hook));
  }
  const offered = tabs.filter(({ hidden }) => !hidden);
  showTab(offered.find(({ name }) => name === sessionStorage.getItem(`tab of ${run.name}`)) ?? offered[0]);
  byId("no-inputs").textContent = offered.length ? "" : "This script has no input hook and no public function.";
  byId("inputs").disabled = false;
}

/** What was typed stays, for the next start. */
export function closeInputs() {
  run = null;
  setListener(null);
  erase();
  byId("inputs").disabled = true;
}

export function hideInputs() {
  for (const tab of tabs) tab.hidden = true;
  showTab(null);
  byId("no-inputs").textContent = "The script's inputs appear here once it has started.";
}

function showFunctions(functions) {
  const description = JSON.stringify([run.name, functions]);
  if (description === shownFunctions) return;
  shownFunctions = description;
  const send = (name, input, shown) => run && ask(run, name, input, shown);
  byId("panel-functions").replaceChildren(...functions.map((each) => functionForm(each, send)));
  byId("panel-functions").firstChild?.setAttribute("open", "");
}

function showTab(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    byId(`panel-${tab.name}`).hidden = tab !== chosen;
  }
}

for (const tab of tabs) {
  tab.onclick = () => {
    sessionStorage.setItem(`tab of ${run.name}`, tab.name);
    showTab(tab);
  };
}
moveFocusWithArrows(byId("tabs"));

// JSON.

onSubmit(byId("panel-json"), () => {
  const [hook, text] = [byId("json-hook").value, byId("json").value];
  const fault = jsonFault(text);
  byId("json-fault").textContent = fault;
  if (!fault) ask(run, hook, { inputData: hook === "onJsonInput" ? text : new Json(text) }, text.replace(/\s*\n\s*/g, " "));
});

// Drawing.

const padHint = byId("confidence").textContent;
const pad = makePad(byId("pad"), async (drawing) => {
  if (!run) return;
  showPrediction("", "Waiting for the script");
  const call = (drawingCall = ask(run, "onJsonInput", { inputData: drawing }, "the drawing"));
  const { result, error } = await call.outcome;
  if (call !== drawingCall) return;
  const { prediction = null, confidence, reason } = result?.value ?? {};
  const note = typeof confidence === "number" ? `${(100 * confidence).toFixed(1)}% sure` : String(reason ?? "");
  showPrediction(prediction === null ? "" : result.get("prediction").plain, error ? "No answer" : note);
});

function showPrediction(text, note) {
  Object.assign(byId("prediction"), { textContent: cut(text, 40), className: text.length > 2 ? "long" : "" });
  byId("confidence").textContent = cut(note, 100);
}

function erase() {
  drawingCall?.cancel();
  drawingCall = null;
  pad.erase();
  showPrediction("", padHint);
}

byId("erase").onclick = erase;

// A picture from a file.

async function sendPicture() {
  const [sender, [file]] = [run, byId("picture-file").files];
  try {
    if (!file) throw new Error("Choose a picture first.");
    const picture = await readPicture(file, byId("longest-side").valueAsNumber || Infinity);
    if (run !== sender) return;
    byId("picture-fault").textContent = "";
    byId("preview").replaceChildren(toCanvas(picture.data, picture.width, picture.height));
    const { hook, channels, dtype } = byId("picture-form-of").selectedOptions[0].dataset;
    const inputData = dtype ? toTensor(picture, Number(channels), dtype) : toImageStruct(picture);
    ask(run, hook, { inputData }, `${file.name}, ${picture.width} × ${picture.height}`);
  } catch (error) {
    byId("picture-fault").textContent = error.message;
  }
}

onSubmit(byId("panel-picture"), sendPicture);
byId("picture-file").onchange = () => byId("panel-picture").requestSubmit();

// Save and Load.

for (const button of [byId("save"), byId("load")]) {
  button.onclick = () => {
    const name = byId("model-name").value;
    if (byId("model-name").reportValidity()) ask(run, button.dataset.hook, { inputData: name }, JSON.stringify(name));
  };
}
