"""mt-import json --format openai-batch."""

import json

import pytest

from support import CASE_FILES, failure, jsonl, read, records, texts, warned

BATCH = "mt-import json --format openai-batch"
WHOLE = "Die alte Brücke ist heute gesperrt."


def request(name, source):
    return {
        "custom_id": name,
        "body": {"messages": [{"role": "user", "content": f"Into German: {source}!"}]},
    }


def result(name, *answers):
    choices = [
        {"message": {"role": "assistant", "content": text}, "finish_reason": why}
        for text, why in answers
    ]
    return {
        "custom_id": name,
        "response": {"status_code": 200, "body": {"choices": choices}},
        "error": None,
    }


def authored(segments):
    return [[(c.get("translator"), c["text"]) for c in s["candidates"]] for s in segments]


def message(text, **fields):
    return {"type": "message", "content": [{"type": "output_text", "text": text}], **fields}


def chat(*contents):
    roles = ["user", "assistant", "user"]
    return {"messages": [{"role": r, "content": c} for r, c in zip(roles, contents)]}


def merged_sizes(bodies, folder, flags=""):
    requests = [{"custom_id": i, "en": "Yes", "body": body} for i, body in enumerate(bodies)]
    (folder / "requests").write_bytes(jsonl(requests))
    results = [
        {"custom_id": i, "response": {"choices": [{"text": "a"}]}} for i in range(len(bodies))
    ]
    segments = records(f"{BATCH} --merge --requests requests {flags}", results, folder)
    return [len(segment["candidates"]) for segment in segments]


def test_a_batch_in_any_order_with_errors_and_answers_cut_off(tmp_path):
    (tmp_path / "requests").write_bytes(
        jsonl(map(request, "abcde", ["one", "two", "three", "four", "one"]))
    )
    results = [
        {
            "custom_id": "c",
            "response": {"status_code": 429, "body": {"error": {"message": "slow down"}}},
        },
        result("e", ("Eine", "stop")),
        {"custom_id": "b", "response": None, "error": {"message": "expired"}},
        result("a", ("Eins", "stop"), ("Ei", "length")),
        result("b", ("Zwei", "stop")),  # tried again
    ]
    command = (
        "mt-import json --format openai-batch --requests requests --prompt 'Into German: {source}!'"
    )
    segments, said = warned(command, results, tmp_path)
    assert [
        (s["id"], s["source"], texts(s), s.get("cut_off"), s.get("error")) for s in segments
    ] == [
        ("a", "one", ["Eins"], ["Ei"], None),
        ("b", "two", ["Zwei"], None, None),
        ("c", "three", [], None, "slow down"),
        ("d", "four", [], None, "no result"),
        ("e", "one", ["Eine"], None, None),
    ]
    assert "failed requests: 2, requests with no result: 1, answers cut off" in said
    assert texts(records(f"{command} --merge", results, tmp_path)[0]) == ["Eins", "Eine"]
    assert ":1: no request has the custom_id 'z'" in failure(command, [result("z")], tmp_path)
    assert "give its file to --requests" in failure(
        "mt-import json --format openai-batch requests", cwd=tmp_path
    )


def test_other_shapes_of_result():
    message = {
        "type": "message",
        "status": "completed",
        "content": [{"type": "output_text", "text": "b"}],
    }
    rows = [
        *read(CASE_FILES / "openai-batch.jsonl"),
        {"custom_id": "completions", "response": {"choices": [{"text": "a"}]}},
        {
            "custom_id": "responses",
            "response": {"body": {"output": [{"type": "reasoning"}, message]}},
        },
    ]
    assert list(map(texts, records("mt-import json --format openai-batch", rows))) == [
        ["Hallo", "Hallo!"],
        ["a"],
        ["b"],
    ]


def test_requests_for_other_languages_are_not_merged_and_a_refusal_is_counted(tmp_path):
    requests = [request(name, "one") for name in "ab"]
    for each, language in zip(requests, ("German", "French")):
        each["body"]["messages"].insert(0, {"role": "system", "content": language})
    (tmp_path / "requests").write_bytes(jsonl(requests))
    refused = result("b", (None, "stop"))
    refused["response"]["body"]["choices"][0]["message"]["refusal"] = "No."
    command = "mt-import json --format openai-batch --requests requests --merge"
    (german, french), said = warned(command, [result("a", ("Eins", "stop")), refused], tmp_path)
    assert (texts(german), french["error"], "failed requests: 1" in said) == (["Eins"], "No.", True)


def test_batches_of_two_models(tmp_path):
    def result(name, text):
        return {"custom_id": name, "response": {"body": {"choices": [{"text": text}]}}}

    asked = [{"custom_id": name, "body": {"prompt": name}} for name in "xy"]
    files = {"asked": asked, "a": [result("y", "1"), result("x", "2")], "b": [result("x", "3")]}
    for name, rows in files.items():
        (tmp_path / f"{name}.jsonl").write_bytes(jsonl(rows))
    command = f"{BATCH} --requests asked.jsonl --as-candidates a.jsonl b.jsonl"
    segments, said = warned(command, cwd=tmp_path)
    assert authored(segments) == [[("a", "2"), ("b", "3")], [("a", "1")]]
    assert "b.jsonl has no translation of 1 of the 2 segments" in said
    assert [each["source"] for each in records(command, cwd=tmp_path)] == ["x", "y"]


def test_only_a_finished_answer_is_a_candidate():
    segments, said = warned(f"{BATCH} batch-endings.jsonl", cwd=CASE_FILES)
    assert {s["id"]: (texts(s), s.get("cut_off"), s.get("error")) for s in segments} == {
        "phase": ([WHOLE], None, None),
        "resp-refusal": ([], None, "I cannot help with that."),
        "resp-incomplete-top": ([], ["Die alte Br"], None),
        "resp-incomplete-reasoning": ([], None, "max_output_tokens"),
        "vllm-repetition": ([WHOLE], ["Die alte Brücke ist ist ist", "Die alte"], None),
        "vllm-reasoning": (["\n\nDie Brücke."], [""], None),
        "all-length": ([], [""], None),
        "chat-refusal": ([], None, "No."),
        "vllm-error": ([], None, "This model's maximum context length is 2048"),
        "expired": ([], None, "expired"),
        "400": ([], None, "bad"),
    }
    assert [s["id"] for s in segments if "refusals" in s] == ["resp-refusal", "chat-refusal"]
    assert "refusals: 2" in said


def test_a_response_is_one_answer_without_what_was_said_on_the_way():
    thought = {"type": "reasoning_text", "text": "Hm."}
    outputs = [
        [message("I will look it up."), {"type": "web_search_call"}, message("Ja.")],
        [message("Hm.", channel="analysis"), message("Ja.", channel="final")],
        [{"type": "message", "content": [thought, {"type": "output_text", "text": "Ja."}]}],
        [message("J"), message("a.")],
        [message("Wait.", phase="commentary")],
    ]
    rows = [{"custom_id": i, "response": {"output": own}} for i, own in enumerate(outputs)]
    assert list(map(texts, records(BATCH, rows))) == [["Ja."]] * 4 + [[]]


def test_a_refusal_beside_an_answer_is_kept_apart_and_a_call_of_a_tool_is_no_answer():
    choices = [
        {"message": {"content": "Ja."}},
        {"message": {"content": None, "refusal": "No."}},
        {"message": {"content": "Let me look."}, "finish_reason": "tool_calls"},
    ]
    (segment,) = records(BATCH, [{"custom_id": "a", "response": {"choices": choices}}])
    assert segment == {
        "id": "a",
        "candidates": [{"text": "Ja."}],
        "cut_off": ["Let me look."],
        "refusals": ["No."],
    }


def test_german_and_french_stay_apart():
    command = f"{BATCH} --merge --requests two-prompts-requests.jsonl two-prompts-results.jsonl"
    (german, french), said = warned(command, cwd=CASE_FILES)
    assert (texts(german), texts(french)) == (["Guten Morgen."], ["Bonjour."])
    assert german["system"] == "Translate into German.\n\nOutput only the translation."
    assert "stay apart if any part of their prompts differs" in said


@pytest.mark.parametrize(
    ("body", "flags"),
    [
        (lambda language: chat("No", language, "Yes"), ""),
        (lambda language: chat(f"Into {language}: Yes"), "--source en"),
        (lambda language: {"instructions": language, **chat("Yes")}, ""),
        (lambda language: {"input": "Yes", "prompt": {"id": language}}, ""),
        (lambda language: chat([{"type": "text", "text": "Yes", "target": language}]), ""),
    ],
    ids=["examples", "wording", "instructions", "stored", "part"],
)
def test_every_part_of_a_prompt_counts(body, flags, tmp_path):
    assert merged_sizes(list(map(body, ["de", "fr", "de"])), tmp_path, flags) == [2, 1]


def test_the_form_of_a_prompt_and_the_settings_do_not_count(tmp_path):
    bodies = [
        {"model": "a", **chat("Yes")},
        {"temperature": 1, **chat([{"type": "text", "text": "Yes "}])},
        {"prompt": "Yes"},
        {"input": "Yes"},
    ]
    assert merged_sizes(bodies, tmp_path) == [4]


def test_one_id_for_two_prompts_is_refused_and_a_stray_result_is_rejected_as_written(tmp_path):
    german, french = read(CASE_FILES / "two-prompts-requests.jsonl")
    (tmp_path / "twice").write_bytes(jsonl([german, french | {"custom_id": "de"}]))
    assert "twice:2: another request has" in failure(f"{BATCH} --requests twice", cwd=tmp_path)
    (tmp_path / "once").write_bytes(jsonl([german]))
    results = read(CASE_FILES / "two-prompts-results.jsonl")
    records(f"{BATCH} --requests once --rejects r", results, tmp_path)
    assert [each["text"] for each in read(tmp_path / "r")] == [json.dumps(results[1])]
