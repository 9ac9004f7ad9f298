#pragma once

#include "runtime/keys.hpp"

namespace streamfuse::cpu {

void sort_keys(const runtime::KeySort& sort);
void merge_keys(const runtime::KeyMerge& merge);
/// False if a kernel of vector gathers would do as well.
bool search_keys(const runtime::KeySearch& search);

}  // namespace streamfuse::cpu
