"""How results print: reprs, tables and notebook HTML. Nothing here knows any result."""
