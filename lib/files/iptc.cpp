#include "files/bytes.hpp"
#include "files/xmp.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {

constexpr std::string_view iptc_resource_head{"8BIM\x04\x04", 6};

// A resource is "8BIM", its number, a name with its length, and data with its length. Both are padded to
// even.
std::string iptc_among(std::string_view resources) {
  while (resources.size() >= 12 && resources.starts_with("8BIM")) {
    const std::size_t data_at = 6 + round_up(1 + static_cast<unsigned char>(resources[6]), 2) + 4;
    if (data_at > resources.size()) break;
    const std::size_t size = read_number<std::uint32_t>(as_bytes(resources), data_at - 4, true);
    if (resources.starts_with(iptc_resource_head)) return std::string(resources.substr(data_at, size));
    resources.remove_prefix(std::min(data_at + round_up(size, 2), resources.size()));
  }
  return "";
}

std::string as_photoshop_resource(const std::string& iptc) {
  std::string resource = std::string(iptc_resource_head).append(2, '\0');
  append_number(resource, iptc.size(), 4, true);
  return resource.append(iptc).append(iptc.size() % 2, '\0');
}

}  // namespace clfilter::detail
