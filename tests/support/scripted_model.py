"""A program: it serves a scripted model on loopback, and runs a real client against it.

It reads a job as JSON on stdin, and prints what the client did and what the model was sent.
A job has a script for each agent. A request is for the first agent whose prompt it holds.
"""

import fcntl
import itertools
import json
import socket
import struct
import subprocess
import sys
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUMMARY = "<state_snapshot>Work is under way.</state_snapshot>"
# A request with these words asks for a title or a summary, and takes no step of the script.
ASIDES = (
    "You are a title generator",
    "create a detailed summary of the conversation",
    "You are a context summarization agent",
    "CONTEXT CHECKPOINT COMPACTION",
)


def gemini_events(step, number):
    if "tool" in step:
        part = {"functionCall": {"name": step["tool"], "args": step["arguments"]}}
    else:
        part = {"text": step["say"]}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [
        {"candidates": [candidate], "usageMetadata": {"promptTokenCount": step.get("tokens", 9)}}
    ]


def codex_events(step, number):
    if "patch" in step:
        item = {"type": "custom_tool_call", "name": "apply_patch", "input": step["patch"]}
    elif "tool" in step:
        namespace, _, name = step["tool"].rpartition(".")
        item = {"type": "function_call", "name": name, "arguments": json.dumps(step["arguments"])}
        item |= {"namespace": namespace} if namespace else {}
    else:
        content = [{"type": "output_text", "text": step["say"]}]
        item = {"type": "message", "id": f"m{number}", "role": "assistant", "content": content}
    item |= {} if "say" in step else {"call_id": f"c{number}"}
    tokens = step.get("tokens", 9)
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    return [
        {"type": "response.created", "response": {"id": f"r{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"r{number}", "usage": usage}},
    ]


def claude_events(step, number):
    if "tool" in step:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["arguments"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["say"]}
    usage = {"input_tokens": step.get("tokens", 9), "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock"}
    reason = "tool_use" if "tool" in step else "end_turn"
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def chat_events(step, number):
    """The Chat Completions stream, for Copilot CLI and OpenCode."""
    if "tool" in step:
        function = {"name": step["tool"], "arguments": json.dumps(step["arguments"])}
        call = {"index": 0, "id": f"c{number}", "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    else:
        delta, reason = {"content": step["say"]}, "stop"
    tokens = step.get("tokens", 9)
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    chunk = {"id": f"r{number}", "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    said = {"index": 0, "delta": {"role": "assistant"} | delta, "finish_reason": None}
    return [
        chunk | {"choices": [said]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
        "[DONE]",
    ]


ENDPOINTS = {
    ":streamGenerateContent": gemini_events,
    "/responses": codex_events,
    "/messages": claude_events,
    "/chat/completions": chat_events,
}


def as_stream(events):
    for event in events:
        if isinstance(event, dict) and "type" in event:
            yield f"event: {event['type']}\n"
        yield f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n"


def serve(scripts, received):
    numbers = itertools.count(1)
    # A step that `awaits` one of these is held back, as subagents and compaction may run beside it.
    happened = {"an ending": threading.Event(), "a summary": threading.Event()}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"])).decode()
            path = self.path.partition("?")[0]
            events = next((ENDPOINTS[end] for end in ENDPOINTS if path.endswith(end)), None)
            if path.endswith(":generateContent"):  # Gemini CLI asks for a summary
                self.reply("application/json", json.dumps(gemini_events({"say": SUMMARY}, 0)[0]))
            elif events is None:
                self.send_error(404)
            else:
                made = events(self.next_step(body), next(numbers))
                self.reply("text/event-stream", "".join(as_stream(made)))

        def next_step(self, body):
            if any(words in body for words in ASIDES):
                received["asides"].append(body)
                happened["a summary"].set()
                return {"say": SUMMARY}
            prompt = next((each for each in scripts if each in body), next(iter(scripts)))
            received[prompt].append(body)
            steps = scripts[prompt]
            if not steps:
                happened["an ending"].set()
                return {"say": "Done."}
            if awaited := steps[0].get("awaits"):
                happened[awaited].wait(300)
            return steps.pop(0)

        def reply(self, kind, text):
            self.send_response(200)
            self.send_header("content-type", kind)
            self.send_header("content-length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *ignored):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def bring_loopback_up():
    set_flags, up_and_running = 0x8914, 0x41
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up_and_running))


def main():
    job, received = json.load(sys.stdin), defaultdict(list)
    if job["has_own_network"]:
        bring_loopback_up()
    url = serve(job["scripts"], received)
    done = subprocess.run(
        [word.replace("{url}", url) for word in job["command"]],
        env={name: value.replace("{url}", url) for name, value in job["env"].items()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    result = {"code": done.returncode, "answer": done.stdout, "errors": done.stderr}
    json.dump(result | {"received": received}, sys.stdout)


if __name__ == "__main__":
    main()
