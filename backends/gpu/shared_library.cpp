#include "backends/gpu/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

namespace scratchmark {

SharedLibrary::SharedLibrary(const std::string& name) : handle_{dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)} {
  if (handle_ != nullptr) return;
  failure_ = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps a message per thread
  // The loader's messages are translated, but each starts with the file that it is about. For a library that exists
  // that is its full path, or the name of another library that it needs.
  std::error_code ignored;
  is_absent_ =
      name.find('/') == std::string::npos ? failure_->starts_with(name + ":") : !std::filesystem::exists(name, ignored);
}

std::string SharedLibrary::path() const {
  link_map* entry = nullptr;
  return handle_ != nullptr && dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&entry)) == 0 ? entry->l_name : "";
}

void* SharedLibrary::address_of(const char* symbol) const {
  return handle_ == nullptr ? nullptr : dlsym(handle_, symbol);
}

std::vector<std::string> loaded_libraries(std::string_view prefix) {
  std::vector<std::string> paths;
  const auto collect = [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(collect, &paths);
  std::erase_if(paths,
                [&](const std::filesystem::path& path) { return !path.filename().native().starts_with(prefix); });
  return paths;
}

}  // namespace scratchmark
