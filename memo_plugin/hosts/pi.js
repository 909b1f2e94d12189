// Written by `memo setup pi --hooks`, which replaces any changes. pi has no command hooks, so
// this extension runs Memo's and gives their text to the model.
import { execFile } from "node:child_process";

const { python, home, seconds } = SETTINGS;

// Gives nothing if the hook fails, since it must never fail a turn.
function recall(job, event, context) {
  const words = ["-P", "-m", "memo_plugin.hosts.hook", job, home, "pi"];
  const options = { timeout: seconds * 1000, windowsHide: true };
  const session = { session_id: context.sessionManager.getSessionId(), cwd: context.cwd };
  return new Promise((resolve) => {
    const child = execFile(python, words, options, (_error, answer) => resolve(answer));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ ...event, ...session }));
  })
    .then((answer) => JSON.parse(answer).hookSpecificOutput.additionalContext)
    .catch(() => undefined);
}

export default function (pi) {
  // Why the next prompt should come with a brief, if it should.
  let source = "startup";
  const warnings = new Map();

  pi.on("session_start", () => void (source = "startup"));
  pi.on("session_compact", () => void (source = "compact"));

  pi.on("before_agent_start", async (_event, context) => {
    const content = source && (await recall("start", { source }, context));
    source = undefined;
    if (content) return { message: { customType: "memo", content, display: false } };
  });

  // A warning is worked out from the file as it is before the edit, and shown with the result.
  pi.on("tool_call", async ({ toolName, toolCallId, input }, context) => {
    if (toolName !== "edit" && toolName !== "write") return;
    const edits = input.edits?.map((one) => ({ old_string: one.oldText, new_string: one.newText }));
    const tool_input = { path: input.path, content: input.content, edits };
    warnings.set(toolCallId, await recall("edit", { tool_input }, context));
  });

  pi.on("tool_result", async ({ toolName, toolCallId, input, content, isError }, context) => {
    let text = warnings.get(toolCallId);
    warnings.delete(toolCallId);
    if (isError && (toolName === "bash" || toolName === "powershell")) {
      const printed = content.map((block) => block.text ?? "").join("\n");
      const error = printed.replace(/Command exited with code -?\d+$/, "");
      text = await recall("failed", { tool_name: "bash", tool_input: input, error }, context);
    }
    if (text) return { content: [...content, { type: "text", text }] };
  });
}
