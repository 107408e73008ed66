"""mt-signals --fluency beside plain transformers, with the same model and cores."""

from statistics import fmean

from against_peers import URDU
from timing import MAKE_INPUT, PEER, rows_of, run, show

OURS, THEIRS = "mt-signals -q --fluency --device cpu", f"{PEER} transformers_fluency"


def main():
    run(f"{MAKE_INPUT} sample 600 < {URDU} > many; head -150 many > few; head -1 few > one")
    run(f"{OURS} one > /dev/null")  # converts the model, once
    rows = []
    for name, segments in (("one", 1), ("few", 150)):
        ours, theirs = run(f"{OURS} {name} > ours"), run(f"{THEIRS} < {name} > theirs")
        rows.append(
            [
                segments,
                ours.seconds,
                theirs.seconds,
                theirs.seconds / ours.seconds,
                ours.megabytes,
                theirs.megabytes,
            ]
        )
    errors = [
        abs(candidate["signals"]["fluency"] - exact)
        for record, scores in zip(rows_of("ours"), rows_of("theirs"), strict=True)
        for candidate, exact in zip(record["candidates"], scores, strict=True)
    ]
    ours, theirs = (rows[1][i] - rows[0][i] for i in (1, 2))
    rows.append(["150, less start-up", ours, theirs, theirs / ours, None, None])
    many = run(f"{OURS} many > /dev/null")
    rows.append([600, many.seconds, None, None, many.megabytes, None])
    show(
        "Fluency on Urdu segments",
        ["segments", "seconds", "transformers", "times as fast", "MB", "its MB"],
        rows,
    )
    print(f"The scores differ by {fmean(errors):.3f} nats a token on average.")
