"""Post-edited pairs in a made-up language."""

import random


def edited_pairs(size, seed, signal="kiwi", shift=0.0):
    """Ten words each. The worse the quality, which only `signal` shows, the more were replaced."""
    rng = random.Random(seed)
    for _ in range(size):
        numbers, quality = rng.sample(range(80), 10), rng.gauss(shift, 1)
        source, mt = ([side + chr(97 + n % 9) + chr(97 + n // 9) for n in numbers] for side in "ab")
        changed = rng.sample(range(10), max(0, min(10, round(3 - 2.5 * quality))))
        yield {
            "source": " ".join(source),
            "mt": " ".join(mt),
            "post_edit": " ".join(word + "x" * (i in changed) for i, word in enumerate(mt)),
            "changed": len(changed),
            "label": 1 if len(changed) <= 4 else -1,
            "signals": {signal: min(100, max(0, 50 + 15 * (quality + rng.gauss(0, 0.5))))},
        }


def without(pairs, *keys):
    return [{key: x for key, x in pair.items() if key not in keys} for pair in pairs]


def sent(route, pairs):
    return [pair for pair in pairs if pair["route"] == route]


def risk_of(pairs):
    accepted = sent("accept", pairs)
    return sum(pair["changed"] > 3 for pair in accepted) / len(accepted)
