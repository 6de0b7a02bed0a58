# llama-cpp-python forces llama.cpp's "common" library on. Nothing loads it, and it takes half of the compilation.
# The forced value is in CMake's cache, so no -D option can override it, but this plain variable hides it.
set(LLAMA_BUILD_COMMON OFF)
