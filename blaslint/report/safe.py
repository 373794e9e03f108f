"""Users' text stays text: nothing in it can move the cursor, change colour or start a new line."""


def printable(text: str) -> str:
    """The text with each control character spelled out, as in `\\x1b`."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
