// Written by `memo setup --hooks`, which replaces any change. `memo uninstall` removes it.
import { execFile } from "node:child_process"

const SETUP = __SETUP__
const EDIT_TOOLS = ["edit", "write", "apply_patch"]

// Resolves to what Memo has to say. A hook must never fail a turn, so any fault gives nothing.
function recall(job, event) {
  const [program, ...words] = SETUP.commands[job]
  return new Promise((resolve) => {
    const options = { timeout: SETUP.timeout, windowsHide: true }
    const child = execFile(program, words, options, (_, printed) => resolve(printed))
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(event))
  })
    .then((printed) => JSON.parse(printed).hookSpecificOutput.additionalContext)
    .catch(() => "")
}

export const Memo = async ({ directory }) => {
  const briefed = new Set()
  const compacted = new Set()
  const warnings = new Map()
  const ask = (job, session, event) => recall(job, { session_id: session, cwd: directory, ...event })

  async function brief(session) {
    if (compacted.delete(session)) return ask("start", session, { source: "compact" })
    if (briefed.has(session)) return ""
    briefed.add(session)
    return ask("start", session, { source: "startup" })
  }

  return {
    event: async ({ event: { type, properties } }) => {
      if (type === "session.compacted") compacted.add(properties.sessionID)
      // A subagent has its task, and needs no account of the last session.
      if (type === "session.created" && properties.info?.parentID) briefed.add(properties.info.id)
    },

    "chat.message": async ({ sessionID }, { parts }) => {
      const last = parts.at(-1)
      const text = last && (await brief(sessionID))
      if (!text) return
      // Parts are ordered by their ids, so this one follows the prompt.
      const place = { id: `${last.id}m`, sessionID, messageID: last.messageID }
      parts.push({ ...place, type: "text", text, synthetic: true })
    },

    // The warning needs the file as it was, but only the tool's result can carry it to the model.
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (!EDIT_TOOLS.includes(tool)) return
      const { filePath, oldString, newString, content, patchText } = args ?? {}
      const change = { file_path: filePath, old_string: oldString, new_string: newString, content }
      const text = await ask("edit", sessionID, { tool_input: patchText ? { patchText } : change })
      if (text) warnings.set(`${sessionID} ${callID}`, text)
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      if (typeof result?.output !== "string") return
      const texts = [warnings.get(`${sessionID} ${callID}`)]
      warnings.delete(`${sessionID} ${callID}`)
      if (tool === "bash" && result.metadata?.exit) {
        const failure = { tool_name: tool, tool_input: args, error: result.output }
        texts.push(await ask("failed", sessionID, failure))
      }
      // A turn goes on after an automatic compaction, with no prompt to carry the brief.
      if (compacted.has(sessionID)) texts.push(await brief(sessionID))
      for (const text of texts) if (text) result.output += `\n\n${text}`
    },
  }
}
