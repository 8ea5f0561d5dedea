#pragma once

#include <clfilter/footprint.hpp>

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace clfilter {

/// Values for a filter's parameters, by name.
using NamedNumbers = std::map<std::string, double, std::less<>>;

/// A filter in scalar C, as docs/your-own-filter.md describes it. It is code, to be trusted like any other.
class UserFilter {
 public:
  /// Reads the pragmas. The compiler's messages call the source `name`.
  explicit UserFilter(std::string_view source, const std::string& name = "filter.cl");

  const std::string& name() const { return parsed_->name; }
  const std::string& source() const { return parsed_->source; }
  const Footprint& window() const { return parsed_->window; }
  /// The images that it reads, the filtered one included.
  int inputs() const { return parsed_->inputs; }
  /// The channels that it writes, without alpha. 0 for as many as the image has.
  int outputs() const { return parsed_->outputs; }
  /// With their defaults.
  const NamedNumbers& parameters() const { return parsed_->parameters; }
  /// What in the source devices may differ on, each as "NAME:LINE: cause".
  std::vector<std::string> hazards() const;

  bool operator==(const UserFilter& other) const {
    return name() == other.name() && source() == other.source();
  }

 private:
  struct Parsed {
    std::string name;
    std::string source;
    Footprint window;
    int inputs, outputs;
    NamedNumbers parameters;
  };

  std::shared_ptr<const Parsed> parsed_;
};

}  // namespace clfilter
