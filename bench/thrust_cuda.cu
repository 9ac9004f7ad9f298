#define BENCH_CONTENDER "thrust-cuda"
#include "thrust.cpp"
