"""Asserting on notes by their codes and values, so that rewording a message breaks no test."""

import re
from string import Formatter

from fsocore.core.notes import Note, messages


def codes(notes):
    """With those of the notes inside them."""
    inner = [value for note in notes for value in note.values.values() if isinstance(value, Note)]
    return {note.code for note in notes} | (codes(inner) if inner else set())


def values(notes, code):
    return next(note.values for note in notes if note.code == code)


def says(text, code):
    """For an output that has only the words. Any values will do."""
    parts = Formatter().parse(messages()[code][1])
    return bool(re.search("".join(re.escape(words) + (".*" if name else "") for words, name, _, _ in parts), str(text)))
