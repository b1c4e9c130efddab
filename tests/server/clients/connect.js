import { io } from "socket.io-client";

/** Connects and starts a script as MachineLearningRemote does: WebSocket only, with no use of the acknowledgement. */
export async function connect(url, script, transport = "websocket") {
  const socket = io(url, { transports: [transport], forceNew: true, reconnection: false, timeout: 120_000 });
  socket.on("connect", () => socket.emit("startScript", script));
  await new Promise((resolve, reject) => socket.once("scriptStarted", resolve).once("connect_error", reject));
  socket.input = (targetFunction, inputData) => socket.emitWithAck("sendInput", { targetFunction, inputData });
  return socket;
}
