#include "command/check/findings.hpp"

#include <cmath>

#include "command/check/base64.hpp"
#include "common/table.hpp"

namespace clfilter::apps {
namespace {

/// With all the digits that tell values of the type apart. JSON has no NaN and no infinity.
std::string exactly(double value, SampleType type) {
  return words(std::setprecision(size_of(type) == 8 || sample_traits(type).is_integer ? 17 : 9), value);
}

double read_allowance(const std::string& text) {
  const auto number = read_number<double>(text);
  if (!std::isfinite(number) || number < 0)
    throw UsageError(words("it is a number of 0 or more, not ", text));
  return number;
}

bool are_close(const Rival& a, const Rival& b, const Tolerance& tolerance) {
  if (a.result->at("hash") == b.result->at("hash")) return true;
  return a.image && b.image && a.image->shape() == b.image->shape() &&
         compare(*a.image, *b.image, tolerance).samples == 0;
}

}  // namespace

Tolerance tolerance_in(const Arguments& arguments) {
  return {arguments.get("--ulps", read_allowance).value_or(0),
          arguments.get("--tolerance", read_allowance).value_or(0)};
}

Json findings_of(const Image& got, const Expected& expected, const Tolerance& tolerance) {
  Json result{{"status", "differs"}, {"hash", hash_of(got)}};
  if (got.shape() != expected.image.shape()) {
    result["error"] = words("it is ", to_string(got.shape()), ", where ", expected.from, " has ",
                            to_string(expected.image.shape()));
    return result;
  }
  Difference difference = compare(got, expected.image);
  if (difference.samples == 0) return result["status"] = "same", result;
  SampleMap map(got.shape());
  const Difference beyond = compare(got, expected.image, tolerance, [&](std::size_t k) { map.mark(k); });
  if (beyond.samples == 0) {
    result["status"] = "close";
  } else {
    difference = beyond;
    result["map"] = map.rows();
  }
  const SampleType type = got.shape().type;
  result.update({{"samples", difference.samples},
                 {"largest", difference.largest},
                 {"first", {difference.x, difference.y, difference.channel}},
                 {"got", exactly(difference.values[0], type)},
                 {"expected", exactly(difference.values[1], type)},
                 {"against", expected.from},
                 {"ulps", difference.ulps},
                 {"most_ulps", difference.most_ulps}});
  return result;
}

std::string describe_result(const Json& result) {
  std::string error = result.value("error", "");
  if (!result.contains("first")) return error;
  const auto distance = [](const Json& ulps) {
    return ulps.is_number() && std::isfinite(ulps.get<double>())
               ? words(std::setprecision(20), ulps.get<double>(), " ulp")
               : "NaN";
  };
  const Json& first = result.at("first");
  return words(result.at("samples"), " samples differ, by up to ", result.at("largest"), " (",
               distance(result.at("most_ulps")), "), first at x ", first.at(0), ", y ", first.at(1),
               ", channel ", first.at(2), ": ", result.value("got", ""), " where ",
               result.value("against", ""), " has ", result.value("expected", ""), " (",
               distance(result.at("ulps")), ")", error);
}

bool is_fault(const Json& result) {
  return result.at("status") == "differs" || result.at("status") == "failed";
}

SampleMap::SampleMap(const Shape& shape) : shape_(shape) {
  constexpr std::size_t most_columns = 72, most_rows = 24;
  rows_.assign(std::min(shape.height * shape.slices(), most_rows),
               std::string(std::min(shape.width, most_columns), '.'));
}

void SampleMap::mark(std::size_t sample) {
  std::string& row = rows_[sample / shape_.row_samples() * rows_.size() / (shape_.height * shape_.slices())];
  row[sample / shape_.channels % shape_.width * row.size() / shape_.width] = '#';
}

Json as_json(const Image& image) {
  const Shape& shape = image.shape();
  return {{"type", to_string(shape.type)},
          {"size", {shape.width, shape.height * shape.slices(), shape.channels}},
          {"samples", to_base64({image.row(0), shape.bytes()})}};
}

std::optional<Image> image_in(const Json& json) {
  const Json& size = json.at("size");
  const auto& text = json.at("samples").get_ref<const std::string&>();
  // Checked in floating point, before any memory is taken.
  const double samples = size.at(0).get<double>() * size.at(1).get<double>() * size.at(2).get<double>();
  if (samples < 1 || samples > static_cast<double>(text.size())) return std::nullopt;
  try {
    Image image(Shape{size.at(0).get<std::size_t>(), size.at(1).get<std::size_t>(), size.at(2).get<int>(),
                      parse_sample_type(json.at("type").get<std::string>())});
    if (from_base64(text, {image.row(0), image.shape().bytes()})) return image;
    return std::nullopt;
  } catch (const InvalidArgument&) {
    return std::nullopt;
  }
}

void judge(std::span<Rival> rivals, const std::optional<Expected>& expected, const Tolerance& tolerance) {
  const Rival* central = nullptr;
  std::ptrdiff_t most_allies = 0;
  for (const Rival& rival : expected ? std::span<Rival>() : rivals) {
    const auto allies =
        std::ranges::count_if(rivals, [&](const Rival& other) { return are_close(rival, other, tolerance); });
    if (allies > most_allies) std::tie(central, most_allies) = std::pair(&rival, allies);
  }
  std::optional<Expected> standard = expected;
  if (central != nullptr && central->image) standard = Expected{*central->image, central->device};
  for (const Rival& rival : rivals) {
    Json& result = *rival.result;
    if (is_fault(result)) continue;
    if (standard && rival.image) {
      result.update(findings_of(*rival.image, *standard, tolerance));
    } else if (central != nullptr && result.at("hash") != central->result->at("hash")) {
      for (const char* key : {"first", "map"}) result.erase(key);
      result.update({{"status", "differs"},
                     {"error", words("its hash is not that of ", central->device,
                                     ", and no tolerance applies without the samples")}});
    }
  }
}

}  // namespace clfilter::apps
