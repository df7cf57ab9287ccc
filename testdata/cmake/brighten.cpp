#include "tones.hpp"

void brighten(sycl::queue &queue, int *pixels, size_t count, int amount) {
  queue.parallel_for<class Brighten>(count, [=](sycl::id<1> at) {
    pixels[at] = sycl::min(pixels[at] + amount, 255);
  }).wait();
}
