#include "io/text/decoding.hpp"

#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <memory>

#include "io/opening.hpp"

namespace streamfuse::io {
namespace {

/// Bytes that have been read ahead, and where more come from.
class Input {
 public:
  explicit Input(Source source) : source_(std::move(source)) {}

  /// At least a few, unless they are the last.
  std::span<char> ahead() {
    if (bytes_.size() - used_ < few) {
      const std::size_t kept = bytes_.erase(0, std::exchange(used_, 0)).size();
      bytes_.resize(many);
      bytes_.resize(kept + source_(std::span(bytes_).subspan(kept)));
    }
    return std::span(bytes_).subspan(used_);
  }
  void skip(std::size_t count) { used_ += count; }
  bool starts_with(std::string_view start) {
    const std::span<char> bytes = ahead();
    return std::string_view(bytes.data(), bytes.size()).starts_with(start);
  }

  std::size_t operator()(std::span<char> to) {
    const std::size_t given = bytes_.copy(to.data(), to.size(), used_);
    skip(given);
    return given + source_(to.subspan(given));
  }

 private:
  static constexpr std::size_t few = 4;
  static constexpr std::size_t many = 64 << 10;

  Source source_;
  std::string bytes_;
  std::size_t used_ = 0;
};

/// gzread would pass over whatever follows a member and is not another.
class Gunzip {
 public:
  explicit Gunzip(Input input) : input_(std::move(input)) {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) fail(ErrorKind::memory, "zlib could not start");
  }
  ~Gunzip() { inflateEnd(&stream_); }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;

  std::size_t operator()(std::span<char> to) {
    stream_.next_out = reinterpret_cast<Bytef*>(to.data());
    stream_.avail_out = to.size();
    while (stream_.avail_out > 0 && (is_in_member_ || !input_.ahead().empty())) step();
    unpacked_ += to.size() - stream_.avail_out;
    if (unpacked_ > (free_mebibytes << 20) + (greatest_ratio * packed_)) {
      fail(ErrorKind::file,
           "it unpacks to more than {} MiB plus {} times its size; if that is right, gunzip it first",
           free_mebibytes, greatest_ratio);
    }
    return to.size() - stream_.avail_out;
  }

 private:
  /// Real lists of numbers shrink to a tenth at best.
  static constexpr std::size_t greatest_ratio = 100;
  static constexpr std::size_t free_mebibytes = 64;

  void step() {
    const std::span<char> packed = input_.ahead();
    if (!is_in_member_ && packed[0] == 0) {  // Tapes and some tools pad with zeros.
      input_.skip(1);
      return;
    }
    stream_.next_in = reinterpret_cast<Bytef*>(packed.data());
    stream_.avail_in = packed.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) fail(ErrorKind::file, "its gzip data is truncated");
    if (status != Z_OK && status != Z_STREAM_END) {
      fail(ErrorKind::file, "its gzip data is damaged: {}",
           stream_.msg != nullptr ? stream_.msg : zError(status));
    }
    input_.skip(packed.size() - stream_.avail_in);
    packed_ += packed.size() - stream_.avail_in;
    is_in_member_ = status == Z_OK;
    if (!is_in_member_) inflateReset(&stream_);
  }

  Input input_;
  z_stream stream_{};
  bool is_in_member_ = false;
  std::size_t packed_ = 0;
  std::size_t unpacked_ = 0;
};

class FromUtf16 {
 public:
  explicit FromUtf16(Input input) : input_(std::move(input)), converter_(iconv_open("UTF-8", "UTF-16")) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      fail(ErrorKind::file, "it is UTF-16, which this system's iconv lacks; save it as UTF-8");
    }
  }
  ~FromUtf16() { iconv_close(converter_); }
  FromUtf16(const FromUtf16&) = delete;
  FromUtf16& operator=(const FromUtf16&) = delete;

  std::size_t operator()(std::span<char> to) {
    while (converted_.size() < to.size() && !input_.ahead().empty()) step();
    const std::size_t given = converted_.copy(to.data(), to.size());
    converted_.erase(0, given);
    return given;
  }

 private:
  void step() {
    const std::span<char> wide = input_.ahead();
    std::string narrow(2 * wide.size(), '\0');
    char* from = wide.data();
    char* to = narrow.data();
    std::size_t left = wide.size();
    std::size_t room = narrow.size();
    iconv(converter_, &from, &left, &to, &room);
    if (left == wide.size()) fail(ErrorKind::file, "its UTF-16 text is truncated or damaged");
    input_.skip(wide.size() - left);
    converted_.append(narrow.data(), to);
  }

  Input input_;
  iconv_t converter_;
  std::string converted_;
};

template <class Decoder>
Input through(Input input) {
  return Input(
      [decoder = std::make_shared<Decoder>(std::move(input))](std::span<char> to) { return (*decoder)(to); });
}

}  // namespace

Source open_text(const std::string& path) {
  Input input([file = std::make_shared<std::ifstream>(open_file(path))](std::span<char> to) -> std::size_t {
    if (file->read(to.data(), std::ssize(to)).bad()) {
      fail(ErrorKind::file, "{}", std::generic_category().message(errno));
    }
    return file->gcount();
  });
  if (input.starts_with("\x1f\x8b")) input = through<Gunzip>(std::move(input));
  if (input.starts_with("\xff\xfe") || input.starts_with("\xfe\xff")) {
    input = through<FromUtf16>(std::move(input));
  }
  if (input.starts_with("\xef\xbb\xbf")) input.skip(3);
  if (std::ranges::count(input.ahead().first(std::min<std::size_t>(input.ahead().size(), 512)), '\0') > 0) {
    fail(ErrorKind::file,
         "it is not text: it has zero bytes, as archives, workbooks and UTF-16 with no byte-order mark do; "
         "unpack it, or save it as UTF-8");
  }
  return input;
}

}  // namespace streamfuse::io
