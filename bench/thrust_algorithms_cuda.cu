#define BENCH_CONTENDER "thrust-cuda"
#include "thrust_algorithms.cpp"
