#include "linalg/job.hpp"

#include "base/float_mode.hpp"
#include "runtime/workers.hpp"

namespace streamfuse::linalg {

using namespace detail;

namespace {

constexpr std::int64_t elements_between_interrupts = 16384;

Extents batch_of(const Array& x) { return layout_of(x).shape.view().first(x.ndim() - 2); }

Extents extended(Extents batch, const Extents& shape) {
  batch.append(shape);
  return batch;
}

}  // namespace

Job::Job(std::string_view name, std::initializer_list<Array> operands)
    : name_(name),
      device_(common_device(operands, name)),
      result_type_(inexact_type(promote(operands, name))) {
  for (const Array& operand : operands) {
    require_matrices(operand, name);
    batch_ = broadcast_extents(batch_, batch_of(operand), name);
    matrix_size_ = std::max(matrix_size_, element_count(layout_of(operand).shape.view().last(2)));
  }
}

Array Job::fetch(const Array& x) const { return as_type(x.to(Device()), type()); }

Array Job::deliver(const Array& result) const {
  const bool is_rounded = result_type_ == float16 && result.dtype() == float32;
  Array delivered = stored(is_rounded ? as_type(result, float16) : result).to(device_);
  view_of(delivered).value->origin = runtime::place_of(device_).is_host()
                                         ? "by LAPACK on the host"
                                         : "by LAPACK on the host, with copies from and to its device";
  return delivered;
}

void Job::for_each_matrix(const std::function<void(std::int64_t index)>& work) const {
  const StandardFloatMode float_mode;
  const std::int64_t count = element_count(batch_);
  const std::int64_t period = 1 + (elements_between_interrupts / matrix_size_);
  try {
    for (std::int64_t index = 0; index < count; ++index) {
      if (index > 0 && index % period == 0) runtime::check_interrupt();
      work(index);
    }
  } catch (const std::bad_alloc&) {
    fail(ErrorKind::memory, "{}: the host has no room to factorise a matrix of {} elements", name_,
         matrix_size_);
  }
}

void Job::reject(std::int64_t index, std::string_view problem) const {
  Extents position = batch_;
  for (std::size_t axis = batch_.size(); axis-- > 0;) {
    position[axis] = index % batch_[axis];
    index /= batch_[axis];
  }
  fail(ErrorKind::singular, "{}: the matrix {}{}", name_,
       position.empty() ? "" : fmt::format("at {} ", format_shape(position)), problem);
}

Input::Input(const Job& job, const Array& x)
    : type_(job.type()),
      rows_(lapack_size(layout_of(x).shape.end()[-2])),
      columns_(lapack_size(layout_of(x).shape.back())),
      batch_(Layout::contiguous(batch_of(x)).broadcast(job.batch(), "linalg")),
      elements_(job.fetch(x), Device()) {}

std::int64_t Input::source_of(std::int64_t index) const {
  std::int64_t source = 0;
  for (int axis = batch_.rank() - 1; axis >= 0; --axis) {
    source += index % batch_.shape[axis] * batch_.strides[axis];
    index /= batch_.shape[axis];
  }
  return source;
}

Matrix Input::operator[](std::int64_t index) const {
  Matrix matrix(type_, rows_, columns_);
  runtime::Leases host(runtime::host());
  matrix.read(static_cast<const std::byte*>(elements_.handle(host)) +
              (source_of(index) * rows_ * columns_ * size_of(type_)));
  return matrix;
}

Output::Output(const Job& job, Type type, const Extents& shape)
    : job_(&job),
      array_(allocate(type, extended(job.batch(), shape), Device())),
      elements_(static_cast<std::byte*>(view_of(array_).value->data->on_host())) {}

void Output::set(std::int64_t index, const Matrix& matrix) {
  matrix.write(elements_ + (index * matrix.rows() * matrix.columns() * size_of(matrix.type())));
}

}  // namespace streamfuse::linalg
