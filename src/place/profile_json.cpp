// Profiles as JSON: the output of `streamfuse devices --json`, which users store and carry between machines.
#include <algorithm>
#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>
#include <streamfuse/model.hpp>
#include <system_error>

#include "base/fail.hpp"

namespace streamfuse {
namespace {

/// It changes when a key's meaning does. Adding a key needs no new version, since readers skip it.
constexpr int format_version = 1;
constexpr std::size_t most_bytes = 1 << 20;
constexpr int most_depth = 16;
constexpr std::string_view remedy = "write one with `streamfuse devices --json`";

/// The model divides by rates, so one may be 0 only where the device lacks what it measures.
enum class Zero : std::uint8_t { refused, allowed };

Zero zero_if(bool is_allowed) { return is_allowed ? Zero::allowed : Zero::refused; }

// The fields, for both directions: `form` is a Writer or a Reader.

void device_fields(auto& form, auto& device) {
  form.field("description", device.description);
  form.field("is_cpu", device.is_cpu);
  form.field("compute_units", device.compute_units);
  form.field("memory_bytes", device.memory_bytes);
  form.field("largest_buffer_bytes", device.largest_buffer_bytes);
  form.field("features", device.features);
}

void point_fields(auto& form, auto& point) {
  form.number("size", point.size, Zero::refused);
  form.number("per_second", point.per_second, Zero::refused);
}

void profile_fields(auto& form, auto& profile) {
  const Zero without_fp64 = zero_if(std::ranges::count(profile.device.features, "fp64") == 0);
  const Zero without_link = zero_if(profile.device.name == "cpu");
  form.number("start_seconds", profile.start_seconds, Zero::allowed);
  form.number("compile_seconds", profile.compile_seconds, Zero::allowed);
  form.number("launch_seconds", profile.launch_seconds, Zero::allowed);
  form.number("instruction_seconds", profile.instruction_seconds, Zero::allowed);
  form.number("wait_seconds", profile.wait_seconds, Zero::allowed);
  form.curve("bandwidth", profile.bandwidth);
  auto arithmetic = form.object("arithmetic");
  arithmetic.number("float32", profile.arithmetic.float32, Zero::refused);
  arithmetic.number("float64", profile.arithmetic.float64, without_fp64);
  arithmetic.number("int32", profile.arithmetic.int32, Zero::refused);
  arithmetic.number("int64", profile.arithmetic.int64, Zero::refused);
  form.curve("sort_rate", profile.sort_rate);
  form.curve("search_rate", profile.search_rate);
  form.number("interpreted_rate", profile.interpreted_rate, Zero::allowed);
  form.number("scan_rate", profile.scan_rate, Zero::refused);
  form.number("scatter_rate", profile.scatter_rate, Zero::refused);
  form.number("float32_product_rate", profile.float32_product_rate, Zero::allowed);
  form.number("float64_product_rate", profile.float64_product_rate, Zero::allowed);
  form.number("link_seconds", profile.link_seconds, Zero::allowed);
  form.number("upload_bandwidth", profile.upload_bandwidth, without_link);
  form.number("download_bandwidth", profile.download_bandwidth, without_link);
}

struct Writer {
  nlohmann::ordered_json& json;

  void field(const char* key, const auto& value) const { json[key] = value; }
  void number(const char* key, double value, Zero) const { field(key, value); }
  Writer object(const char* key) const { return {json[key]}; }

  void curve(const char* key, const Curve& curve) const {
    auto& points = json[key] = nlohmann::ordered_json::array();
    for (const Rate& point : curve) {
      const Writer writer{points.emplace_back()};
      point_fields(writer, point);
    }
  }
};

/// A value, and the way to it for messages.
struct Reader {
  const nlohmann::json& json;
  std::string path;

  void require(bool holds, std::string_view rule) const {
    if (holds) return;
    const bool is_brief = json.is_number() || json.is_boolean() || json.is_null();
    fail(ErrorKind::value, "{} must be {}, but it is {}", path, rule,
         is_brief ? json.dump() : fmt::format("a JSON {}", json.type_name()));
  }

  Reader object(const char* key) const {
    require(json.is_object(), "an object");
    if (!json.contains(key)) fail(ErrorKind::value, "{} lacks the key '{}'; {}", path, key, remedy);
    return {json[key], fmt::format("{}.{}", path, key)};
  }

  std::vector<Reader> items() const {
    require(json.is_array(), "a list");
    std::vector<Reader> found;
    for (const auto& item : json) found.push_back({item, fmt::format("{}[{}]", path, found.size())});
    return found;
  }

  template <class T>
  void read(T& value) const {
    if constexpr (std::is_same_v<T, bool>) {
      require(json.is_boolean(), "true or false");
    } else if constexpr (std::is_integral_v<T>) {
      require(json.is_number_unsigned() && std::in_range<T>(json.get<std::uint64_t>()),
              fmt::format("a whole number from 0 to {}", std::numeric_limits<T>::max()));
    } else {
      require(json.is_string(), "a string");
    }
    json.get_to(value);
  }

  void read(std::vector<std::string>& values) const {
    for (const Reader& item : items()) item.read(values.emplace_back());
  }

  void field(const char* key, auto& value) const { object(key).read(value); }

  /// The parser has refused numbers that overflow, and JSON has no other way to write one that is not finite.
  void number(const char* key, double& value, Zero zero) const {
    const Reader number = object(key);
    number.require(number.json.is_number(), "a finite number");
    number.json.get_to(value);
    number.require(value > 0 || (value == 0 && zero == Zero::allowed),
                   zero == Zero::allowed ? "0 or more" : "more than 0");
  }

  void curve(const char* key, Curve& curve) const {
    for (const Reader& item : object(key).items()) {
      Rate point;
      point_fields(item, point);
      if (!curve.empty() && point.size <= curve.back().size) {
        fail(ErrorKind::value, "the sizes in {}.{} must rise, but {} follows {}", path, key, point.size,
             curve.back().size);
      }
      curve.push_back(point);
    }
    if (curve.empty()) fail(ErrorKind::value, "{}.{} is empty, and needs at least one point", path, key);
  }
};

bool is_deeper_than(const nlohmann::json& json, int depth) {
  if (!json.is_structured()) return false;
  return depth == 0 || std::any_of(json.begin(), json.end(),
                                   [&](const auto& item) { return is_deeper_than(item, depth - 1); });
}

nlohmann::json parse_json(std::string_view text) {
  if (text.size() > most_bytes) {
    fail(ErrorKind::value, "it is over the limit of {} MiB for profiles; {}", most_bytes >> 20, remedy);
  }
  if (text.find('\0') != std::string_view::npos) {
    fail(ErrorKind::value,
         "it is binary, or UTF-16 as PowerShell's > writes; profiles are UTF-8, so save it in that encoding");
  }
  try {
    auto json = nlohmann::json::parse(text);
    if (is_deeper_than(json, most_depth)) {
      fail(ErrorKind::value, "it is nested more than {} deep; {}", most_depth, remedy);
    }
    return json;
  } catch (const nlohmann::json::exception& error) {
    // The library's message begins with its own code, and may quote a very long token.
    const std::string_view message = error.what();
    fail(ErrorKind::value, "it is not valid JSON: {}", message.substr(message.find(' ') + 1, 200));
  }
}

Profile read_profile(const Reader& row) {
  Profile profile;
  std::string& name = profile.device.name;
  row.field("name", name);
  if (name.empty() || std::ranges::any_of(name, [](unsigned char letter) { return letter < ' '; })) {
    fail(ErrorKind::value, "{}.name is empty or has control characters", row.path);
  }
  const Reader device{row.json, name};
  device_fields(device, profile.device);
  if (!row.json.contains("profile")) {
    fail(ErrorKind::value, "{} has no profile, as in the output of an older streamfuse; upgrade it and {}",
         name, remedy);
  }
  const Reader figures = device.object("profile");
  int version = 0;
  figures.field("version", version);
  if (version != format_version) {
    fail(ErrorKind::value, "{}'s profile has format version {}, and this streamfuse reads version {}", name,
         version, format_version);
  }
  profile_fields(figures, profile);
  return profile;
}

}  // namespace

std::string format_profiles(std::span<const Profile> profiles, std::span<const MissingBackend> missing) {
  auto rows = nlohmann::ordered_json::array();
  for (const Profile& profile : profiles) {
    const Writer row{rows.emplace_back()};
    row.field("name", profile.device.name);
    row.field("available", true);
    device_fields(row, profile.device);
    const Writer figures = row.object("profile");
    figures.field("version", format_version);
    profile_fields(figures, profile);
    if (!profile.bandwidth.empty()) {
      figures.field("compute_bound_intensity", profile.compute_bound_intensity());
    }
  }
  for (const MissingBackend& backend : missing) {
    rows.push_back({{"name", backend.name}, {"available", false}, {"reason", backend.reason}});
  }
  return rows.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::vector<Profile> parse_profiles(std::string_view json) {
  const nlohmann::json rows = parse_json(json);
  std::vector<Profile> profiles;
  for (const Reader& row : Reader{rows, "devices"}.items()) {
    bool is_available = false;
    row.field("available", is_available);
    if (!is_available) continue;
    Profile profile = read_profile(row);
    const std::string& name = profile.device.name;
    if (std::ranges::any_of(profiles, [&](const Profile& other) { return other.device.name == name; })) {
      fail(ErrorKind::value, "it lists {} twice", name);
    }
    profiles.push_back(std::move(profile));
  }
  if (profiles.empty()) fail(ErrorKind::value, "it lists no available device; {}", remedy);
  return profiles;
}

std::vector<Profile> load_profiles(const std::string& path) {
  try {
    std::string text(most_bytes + 1, '\0');
    std::ifstream file(path, std::ios::binary);
    if (!file || file.read(text.data(), std::ssize(text)).bad()) {
      fail(ErrorKind::file, "{}", std::generic_category().message(errno));
    }
    text.resize(file.gcount());
    return parse_profiles(text);
  } catch (const Error& error) {
    fail(ErrorKind::file, "cannot read the profiles in '{}': {}", path, error.what());
  }
}

}  // namespace streamfuse
