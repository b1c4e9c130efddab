import { byId, make, moveFocusWithArrows } from "./dom.js";

const REFRESH_INTERVAL = 2000;

/** The list of scripts, which follows the served folder. Its buttons are kept, so that the focus stays where it is. */
export class ScriptList {
  #socket;
  #onChoice;
  #buttons = new Map();
  #chosen = null;

  constructor(socket, onChoice) {
    this.#socket = socket;
    this.#onChoice = onChoice;
    moveFocusWithArrows(byId("scripts"));
    this.#refreshForEver();
  }

  has(name) {
    return this.#buttons.has(name);
  }

  choose(name) {
    this.#chosen = name;
    for (const [each, button] of this.#buttons) button.ariaCurrent = each === name;
    byId("name").textContent = name;
    byId("summary").textContent = byId("summary").title = this.#buttons.get(name)?.title ?? "Its file is no longer there.";
    document.title = `${name} · tfue console`;
  }

  async refresh() {
    const { value: scripts } = await this.#socket.request("listScripts");
    if (scripts.error) return;
    const list = byId("scripts");
    const buttons = new Map(scripts.map(({ name }) => [name, this.#buttons.get(name) ?? this.#makeButton(name)]));
    for (const [name, button] of this.#buttons) if (!buttons.has(name)) button.remove();
    for (const [index, { name, summary }] of scripts.entries()) {
      const button = buttons.get(name);
      button.title = button.lastChild.textContent = summary;
      if (list.children[index] !== button) list.insertBefore(button, list.children[index] ?? null);
    }
    this.#buttons = buttons;
    list.dataset.empty = "No file in the served folder has a getApi().";
    if (this.#chosen) this.choose(this.#chosen);
  }

  #makeButton(name) {
    const onclick = () => {
      if (name !== this.#chosen) this.#onChoice(name);
    };
    return make("button", { onclick }, make("span", {}, name), make("small"));
  }

  async #refreshForEver() {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, REFRESH_INTERVAL));
      if (!document.hidden) await this.refresh();
    }
  }
}
