#include "files/tiff/stack.hpp"

#include <clfilter/axes.hpp>
#include <clfilter/error.hpp>

#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

/// So that a product of three cannot overflow.
constexpr std::size_t most_along_axis = std::size_t{1} << 21;

/// The axes that a caller's letters can name. Channels that are pages of several samples count with those.
std::vector<PageStack::Axis*> axes_to_name(PageStack& stack, int samples, bool with_size_1) {
  std::vector<PageStack::Axis*> found;
  for (PageStack::Axis& axis : stack.axes) {
    if ((with_size_1 || axis.size > 1) && (axis.letter != 'C' || samples == 1)) found.push_back(&axis);
  }
  return found;
}

/// The image's letters, with likely ones for those that the file lacks.
std::string suggested_letters(const PageStack& stack, int samples) {
  std::string letters = stack.letters(samples);
  const auto unknown = static_cast<std::size_t>(std::ranges::count(letters, '?'));
  std::string spare = unknown == 1 ? "ZTC" : "TZC";
  std::erase_if(spare, [&](char letter) { return letters.find(letter) != std::string::npos; });
  if (unknown > spare.size())
    throw FileError(
        "the TIFF has more axes than X, Y, Z, channels and time; save each part as a file of its own");
  for (std::size_t k = 0; k < unknown; ++k) letters[letters.find('?')] = spare[k];
  return letters;
}

}  // namespace

void refuse_page_count(std::size_t declared, std::size_t pages) {
  throw FileError(
      cat("the TIFF is damaged or cut off (it describes ", declared, " pages, and has ", pages, ")"));
}

PageStack PageStack::of_slices(std::size_t pages) { return {{{'Z', pages}}}; }

PageStack PageStack::in_doubt(std::size_t pages, std::string why) {
  return {{{'?', pages}}, pages > 1 ? std::move(why) : ""};
}

void PageStack::add_axis(char letter, std::size_t size) {
  if (size == 0 || size > most_along_axis || count() > most_along_axis * most_along_axis)
    throw FileError(cat("the TIFF is damaged (it describes an axis of ", size, " pages)"));
  if (size > 1 || letter == '?') axes.push_back({letter, size});
}

std::size_t PageStack::size_along(char letter) const {
  std::size_t size = 1;
  for (const Axis& axis : axes) size *= axis.letter == letter ? axis.size : 1;
  return size;
}

std::size_t PageStack::count() const {
  std::size_t pages = 1;
  for (const Axis& axis : axes) pages *= axis.size;
  return pages;
}

std::size_t PageStack::place_of(std::size_t frame, std::size_t z, std::size_t channel) const {
  std::size_t place = 0;
  for (const auto& [letter, size] : axes)
    place = size == 1 ? place : place * size + (letter == 'T' ? frame : letter == 'Z' ? z : channel);
  return place;
}

std::string PageStack::letters(int samples) const {
  std::string all;
  for (const Axis& axis : axes)
    all += axis.size == 1 || (axis.letter == 'C' && samples > 1) ? "" : cat(axis.letter);
  return all + (samples > 1 ? "YXC" : "YX");
}

std::string PageStack::take_letters(const std::string& given, int samples) {
  std::string own = suggested_letters(*this, samples);
  if (given.empty()) {
    if (doubt.empty()) return own;
    throw FileError(Message(cat(doubt, ", so clfilter cannot tell how its ", count(),
                                " pages are arranged; name the axes, as in "))
                    << Mention{"axes", own} << " (Z is filtered; T for time and C for channels are not)");
  }
  std::string wanted = axes_for(std::vector<std::size_t>(given.size(), 1), given);
  // The samples of a page are its channels, wherever C stands.
  std::string of_pages = wanted;
  const bool names_samples = samples == 1 || std::erase(of_pages, 'C') == 1;
  if (names_samples && of_pages.ends_with("YX")) {
    of_pages.resize(of_pages.size() - 2);
    for (const bool with_size_1 : {false, true}) {
      const std::vector<Axis*> named = axes_to_name(*this, samples, with_size_1);
      if (named.size() != of_pages.size()) continue;
      for (std::size_t k = 0; k < named.size(); ++k) named[k]->letter = of_pages[k];
      return wanted;
    }
    // They may also be the file's own, with further axes of size 1.
    if (doubt.empty() && is_described && own.find_first_not_of(wanted) == std::string::npos) return wanted;
  }
  throw InvalidArgument(Message() << Mention{"axes"}
                                  << cat(": this TIFF's are ", own, ", not ", in_quotes(given),
                                         "; only those before YX can be renamed"));
}

}  // namespace clfilter::detail
