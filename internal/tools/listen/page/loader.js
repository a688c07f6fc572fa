// Fetches the WebAssembly with a progress bar, and runs it.
const loading = document.getElementById("loading");
const progress = document.getElementById("progress");
const status = document.getElementById("status");

// hideSecrets takes the password and the ticket out of the address, where they would be seen, copied
// and bookmarked. The history entry's state holds them instead, so a reload finds them again.
function hideSecrets() {
  const address = new URL(location.href);
  const secrets = { ...history.state };
  for (const name of ["password", "ticket"]) {
    if (!address.searchParams.has(name)) continue;
    secrets[name] = address.searchParams.get(name);
    address.searchParams.delete(name);
  }
  history.replaceState(secrets, "", address);
}

async function get(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error((await response.text()).trim() || `${path} gave ${response.status}`);
  return response;
}

// counted passes a response on, and moves the bar as its bytes go by.
function counted(response) {
  const total = Number(response.headers.get("X-Uncompressed-Length"));
  let loaded = 0;
  status.textContent = "Loading";
  const counter = new TransformStream({
    transform(chunk, next) {
      loaded += chunk.length;
      if (total > 0) {
        progress.value = loaded / total;
        status.textContent = `Loading ${Math.floor((100 * loaded) / total)}%`;
      }
      next.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter), { headers: { "Content-Type": "application/wasm" } });
}

async function run() {
  hideSecrets();
  const [program, link] = await Promise.all([get("hindcast.wasm"), get("link.txt")]);
  await import("./wasm_exec.js");
  const go = new Go();
  go.env.HINDCAST_LINK = await link.text();
  const { instance } = await WebAssembly.instantiateStreaming(counted(program), go.importObject);
  status.textContent = status.dataset.starting ?? "Starting";
  await new Promise((painted) => setTimeout(painted, 30));
  const exited = go.run(instance); // returns once the program has set itself up
  loading.remove();
  await exited;
  throw new Error("it stopped, and the browser's console says why");
}

run().catch((error) => {
  document.body.append(loading);
  progress.remove();
  status.className = "failed";
  status.textContent = `The game cannot run: ${error.message}. Reload the page to try again.`;
});
