// For benchmarks/bench_remote.py. Each line of input, "ADDRESS PIXELS CALLS", is answered with the median microseconds.
import { createInterface } from "node:readline";
import { connect } from "./connect.js";

for await (const line of createInterface({ input: process.stdin })) {
  const [address, pixels, calls] = line.split(" ");
  const socket = await connect(address, "count");
  const input = JSON.stringify({ pixels: Array(Number(pixels)).fill(1 / 3) });
  const times = [];
  while (times.length < Number(calls)) {
    const start = performance.now();
    const { count } = await socket.input("on_json_input", input);
    times.push(performance.now() - start);
    if (count !== Number(pixels)) throw new Error(`${address} counted ${count} pixels`);
  }
  socket.close();
  console.log(1000 * times.sort((a, b) => a - b)[times.length >> 1]);
}
