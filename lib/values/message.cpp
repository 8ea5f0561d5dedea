#include <clfilter/message.hpp>

#include <algorithm>

namespace clfilter {

Message& Message::operator<<(const std::string& text) {
  texts_.back() += text;
  append(text);
  return *this;
}

Message& Message::operator<<(const Mention& mention) {
  mentions_.push_back(mention);
  texts_.emplace_back();
  append(option_for(mention.parameter));
  if (!mention.value.empty()) append(" ").append(mention.value);
  return *this;
}

Message Message::after(const std::string& text) const {
  Message longer = *this;
  longer.texts_[0].insert(0, text);
  longer.insert(0, text);
  return longer;
}

std::string Message::spelled(const std::function<std::string(const Mention&)>& spell) const {
  std::string text = texts_[0];
  for (std::size_t k = 0; k < mentions_.size(); ++k) text += spell(mentions_[k]) + texts_[k + 1];
  return text;
}

std::string option_for(std::string parameter) {
  std::ranges::replace(parameter, '_', '-');
  return parameter.insert(0, "--");
}

}  // namespace clfilter
