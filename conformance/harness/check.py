"""The result of one comparison."""

from dataclasses import dataclass

_SHOWN_CHARACTERS = 400


@dataclass(frozen=True)
class Check:
    """One comparison. The detail is printed when it fails."""

    name: str
    passed: bool
    detail: str = ""


def same(name: str, got: object, want: object) -> Check:
    """Check that lakescan's answer (got) equals the engine's (want)."""
    if got == want:
        return Check(name, passed=True)
    where = ""
    if isinstance(got, list) and isinstance(want, list):
        where = f"{len(got)} items, want {len(want)}; "
        for index, (ours, theirs) in enumerate(zip(got, want, strict=False)):
            if ours != theirs:
                where, got, want = f"{where}item {index}: ", ours, theirs
                break
    return Check(name, passed=False, detail=f"{where}got {_brief(got)}, want {_brief(want)}")


def _brief(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "..."
