#include "tests/stand_in/hip/settings.hpp"

#include <iomanip>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <tuple>

namespace scratchmark::stand_in {
namespace {

/// In the order of the text.
auto fields_of(auto& settings) {
  auto& [devices, peers, compute_units, free_bytes, gbps, failing_call, keeps_failing, hung_kernel, dropped_kernel,
         wrong_unit, slow_unit, slow_kernel, has_bad_peer_link, faulty_device, log] = settings;
  return std::tie(devices, peers, compute_units, free_bytes, gbps, failing_call, keeps_failing, hung_kernel,
                  dropped_kernel, wrong_unit, slow_unit, slow_kernel, has_bad_peer_link, faulty_device, log);
}

void put(std::ostream& out, const auto& number) { out << number << ' '; }

void put(std::ostream& out, const std::string& text) { out << std::quoted(text) << ' '; }

void put(std::ostream& out, const std::vector<std::string>& texts) {
  put(out, texts.size());
  for (const std::string& text : texts) put(out, text);
}

void get(std::istream& in, auto& number) { in >> number; }

void get(std::istream& in, std::string& text) { in >> std::quoted(text); }

void get(std::istream& in, std::vector<std::string>& texts) {
  std::size_t count = 0;
  get(in, count);
  texts.resize(count);
  for (std::string& text : texts) get(in, text);
}

}  // namespace

std::string to_text(const Settings& settings) {
  std::ostringstream out;
  out.precision(std::numeric_limits<double>::max_digits10);
  std::apply([&](const auto&... fields) { (put(out, fields), ...); }, fields_of(settings));
  return out.str();
}

Settings settings_from(const std::string& text) {
  Settings settings;
  std::istringstream in{text};
  std::apply([&](auto&... fields) { (get(in, fields), ...); }, fields_of(settings));
  if (!in) throw std::invalid_argument("malformed settings for the stand-in: " + text);
  return settings;
}

}  // namespace scratchmark::stand_in
