"""How each kind of item reads in a list and in the pane beside it. All of it runs off the UI thread."""
