#include "common/shell_line.hpp"

#include <algorithm>
#include <cctype>

#include "common/text.hpp"

namespace scratchmark {
namespace {

bool is_plain_for_a_shell(unsigned char letter) {
  return std::isalnum(letter) != 0 ||
         std::string_view{"%+,-./:=@_"}.find(static_cast<char>(letter)) != std::string_view::npos;
}

}  // namespace

std::string shell_line(const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  for (const std::string& word : words) {
    std::string inside;
    for (const char letter : word) inside += letter == '\'' ? std::string{R"('\'')"} : std::string{letter};
    quoted.push_back(!word.empty() && std::ranges::all_of(word, is_plain_for_a_shell) ? word : "'" + inside + "'");
  }
  return join(quoted, " ");
}

}  // namespace scratchmark
