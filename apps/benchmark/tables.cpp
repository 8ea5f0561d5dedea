#include "benchmark/tables.hpp"

#include <cmath>

namespace clfilter::apps {
namespace {

std::string series_of(const Json& result) {
  const std::string name = result["case"];
  return name.substr(0, name.find(':'));
}

/// A series of windows follows a power law through a point's two nearest neighbours, and its first point
/// costs no more than its second. Any other series is level in its time for a sample.
double predicted(const std::vector<Json>& series, std::size_t k) {
  const auto time = [&](std::size_t at) { return series[at]["ms"].get<double>(); };
  if (series[k].contains("side")) {
    if (series.size() < 3) return NAN;
    if (k == 0) return time(1);
    const auto side = [&](std::size_t at) { return std::log(series[at]["side"].get<double>()); };
    const std::size_t near = k - 1;
    const std::size_t other = k + 1 < series.size() ? k + 1 : k - 2;
    return time(near) *
           std::pow(time(other) / time(near), (side(k) - side(near)) / (side(other) - side(near)));
  }
  std::vector<double> rates(series.size());
  for (std::size_t at = 0; at < series.size(); ++at)
    rates[at] = time(at) / series[at]["samples"].get<double>();
  std::ranges::sort(rates);
  return rates[(rates.size() - 1) / 2] * series[k]["samples"].get<double>();
}

}  // namespace

Table sweep_table(const Json& results, const Json& device) {
  Table table{{"case", "schedule", "ms", "x predicted"}};
  for (const Json& result : results) {
    if (result["device"] != device["id"]) continue;
    std::vector<Json> series;
    std::ranges::copy_if(results, std::back_inserter(series), [&](const Json& other) {
      return other["device"] == device["id"] && series_of(other) == series_of(result);
    });
    const double time = result["ms"];
    table.push_back({result["case"], result["schedule"], fixed(time, 3),
                     fixed(time / predicted(series, std::ranges::find(series, result) - series.begin()), 2)});
  }
  return table;
}

Table device_table(const Json& results, const Json& device) {
  Table table{{"case", "schedule", "ms", "copy", "x copy", "naive", "reference", "with transfers"}};
  for (const Json& result : results) {
    if (result["device"] != device["id"]) continue;
    const double time = result["ms"];
    const double copy = result["copy_ms"];
    table.push_back(
        {result["case"], result["schedule"], fixed(time, 3), fixed(copy, 3), fixed(time / copy, 2)});
    if (!result.contains("naive_ms")) continue;
    table.back().insert(table.back().end(), {fixed(result["naive_ms"], 2), fixed(result["reference_ms"], 0),
                                             fixed(result["host_ms"], 1)});
  }
  return table;
}

Table side_by_side(const Json& report) {
  Table table{{"case"}};
  for (const Json& device : report["devices"]) table[0].push_back(device["id"]);
  for (const Json& result : report["results"]) {
    const auto name = result["case"].get<std::string>();
    auto row = std::ranges::find_if(table, [&](const auto& cells) { return cells[0] == name; });
    if (row == table.end()) row = table.insert(row, std::vector<std::string>(table[0].size(), "skipped"));
    row->front() = name;
    row->at(std::ranges::find(table[0], result["device"].get<std::string>()) - table[0].begin()) =
        fixed(result["ms"], 3);
  }
  return table;
}

}  // namespace clfilter::apps
