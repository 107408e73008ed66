"""A stand-in for an OpenAI-compatible server, on the loopback address."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Reply(NamedTuple):
    body: object
    status: int = 200
    headers: tuple = ()


def asked(request):
    """The data in a request's last message."""
    return json.loads(request["messages"][-1]["content"])


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}}
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return Reply({"choices": [choice | {"finish_reason": finish_reason}], "usage": usage})


def error(status, message, headers=(), **more):
    return Reply({"error": {"message": message, **more}}, status, headers)


def scores(request, score_of=lambda text: len(text) % 101):
    """The text of a good answer. A text's score is its length, unless told otherwise."""
    texts = asked(request)["translations"]
    return json.dumps({"scores": {label: score_of(text) for label, text in texts.items()}})


def by_length(request):
    return completion(scores(request))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1  # one packet an answer

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.authorization = self.headers["Authorization"]
        reply = self.server.answer(request)
        if reply is None:
            self.close_connection = True
            return
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in (("Content-Length", len(data)), *reply.headers):
            self.send_header(name, value)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(data)

    def handle(self):
        with suppress(ConnectionError):  # some tests kill the client
            super().handle()

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


@contextmanager
def serving(answer=None):
    """The server has `url`, `requests` and `answer`. An answer of None drops the connection."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.requests = answer or by_task, []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def replaying(records, judged):
    """Answers with `judged`: the scores of each segment's candidates, by the segment's id."""
    known = {}
    for record in records:
        for candidate, score in zip(record["candidates"], judged.get(str(record["id"]), ())):
            known.setdefault((record["source"], candidate["text"]), score)

    def answer(request):
        source = asked(request)["source"]
        return completion(scores(request, lambda text: known[source, text]))

    return answer


def edit(text, *errors):
    return completion(json.dumps({"errors": errors, "text": text}))


def by_task(request):
    """A judge that goes by length, or an editor that finds every draft right."""
    data = asked(request)
    return by_length(request) if "translations" in data else edit(data["draft"] or data["source"])


def replaying_edits(records, edits):
    """Answers with `edits`: each record's edited text, by its id."""
    known = {record["source"]: edits.get(str(record["id"])) for record in records}
    return lambda request: edit(known[asked(request)["source"]])


def rooms(count):
    """Pairs that either command accepts."""
    return [{"source": f"Room {n} is free.", "mt": f"Zimmer {n} ist frei."} for n in range(count)]


def answered(done):
    return ["signals" in pair or "post_edit" in pair for pair in done]


def unless_second(reply):
    """Answers well, except about the second of the `rooms`."""
    return lambda request: reply if "Room 1" in asked(request)["source"] else by_task(request)


def pairs(count):
    """Pairs that `by_length` scores 4."""
    return [{"source": f"s{n}", "mt": "four"} for n in range(count)]


def judged(done):
    return [record.get("signals", {}).get("judge") for record in done]
