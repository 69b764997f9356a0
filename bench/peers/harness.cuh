// What CUB's cases share: the sizes, the inputs and the clock.

#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

[[noreturn]] void fail(const std::string& reason) {
  std::fprintf(stderr, "%s\n", reason.c_str());
  std::exit(1);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (!value) fail(name + " is not set");
  return value;
}

double setting(const std::string& name) { return std::stod(variable(name)); }

int elements() { return static_cast<int>(setting("BENCH_SIDE") * setting("BENCH_SIDE")); }

template <class T>
using Buffer = std::unique_ptr<T, decltype(&cudaFree)>;

template <class T>
Buffer<T> allocate(size_t n) {
  T* memory;
  check(cudaMalloc(&memory, n * sizeof(T)));
  return {memory, cudaFree};
}

template <class T>
Buffer<T> upload(const std::vector<T>& values) {
  auto x = allocate<T>(values.size());
  check(cudaMemcpy(x.get(), values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return x;
}

// Applies Box and Muller's transform to the SplitMix64 hash of each index.
__global__ void fill_normal(float* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  uint64_t z = (i + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  z ^= z >> 31;
  float u = ((z >> 40) + 1) * 0x1p-24f, v = (z & 0xffffff) * 0x1p-24f;
  x[i] = sqrtf(-2 * logf(u)) * cospif(2 * v);
}

Buffer<float> normal(int n) {
  auto x = allocate<float>(n);
  fill_normal<<<(n + 255) / 256, 256>>>(x.get(), n);
  check(cudaGetLastError());
  return x;
}

// Where each row starts, and then where the last one ends.
using Splits = std::vector<int>;

// Reads the rows that our side uses, so that nobody is luckier in the longest.
Splits read_splits(const std::string& layout) {
  const std::string path = variable("BENCH_LAYOUTS") + "/" + layout + ".splits";
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) fail("cannot open " + path);
  Splits splits(file.tellg() / sizeof(int));
  file.seekg(0).read(reinterpret_cast<char*>(splits.data()), splits.size() * sizeof(int));
  if (!file || splits.empty() || splits.back() != elements()) fail(path + " does not cover the elements");
  return splits;
}

// Repeats a call until there are both enough runs and a long enough span.
template <class Call>
std::vector<double> sample_ms(Call call, size_t runs, double span) {
  const auto now = std::chrono::steady_clock::now;
  const auto end = now() + std::chrono::duration<double>(span);
  std::vector<double> times;
  while (times.size() < runs || now() < end) {
    const auto start = now();
    check(call());
    check(cudaStreamSynchronize(nullptr));
    times.push_back(std::chrono::duration<double, std::milli>(now() - start).count());
  }
  return times;
}

// Times a CUB algorithm, with its scratch allocated beforehand.
template <class Algorithm>
double median_ms(Algorithm algorithm) {
  size_t bytes = 0;
  check(algorithm(nullptr, bytes));
  auto scratch = allocate<char>(bytes);
  auto call = [&] { return algorithm(scratch.get(), bytes); };

  sample_ms(call, 1, 0);  // The first call loads the kernels.
  const auto warm_up = sample_ms(call, 1, setting("BENCH_WARM_UP"));
  // An algorithm that is this far out of its element cannot be the fastest peer.
  const bool hopeless = warm_up.back() > 100;
  const size_t runs = hopeless ? 3 : static_cast<size_t>(setting("BENCH_RUNS"));
  auto times = sample_ms(call, runs, setting("BENCH_SPAN"));
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}
