// The kernels of a small image-processing library. They share helpers, one of
// them calls virtual functions, and one uses a double by accident.

template <class Name, class Body>
[[clang::sycl_kernel_entry_point(Name)]] void launch(Body body) { body(); }

unsigned long __spirv_BuiltInGlobalInvocationId(int dimension);

struct Pixel {
  float red, green, blue;
};

struct Picture {
  Pixel *pixels;
  int width, height;

  // Coordinates outside the picture give the nearest pixel of its border.
  [[gnu::noinline]] Pixel &at(int x, int y) const {
    x = x < 0 ? 0 : x < width ? x : width - 1;
    y = y < 0 ? 0 : y < height ? y : height - 1;
    return pixels[y * width + x];
  }
};

inline int column() { return __spirv_BuiltInGlobalInvocationId(0); }
inline int row() { return __spirv_BuiltInGlobalInvocationId(1); }

[[gnu::noinline]] inline float luminance(const Pixel &pixel) {
  return 0.2126f * pixel.red + 0.7152f * pixel.green + 0.0722f * pixel.blue;
}

// The accident: 0.9 lacks its f, so this needs a device with fp64.
[[gnu::noinline]] inline float falloff(float distance) {
  return 1.0f / (1.0f + 0.9 * distance);
}

struct Curve {
  virtual float apply(float value) const = 0;
};

struct Reinhard : Curve {
  float apply(float value) const override { return value / (1.0f + value); }
};

struct Clip : Curve {
  float apply(float value) const override { return value < 1.0f ? value : 1.0f; }
};

[[gnu::noinline]] inline Pixel map(const Curve &curve, const Pixel &pixel) {
  return {curve.apply(pixel.red), curve.apply(pixel.green), curve.apply(pixel.blue)};
}

void grayscale(Picture picture) {
  launch<class Grayscale>([=] {
    Pixel &pixel = picture.at(column(), row());
    float gray = luminance(pixel);
    pixel = {gray, gray, gray};
  });
}

void edges(float *out, Picture in) {
  launch<class Edges>([=] {
    int x = column(), y = row();
    float across = luminance(in.at(x + 1, y)) - luminance(in.at(x - 1, y));
    float down = luminance(in.at(x, y + 1)) - luminance(in.at(x, y - 1));
    out[y * in.width + x] = across * across + down * down;
  });
}

void vignette(Picture picture) {
  launch<class Vignette>([=] {
    float x = float(column()) / picture.width - 0.5f;
    float y = float(row()) / picture.height - 0.5f;
    float shade = falloff(x * x + y * y);
    Pixel &pixel = picture.at(column(), row());
    pixel = {shade * pixel.red, shade * pixel.green, shade * pixel.blue};
  });
}

void tone_map(Picture picture, bool soft) {
  launch<class ToneMap>([=] {
    Reinhard reinhard;
    Clip clip;
    Pixel &pixel = picture.at(column(), row());
    pixel = map(soft ? static_cast<Curve &>(reinhard) : clip, pixel);
  });
}
