"""The fictional week that `demo` and the first run replay."""
