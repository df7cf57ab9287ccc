#pragma once
#include <sycl/sycl.hpp>

void brighten(sycl::queue &queue, int *pixels, size_t count, int amount);
void invert(sycl::queue &queue, int *pixels, size_t count);
