from typing import Annotated

from corank_tools.commands.common import command
from corank_tools.commands.flags import option
from corank_tools.core.stream.engine import Stream
from corank_tools.pages.review_page import MAX_RECORDS, browsing_page, judging_page


@command("consensus --explain crowd.jsonl | mt-review > review.html", writes_jsonl=False)
def mt_review(
    stream: Stream,
    judge: Annotated[
        int | None, option("N", "Judge a blind sample of N segments.", min=1, max=MAX_RECORDS)
    ] = None,
    seed: Annotated[int, option("N", "For the sample and its order.")] = 0,
) -> None:
    """Write one self-contained page, to see why each translation won or to judge them yourself."""
    if judge is None:
        page = browsing_page(stream, stream.paths, seed)
    else:
        page = judging_page(stream, judge, stream.paths, seed)
    if stream.passed:
        stream.output.write(page.encode())
