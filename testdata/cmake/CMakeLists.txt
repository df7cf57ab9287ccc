# A static library, a shared library and a program, each with kernels. See docs/run.md.
cmake_minimum_required(VERSION 3.21)
project(tones CXX)

add_compile_options(-fsycl)
add_link_options(-fsycl -fsycl-device-code-split=per_kernel)

add_library(brighten STATIC brighten.cpp)
add_library(invert SHARED invert.cpp)
add_executable(tones main.cpp)
target_link_libraries(tones PRIVATE brighten invert)
