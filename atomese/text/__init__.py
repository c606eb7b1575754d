"""The forms in which users give text, and text as arrays."""
