"""The signals that code computes, one a module. They work with any model or none."""
