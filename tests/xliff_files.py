"""Small XLIFF documents for the tests."""

from support import records

PHRASE = 'xmlns:m="http://www.memsource.com/mxlf/2.0"'
TRADOS = 'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0"'


def version_1(body, more=""):
    return (
        f'<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2" {more}>\n'
        f'<file original="d" source-language="en" target-language="de"><body>\n'
        f"{body}</body></file></xliff>"
    ).encode()


def version_2(body):
    return (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0"'
        ' srcLang="en" trgLang="de"'
        f' xmlns:mtc="urn:oasis:names:tc:xliff:matches:2.0"><file id="f">{body}</file></xliff>'
    ).encode()


def unit(source, target, proposal=None, name="u", attributes="", more=""):
    offer = (
        f'<alt-trans origin="engine"><target>{proposal}</target></alt-trans>' if proposal else ""
    )
    return (
        f'<trans-unit id="{name}" {attributes}><source>{source}</source>'
        f"<target>{target}</target>{offer}{more}</trans-unit>"
    )


def marks(**texts):
    return " ".join(f'<mrk mtype="seg" mid="{mid}">{text}</mrk>' for mid, text in texts.items())


def states(script, cwd, kind="xliff", stdin=b""):
    """The text and state of each target in the job that a script writes."""
    again = records(f"{script} | mt-import {kind} --unedited", stdin, cwd)
    return [(pair["mt"], pair.get("state")) for pair in again]
