"""Makes and scores the weights of the spotter. Not part of the installed package."""
