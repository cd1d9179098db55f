// The checks of opencode/nsmut.toml: `node opencode/checks.mjs NAME`, inside nsmut's sandbox.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

assert(process.env.NSMUT_SHARED, "these checks run only under nsmut; use opencode/run");
const opencode = resolve("opencode/installed/bin/opencode");
const folder = mkdtempSync(join(tmpdir(), "opencode-"));

function opencodeRun(model, prompt) {
  const reply = execFileSync(opencode, ["run", "-m", model, prompt], {
    cwd: folder,
    env: { ...process.env, PWD: folder },
    // opencode waits for the end of any input that is not a terminal.
    stdio: ["ignore", "pipe", "pipe"],
    encoding: "utf8",
  });
  return reply.trim();
}

// What the provider has recorded. A new session makes two requests: its title and its reply.
function requests() {
  const log = readFileSync(join(process.env.NSMUT_SHARED, "requests.jsonl"), "utf8");
  return log.trim().split("\n").map((line) => JSON.parse(line));
}

async function startProxy(address) {
  const proxy = spawn("lan-proxy", ["serve", "opencode/catalog.json", address], { stdio: "ignore" });
  proxy.unref();
  process.on("exit", () => proxy.kill());
  while (!(await fetch(`http://${address}/v1/models`).catch(() => false))) {
    assert.equal(proxy.exitCode, null, "lan-proxy ended");
    await sleep(10);
  }
  return `http://${address}`;
}

async function post(path, body) {
  const reply = await fetch(`http://127.0.0.1:4096${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  assert.equal(reply.status, 200, await reply.clone().text());
  return reply.json();
}

const checks = {
  // With the generated config, a chat reaches the provider under the proxy's name for the model.
  async run() {
    const url = await startProxy("127.0.0.1:4000");
    const config = execFileSync("lan-proxy", ["client", "opencode", url, "coder"]);
    writeFileSync(join(folder, "opencode.json"), config);
    const [key] = Object.keys(JSON.parse(config).provider.lan.models);

    assert.equal(opencodeRun(`lan/${key}`, "say ok"), "ok");
    assert.deepEqual(requests().map(({ model }) => model), Array(2).fill("3090-qwen38-27b-128k"));
  },

  // An entry's id, and not its key, decides the name that is sent and the sampling settings.
  sampling() {
    for (const key of ["x", "minimax-m2-y", "qwen-z"]) {
      assert.equal(opencodeRun(`fake/${key}`, "say ok"), "ok");
    }
    const each = [["minimax-m2-x", 0.95], ["plain-y", null], ["qwen-z", null]];
    const sent = requests().map(({ model, top_p }) => [model, top_p]);
    assert.deepEqual(sent, each.flatMap((request) => [request, request]));
  },

  async serve() {
    const { id } = await post("/session", {});
    const { parts } = await post(`/session/${id}/message`, {
      model: { providerID: "fake", modelID: "qwen-z" },
      parts: [{ type: "text", text: "say ok" }],
    });
    assert.deepEqual(parts.filter(({ type }) => type === "text").map(({ text }) => text), ["ok"]);
  },

  tools() {
    const note = join(folder, "note.txt");
    assert.match(opencodeRun("fake/qwen-z", "write in a fence"), /note\.txt/);
    assert(!existsSync(note), "a call in `content` wrote its file");

    opencodeRun("fake/qwen-z", "write with a tool call");
    assert.equal(readFileSync(note, "utf8"), "hello");
  },
};

try {
  await checks[process.argv[2]]();
} catch (error) {
  // The last lines become the evidence in nsmut's report, so leave out the stack.
  console.error(error.message);
  process.exit(1);
}
