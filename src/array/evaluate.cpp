#include "array/evaluate.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "array/launching.hpp"
#include "ir/words.hpp"
#include "place/placement.hpp"
#include "plan/step_cache.hpp"

namespace streamfuse::detail {

using plan::Flat;
using plan::Reading;
using plan::Request;
using plan::Rows;

namespace {

/// What has to be stored before the step can run, if anything.
std::optional<plan::Prerequisite> prerequisite_of(const plan::Step& step, const Request& request) {
  if (const auto* first = std::get_if<plan::Prerequisite>(&step)) return *first;
  const plan::Fused* fused = std::get_if<Flat>(&step);
  if (fused == nullptr) fused = std::get_if<Rows>(&step);
  Value* const value = fused != nullptr ? find_unrepeatable(*fused, request) : nullptr;
  if (value == nullptr) return std::nullopt;
  return plan::Prerequisite{value, "it is used again, and another device would round it differently"};
}

/// What `explain` has to say so far.
struct Report {
  std::string text;
  StepExplainer placement;
};

/// Runs kernels until values are stored, or, for `explain`, only says what it would run.
class Evaluator {
 public:
  explicit Evaluator(Report* report = nullptr) : report_(report) {}

  void evaluate(List<Value*> values, std::string_view reason = "") {
    for (;;) {
      values.erase(
          std::ranges::remove_if(values, [&](const Value* value) { return is_stored(*value); }).begin(),
          values.end());
      if (values.empty()) return;
      if (values.front()->size == 0) {
        if (report_ != nullptr) return;
        values.front()->become_stored(place::allocate_blank(values.front()->device, 0));
      } else if (values.size() > 1 || !reduce_as_stream(*values.front(), reason)) {
        take_step(values, reason);
      }
    }
  }

  /// Stores whatever has to be stored first.
  Shared<plan::Step> prepare(Request request) {
    request.assumed = &assumed_;
    for (;;) {
      Shared<plan::Step> step = plan::find_step(request);
      const auto first = prerequisite_of(*step, request);
      if (!first) return step;
      evaluate({first->value}, first->reason);
    }
  }

  void note(const plan::Fused& kernel, std::string_view ending, std::size_t bytes_written,
            std::string_view reason) {
    List<std::string_view> names;
    for (const Value* value : kernel.values) names.push_back(value->name);
    if (!ending.empty() || names.empty()) names.push_back(ending.empty() ? "fill" : ending);
    report_->text += fmt::format("kernel {}: {}\n  reads {} bytes, and writes {}\n", ++kernels_,
                                 fmt::join(names, ", "), kernel.bytes_read, bytes_written);
    if (!reason.empty()) report_->text += fmt::format("  ends here because {}\n", reason);
  }

 private:
  bool is_stored(const Value& value) const {
    return value.kind == Value::Kind::stored || assumed_.contains(&value);
  }

  /// A reduce to one number is a stream's, which needs one launch however long it is.
  bool reduce_as_stream(Value& value, std::string_view reason) {
    if (value.kind != Value::Kind::reduce || value.size != 1 ||
        element_count(value.folded()) <= plan::most_unrolled) {
      return false;
    }
    const View& operand = value.operands.front().view;
    const auto step = prepare({.shape = operand.layout.shape,
                               .device = value.device,
                               .assignments = {{operand}},
                               .form = plan::Form::flat_if_fast,
                               .consumer = &value});
    const Flat* flat = std::get_if<Flat>(step.get());
    if (flat == nullptr) return false;
    if (report_ != nullptr) {
      note(*flat, value.name, value.bytes(), reason);
      report_->text += report_->placement.explain(*flat, value);
      assumed_.insert(&value);
    } else {
      reduce_flat(*flat, value);
    }
    return true;
  }

  void take_step(const List<Value*>& values, std::string_view reason) {
    Value& first = *values.front();
    Request request{.shape = first.shape, .device = first.device, .assignments = {}, .assumed = &assumed_};
    for (Value* value : values) {
      const Reading whole(*value);
      request.assignments.emplace_back(whole, whole);
    }
    const Shared<plan::Step> step = plan::find_step(request);
    if (const auto earlier = prerequisite_of(*step, request)) {
      evaluate({earlier->value}, earlier->reason);
    } else if (report_ != nullptr) {
      note_step(*step, first, reason);
    } else if (const Flat* flat = std::get_if<Flat>(step.get())) {
      store_flat(*flat, first);
    } else {
      run_rows(std::get<Rows>(*step), first.device);
    }
  }

  void note_step(const plan::Step& step, const Value& value, std::string_view reason) {
    assumed_.insert(&value);
    const Rows* rows = std::get_if<Rows>(&step);
    if (rows == nullptr) {
      note(std::get<Flat>(step), "", value.bytes(), reason);
      report_->text += report_->placement.explain(std::get<Flat>(step), value);
      return;
    }
    std::size_t bytes = 0;
    for (const Value* result : rows->results) bytes += result->bytes();
    assumed_.insert(rows->results.begin(), rows->results.end());
    note(*rows, "", bytes * rows->parts, rows->parts > 1 ? "the reduction is shared out in parts" : reason);
    report_->text += report_->placement.explain(*rows, value.device);
    if (rows->parts > 1) {
      note({{}, static_cast<std::int64_t>(bytes) * rows->parts, {}, {}, {}, {}}, "the parts' totals", bytes,
           reason);
    }
  }

  Report* report_;
  std::set<const Value*> assumed_;
  int kernels_ = 0;
};

Request flat_request(std::span<const View> views, Device device) {
  Request request{
      .shape = views.front().layout.shape, .device = device, .assignments = {}, .form = plan::Form::flat};
  for (const View& view : views) request.assignments.push_back({view});
  return request;
}

}  // namespace

void evaluate(std::span<Value* const> values) {
  const auto is_pending = [](const Value* value) { return value->kind != Value::Kind::stored; };
  if (std::ranges::any_of(values, is_pending)) Evaluator().evaluate(values);
}

void perform(const Request& request) {
  if (element_count(request.shape) > 0) {
    const auto step = Evaluator().prepare(request);
    const InterruptScope whole(nullptr);
    run_rows(std::get<Rows>(*step), request.device, request.assignments.front().to.value_or(Reading()).value);
  }
}

Pipeline stream_of(std::span<const View> views, Device device) {
  return to_pipeline(std::get<Flat>(*Evaluator().prepare(flat_request(views, device))),
                     views.front().layout.size(), device);
}

Pipeline stream_of(const Selection& selection) {
  const Pipeline both =
      stream_of(std::array{selection.elements, selection.counts}, selection.elements.value->device);
  List<Type> types = ir::leaf_types(selection.elements.value->dtype)
                         .view()
                         .subspan(selection.elements.first_leaf, selection.elements.leaf_count);
  const std::size_t leaves = types.size();
  types.push_back(ir::leaf_types(selection.counts.value->dtype)[selection.counts.first_leaf]);
  const Closure count = compose(types, [](ir::Builder&, auto all) { return ir::Ids{all.back()}; });
  const auto element = [&](ir::Builder&, auto all) { return ir::Ids(all.first(leaves)); };
  if (types.back() == Type::boolean) return map(filter(both, count), compose(types, element));
  types.push_back(Type::int64);
  return expand(both, count, compose(types, element));
}

Closure generator_of(const View& view) {
  Request request = flat_request({&view, 1}, view.value->device);
  request.takes_inputs = false;
  return closure_of(std::get<Flat>(*Evaluator().prepare(request))).as_const();
}

Shared<runtime::Data> data_of(std::span<const Scalar> leaves) {
  const std::size_t size = size_of(leaves.front().type);
  Shared<runtime::Data> data = place::allocate_blank(Device(), size * leaves.size());
  auto* next = static_cast<char*>(data->on_host());
  for (const Scalar& leaf : leaves) next = static_cast<char*>(std::memcpy(next, &leaf.bits, size)) + size;
  return data;
}

List<Scalar, 2> scalars_of(const DType& dtype, std::span<const Bits> leaves) {
  List<Scalar, 2> scalars;
  for (const Type type : ir::leaf_types(dtype)) scalars.push_back({leaves[scalars.size()], 0, type});
  return scalars;
}

Dense dense_of(const Array& array) {
  View view = lasting_view_of(array);
  if (!view.layout.is_all_of(view.value->size) || view.value->dtype != array.dtype()) {
    view = view_of(copy_on(array, array.device()));
  }
  evaluate(*view.value);
  return {view.value->data, array.dtype(), view.layout.shape, view.value->size, view.value->device};
}

std::string describe_evaluation(const Array& array) {
  Report report;
  Evaluator evaluator(&report);
  if (const auto& selection = array.state()->selection) {
    const auto step =
        evaluator.prepare(flat_request(std::array{selection->elements, selection->counts}, array.device()));
    const bool filters =
        ir::leaf_types(selection->counts.value->dtype)[selection->counts.first_leaf] == Type::boolean;
    evaluator.note(std::get<Flat>(*step), filters ? "filter" : "expand",
                   selection->elements.layout.size() * array.dtype().itemsize(), "");
    report.text +=
        filters ? "  or less, as the mask decides\n" : "  if each count is 1, after a pass for the offsets\n";
    report.text += report.placement.explain(std::get<Flat>(*step), *selection, array.dtype());
  } else {
    evaluator.evaluate({settled(array).storage->value.get()});
  }
  const std::string heading = fmt::format("device: {}\n", report.placement.device_names(array.device()));
  if (!report.text.empty()) return heading + report.text;
  const std::string_view origin = array.state()->storage->value->origin;
  return heading + fmt::format("nothing to run: it is stored{}{}\n",
                               origin.empty() ? "" : ", and was computed ", origin);
}

}  // namespace streamfuse::detail
