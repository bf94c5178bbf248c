// okaeri for OpenCode: registers the MCP server and adds the project's brief to the system prompt.
// `okaeri install --client opencode` writes this file, and `okaeri uninstall` removes it.

import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";

const [program] = ["okaeri"];
const environment = {/* environment */};

const TIMEOUT_MS = 5000;
const KEPT_SESSIONS = 200;

/** The session-start hook's brief, or nothing if that fails: a session goes on without memory. */
function briefOf(directory, sessionID) {
  const hook = program.replace(/okaeri(\.exe)?$/, "okaeri-session-start$1");
  const options = { env: { ...process.env, ...environment }, timeout: TIMEOUT_MS, windowsHide: true };
  // Each call has a turn of its own, or the hook would take a second one for an echo of the first.
  const payload = { hook_event_name: "SessionStart", session_id: sessionID, turn_id: randomUUID(), cwd: directory };
  return new Promise((resolve) => {
    const child = execFile(hook, ["--client", "opencode"], options, (_, stdout) => resolve(stdout));
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then((output) => JSON.parse(output).hookSpecificOutput.additionalContext)
    .catch(() => "");
}

// OpenCode calls every export as a plugin, so there is only this one.
export const Okaeri = async ({ directory }) => {
  // A session keeps its brief until it is compacted: a changed system prompt costs the provider's cache.
  const briefs = new Map();

  return {
    async config(config) {
      const server = { type: "local", command: [program, "mcp", "-C", directory], environment };
      config.mcp = { ...config.mcp, okaeri: { ...server, ...config.mcp?.okaeri } };
    },

    async event({ event }) {
      if (event.type === "session.compacted") briefs.delete(event.properties?.sessionID);
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      // Naming a session needs no memory, and may go to another provider's model.
      if (!sessionID || system[0]?.startsWith("You are a title generator")) return;
      if (!briefs.has(sessionID)) briefs.set(sessionID, briefOf(directory, sessionID));
      const brief = await briefs.get(sessionID);
      if (briefs.size > KEPT_SESSIONS) briefs.delete(briefs.keys().next().value);
      // The user's copy of this plugin and the project's may both be loaded.
      if (!brief || system.some((text) => text.includes(brief))) return;
      // Joined to the last message, because some models take only one system message.
      system.push([system.pop(), brief].filter(Boolean).join("\n\n"));
    },
  };
};
