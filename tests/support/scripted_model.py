"""A program: it serves a scripted model on loopback, and runs a real client against it.

It reads a job as JSON on stdin, and prints what the client did and what the model was sent.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUMMARY = "<state_snapshot>Work is under way.</state_snapshot>"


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


def serve(steps, received):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"])).decode()
            if ":generateContent" in self.path:  # Gemini CLI asks for a summary
                self.reply("application/json", json.dumps(gemini_events({"say": SUMMARY}, 0)[0]))
            elif ":streamGenerateContent" in self.path or self.path.endswith("/responses"):
                received.append(body)
                events = gemini_events if "Generate" in self.path else codex_events
                made = events(steps.pop(0) if steps else {"say": "Done."}, len(received))
                self.reply("text/event-stream", "".join(f"data: {json.dumps(e)}\n\n" for e in made))
            else:
                self.send_error(404)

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
    job, received = json.load(sys.stdin), []
    if job["has_own_network"]:
        bring_loopback_up()
    url = serve(job["steps"], received)
    done = subprocess.run(
        [word.replace("{url}", url) for word in job["command"]],
        env={name: value.replace("{url}", url) for name, value in job["env"].items()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=240,
    )
    output = done.stdout + done.stderr
    json.dump({"code": done.returncode, "output": output, "received": received}, sys.stdout)


if __name__ == "__main__":
    main()
