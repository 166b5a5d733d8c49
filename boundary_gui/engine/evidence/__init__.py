"""Evidence is all that later steps know of the data: how much each value favours one side."""
