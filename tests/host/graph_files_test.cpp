#include <fmt/ranges.h>
#include <zlib.h>

#include <streamfuse/graph.hpp>

#include "io/text/lines.hpp"
#include "support/support.hpp"
#include "support/system.hpp"

namespace support {
namespace {

using namespace std::string_literals;
using Ids = std::vector<std::int64_t>;
using Kind = sf::graph::Vertices::Kind;

std::string gzipped(std::string text) {
  z_stream stream{};
  EXPECT_EQ(deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY), Z_OK);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  EXPECT_EQ(deflate(&stream, Z_FINISH), Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string utf16(std::string_view ascii, bool is_big_endian) {
  std::string wide = is_big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : ascii) wide += is_big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

Ids ids_of(const sf::Array& ids) { return sf::astype(ids, sf::int64).to_vector<std::int64_t>(); }
std::vector<double> weights_of(const sf::graph::Edges& edges) {
  return edges.weights ? sf::astype(*edges.weights, sf::float64).to_vector<double>() : std::vector<double>{};
}

class GraphFiles : public testing::Test {
 protected:
  using Cases = std::initializer_list<std::pair<std::string, std::string>>;

  sf::graph::Edges read(const std::string& bytes) const {
    write_file(path, bytes);
    return sf::graph::read_edges(path);
  }

  /// Such as "1>2:0.5 2>3:7".
  std::string listed(const std::string& bytes) const {
    const sf::graph::Edges edges = read(bytes);
    const Ids sources = ids_of(edges.sources);
    const Ids targets = ids_of(edges.targets);
    const std::vector<double> weights = weights_of(edges);
    std::vector<std::string> each(sources.size());
    for (std::size_t edge = 0; edge < each.size(); ++edge) {
      each[edge] = fmt::format("{}>{}", sources[edge], targets[edge]);
      if (edges.weights) each[edge] += fmt::format(":{}", weights[edge]);
    }
    return fmt::to_string(fmt::join(each, " "));
  }

  void expect_all(const std::string& wanted, std::initializer_list<std::string> files) const {
    for (const std::string& file : files) {
      SCOPED_TRACE(file);
      EXPECT_NO_THROW(EXPECT_EQ(listed(file), wanted));
    }
  }

  void expect_errors(Cases cases) const {
    for (const auto& [file, words] : cases) EXPECT_ERROR(file, words, read(file)) << file.substr(0, 200);
  }

  sf::Type weight_type(const std::string& bytes) const {
    return read(bytes).weights.value_or(false).dtype().type();
  }

  static std::string matrix(const std::string& rest) { return "%%MatrixMarket matrix " + rest; }

  TemporaryFolder folder;
  std::string path = folder / "graph";
};

TEST_F(GraphFiles, SeparatorsCommentsAndLineEnds) {
  expect_all("1>2 30>0", {"1 2\n30 0\n",
                          "1\t2\r\n30\t0",
                          "1,2\r30,0\r",
                          "1;2\n30;0\n",
                          "1|2\n30|0\n",
                          "  1   2 \n30\t 0\t\n",
                          "1\t2\n30 0\n",
                          "1, 2,\n30 ,0,,\n",
                          ",,\n1,2\n,\n\n \n30,0\n;;\n",
                          ",1,2\n,30,0\n",
                          "\t1\t2\n\t30\t0\n",
                          "# a\n% b\n// c\n1 2 # d\n#\n30 0// e\n% 5 6\n",
                          "\"# a, b\",\n1,2 % c\n30,0#d\n",
                          "\"1\",\"2\"\n\"30\", \"0\"\n",
                          "'1' '2'\n'30' '0'\n",
                          "\ufeff1 2\n30 0\n",
                          "sep=:\n1:2\n30:0\n",
                          "\"sep=;\"\r\na;b\r\n1;2\r\n30;0\r\n",
                          "1 2 {}\n30 0 {}\n",
                          utf16("1\t2\r\n30\t0\r\n", false),
                          utf16("1 2\n30 0", true)});
}

TEST_F(GraphFiles, TitlesAndHeaders) {
  expect_all(
      "1>2 30>0",
      {"a,b\n1,2\n30,0\n", "node1 node2\n1 2\n30 0\n", "Roads of 2024\n\n1 2\n30 0\n", "Table 1\n1,2\n30,0\n",
       "2024 road network\nNodes: 4 Edges: 2\n1 2\n30 0\n", "Report,\nRows,2\n,\nFrom,To\n1,2\n30,0\n",
       "Flights from Oslo to Rome\n1 2\n30 0\n", "From Node\tTo Node\n1\t2\n30\t0\n",
       "source,target\n1 2\n30 0\n", "source,target\n1,2\nsource,target\n30,0\n",
       "# Matrix Market has more\n1 2\n30 0\n", "id,friend\n1,2\n30,0\n", "始点,終点\n1,2\n30,0\n"});
}

TEST_F(GraphFiles, NamesChooseTheColumns) {
  expect_all("1>2 30>0", {"Target,SOURCE\n2,1\n0,30\n", "# ToNodeId\tFromNodeId\n2\t1\n0\t30\n",
                          ",source,target\n0,1,2\n1,30,0\n", "\ta\tb\n0\t1\t2\n1\t30\t0\n",
                          "src dst timestamp\n1 2 1700000000\n30 0 1700000001\n", "target,paper\n2,1\n0,30\n",
                          "user,item,date\n1,2,2024-01-05\n30,0,\n",
                          "road,from,to\n\"A1, \"\"north\"\"\",1,2\nhttp://b,30,0\n"});
  expect_all("1>2:5 30>0:7", {"Weight,To,From\n5,2,1\n7,0,30\n", "a,b,minutes\n1,2,5\n30,0,7\n",
                              "id,source_id,target_id,time,Length (km)\n0,1,2,9,5\n1,30,0,9,7\n",
                              "source\ttarget\tlabel\tcost\tweight\n1\t2\t\t0\t5\n30\t0\tmain road\t0\t7\n"});
}

TEST_F(GraphFiles, IdsAreExact) {
  expect_all("1>1000000000000000",
             {"1 1000000000000000", "1.0,1e+15", "+1;1E+15", "001 10e14", "1.000 1000000000000000.000",
              "1.000000000000000000e+00 1.000000000000000000e+15"});
  expect_all("9007199254740993>9223372036854775806",
             {"9007199254740993 9223372036854775806", "9007199254740993.0 9.223372036854775806e18"});
  EXPECT_EQ(read("5 7").vertices.kind, Kind::that_occur);
  expect_errors({{"1 2\n3 4.5\n", "line 2: the id '4.5' is not an integer"},
                 {"1 1.00000000000000000001\n", "line 1: the id"},
                 {"1 2\n-3 4\n", "line 2: the id '-3' is not an integer from 0"},
                 {"1 9223372036854775807\n", "line 1: the id"},
                 {"1 18446744073709551617\n", "line 1: the id"},
                 {"1 1e999999999\n", "line 1: the id"},
                 {"1,1.23457E+14\n", "line 1: the id '1.23457E+14' seems to have been rounded"},
                 {"1,000\t2,000\n", "line 1: the id '1,000' is ambiguous"},
                 {"1\t2.000\n", "line 1: the id '2.000' is ambiguous"},
                 {"1.000;2.000\n", "line 1: the id '1.000' is ambiguous"}});
}

TEST_F(GraphFiles, Weights) {
  expect_all(
      "1>2:1.125 2>3:-0.5 3>4:7",
      {"1 2 1.125\n2 3 -.5\n3 4 +7\n", "1;2;1,125\n2;3;-0,5\n3;4;7\n", "1;2;1.125\n2;3;-5e-1\n3;4;7.0\n",
       "1\t2\t1,125\n2\t3\t-0,5\n3\t4\t7\n", "1,2,\"1,125\"\n2,3,\"-0,5\"\n3,4,7\n",
       "1 2 {'weight': 1.125}\n2 3 {'weight': -0.5}\n3 4 {'weight': 7}\n"});
  EXPECT_EQ(listed("1 2 0.5\n2 3 inf\n3 4 NaN\n"), "1>2:0.5 2>3:inf 3>4:nan");
  EXPECT_EQ(weight_type("1 2 3\n2 3 4.0\n3 4 1e3\n"), sf::int32);
  EXPECT_EQ(weight_type("1 2 3\n2 3 1e300\n"), sf::float64);
  EXPECT_THAT(ids_of(read("1 2 1.0\n1 2 9007199254740993\n").weights.value_or(0)),
              ElementsAre(1, 9007199254740993));

  const std::string whole = repeated("1 2 3\n", sf::io::block_bytes / 2);
  const std::vector<double> weights = weights_of(read(whole + "1 2 0.5\n" + whole));
  EXPECT_EQ(std::reduce(weights.begin(), weights.end()), (3.0 * sf::io::block_bytes) + 0.5);
}

TEST_F(GraphFiles, ABrokenFirstRowIsNoTitle) {
  for (const std::string first :
       {"1 x", "x 2", "1", "1O 2O", "1-2", "l 2 3", "NA NA", "#N/A 2", "1,2x", "\u22121 2", "? ?"}) {
    EXPECT_ERROR(file, "line 2: ", read("# edges\n" + first + "\n3 4\n")) << first;
    EXPECT_ERROR(file, "line 2: ", read("source target\n" + first + "\n3 4\n")) << first;
  }
  expect_errors({{"1,\n3,4\n", "line 1: '1,' is not an edge"},
                 {"a,b\nann,bob\n3,4\n", "line 2: 'ann,bob' may be a second header or an edge"},
                 {"ann,bob,3\n3,4,5\n", "line 1: 'ann,bob,3' is not an edge"},
                 {"source,target\nann,bob\n3,4\n", "line 2: 'ann,bob' is below the header"},
                 {"source,target\nann,bob\nbob,cy\n", "line 2: 'ann,bob' is not an edge"},
                 {repeated("ann bob\n", 200'000), "line 1: 'ann bob' is not an edge"}});
}

TEST_F(GraphFiles, BrokenAndAmbiguousRows) {
  EXPECT_ERROR(file, "cannot read '" + path + "': line 3: '3' has 1 field, but line 1 calls for 2",
               read("1 2\r\n\r\n3\r\n"));
  expect_errors(
      {{"1 2\n3 4 5\n", "line 2: '3 4 5' has 3 fields"},
       {"1,2,3\n4,,5\n", "line 2: field 2 is empty"},
       {",2,3\n4,5,6\n", "line 2: field 1 is '4', but line 1 leaves it empty"},
       {"1,2\n\"3,4\n", "line 2: a quote is not closed"},
       {"1,2\n#REF!,4\n", "line 2: the id '#REF!'"},
       {"1,2,5%\n", "line 1: the weight '5%' is not a number"},
       {"1,2,0,5\n", "line 1: it has 4 fields, so it is ambiguous"},
       {"1;2;7\n2;3;1,234\n", "line 2: the weight '1,234' is ambiguous"},
       {"1;2;7\n2;3;1.234\n", "line 2: the weight '1.234' is ambiguous"},
       {"1 2 0.5\n2 3 1,234\nx\n", "line 2: the weight '1,234' is ambiguous, since line 1 has '0.5'"},
       {"from,to,km,minutes\n1,2,3,4\n", "line 1: several columns could be the weights"},
       {"from,to,km\n1,2,x\n2,3,4\n", "line 3: field 3 is a number here"},
       {"from,to,to\n1,2,3\n", "line 1: two columns are named 'to'"},
       {"Data source\n1 2\n", "line 1: 'Data source' may be a title or a header"},
       {"id,a,b\n1,2,3\n", "line 1: the header does not say which columns"}});
}

TEST_F(GraphFiles, TheEarliestFaultIsReported) {
  const std::string rows = repeated("10 20\r\n", 100'000);
  expect_errors({{"a b\n" + rows + "1 x\n" + repeated("y 2\n", 200'000), "line 100002: the id 'x'"},
                 {gzipped(rows + "1 x\n" + rows + rows) + "junk", "line 100001: the id 'x'"}});
  // The block's edge falls at each place in a line, also between CR and LF.
  for (std::size_t shift = 0; shift < 7; ++shift) {
    EXPECT_ERROR(file, "line 100001: ", read(std::string(shift, ' ') + rows + "x"));
  }
}

TEST_F(GraphFiles, NoEdges) {
  expect_all("", {"", "\n# nothing\n", "Roads\nsource,target\n", gzipped(""), "p sp 3 0\n",
                  matrix("coordinate real symmetric\n0 0 0\n"), matrix("array real general\n0 0\n"),
                  matrix("array real skew-symmetric\n1 1\n")});
}

TEST_F(GraphFiles, MatrixMarket) {
  const sf::graph::Vertices vertices = read(matrix("coordinate pattern general\n9 9 1\n2 3\n")).vertices;
  EXPECT_EQ(std::tuple(vertices.kind, vertices.count, vertices.first), std::tuple(Kind::counted, 9, 1));
  expect_all("2>1:0.5 3>3:0", {matrix("coordinate real general\n% a\n\n3 3 2\n2 1 .5\n\n 3  3 0\n"),
                               " %MatrixMarket MATRIX Coordinate Double General\r3 3 2\r2 1 .5\r3 3 0"});
  expect_all("2>1:4 3>3:5 1>2:4", {matrix("coordinate integer symmetric\n3 3 2\n2 1 4\n3 3 5\n"),
                                   matrix("coordinate real hermitian\n3 3 2\n2 1 4\n3 3 5\n"),
                                   matrix("array real symmetric\n3 3\n0\n4\n0\n0\n0\n5\n")});
  EXPECT_EQ(listed(matrix("coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n")), "2>1 2>2 1>2");
  EXPECT_EQ(listed(matrix("coordinate pattern skew-symmetric\n2 2 1\n2 1\n")), "2>1:1 1>2:-1");
  EXPECT_EQ(listed(matrix("coordinate integer skew-symmetric\n2 2 1\n2 1 -2147483648\n")),
            "2>1:-2147483648 1>2:2147483648");
  EXPECT_EQ(listed(matrix("array real general\n2 2\n0\n1.5\n2\n3\n")), "2>1:1.5 1>2:2 2>2:3");
  EXPECT_EQ(listed(matrix("array real skew-symmetric\n3 3\n0\n1.5\n2\n")), "3>1:1.5 3>2:2 1>3:-1.5 2>3:-2");
}

TEST_F(GraphFiles, BrokenMatrixMarket) {
  const std::string pattern = matrix("coordinate pattern general\n");
  expect_errors({{matrix("coordinate complex general\n1 1 0\n"), "line 1: a complex matrix is not a graph"},
                 {"%%MatrixMarket vector array real general\n1\n1\n", "line 1: a vector is not a graph"},
                 {pattern + "2 3 0\n", "line 2: a 2 by 3 matrix is not a graph"},
                 {"> " + pattern + "2 2 0\n", "line 1: the banner is not of the form"},
                 {matrix("coordinate real\n"), "line 1: the banner is not of the form"},
                 {matrix("coordinate real upper\n"), "line 1: the banner has 'upper'"},
                 {matrix("array pattern general\n"), "line 1: an array cannot be a pattern"},
                 {pattern, "line 1: the matrix's size is missing"},
                 {pattern + "2 2\n", "line 2: '2 2' is not of the form"},
                 {pattern + "2 2 -1\n", "line 2: the count '-1'"},
                 {pattern + "2 2 2\n1 2\n", "line 2: it promises 2 entries, but the file has 1"},
                 {pattern + "2 2 1\n1 2\n2 1\n", "line 2: it promises 1 entries, but the file has 2"},
                 {pattern + "2 2 1\n0 1\n", "line 3: the id '0' is not an integer from 1 to 2"},
                 {pattern + "2 2 1\n1 3\n", "line 3: the id '3'"},
                 {matrix("coordinate integer general\n2 2 2\n1 2 1.0\n1 2 0.5\n"),
                  "line 4: the weight '0.5' is not a 64-bit integer"}});
}

TEST_F(GraphFiles, Dimacs) {
  const std::string file = "c from to\nc 5 6\nc\np sp 4 2\nc \"arcs\na 1 2 7\n\na\t4 1 -3\n";
  EXPECT_EQ(listed(file), "1>2:7 4>1:-3");
  EXPECT_EQ(read(file).vertices.count, 4);
  expect_errors({{"p sp 2 2\na 1 2 7\n", "line 1: it promises 2 entries, but the file has 1"},
                 {"p sp 2 1\na 1 3 7\n", "line 2: the id '3'"},
                 {"p sp 2 1\ne 1 2 7\n", "line 2: it starts with 'e'"},
                 {"a 1 2 7\np sp 2 0\n", "line 1: 'a 1 2 7' is above the problem line"},
                 {"p max 2 1\n", "line 1: 'p max 2 1' is not of the form"}});
}

TEST_F(GraphFiles, ClaimsAllocateNothing) {
  EXPECT_EQ(read("p sp 4194336 1\na 1 2 3\n").vertices.count, (1 << 22) + 32);
  expect_errors({{"p sp 4194337 1\na 1 2 3\n", "line 1: it claims 4194337 vertices for 1 entries"},
                 {"p sp 1000000000 9223372036854775807\na 1 2 3\n", "but the file has 1"},
                 {matrix("array real general\n2000000000 2000000000\n1\n"), "but the file has 1"},
                 {matrix("array real general\n5000000000 5000000000\n1\n"), "line 2: no file holds"}});
}

TEST_F(GraphFiles, Gzip) {
  const std::string packed = gzipped("1 2\n30 0\n");
  expect_all("1>2 30>0",
             {packed, gzipped("1 2\n3") + gzipped("") + gzipped("0 0\n"), packed + std::string(9, '\0')});
  for (std::size_t size = 2; size < packed.size(); ++size) {
    EXPECT_ERROR(file, "gzip data is truncated", read(packed.substr(0, size)));
  }
  std::string damaged = packed;
  damaged[damaged.size() - 6] ^= 1;
  expect_errors({{damaged, "gzip data is damaged"}, {packed + "4 5\n", "gzip data is damaged"}});
}

TEST_F(GraphFiles, Limits) {
  const std::string longest = "#" + std::string(sf::io::block_bytes - 3, 'x') + "\r\n";
  EXPECT_EQ(listed(longest + "1 2\n" + longest + "3 4"), "1>2 3>4");
  expect_errors(
      {{"1 2\n#" + longest + "3 4", "line 2: it is longer than the limit of 256 KiB"},
       {repeated("#" + std::string(99, ' ') + "\n", 11'000) + "1 2", "no edge in the file's first MiB"},
       {std::string(1 << 20, '1'), "line 1: it is longer"},
       {gzipped("1 2\n") + repeated(gzipped(repeated("1 2" + std::string(1020, ' ') + "\n", 1024)), 1000),
        "it unpacks to more than 64 MiB plus 100 times"},
       {"PK\3\4\0\0"s, "it is not text"},
       {utf16("1 2\n", false) + "3", "UTF-16 text is truncated"}});
  EXPECT_ERROR(file, "No such file", sf::graph::read_edges(folder / "missing"));
  EXPECT_ERROR(file, "directory", sf::graph::read_edges(folder.path()));
}

/// Writes one graph in a style that its seed chooses.
class Style {
 public:
  explicit Style(std::uint64_t seed) : generator_(seed) {}

  std::string file(const Ids& sources, const Ids& targets, const std::vector<double>& weights) {
    const bool has_header = one_in(2);
    if (has_header) std::ranges::shuffle(order_, generator_);
    std::string text = one_in(3) ? "The edges of graph 7" + line_end_ : "";
    if (has_header) text += row({"Source", "Target", "Weight"});
    for (std::size_t edge = 0; edge < sources.size(); ++edge) {
      text += row({id(sources[edge]), id(targets[edge]), weight(weights[edge])});
      if (one_in(500)) text += pick({"", "# 1 2 3", "% x", "// y", separator_}) + line_end_;
    }
    if (one_in(2)) text.resize(text.size() - line_end_.size());
    text = pick({text, text, "\xef\xbb\xbf" + text, utf16(text, one_in(2))});
    const std::size_t cut = generator_() % text.size();
    return one_in(3) ? gzipped(text.substr(0, cut)) + gzipped(text.substr(cut)) : text;
  }

 private:
  bool one_in(int count) { return generator_() % count == 0; }
  std::string pick(std::initializer_list<std::string> choices) {
    return choices.begin()[generator_() % choices.size()];
  }

  std::string id(std::int64_t value) {
    if (!one_in(50)) return std::to_string(value);
    return one_in(2) ? fmt::format("{}.0", value) : fmt::format("{:.18e}", static_cast<double>(value));
  }

  std::string weight(double value) const {
    std::string text = fmt::to_string(value);
    if (has_decimal_commas_) std::ranges::replace(text, '.', ',');
    return text;
  }

  std::string row(std::array<std::string, 3> fields) {
    for (std::string& field : fields) {
      if (one_in(50)) field = fmt::format("\"{}\"", field);
    }
    const std::string tail = one_in(50) ? pick({separator_, " ", " # 4"}) : "";
    return fmt::format("{1}{0}{2}{0}{3}{4}{5}", separator_, fields[order_[0]], fields[order_[1]],
                       fields[order_[2]], tail, line_end_);
  }

  std::mt19937_64 generator_;
  std::string separator_ = pick({" ", "   ", "\t", ",", ", ", ";"});
  std::string line_end_ = pick({"\n", "\r\n", "\r"});
  bool has_decimal_commas_ = separator_[0] != ',' && one_in(2);
  std::array<int, 3> order_{0, 1, 2};
};

TEST_F(GraphFiles, EveryStyleGivesTheSameEdges) {
  std::mt19937_64 generator(1);
  Ids sources;
  Ids targets;
  std::vector<double> weights;
  // The first blocks have narrower types than the last.
  for (int edge = 0; edge < 50'000; ++edge) {
    const bool is_late = edge > 30'000;
    sources.push_back(generator() % 100'000);
    targets.push_back(generator() % (is_late ? 1'000'000'000'000'000 : 1000));
    weights.push_back(static_cast<double>(generator() % 100'000) / (is_late ? 56 : 1));
  }
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const sf::graph::Edges edges = read(Style(seed).file(sources, targets, weights));
    EXPECT_TRUE(ids_of(edges.sources) == sources);
    EXPECT_TRUE(ids_of(edges.targets) == targets);
    EXPECT_TRUE(weights_of(edges) == weights);
  }
}

}  // namespace
}  // namespace support
