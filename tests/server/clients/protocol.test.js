import assert from "node:assert/strict";
import test from "node:test";
import { connect } from "./connect.js";

async function open(context, transport) {
  const socket = await connect(process.env.SERVER, "sample", transport);
  context.after(() => socket.close());
  return socket;
}

test("Blueprint's default function name is answered", async (context) => {
  const socket = await open(context);
  assert.deepEqual(await socket.input("onJsonInput", '{"a": 1}'), { got: { a: 1 } });
});

test("a reply to floats comes back in an object", async (context) => {
  const socket = await open(context);
  assert.deepEqual(await socket.input("onFloatArrayInput", [10, 100, 1000]), { inputData: [9, 8, 7] });
});

test("long polling works too", async (context) => {
  const socket = await open(context, "polling");
  assert.deepEqual((await socket.input("onTensorInput", Buffer.from([1, 2]))).data, Buffer.from([2, 1]));
});

test("no result is still one argument", async (context) => {
  const socket = await open(context);
  assert.equal(await socket.input("shout", "a"), null);
});

test("a reply and an event come from the script's threads", async (context) => {
  const socket = await open(context);
  const event = new Promise((resolve) => socket.once("customEvent", resolve));
  assert.equal(await socket.input("announce", { a: 1 }), "announcing");
  assert.deepEqual(await event, { event: "Announced", data: { a: 1 }, useJson: true });
});

test("large images pass, and one over the limit is an error on a link that stays up", async (context) => {
  const socket = await open(context);
  const grey = JSON.stringify({ pixels: Array(256 * 256).fill(1 / 3), size: { x: 256, y: 256 } });
  assert.equal((await socket.input("onJsonInput", grey)).prediction, 256 * 256);

  const shape = [1080, 1920, 4];
  const count = 1080 * 1920 * 4;
  assert.deepEqual(await socket.input("onTensorInput", { shape, data: Buffer.alloc(count, 1) }), { shape, sum: count });
  assert.equal((await socket.input("onJsonInput", `{"pixels": [${"0.123456,".repeat(count - 1)}1]}`)).prediction, count);

  assert.match((await socket.input("onTensorInput", Buffer.alloc(257 << 20))).error, /over the limit of 256 MiB/);
  assert.equal(await socket.input("version"), 1);
});

test("a hundred clients at once each get their own answers and events", async (context) => {
  const sockets = await Promise.all(Array.from({ length: 100 }, () => open(context)));
  await Promise.all(
    sockets.map(async (socket, client) => {
      const heard = [];
      socket.on("customEvent", ({ data }) => heard.push(data));
      const sent = Array.from({ length: 20 }, (_, call) => `${client}/${call}`);
      const answers = await Promise.all(sent.map((value) => socket.input("keep", value)));
      answers.forEach((answer, call) => assert.deepEqual(answer.kept, sent.slice(0, call + 1)));
      assert.deepEqual(heard, sent);
    }),
  );
});
