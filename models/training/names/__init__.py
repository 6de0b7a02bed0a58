"""The examples and the training of the small models that find names and say what part they play."""
