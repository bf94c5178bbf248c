// A scratch store and project, and the real executables run on them with a cleared environment.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";

/** The clock of both the executables and the browser. */
export const NOW = "2027-03-18T14:20:00Z";

export function daysAgo(days) {
  return new Date(Date.parse(NOW) - days * 86_400_000).toISOString();
}

function executable(name) {
  if (!process.env.OKAERI_BIN) throw new Error("set OKAERI_BIN to the folder that holds the executables");
  return resolve(process.env.OKAERI_BIN, name);
}

export class Store {
  root = realpathSync(mkdtempSync(join(tmpdir(), "okaeri-web-")));
  #server;

  #options({ project = "shop", now = NOW, user = "vera" } = {}) {
    const [cwd, home] = [join(this.root, project), join(this.root, "home")];
    [cwd, home].forEach((folder) => mkdirSync(folder, { recursive: true }));
    return {
      cwd,
      env: { HOME: home, OKAERI_HOME: join(home, "okaeri"), OKAERI_NOW: now, USER: user, TZ: "UTC" },
    };
  }

  #execute(name, args, input, options) {
    const piped = { input, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity };
    return execFileSync(executable(name), args, { ...this.#options(options), ...piped });
  }

  /** Runs a command as an agent would, and returns its JSON. */
  run(args, options) {
    return JSON.parse(this.#execute("okaeri", [...args, "--json"], "", options));
  }

  show(id) {
    return this.run(["show", id]);
  }

  /** Saves texts or objects of fields, and returns their ids. */
  remember(records, options) {
    const lines = records.map((record) =>
      JSON.stringify(typeof record === "string" ? { text: record } : record),
    );
    const output = this.#execute("okaeri", ["remember", "--jsonl", "-"], lines.join("\n"), options);
    return output
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).id);
  }

  hook(name, payload, options) {
    const input = JSON.stringify({ cwd: this.#options(options).cwd, ...payload });
    return this.#execute(`okaeri-${name}`, ["--client", "claude"], input, options);
  }

  /** An agent ends its turn with `message`. */
  say(session_id, message, options) {
    return this.hook(
      "first",
      { hook_event_name: "Stop", session_id, last_assistant_message: message },
      options,
    );
  }

  writeFile(path, text) {
    const file = join(this.#options().cwd, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }

  /** The person has typed each `quote` in a session of its own, and a reader draws its `text` from it. */
  learn(lessons) {
    const { cwd, env } = this.#options();
    const folder = join(env.HOME, ".claude/projects/shop");
    mkdirSync(folder, { recursive: true });
    lessons.forEach(({ quote }, at) => {
      const message = { role: "user", content: quote };
      const turn = { type: "user", uuid: `u${at}`, cwd, timestamp: daysAgo(lessons.length - at), message };
      writeFileSync(join(folder, `session-${at}.jsonl`), `${JSON.stringify(turn)}\n`);
    });
    const answer = { lessons: lessons.map((lesson, at) => ({ ...lesson, message: `m${at + 1}` })) };
    writeFileSync(join(env.HOME, "answer.json"), JSON.stringify(answer));
    return this.run(["learn", "--yes", "--using", "/bin/cat ~/answer.json"]).learned.map(({ id }) => id);
  }

  /** Starts `okaeri ui` on a terminal, as a person does, and returns the address that it prints. */
  async serve() {
    const terminal = openSync("/dev/ptmx", "r+");
    const options = { ...this.#options(), stdio: [terminal, "pipe", "inherit"] };
    this.#server = spawn(executable("okaeri"), ["ui", "--no-open", "--json"], options);
    closeSync(terminal);
    for await (const line of createInterface(this.#server.stdout)) return JSON.parse(line).url;
    throw new Error("okaeri ui ended before it printed an address");
  }

  async stop() {
    if (this.#server?.kill("SIGKILL")) await once(this.#server, "exit");
  }

  async remove() {
    await this.stop();
    rmSync(this.root, { recursive: true, force: true });
  }
}
