#pragma once

#include <functional>
#include <string>
#include <vector>

namespace clfilter {

/// A parameter that a message refers to, perhaps with a value to give it.
struct Mention {
  std::string parameter;  ///< As in "max_memory".
  std::string value{};
};

/// The text of an error or a warning. It knows the parameters that it mentions, so that each front end can
/// spell them as its users type them. As a string it has the command's spelling, such as --max-memory.
class Message : public std::string {
 public:
  Message() = default;
  Message(const std::string& text) { *this << text; }
  Message(const char* text) { *this << text; }

  Message& operator<<(const std::string& text);
  Message& operator<<(const Mention& mention);

  /// With `text` before it, and the same mentions.
  Message after(const std::string& text) const;

  const std::vector<Mention>& mentions() const { return mentions_; }
  /// The text with each mention as `spell` gives it.
  std::string spelled(const std::function<std::string(const Mention&)>& spell) const;

 private:
  std::vector<std::string> texts_{""};  ///< What stands before each mention, and after the last.
  std::vector<Mention> mentions_;
};

/// The command's option for a parameter: "--max-memory" for "max_memory".
std::string option_for(std::string parameter);

}  // namespace clfilter
