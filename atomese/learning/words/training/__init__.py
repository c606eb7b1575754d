"""Finding the words of a text. What is found goes into the graph, where `cutting` reads it."""
