"""The same act as each client's model scripts it, so that one test serves both."""

import json


def say(text):
    return {"text": text}


def question(text, options):
    described = [{"label": label, "description": description} for label, description in options.items()]
    return {"question": text, "header": "Choice", "options": described}


class Claude:
    id, name = "claude", "Claude Code"
    # The steps after which `ask` is available, and the reported tokens that force a compaction.
    before_asking, full_context = (), 990_000

    def call(self, tool, **arguments):
        return {"tool": f"mcp__okaeri__{tool}", "input": arguments}

    def ask(self, text, options):
        questions = [{**question(text, options), "multiSelect": False}]
        return {"tool": "AskUserQuestion", "input": {"questions": questions}}

    def touch(self, path):
        return {"tool": "Read", "input": {"file_path": str(path)}}

    def shell(self, line):
        return {"tool": "Bash", "input": {"command": line}}

    def create(self, path):
        return {"tool": "Write", "input": {"file_path": str(path), "content": "new\n"}}

    def structured(self, answer):
        return {"tool": "StructuredOutput", "input": answer}

    def summarise(self, text):
        return say(f"<analysis>Thinking aloud.</analysis>\n<summary>{text}</summary>")


class Codex:
    id, name = "codex", "Codex"
    before_asking, full_context = ("/plan",), 270_000

    def call(self, tool, **arguments):
        return self._script(f"mcp__okaeri__{tool}", arguments)

    def ask(self, text, options):
        questions = [{**question(text, options), "id": "choice"}]
        return {"tool": "request_user_input", "input": {"questions": questions}}

    def ask_async(self, text, options):
        questions = [{"title": text, "options": list(options)}]
        return {"tool": "request_user_input_async", "input": {"questions": questions}}

    def touch(self, path):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n+# touched\n*** End Patch"
        return self._script("apply_patch", patch)

    def shell(self, line):
        return self._script("exec_command", {"cmd": line})

    def create(self, path):
        return self._script("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch")

    def structured(self, answer):
        return {"text": json.dumps(answer), "structured": True}

    def summarise(self, text):
        return say(text)

    def _script(self, tool, argument):
        return {"tool": "exec", "input": f"text(await tools.{tool}({json.dumps(argument)}))"}


class OpenCode:
    id, name, full_context = "opencode", "OpenCode", 199_000

    def call(self, tool, **arguments):
        return {"tool": f"okaeri_{tool}", "input": arguments}


CLAUDE, CODEX, OPENCODE = Claude(), Codex(), OpenCode()
