// Bringing stacks of matrices to the host, and taking the results back.
#pragma once

#include "algorithms/elements.hpp"
#include "linalg/checks.hpp"
#include "linalg/lapack.hpp"

namespace streamfuse::linalg {

/// One call of a function that needs LAPACK. While it lives, array operations run on the host.
class Job {
 public:
  /// The operands are stacks of matrices, which broadcast.
  Job(std::string_view name, std::initializer_list<Array> operands);

  /// The type that it computes in.
  Type type() const { return working_type(result_type_); }
  const Extents& batch() const { return batch_; }
  /// Relative to the largest singular value, the size of one that is only rounding.
  double default_tolerance(std::int64_t rows, std::int64_t columns) const {
    return finfo(result_type_).eps * static_cast<double>(std::max(rows, columns));
  }

  /// In host memory, and of that type.
  Array fetch(const Array& x) const;
  /// Stores a result on the operands' device, rounded if they were float16.
  Array deliver(const Array& result) const;

  void for_each_matrix(const std::function<void(std::int64_t index)>& work) const;
  /// Throws ErrorKind::singular: "NAME: the matrix PROBLEM".
  [[noreturn]] void reject(std::int64_t index, std::string_view problem) const;

 private:
  detail::GraphLock lock_;
  std::string_view name_;
  Device device_;
  Type result_type_;
  Extents batch_;
  std::int64_t matrix_size_ = 1;
  DeviceScope on_host_{Device()};
};

/// An operand's matrices, by their index in the job's batch.
class Input {
 public:
  Input(const Job& job, const Array& x);

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  /// Which of its own matrices that is. Broadcasting repeats them.
  std::int64_t source_of(std::int64_t index) const;
  /// A copy, since LAPACK overwrites its arguments.
  Matrix operator[](std::int64_t index) const;

 private:
  Type type_;
  int rows_;
  int columns_;
  Layout batch_;
  detail::Readable elements_;
};

/// A number, a vector or a matrix for each index of the job's batch.
class Output {
 public:
  Output(const Job& job, Type type, const Extents& shape);

  void set(std::int64_t index, const Matrix& matrix);
  Array deliver() const { return job_->deliver(array_); }

 private:
  const Job* job_;
  Array array_;
  std::byte* elements_;
};

}  // namespace streamfuse::linalg
