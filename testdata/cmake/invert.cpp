#include "tones.hpp"

void invert(sycl::queue &queue, int *pixels, size_t count) {
  queue.parallel_for<class Invert>(count, [=](sycl::id<1> at) { pixels[at] = 255 - pixels[at]; }).wait();
}
