"""Reading users' text files: finding them, opening them, and the formats that they come in."""
