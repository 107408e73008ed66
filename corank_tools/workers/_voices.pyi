from corank_tools.metrics.arrays import Floats

def across_voices(
    coverage: Floats, likeness: Floats, voices: list[int]
) -> tuple[list[float], list[float]]: ...
