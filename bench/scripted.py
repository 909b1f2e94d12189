"""What the scripted models share. A step is a text, or a ``(tool, arguments)`` call."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Loopback(ThreadingHTTPServer):
    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def body(self):
        return json.loads(self.rfile.read(int(self.headers["content-length"])))

    def reply(self, text, kind="application/json"):
        self.send_response(200)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def stream(self, events):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for kind, data in events:
            self.wfile.write(
                f"event: {kind}\ndata: {json.dumps({'type': kind} | data)}\n\n".encode()
            )


def _id(kind):
    return f"{kind}_{os.urandom(4).hex()}"


def as_message(step):
    """The events of the Messages API, which DSH and Claude Code speak."""
    if isinstance(step, str):
        block, stop = {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": step}
    else:
        block = {"type": "tool_use", "id": _id("call"), "name": step[0], "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}, "tool_use"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": _id("msg"), "role": "assistant", "model": "scripted", "content": []}
    return [
        ("message_start", {"message": message | {"usage": usage}}),
        ("content_block_start", {"index": 0, "content_block": block}),
        ("content_block_delta", {"index": 0, "delta": delta}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": {"stop_reason": stop}, "usage": usage}),
        ("message_stop", {}),
    ]


def as_response(step, tokens):
    """The events of the Responses API. Codex's models call most tools from a script."""
    if isinstance(step, str):
        item = {"type": "message", "role": "assistant", "id": _id("msg")}
        item["content"] = [{"type": "output_text", "text": step}]
    elif "." in step[0]:
        namespace, name = step[0].split(".")
        item = {"type": "function_call", "call_id": _id("call"), "name": name}
        item |= {"namespace": namespace, "arguments": json.dumps(step[1])}
    else:
        item = {"type": "custom_tool_call", "call_id": _id("call"), "name": "exec"}
        item["input"] = f"const r = await tools.{step[0]}({json.dumps(step[1])});"
        item["input"] += "text(r.structuredContent ?? r)"
    usage = {"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens}
    response = {"id": _id("resp")}
    return [
        ("response.created", {"response": response}),
        ("response.output_item.done", {"item": item}),
        ("response.completed", {"response": response | {"usage": usage}}),
    ]


def as_completion(step):
    """The message and the reason for stopping in the Chat Completions API."""
    if isinstance(step, str):
        return {"role": "assistant", "content": step}, "stop"
    function = {"name": step[0], "arguments": json.dumps(step[1])}
    call = {"index": 0, "id": _id("call"), "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"


def complete(handler, request, step):
    """Answer a request of the Chat Completions API, which most hosts can speak."""
    message, stop = as_completion(step)
    head = {"id": _id("chat"), "created": 1, "model": request.get("model", "scripted")}
    head["usage"] = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    if not request.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": stop}
        handler.reply(json.dumps(head | {"object": "chat.completion", "choices": [choice]}))
        return
    choices = [{"delta": message, "finish_reason": None}, {"delta": {}, "finish_reason": stop}]
    head["object"] = "chat.completion.chunk"
    chunks = [json.dumps(head | {"choices": [{"index": 0} | one]}) for one in choices]
    handler.reply("".join(f"data: {one}\n\n" for one in [*chunks, "[DONE]"]), "text/event-stream")
