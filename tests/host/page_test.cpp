// The page of `compare --html`, in a real browser.
#include <nlohmann/json.hpp>

#include "page/break_even.hpp"
#include "support/example_profiles.hpp"
#include "support/support.hpp"
#include "support/system.hpp"

namespace support {
namespace {

using nlohmann::json;
using testing::Not;

// The page forbids scripts, so this one holds it in a frame as narrow as a phone, and says what it finds.
constexpr std::string_view inspector =
    R"html(<meta charset="utf-8"><iframe src="page.html" width="360"></iframe><script>
onload = () => {
  const frame = frames[0], page = frame.document;
  const all = selector => [...page.querySelectorAll(selector)];
  const text = selector => all(selector).map(element => element.textContent).join("\n");
  const drawn = selector => all(selector).filter(element => element.getBoundingClientRect().width > 0);
  const dashed = element => frame.getComputedStyle(element).strokeDasharray != "none";
  document.body.textContent = "FOUND" + btoa(unescape(encodeURIComponent(JSON.stringify({
    input: text("#input"), verdicts: text(".verdict"), devices: text("#devices li"),
    lines: drawn(".scaling polyline").length, dashed_lines: drawn(".scaling polyline").filter(dashed).length,
    dots: drawn(".scaling circle:not(.break-even)").length, notes: all(".scaling + ul li").length,
    bars: drawn(".bar").length, predicted_uploads: drawn(".predicted .bar .upload").length,
    roofs: drawn(".roofline polyline").length, reached: drawn(".roofline circle").length,
    predictions: drawn(".accuracy circle").length,
    foreign: all("script, img, link, [src], [href], [onerror]").length,
    fetched: frame.performance.getEntriesByType("resource").length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    background: frame.getComputedStyle(page.body).backgroundColor,
  })))) + "FOUND";
};
</script>)html";

class Page : public testing::Test {
 protected:
  Finished run(const std::string& command) const { return shell("cd " + folder / "" + " && " + command); }

  json inspect(const std::string& options = "") const {
    write_file(folder / "inspector.html", inspector);
    // Its sandbox does not start as root. No host name resolves, so the browser's own services stay offline.
    const Finished browser =
        run("chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage "
            "--allow-file-access-from-files "
            "--disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' --enable-logging=stderr "
            "--user-data-dir=browser --dump-dom " +
            options + " file://$PWD/inspector.html >dom.html");
    EXPECT_EQ(browser.status, 0) << browser.errors;
    // A fetch that the page's policy blocked, or a malformed chart, is reported there.
    EXPECT_THAT(browser.errors, Not(HasSubstr(":CONSOLE")));
    return json::parse(run(R"(sed -n 's/.*FOUND\(.*\)FOUND.*/\1/p' dom.html | base64 -d)").output);
  }

  TemporaryFolder folder;
};

TEST_F(Page, DrawsItsChartsAndKeepsHostileNamesAsText) {
  const std::string hostile = "<img src=x onerror=alert(1)>\"&amp;{style}<!--é";
  std::vector<float> values(4096);
  std::iota(values.begin(), values.end(), 0.0F);
  sf::save(folder / (hostile + ".npy"), sf::asarray(values));
  auto profiles = rented_machine();
  profiles[1].device.name = "</title></svg>" + hostile;
  profiles[1].device.description = "<script>alert(2)</script>";
  write_file(folder / (hostile + ".json"), sf::format_profiles(profiles));
  const Finished finished =
      run("streamfuse compare sum zscore --device cpu --device opencl:0 --html page.html --input '" +
          hostile + ".npy' --predict '" + hostile + ".json'");
  ASSERT_EQ(finished.status, 0) << finished.errors;

  const json found = inspect();
  EXPECT_EQ(found.at("input"), hostile + ".npy");
  EXPECT_THAT(found.value("verdicts", ""), testing::StartsWith("Verdict: "));
  EXPECT_THAT(found.value("verdicts", ""), HasSubstr("Prediction for " + hostile + ".json, not measured"));
  EXPECT_THAT(found.value("devices", ""), HasSubstr(hostile + " (predicted): <script>alert(2)</script>"));
  EXPECT_THAT(found.value("devices", ""), HasSubstr("opencl:0 (CPU): "));
  // Two algorithms, at four sizes, for the serial loop, two devices and two profiles.
  const json counts{{"lines", 10},       {"dashed_lines", 4},      {"dots", 40},   {"notes", 10},
                    {"bars", 8},         {"predicted_uploads", 2}, {"roofs", 4},   {"reached", 8},
                    {"predictions", 16}, {"foreign", 0},           {"fetched", 0}, {"overflow", 0}};
  for (const auto& count : counts.items()) EXPECT_EQ(found.at(count.key()), count.value()) << count.key();
  EXPECT_NE(inspect("--blink-settings=preferredColorScheme=0").at("background"), found.at("background"));
}

TEST_F(Page, HoldsNoDotsForAnEmptyInput) {
  ASSERT_EQ(run("streamfuse compare sum --size 0 --device cpu --html page.html").status, 0);
  const json found = inspect();
  EXPECT_EQ(found.at("dots"), 0);
  EXPECT_EQ(found.at("bars"), 1);
}

TEST(BreakEven, IsWhereADeviceGetsAheadForGood) {
  const std::vector<cli::Point> rival{{1, 1}, {100, 100}, {10000, 10000}};
  const auto size = [&](double first, double second, double third) {
    const std::vector<cli::Point> own{{1, first}, {100, second}, {10000, third}};
    return cli::break_even(own, rival).value_or(cli::Point{-1, 0}).x;
  };
  EXPECT_NEAR(size(10, 10, 10), 10, 1e-9);
  EXPECT_NEAR(size(0.5, 1000, 1000), 1000, 1e-9);
  EXPECT_EQ(size(0.5, 50, 5000), 1);
  EXPECT_EQ(size(0.5, 50, 20000), -1);
}

}  // namespace
}  // namespace support
