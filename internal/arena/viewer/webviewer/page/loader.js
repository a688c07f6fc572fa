// Fetches the recording and the viewer, and hands the one to the other.
const status = document.getElementById("status");

try {
  const [program, file] = await Promise.all(
    ["hindcast.wasm", "recording"].map(async (path) => {
      const response = await fetch(path);
      if (response.ok) return response;
      throw new Error((await response.text()).trim());
    }),
  );
  const name = decodeURIComponent(file.headers.get("X-Name"));
  document.title = `${name} - Hindcast replay`;
  status.textContent = `Loading ${name}`;
  globalThis.recording = { name, bytes: new Uint8Array(await file.arrayBuffer()) };
  await import("./wasm_exec.js");
  const go = new Go();
  const running = go.run((await WebAssembly.instantiateStreaming(program, go.importObject)).instance);
  status.remove();
  await running;
  throw new Error("it stopped; see the browser's console");
} catch (error) {
  status.textContent = `The viewer cannot run: ${error.message}`;
  document.body.append(status);
}
