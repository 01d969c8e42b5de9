// Written by `superclawd setup`, which replaces any change. `--remove` takes it out.
// It reports OpenCode's events to `superclawd hook`. If that fails, OpenCode goes on without it.
import { execFile } from "node:child_process";
import { resolve } from "node:path";

const HOOK = {};
const ASIDE = /^You are a (title generator|context summarization agent)/; // it needs no context

export const Superclawd = async ({ directory }) => {
  const subagents = new Map(); // by session: the fields that tell its parent and its name
  const contexts = new Map(); // by session: the starting context, which OpenCode does not keep
  const notes = new Map(); // by call: what was said before it, to go with its result

  function ask(name, session, fields) {
    const tools = HOOK.matchers[name];
    if (tools.length && !tools.includes(fields.tool_name)) return {};
    const event = { hook_event_name: name, session_id: session, cwd: directory };
    const env = { ...process.env, ...HOOK.env, OPENCODE_PROJECT_DIR: directory };
    const options = { env, timeout: HOOK.seconds * 1000, windowsHide: true };
    const [program, ...words] = HOOK.command;
    return new Promise((answer) => {
      const hook = execFile(program, words, options, (_, printed) => answer(printed));
      hook.stdin.on("error", () => answer(""));
      hook.stdin.end(JSON.stringify({ ...event, ...subagents.get(session), ...fields }));
    })
      .then((printed) => JSON.parse(printed).hookSpecificOutput ?? {})
      .catch(() => ({}));
  }

  async function contextOf(session) {
    if (!contexts.has(session)) contexts.set(session, ask("SessionStart", session, {}));
    return (await contexts.get(session)).additionalContext;
  }

  function callOf(tool, args) {
    return { tool_name: tool, tool_input: args, cwd: resolve(directory, `${args?.workdir ?? ""}`) };
  }

  return {
    async event({ event: { type, properties } }) {
      if (type === "session.created" && properties.info?.parentID) {
        const { id, parentID } = properties.info;
        subagents.set(id, { session_id: parentID, agent_id: id });
      }
      if (type === "session.compacted") contexts.delete(properties.sessionID);
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      if (subagents.has(sessionID)) subagents.get(sessionID).agent_type = message.agent;
      await contextOf(sessionID); // first, so that the prompt brings nothing that is in it
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      const { additionalContext: text } = await ask("UserPromptSubmit", sessionID, { prompt });
      if (text) {
        const id = `${parts.at(-1).id}s`; // parts are ordered by their ids
        parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
      }
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const context = sessionID && !ASIDE.test(system[0]) && (await contextOf(sessionID));
      // Some models' servers take only one system message.
      if (context) system.push([system.pop(), context].filter(Boolean).join("\n\n"));
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const reply = await ask("PreToolUse", sessionID, callOf(tool, args));
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason);
      if (reply.additionalContext) notes.set(callID, reply.additionalContext);
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      const call = { ...callOf(tool, args), tool_response: result?.output };
      const reply = await ask("PostToolUse", sessionID, call);
      for (const text of [notes.get(callID), reply.additionalContext]) {
        if (text && result) result.output += `\n\n${text}`;
      }
      notes.delete(callID);
    },
  };
};
