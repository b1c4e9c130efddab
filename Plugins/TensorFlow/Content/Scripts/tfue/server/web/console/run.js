let lastId = 0;

/**
 * One start of one script. Once it has ended, none of its calls resolves, and none of its events is heard.
 * So nothing that was on its way can show under the next script.
 */
export class Run {
  #socket;
  #handlers;
  #id = ++lastId;
  #hasBegun = false; // Until then, events are the earlier script's.
  #hasEnded = false;
  #onPartial = new Map();

  /** `handlers` has a function for each of the script's events, and lostSave(error) for one that fails after the end. */
  constructor(socket, name, handlers) {
    this.name = name;
    this.#socket = socket;
    this.#handlers = handlers;
  }

  /** Resolves to the error, or else to the script's hooks and functions. */
  async start(retrain) {
    const started = await this.#request("startScript", { name: this.name, id: this.#id, train: false, retrain });
    return (started.value?.error ? started : await this.#request("describeScript")).value;
  }

  end() {
    this.#hasEnded = true;
    this.#socket.request("cancel");
  }

  /** `input` has inputData, and perhaps tensors. The outcome is {result}, {error} or {error, cancelled}. */
  call(targetFunction, input, onPartial) {
    const id = ++lastId;
    this.#onPartial.set(id, onPartial);
    const sent = this.#socket.request("sendInput", { targetFunction, id, wrap: true, ...input }).then((reply) => {
      this.#onPartial.delete(id);
      const { error, cancelled } = reply.value;
      if (error && this.#hasEnded && targetFunction === "onSaveModel") this.#handlers.lostSave(error);
      return error ? { error, cancelled } : { result: reply.get("result") };
    });
    return { outcome: this.#unlessEnded(sent), cancel: () => this.#socket.request("cancel", id) };
  }

  stopTraining() {
    this.#socket.request("stopTraining");
  }

  hear(event, payload) {
    if (event === "scriptStarting") this.#hasBegun = payload.value === this.#id;
    if (!this.#hasBegun || this.#hasEnded) return;
    if (event === "partialResult") this.#onPartial.get(payload.value.id)?.(payload.get("data"));
    else this.#handlers[event]?.(payload);
  }

  #request(event, value) {
    return this.#unlessEnded(this.#socket.request(event, value));
  }

  #unlessEnded(promise) {
    return new Promise((resolve) => {
      promise.then((value) => {
        if (!this.#hasEnded) resolve(value);
      });
    });
  }
}
