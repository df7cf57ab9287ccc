#!/bin/sh
# Compiles imaging.cpp to imaging.ll with stock clang 22.
set -eu
cd "$(dirname "$0")"
clang++-22 -std=c++17 -fsycl -fsycl-device-only -O2 -fno-rtti -fno-ident -fno-discard-value-names \
    -gline-tables-only -fdebug-compilation-dir=. -S -emit-llvm imaging.cpp -o imaging.ll
